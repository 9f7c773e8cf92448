import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { resolveAgentConfig } from '../../../agent/config/agentConfig.ts';
import { createModel } from '../../../agent/model/client.ts';
import { argumentsFault } from '../../../agent/model/reply.ts';
import { modelSettings } from '../../../agent/model/settings.ts';
import { tryModel } from '../../../agent/model/tryModel.ts';
import { serveOnLoopback } from '../../../examples/loopback.ts';
import { rejection } from '../../support/network.js';
import { serveProxy } from '../../support/proxy.js';
import { stopServers } from '../../support/servers.js';
import { startInMemory } from '../support/memoryHost.js';
import { call } from '../support/scriptedModel.js';
import { AWS, FORMATS, KEY } from './support/formats.js';
import { startStrictServer } from './support/strictServer.js';

const APIS = Object.keys(FORMATS);
const TOOLS = [{ name: 't', description: 'A tool.', parameters: { type: 'object', properties: { a: {} } } }];
const THINKING = { type: 'enabled', budget_tokens: 1024 };
const THINKS = { anthropic: { thinking: THINKING }, bedrock: { additionalModelRequestFields: { thinking: THINKING } } };

describe("the servers' APIs", () => {
	let server;
	beforeEach(async () => (server = await startStrictServer()));
	afterEach(stopServers);

	const inputsOf = (api, changes, variables = AWS) => ({
		root: { models: { generative: { default: server.entry(api, changes) } } },
		variables,
	});
	const clientOf = (...entry) => createModel(modelSettings(inputsOf(...entry), 'default'));
	const prompt = (content = 'Hi') => ({ role: 'user', content });
	const ask = (model, messages = [prompt()], changes = {}) =>
		model.reply({
			system: 's',
			messages,
			tools: TOOLS,
			maxTokens: 2000,
			signal: new AbortController().signal,
			...changes,
		});
	/** Adds a reply and its results, as the store would give them back. */
	async function takeTurn(model, messages, { result = 'ok', ...changes } = {}) {
		const reply = await ask(model, messages, changes);
		expect(reply.fault).to.equal(undefined);
		messages.push(JSON.parse(JSON.stringify({ role: 'assistant', ...reply })));
		for (const { id } of reply.toolCalls ?? []) messages.push({ role: 'tool', toolCallId: id, content: result });
	}
	const calling = { thinks: 'Hm, a thought.', text: 'Looking.', calls: [call('t', { a: 1 }), call('t')] };

	for (const api of APIS) {
		describe(api, () => {
			it("runs the agent's own tools through agent.modelProxy, and sends reasoning back", async () => {
				const proxy = await serveProxy();
				server.reset({
					...calling,
					calls: [call('describe_all'), call('describe_table', { database: 'd', table: 't' })],
				});
				const { client } = await startInMemory({ modelProxy: { url: proxy.url() } }, inputsOf(api));
				const { status, lastError, messages } = await client.converse('Hi');
				expect(status, lastError).to.equal('completed');
				expect(messages.map(({ role }) => role).join()).to.equal('user,assistant,tool,tool,assistant');
				expect(messages[1].content).to.equal('Looking.');
				const cached = api === 'ollama' ? {} : { cachedTokens: 60 };
				expect(messages[1].usage).to.deep.equal({ promptTokens: 100, completionTokens: 7, ...cached });
				expect(server.received).to.have.length(2);
				expect(server.received[1].text).to.include(calling.thinks).and.include('describe_table\\"');
				expect(new Set(proxy.requests.map(({ url }) => url))).to.deep.equal(new Set([server.host]));
			});

			it('goes on with what every other API, and 0.2.0, has stored', async () => {
				const oldCall = { id: 'functions.t:0', name: 'no such tool', arguments: '{', echo: { reasoning_details: [] } };
				const old = [
					{ role: 'assistant', content: '\n', toolCalls: [oldCall], echo: { reasoning_content: 'Old thought.' } },
					{ role: 'tool', toolCallId: oldCall.id, content: 'ok' },
				];
				const messages = [prompt('Half a character: \ud83d'), ...old, ...old, prompt()];
				for (const other of APIS.filter((name) => name !== api)) {
					server.reset(calling);
					await takeTurn(clientOf(other), messages);
				}
				server.reset();
				await takeTurn(clientOf(api), messages);
				expect(server.refusals()).to.deep.equal([]);
				expect(server.received[0].text).to.not.include(calling.thinks);
				expect(server.received[0].text.includes('Old thought.')).to.equal(api === 'chat');
			});

			it('runs no call of a reply that is cut off or ends for an unknown reason, and counts it', async () => {
				const limit =
					{ responses: 'max_output_tokens', anthropic: 'max_tokens', bedrock: 'max_tokens' }[api] ?? 'length';
				for (const [finish, code] of [
					[limit, 'model_reply_cut_off'],
					['insufficient_system_resource', 'model_reply_unusable'],
				]) {
					server.reset({ ...calling, finish });
					const reply = await ask(clientOf(api));
					expect(reply.faultCode).to.equal(code);
					expect(reply.usage).to.include({ promptTokens: 100 });
					expect(reply).to.not.have.any.keys('toolCalls', 'echo');
				}
			});

			it('fails only the call whose arguments are nested a million deep, by name, and parses none of that', async () => {
				const deep = '['.repeat(1e6) + ']'.repeat(1e6);
				server.reset({
					calls: [call('parallel', { a: 7654321 }), call('t', { a: '[{"' })],
					edit: (text) => text.replace('7654321', deep),
				});
				const { parse } = JSON;
				let longest = 0;
				JSON.parse = (text, ...rest) => {
					if (!text.includes('\\"a\\":[[[')) longest = Math.max(longest, text.length);
					return parse(text, ...rest);
				};
				const { toolCalls } = await ask(clientOf(api)).finally(() => (JSON.parse = parse));
				expect(argumentsFault(toolCalls[0].arguments)).to.include('200');
				expect(toolCalls[0].arguments.length).to.be.below(1000);
				expect(toolCalls[1].arguments).to.deep.equal({ a: '[{"' });
				expect(longest).to.be.below(1e6);
			});

			it("tells the model why such a call failed, and keeps the server's words out of Harper's log", async () => {
				const deep = JSON.parse('['.repeat(300) + ']'.repeat(300));
				server.reset({ calls: [call('describe_all', { deep })] }, { status: 400, error: 'No ROW here' });
				const { client, host } = await startInMemory({}, inputsOf(api));
				const { messages, lastError } = await client.converse('Hi');
				expect(messages[2].content).to.include('nested over 200 deep');
				expect(lastError).to.include('No ROW here');
				expect(host.lines.join()).to.include('status 400').and.not.include('ROW');
			});

			it('waits out a rate limit, and fits a context that is full', async () => {
				server.reset(...Array(4).fill({ status: 429, headers: { 'retry-after-ms': '1' }, error: 'Too many tokens' }));
				const full = { status: 400, error: 'Input is too long for requested model.' };
				server.refuses = (body) => JSON.stringify(body).length > 20_000 && full;
				const toolCalls = [{ id: 'a', name: 't', arguments: {} }];
				const result = { role: 'tool', toolCallId: 'a', content: 'x'.repeat(40_000) };
				await takeTurn(clientOf(api), [prompt(), { role: 'assistant', content: '', toolCalls }, result]);
				expect(server.turns).to.deep.equal([]);
				expect(server.received.at(-1).text).to.include('Shortened to fit');
			});

			it("sends the entry's parameters, and keeps to its reply limit", async () => {
				const parameters = {
					responses: { max_output_tokens: 500, temperature: 0 },
					bedrock: { inferenceConfig: { maxTokens: 500, temperature: 0 } },
					ollama: { options: { num_predict: 500, temperature: 0 } },
				}[api] ?? { max_tokens: 500, temperature: 0 };
				await ask(clientOf(api, { parameters }));
				expect(server.received[0].body).to.deep.include(parameters);
			});

			it('is tried by check, which names a wrong key or address', async () => {
				const verdictOn = (changes) => tryModel(inputsOf(api, changes), resolveAgentConfig({ root: {} }));
				server.reset({ calls: [call('say', { word: 'ready' })] });
				expect(await verdictOn()).to.include({ ok: true });
				expect((await verdictOn({ apiKey: 'wrong' })).advice).to.match(/apiKey|AWS credentials/);
				const key = api === 'ollama' ? 'host' : 'baseUrl';
				expect((await verdictOn({ [key]: server.url('/elsewhere') })).advice).to.include(key);
				server.reset({ edit: () => '{"hello":1}' });
				expect((await verdictOn()).message).to.include('its reply is not');
			});
		});
	}

	for (const api of ['anthropic', 'bedrock', 'responses']) {
		it(`counts a reply that the library for ${api} does not understand`, async () => {
			server.reset({ text: 'Hi', edit: (text) => text.replace('"Hi"', '{"ROW":1}') });
			const { fault, faultSummary, usage } = await ask(clientOf(api));
			expect(fault).to.match(/not understood: at .*text$/);
			expect(faultSummary).to.match(/not understood$/);
			expect(usage).to.include({ promptTokens: 100 });
		});
	}

	for (const api of ['anthropic', 'bedrock']) {
		it(`drops thinking that ${api} refuses after an edit, once for each step, also across restarts`, async () => {
			const messages = [prompt()];
			server.reset(...Array(12).fill({ ...calling, calls: [call('t')] }));
			for (let turn = 0; turn < 12; turn++) {
				const reloaded = structuredClone(messages);
				await takeTurn(clientOf(api), reloaded, { result: 'x'.repeat(3000), contextTokens: 13_000 });
				messages.push(...reloaded.slice(messages.length));
			}
			expect(server.refusals().length).to.be.within(1, 2);
			expect(messages.filter(({ fitting }) => fitting?.withoutReasoning)).to.have.length(server.refusals().length);
			expect(server.received.at(-1).text).to.include(calling.thinks);
		});

		it(`lets ${api} finish without thinking a reply that another server began, and then think again`, async () => {
			const messages = [prompt()];
			server.reset(calling);
			await takeTurn(clientOf('chat'), messages);
			const model = clientOf(api, { parameters: THINKS[api] });
			await takeTurn(model, messages);
			await takeTurn(model, [...messages, prompt()]);
			expect(server.received.slice(1).map(({ text }) => text.includes('budget_tokens'))).to.deep.equal([
				true,
				false,
				true,
			]);
		});

		it(`marks for ${api} what to cache, unless the model has no cache`, async () => {
			const isMarked = (blocks) => /cache_control|cachePoint/.test(JSON.stringify(blocks.at(-1)));
			const marks = ({ system, messages }) =>
				[system, ...messages.map(({ content }) => content)].map(isMarked).map(Number).join('');
			const [model, messages] = [clientOf(api), [prompt()]];
			server.reset(calling, { calls: Array(12).fill(call('t')) });
			for (let turn = 0; turn < 3; turn++) await takeTurn(model, messages);
			expect(server.received.map(({ body }) => marks(body))).to.deep.equal(['11', '1001', '100101']);

			const error = 'You invoked an unsupported model or your request did not allow prompt caching.';
			server.reset().refuses = (body) => marks(body) !== '00' && { status: 403, error };
			await ask(model);
			await ask(model);
			expect(server.refusals()).to.deep.equal([error]);
		});
	}

	it("sends Anthropic's blocks back as they came, in their order", async () => {
		const [model, messages] = [clientOf('anthropic'), [prompt()]];
		let came;
		server.reset({ ...calling, edit: (text) => ((came = JSON.parse(text).content), text) });
		await takeTurn(model, messages);
		await takeTurn(model, messages);
		expect(server.received[1].body.messages[1].content).to.deep.equal(came);
	});

	it('goes on where the Responses API has no encrypted reasoning, or cannot open it, and reads a refusal', async () => {
		const messages = [prompt()];
		server.reset({ ...calling, edit: (text) => text.replace('sealed', 'by another key') });
		await takeTurn(clientOf('responses'), messages);
		await takeTurn(clientOf('responses'), messages);
		expect(server.refusals().join()).to.equal('The encrypted content could not be verified.');

		server.reset({ text: 'No.', edit: (text) => text.replace('"output_text","text"', '"refusal","refusal"') });
		server.refuses = ({ include }) =>
			include && { status: 400, error: 'Encrypted content is not supported with this model.' };
		expect(await ask(clientOf('responses'))).to.include({ content: 'No.' });
	});

	it('asks Ollama for agent.contextTokens, and not to cut the prompt', async () => {
		await ask(clientOf('ollama'), undefined, { contextTokens: 9000 });
		expect(server.received[0].body).to.deep.nested.include({ truncate: false, shift: false, 'options.num_ctx': 9000 });
	});

	it("keeps AWS's credentials out of an error that repeats them", async () => {
		const { message } = await rejection(ask(clientOf('bedrock', {}, { ...AWS, AWS_SECRET_ACCESS_KEY: 'wrong' })));
		expect(message).to.include('x-amz-security-token:(redacted)').and.not.include(AWS.AWS_SESSION_TOKEN);
	});

	it('lets no library read a variable, or add a header, from its loading on', async function () {
		this.timeout(60_000);
		const trap = await serveOnLoopback();
		const urls = 'OPENAI_BASE_URL ANTHROPIC_BASE_URL AWS_ENDPOINT_URL AWS_ENDPOINT_URL_BEDROCK_RUNTIME OLLAMA_HOST';
		const metadata = 'AWS_EC2_METADATA_SERVICE_ENDPOINT AWS_CONTAINER_CREDENTIALS_FULL_URI';
		const keys = 'OPENAI_API_KEY ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN AWS_BEARER_TOKEN_BEDROCK AWS_SESSION_TOKEN';
		const poison = Object.fromEntries(`${urls} ${metadata} ${keys}`.split(' ').map((name) => [name, trap.url]));
		const entries = APIS.map((api) => inputsOf(api));
		const program = `
			const read = [];
			process.env = new Proxy(process.env, { get: (env, name) => (read.push(name), env[name]) });
			const { tryModel } = await import('${new URL('../../../agent/model/tryModel.ts', import.meta.url)}');
			for (const inputs of ${JSON.stringify(entries)}) await tryModel(inputs, ${JSON.stringify({ settings: { model: 'default', maxTokens: 99 }, block: {}, problems: [] })});
			console.log(read.filter((name) => /^(OPENAI|ANTHROPIC|AWS|OLLAMA)_/.test(String(name))).join());`;
		const args = ['--import=tsx', '--input-type=module', '--eval', program];
		const { stdout } = await promisify(execFile)(process.execPath, args, {
			env: { ...process.env, ...poison },
		}).finally(() => trap.close());
		expect(stdout.trim()).to.equal('');
		expect([server.received.length, server.refusals(), trap.connections]).to.deep.equal([APIS.length, [], 0]);
		const ours =
			/^(?:host|connection|content-.*|accept.*|user-agent|authorization|x-api-key|anthropic-version|x-amz-.*)$/;
		for (const { headers } of server.received) {
			for (const name of Object.keys(headers)) expect(name).to.match(ours);
			expect(headers['user-agent']).to.match(/^harper-agent-fetch\/\S+$/);
		}
	});

	it("signs in to Bedrock with AWS's token", async () => {
		expect(await ask(clientOf('bedrock', {}, { AWS_BEARER_TOKEN_BEDROCK: KEY }))).to.include({ content: 'Done.' });
	});
});
