import { expect } from 'chai';
import { createModel } from '../../../agent/model/client.ts';
import { modelSettings } from '../../../agent/model/settings.ts';
import { serveOnLoopback } from '../../../examples/loopback.ts';
import { errorWithCode, rejection } from '../../support/network.js';
import { completion, script, startScriptedModel } from '../support/scriptedModel.js';

describe('the model client', () => {
	let server;
	before(async () => (server = await startScriptedModel()));
	after(() => server.close());

	function ask(turn, settings, dial) {
		const model = createModel(
			{ model: 'm', baseUrl: new URL(server.settings.baseUrl), requestTimeoutMs: 5000, ...settings },
			dial
		);
		const messages = [{ role: 'user', content: script(turn) }];
		return model.reply({ system: 's', messages, tools: [], maxTokens: 9, signal: new AbortController().signal });
	}
	const calling = (...tool_calls) => ({ raw: completion({ tool_calls }) });

	it("sends its own key or none, and nothing of OpenAI's variables", async () => {
		const variables = {
			OPENAI_API_KEY: 'ambient',
			OPENAI_ADMIN_KEY: 'ambient',
			OPENAI_ORG_ID: 'ambient',
			OPENAI_PROJECT_ID: 'ambient',
			OPENAI_CUSTOM_HEADERS: 'X-Team: ambient\nAuthorization: Bearer ambient',
		};
		const before = process.env;
		process.env = { ...before, ...variables };
		await ask('Hi').finally(() => (process.env = before));
		await ask('Hi', { apiKey: 'own' });
		const [keyless, keyed] = server.received.slice(-2);
		expect(JSON.stringify(keyless.headers)).not.to.match(/ambient|authorization/);
		expect(keyed)
			.to.include({ path: '/v1/chat/completions', model: 'm', max_tokens: 9 })
			.and.not.have.property('tools');
		expect(keyed.headers.authorization).to.equal('Bearer own');
	});

	it('sends the headers and parameters of its entry, and keeps the headers out of errors', async () => {
		const entry = {
			...server.settings,
			headers: { 'Api-Key': 'Key ${KEY}' },
			organization: 'org-1',
			parameters: { reasoning_effort: 'none' },
		};
		const settings = modelSettings(
			{ root: { models: { generative: { m: entry } } }, variables: { KEY: 'hunter2\n' } },
			'm'
		);
		const { message } = await rejection(ask({ status: 401, raw: { message: 'hunter2 is wrong' } }, settings));
		expect(message).to.include('401 (redacted) is wrong');
		expect(server.received.at(-1)).to.include({ reasoning_effort: 'none' });
		expect(server.received.at(-1).headers).to.include({ 'api-key': 'Key hunter2', 'openai-organization': 'org-1' });
	});

	it('reads content that is a list of parts, without the thinking', async () => {
		const content = [{ type: 'thinking', text: 'Hm.' }, { type: 'text', text: 'One, ' }, { type: 'image_url' }, 'two.'];
		expect(await ask({ raw: completion({ content }) }))
			.to.include({ content: 'One, two.' })
			.and.not.have.property('fault');
	});

	it('takes finish_reason "error" for an error, runs none of its calls, and keeps what it cost', async () => {
		const raw = completion({ content: 'Half', tool_calls: [{ function: { name: 't' } }] }, 'error');
		expect((await ask({ raw })).fault).to.include('finish_reason "error"');
		raw.choices[0].error = { message: 'upstream refused sk-hunter2' };
		const reply = await ask({ raw }, { apiKey: 'sk-hunter2' });
		expect(reply.fault).to.match(/upstream refused \(redacted\)$/);
		expect(reply)
			.to.deep.include({ usage: { promptTokens: 11, completionTokens: 7 } })
			.and.not.have.property('toolCalls');
	});

	it('counts reasoning that only the total holds', async () => {
		const raw = {
			...completion({ content: 'Hi' }),
			usage: { prompt_tokens: 5, completion_tokens: 2, total_tokens: 90 },
		};
		expect((await ask({ raw })).usage).to.deep.equal({ promptTokens: 5, completionTokens: 85 });
	});

	it('gives each call an id of its own, and keeps arguments that are no object as text', async () => {
		const deep = `${'{"a":'.repeat(201)}1${'}'.repeat(201)}`;
		const given = ['', { a: 1 }, '{"a":', '[1]', deep];
		const { toolCalls } = await ask(
			calling(...given.map((args) => ({ id: 'same', function: { name: 't', arguments: args } })))
		);
		expect(new Set(toolCalls.map(({ id }) => id)).size).to.equal(given.length);
		expect(toolCalls.map((call) => call.arguments)).to.deep.equal([{}, ...given.slice(1)]);
	});

	for (const [cause, turn] of [
		['is not JSON', { raw: '{"choices":' }],
		['is not a chat completion', { raw: { choices: [] } }],
		['is not a chat completion', { raw: 'null' }],
		['out of credit', { raw: { error: { message: 'out of credit' } } }],
		['404 no such model', { status: 404, raw: { error: { message: 'no such model' } } }],
		['503 loading', { status: 503, type: 'text/plain', raw: 'loading' }],
		['400 in a list', { status: 400, raw: [{ error: { code: 400, message: 'in a list' } }] }],
		['400 at the top', { status: 400, raw: { object: 'error', message: 'at the top' } }],
		['400 only text', { status: 400, raw: { error: 'only text' } }],
		['422 body.seed: no', { status: 422, raw: { detail: [{ loc: ['body', 'seed'], msg: 'no' }] } }],
		['400 failed: upstream', { status: 400, raw: { error: { message: 'failed', metadata: { raw: 'upstream' } } } }],
		['400 {"why":"odd"}', { status: 400, raw: { why: 'odd' } }],
		['400 without a message', { status: 400, raw: '' }],
		['list with 200', { raw: [{ error: { message: 'list with 200' } }] }],
		['top with 200', { raw: { message: 'top with 200' } }],
		['429 tomorrow', { status: 429, headers: { 'retry-after': '86400', 'retry-after-ms': '' }, raw: 'tomorrow' }],
		['16777216', { raw: completion({ content: 'x'.repeat(16 * 1024 * 1024) }) }],
	]) {
		it(`fails with "${cause}", and names the server`, async () => {
			expect((await rejection(ask(turn))).message)
				.to.include(cause)
				.and.include(server.url);
		});
	}

	for (const [cause, turn] of [
		['is not text', { raw: completion({ content: 7 }) }],
		['is not a list', { raw: completion({ tool_calls: {} }) }],
		['without a usable name', calling({ id: 'a' })],
		['without a usable name', calling({ function: { name: 'n'.repeat(257) } })],
		[
			'nested over 200 deep',
			{ raw: completion({ content: 'Hi', reasoning_details: JSON.parse('['.repeat(201) + ']'.repeat(201)) }) },
		],
		['more than 128', calling(...Array(129).fill({ function: { name: 't' } }))],
		['not a chat completion', { raw: { ...completion(), choices: [] } }],
	]) {
		it(`rejects a reply with "${cause}", and keeps what it cost`, async () => {
			const reply = await ask(turn);
			for (const text of [reply.fault, reply.faultSummary]) expect(text).to.include(cause).and.include(server.url);
			expect(reply).to.deep.include({ usage: { promptTokens: 11, completionTokens: 7 } });
			expect(reply).to.not.have.any.keys('toolCalls', 'echo');
		});
	}

	it("takes other servers' words for a finished reply, and none", async () => {
		for (const finish of ['eos', 'STOP', 'end_turn', '', null]) {
			expect(await ask({ raw: completion({ content: 'Hi' }, finish) })).to.not.have.property('fault');
		}
	});

	it("leaves the server's words out of a failure's summary, wherever it put them", async () => {
		for (const turn of [
			{ status: 400, raw: { error: { message: 'ROW' } } },
			{ status: 400, raw: 'the prompt is too long: ROW' },
			{ status: 429, headers: { 'retry-after-ms': '86400000' }, raw: 'ROW' },
			{ raw: { error: { message: 'ROW', code: 'ROW' } } },
			{ raw: { message: 'ROW' } },
			{ raw: { ...completion({ content: 'ROW' }, 'error'), error: 'ROW' } },
			{ raw: completion({ content: 'Hi' }, 'ROW') },
		]) {
			const { fault, faultSummary, message = fault, summary = faultSummary } = await ask(turn).catch((error) => error);
			expect(message).to.match(/row/i);
			expect(summary).to.include(server.url).and.not.match(/row/i);
		}
	});

	it('keeps the key out of an error that repeats it', async () => {
		const { message } = await rejection(
			ask({ status: 401, raw: { error: { message: 'bad key sk-hunter2' } } }, { apiKey: 'sk-hunter2' })
		);
		expect(message).to.include('401 bad key').and.not.include('hunter2');
	});

	it("keeps the server's words on one line", async () => {
		const { message } = await rejection(ask({ status: 400, raw: { error: { message: 'a\n\u001b[2Jb' } } }));
		expect(message).to.match(/400 a[ -~]+b$/);
	});

	it('gives up on a reply that begins and never ends', async () => {
		const stalled = await serveOnLoopback((_, response) =>
			response.writeHead(200, { 'content-type': 'application/json' }).write('{')
		);
		const settings = { baseUrl: new URL(stalled.url), requestTimeoutMs: 200 };
		const { message } = await rejection(ask('Hi', settings)).finally(() => stalled.close());
		expect(message).to.include('(requestTimeoutMs)');
	});

	it('dials no metadata service, whatever the base URL is', async () => {
		const dials = [];
		const record = (target) => {
			dials.push(target);
			throw errorWithCode('RECORDED');
		};
		const { message } = await rejection(ask('Hi', { baseUrl: new URL('http://169.254.169.254/v1') }, record));
		expect(message).to.include('blocked by metadata-host policy');
		expect(dials).to.deep.equal([]);
	});

	it('follows no redirect to another server', async () => {
		const front = await serveOnLoopback((_, response) => response.writeHead(307, { location: server.url }).end());
		const requests = server.requests;
		const { message, summary } = await rejection(ask('Hi', { baseUrl: new URL(front.url) })).finally(() =>
			front.close()
		);
		expect(message).to.include('refused by policy');
		expect(summary).to.match(/failed: url_forbidden$/);
		expect(server.requests).to.equal(requests);
	});
});
