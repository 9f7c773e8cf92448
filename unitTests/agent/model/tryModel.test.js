import { expect } from 'chai';
import { resolveAgentConfig } from '../../../agent/config/agentConfig.ts';
import { tryModel } from '../../../agent/model/tryModel.ts';
import { call, completion, startScriptedModel } from '../support/scriptedModel.js';

describe('trying the model', () => {
	let server;
	before(async () => (server = await startScriptedModel()));
	after(() => server.close());

	function verdictOn(turn, name) {
		server.decide = () => turn;
		const inputs = { root: { models: { generative: { default: { ...server.settings, apiKey: 'sk-hunter2' } } } } };
		return tryModel(inputs, resolveAgentConfig(inputs), name);
	}
	const refusal = (status, message) => ({ status, raw: { error: { message } } });

	it('passes a model that calls the tool, after one small request', async () => {
		const verdict = await verdictOn([call('say', { word: 'ready' })]);
		expect(verdict).to.include({ ok: true });
		expect(server.received).to.have.length(1);
		expect(JSON.stringify(server.received[0].messages).length).to.be.below(500);
	});

	for (const [what, turn, advice, name] of [
		['did not call the tool', 'Ready.', '--jinja'],
		['cannot be used', [call('say', '{"word":')], '--jinja'],
		['cut off', { raw: completion({ content: '' }, 'length') }, 'agent.maxTokens'],
		['401 bad key', refusal(401, 'bad key sk-hunter2'), 'default.apiKey'],
		['404', refusal(404, 'no such model'), 'default.model'],
		['429', refusal(429, 'quota'), 'credit'],
		['400 Function', refusal(400, 'Function tools with reasoning_effort are not supported'), "'none'"],
		['400 m does', refusal(400, 'm does not support tools'), 'can call tools'],
		['not a chat completion', { type: 'text/html', raw: '<html>' }, 'default.baseUrl'],
		['no model is configured', '', 'Correct', 'missing'],
	]) {
		it(`says what to change after "${what}"`, async () => {
			const verdict = await verdictOn(turn, name);
			expect(verdict.ok).to.equal(false);
			expect(verdict.message).to.include(what).and.not.include('hunter2');
			expect(verdict.advice).to.include(advice);
		});
	}
});
