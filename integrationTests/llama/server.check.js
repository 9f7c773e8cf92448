// `npm run test:llama`. It needs llama.cpp's `llama-server` on the PATH, or named by LLAMA_SERVER.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { resolveAgentConfig } from '../../agent/config/agentConfig.ts';
import { tryModel } from '../../agent/model/tryModel.ts';
import { serveOnLoopback } from '../../examples/loopback.ts';
import { waitFor } from '../../examples/scratchHarper.ts';
import { resultsOf } from '../../unitTests/agent/support/agentClient.js';
import { startInMemory } from '../../unitTests/agent/support/memoryHost.js';
import { call, fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { ANSWER, tinyModel } from './tinyModel.js';

const CONTEXT = 24576;
const KEY = 'a-key-for-llama';
const PAGE = 'A line of a long page.\n'.repeat(2500);

describe('a real llama-server', function () {
	this.timeout(120_000);
	let folder, site, llama, root;
	let output = '';
	const refusals = () => output.match(/send_error.*exceeds the available context/g)?.length ?? 0;

	before(async () => {
		site = await serveOnLoopback((_, response) => response.writeHead(200, { 'content-type': 'text/plain' }).end(PAGE));
		const { file, biases } = tinyModel([fetchOf(site.url), call('say', { word: 'ready' })]);
		folder = await mkdtemp(join(tmpdir(), 'llama-'));
		await writeFile(join(folder, 'tiny.gguf'), file);
		const flags = `--jinja --offline --host 127.0.0.1 --port 0 --parallel 1 --threads 1 -c ${CONTEXT} --api-key ${KEY}`;
		llama = spawn(process.env.LLAMA_SERVER ?? 'llama-server', ['-m', join(folder, 'tiny.gguf'), ...flags.split(' ')]);
		for (const stream of [llama.stdout, llama.stderr]) stream.on('data', (data) => (output += data));
		await once(llama, 'spawn');
		const [, url] = await waitFor('llama-server', () => {
			if (llama.exitCode !== null) throw new Error(output);
			return /listening on (http:\S+)/.exec(output);
		});
		const entry = (logit_bias) => ({ model: 'tiny', baseUrl: `${url}/v1`, apiKey: KEY, parameters: { logit_bias } });
		const [fetches, says] = biases.map(entry);
		root = { models: { generative: { answers: entry(), fetches, says, stranger: { ...says, apiKey: 'wrong' } } } };
	});

	after(async () => {
		if (llama?.kill()) await once(llama, 'exit');
		await site.close();
		await rm(folder, { recursive: true });
	});

	it('gets the right verdicts from check', async () => {
		const verdictOn = (name) => tryModel({ root }, resolveAgentConfig({ root }), name);
		expect((await verdictOn('says')).message).to.include('called the tool');
		expect((await verdictOn('answers')).message).to.include('did not call the tool');
		expect((await verdictOn('stranger')).advice).to.include('stranger.apiKey');
	});

	it('takes every tool', async () => {
		const everyTool = { ...root, mcp: { operations: { allow: ['*'] } } };
		const { client } = await startInMemory({ model: 'answers', allowDestructive: true }, { root: everyTool });
		const row = await client.converse('Hi');
		expect(row.messages.at(-1).content, row.lastError).to.equal(ANSWER);
	});

	for (const [contextTokens, expected] of [
		[undefined, 1],
		[CONTEXT, 0],
	]) {
		it(`reads five pages that outgrow it, ${contextTokens ? 'with' : 'without'} agent.contextTokens`, async () => {
			const before = refusals();
			const { client } = await startInMemory({ model: 'fetches', maxTurns: 5, contextTokens }, { root });
			const row = await client.converse('Read');
			expect(row.lastError).to.include('maxTurns (5)');
			expect(resultsOf(row).at(-1).result.nextOffset).to.be.within(500, CONTEXT);
			expect(refusals() - before).to.equal(expected);

			// The run ended on a tool result, after which this template refuses a prompt.
			await client.call('set_agent_config', { model: 'answers' });
			const later = await client.converse('And so?', row.session_id);
			expect(later.messages.at(-1).content, later.lastError).to.equal(ANSWER);
		});
	}

	it('refuses a prompt that cannot fit, and takes the next', async () => {
		const { client } = await startInMemory({ model: 'answers' }, { root });
		const { session_id, lastError } = await client.converse(PAGE);
		expect(lastError).to.include('prompt is too long').and.include(CONTEXT);
		const row = await client.converse('Hi', session_id);
		expect(row.messages.at(-1).content, row.lastError).to.equal(ANSWER);
	});
});
