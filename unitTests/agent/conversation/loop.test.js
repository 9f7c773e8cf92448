import { expect } from 'chai';
import { serveOnLoopback } from '../../../examples/loopback.ts';
import { waitFor } from '../../../examples/scratchHarper.ts';
import { resultsOf } from '../support/agentClient.js';
import { memoryHost, startInMemory } from '../support/memoryHost.js';
import { call, completion, fetchOf, script, startScriptedModel } from '../support/scriptedModel.js';

const PAGE = 'A line of a long page.\n'.repeat(2500);

describe('the loop', () => {
	let model, site;
	before(async () => {
		model = await startScriptedModel();
		site = await serveOnLoopback((request, response) => {
			if (request.url !== '/hang') response.writeHead(200, { 'content-type': 'text/plain' }).end(PAGE);
		});
	});
	beforeEach(() => Object.assign(model, { decide: model.followScript, received: [] }));
	after(() => Promise.all([model.close(), site.close()]));

	/** Given an earlier agent, it is a restart of that one. */
	const start = (block, earlier) => startInMemory(block, { model, host: memoryHost({ tables: earlier?.host.tables }) });
	const pages = (count) => script(...Array.from({ length: count }, (_, index) => [fetchOf(`${site.url}/${index}`)]));
	const lastSent = () => model.received.at(-1).messages;

	it('runs calls until the model answers, and stops at maxTurns', async () => {
		const { client } = await start({ maxTurns: 2 });
		const row = await client.converse(script([call('describe_all')], 'Here.'));
		expect(row.messages.map(({ role }) => role)).to.deep.equal(['user', 'assistant', 'tool', 'assistant']);
		expect(row).to.include({ status: 'completed' }).and.not.have.property('lastError');
		expect((await client.converse(pages(3), row.session_id)).lastError).to.include('maxTurns (2)');
		expect(model.received).to.have.length(4);
	});

	for (const [kind, turn] of [
		['refuses', { status: 400, raw: { error: { message: 'cannot read 078-05-1120' } } }],
		['fails partway', { raw: { ...completion({ content: null }, 'error'), error: { message: 'at 078-05-1120' } } }],
	]) {
		it(`keeps the words of a server that ${kind} out of Harper's log`, async () => {
			const { client, host } = await start();
			expect((await client.converse(script(turn))).lastError).to.include('078-05-1120');
			expect(host.lines.join('\n')).to.include('ended with an error').and.not.include('078-05-1120');
		});
	}

	it('counts the tokens of a reply that is rejected', async () => {
		const { client } = await start();
		const row = await client.converse(script({ raw: completion({ tool_calls: [{ function: {} }] }, 'tool_calls') }));
		expect([row.status, row.usage]).to.deep.equal(['error', { promptTokens: 11, completionTokens: 7 }]);
	});

	it('sends back what the server wants back, after an approval and a restart, and nothing else', async () => {
		const block = { httpFetch: { allow: ['127.0.0.1'], approve: ['GET'], dataGuard: { sendTo: ['127.0.0.1'] } } };
		const asked = { name: 'http_fetch', arguments: JSON.stringify({ url: site.url }) };
		const reply = {
			role: 'assistant',
			content: null,
			reasoning_content: '',
			reasoning_details: [{ type: 'reasoning.encrypted', data: 'abc' }],
			tool_calls: [{ id: 'a', type: 'function', function: asked, extra_content: { google: { signature: 's' } } }],
		};
		const first = await start(block);
		const row = await first.client.converse(script({ raw: completion({ ...reply, annotations: [] }) }));
		expect(row.status).to.equal('awaiting_approval');
		const { client } = await start(block, first);
		expect((await client.decide(row, true)).status).to.equal('completed');
		const [, prompt, sent, result] = lastSent();
		expect(sent).to.deep.equal(reply);
		expect(prompt).to.have.all.keys('role', 'content');
		expect(result).to.have.all.keys('role', 'content', 'tool_call_id');
	});

	for (const [when, turn, started] of [
		['the model', { hang: true }, () => model.received.length > 0],
		['a tool', 'hang', (before) => site.requests > before],
	]) {
		it(`goes on in a strict order after a cancel while ${when} was at work`, async () => {
			const { client } = await start();
			const before = site.requests;
			const session_id = await client.prompt(script(turn === 'hang' ? [fetchOf(`${site.url}/hang`)] : turn));
			await waitFor('the request', () => started(before));
			await client.call('cancel_agent_run', { session_id });
			const row = await client.converse('Go on', session_id);
			expect(row.status, row.lastError).to.equal('completed');
			expect(lastSent().at(-2).content).to.include('without a reply');
			expect(JSON.stringify(row.messages)).not.to.include('without a reply');
		});
	}

	describe('with a small context', () => {
		const CONTEXT = 8192;
		const REFUSALS = {
			'its size and the count': (tokens) => ({
				type: 'exceed_context_size_error',
				n_prompt_tokens: tokens,
				n_ctx: CONTEXT,
			}),
			'its size': () => ({ message: `This model's maximum context length is ${CONTEXT} tokens.` }),
			'no size': () => ({ message: 'Too much.', code: 'context_length_exceeded' }),
		};

		/** Gives a list that is filled with whether each request was too large. */
		function limitContext(refusal, bytesPerToken = 4) {
			const refused = [];
			model.decide = (body) => {
				const tokens = Math.ceil(JSON.stringify([body.messages, body.tools]).length / bytesPerToken);
				refused.push(tokens > CONTEXT);
				return tokens > CONTEXT && refusal
					? { status: 400, raw: { error: refusal(tokens) } }
					: model.followScript(body);
			};
			return refused;
		}

		for (const [name, refusal] of Object.entries(REFUSALS)) {
			for (const density of [4, 2]) {
				it(`goes on when the server gives ${name}, at ${density} bytes a token, and fails only once`, async () => {
					const refused = limitContext(refusal, density);
					const { client } = await start();
					const row = await client.converse(pages(4));
					expect(row.status, row.lastError).to.equal('completed');
					expect(resultsOf(row)[0].result.body).to.equal(PAGE);
					expect(resultsOf(row)[3].result.nextOffset).to.be.within(200, CONTEXT * density);
					expect(lastSent().filter(({ role }) => role === 'tool')).to.have.length(4);
					expect(lastSent()[3].content).to.include('Shortened to fit');
					expect((await client.converse(pages(1), row.session_id)).status).to.equal('completed');
					expect(refused.map(Number).join('')).to.match(/^01+0{6}$/);
				});
			}

			it(`refuses a prompt that cannot fit when the server gives ${name}, and takes the next`, async () => {
				limitContext(refusal);
				const { client } = await start();
				const { session_id, status, lastError } = await client.converse(PAGE);
				expect([status, lastError].join()).to.match(/^error,.*prompt is too long.*shorter prompt/);
				const row = await client.converse('Hi', session_id);
				expect(row.status, row.lastError).to.equal('completed');
				expect(row.messages[0].content).to.equal(PAGE);
			});
		}

		it('sends no more than agent.contextTokens to a server that would not refuse', async () => {
			const tooLarge = limitContext();
			const { client } = await start({ contextTokens: CONTEXT });
			const { session_id, lastError } = await client.converse(PAGE);
			expect(lastError).to.include(`agent.contextTokens is ${CONTEXT}`);
			const row = await client.converse(pages(4), session_id);
			expect(row.status, row.lastError).to.equal('completed');
			expect(tooLarge).to.deep.equal(Array(5).fill(false));
			expect(JSON.parse(lastSent().at(-1).content).result).to.deep.equal(
				JSON.parse(row.messages.at(-2).content).result
			);
		});
	});

	describe('under agent.maxSessionTokens', () => {
		it('ends the run, and every later one of that conversation, also after a restart', async () => {
			const first = await start({ maxSessionTokens: 30 });
			const { session_id, lastError } = await first.client.converse(pages(3));
			expect(lastError).to.match(/agent.maxSessionTokens \(30\).* 36 tokens. Waiting does not help/);
			const { client } = await start({ maxSessionTokens: 30 }, first);
			expect(await client.converse('More', session_id)).to.include({ status: 'error', lastError });
			expect(model.received).to.have.length(2);
			expect(await client.converse('Anew')).to.not.have.property('lastError');
		});

		for (const [name, raw] of [
			['cut off', completion({ content: '' }, 'length')],
			['empty', completion({ content: null })],
			['failed', completion({ content: null }, 'error')],
			['without usage', { choices: completion({ content: 'Hi' }).choices }],
			['with a usage of 0', { ...completion({ content: 'Hi' }), usage: { prompt_tokens: 0, completion_tokens: 0 } }],
		]) {
			it(`counts a reply that is ${name}`, async () => {
				const { client } = await start({ maxSessionTokens: 18 });
				const { session_id } = await client.converse(script({ raw }));
				expect((await client.converse('More', session_id)).lastError).to.include('maxSessionTokens');
			});
		}
	});
});
