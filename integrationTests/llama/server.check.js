// `npm run test:llama`. It needs llama.cpp's `llama-server` on the PATH, or named by LLAMA_SERVER.
// Where OLLAMA names Ollama's program, that is run too.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { resolveAgentConfig } from '../../agent/config/agentConfig.ts';
import { tryModel } from '../../agent/model/tryModel.ts';
import { freePorts, serveOnLoopback } from '../../examples/loopback.ts';
import { waitFor } from '../../examples/scratchHarper.ts';
import { resultsOf } from '../../unitTests/agent/support/agentClient.js';
import { startInMemory } from '../../unitTests/agent/support/memoryHost.js';
import { call, fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { ANSWER, GO_TEMPLATE, tinyModel } from './tinyModel.js';

const { LLAMA_SERVER = 'llama-server', OLLAMA } = process.env;
const CONTEXT = 24576;
const KEY = 'a-key-for-llama';
const PAGE = 'A line of a long page.\n'.repeat(2500);
const MODELS = ['answers', 'fetches', 'says'];
const APIS = ['chat', 'responses', 'anthropic', ...(OLLAMA ? ['ollama'] : [])];

describe('a real model server', function () {
	this.timeout(120_000);
	const children = [];
	/** By the API and the model, as in `chat-says`. */
	const generative = {};
	const root = { models: { generative } };
	let folder, site;
	let log = '';
	const refusals = () => log.match(/send_error.*exceeds the available context|\| 400 \|/g)?.length ?? 0;

	/** Gives the address that it listens on. */
	async function start(program, args, env) {
		const child = spawn(program, args, { env });
		let output = '';
		const keep = (data) => ((output += data), (log += data));
		for (const stream of [child.stdout, child.stderr]) stream.on('data', keep);
		await once(child, 'spawn');
		children.push(child);
		return waitFor(program, () => {
			if (child.exitCode !== null) throw new Error(output);
			return /listening on (?:http:\/\/)?(127\S+)/i.exec(output)?.[1];
		});
	}

	async function startLlama(model) {
		const flags = `--jinja --offline --host 127.0.0.1 --port 0 --parallel 1 --threads 1 -c ${CONTEXT} --api-key ${KEY}`;
		const url = `http://${await start(LLAMA_SERVER, ['-m', join(folder, `${model}.gguf`), ...flags.split(' ')])}`;
		generative[`chat-${model}`] = { model, baseUrl: `${url}/v1`, apiKey: KEY };
		generative[`responses-${model}`] = { ...generative[`chat-${model}`], api: 'responses' };
		generative[`anthropic-${model}`] = { backend: 'anthropic', model, baseUrl: url, apiKey: KEY };
	}

	async function startOllama() {
		const host = `127.0.0.1:${(await freePorts(1))[0]}`;
		const env = { HOME: folder, OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1', OLLAMA_CONTEXT_LENGTH: String(CONTEXT) };
		await start(OLLAMA, ['serve'], env);
		for (const model of MODELS) {
			await writeFile(join(folder, 'Modelfile'), `FROM ./${model}.gguf\nTEMPLATE """${GO_TEMPLATE}"""\n`);
			await promisify(execFile)(OLLAMA, ['create', model], { env, cwd: folder });
			generative[`ollama-${model}`] = { backend: 'ollama', model, host, parameters: { options: { num_thread: 1 } } };
		}
	}

	before(async () => {
		site = await serveOnLoopback((_, response) => response.writeHead(200, { 'content-type': 'text/plain' }).end(PAGE));
		folder = await mkdtemp(join(tmpdir(), 'llama-'));
		const calls = { fetches: fetchOf(site.url), says: call('say', { word: 'ready' }) };
		for (const model of MODELS) {
			await writeFile(join(folder, `${model}.gguf`), tinyModel(calls[model]));
			await startLlama(model);
		}
		if (OLLAMA) await startOllama();
	});

	after(async () => {
		for (const child of children) if (child.kill()) await once(child, 'exit');
		await site.close();
		await rm(folder, { recursive: true });
	});

	for (const [index, api] of APIS.entries()) {
		describe(`through ${api}`, () => {
			it('gets the right verdicts from check', async () => {
				const verdictOn = (name) => tryModel({ root }, resolveAgentConfig({ root }), name);
				expect((await verdictOn(`${api}-says`)).message).to.include('called the tool');
				expect((await verdictOn(`${api}-answers`)).message).to.include('did not call the tool');
				const wrong = api === 'ollama' ? 'model' : 'apiKey';
				generative.stranger = { ...generative[`${api}-says`], [wrong]: 'wrong' };
				expect((await verdictOn('stranger')).advice).to.include(`stranger.${wrong}`);
			});

			it('takes every tool, and reads the next request from its cache', async () => {
				const everyTool = { ...root, mcp: { operations: { allow: ['*'] } } };
				const { client } = await startInMemory(
					{ model: `${api}-answers`, allowDestructive: true },
					{ root: everyTool }
				);
				const { messages, lastError } = await client.converse('More', (await client.converse('Hi')).session_id);
				expect(messages.at(-1).content, lastError).to.equal(ANSWER);
				const { promptTokens, cachedTokens } = messages.at(-1).usage;
				expect(promptTokens).to.be.above(5000);
				// Ollama does not say.
				if (api !== 'ollama') expect(cachedTokens).to.be.above(promptTokens * 0.9);
			});

			for (const contextTokens of [undefined, CONTEXT]) {
				it(`reads five pages that outgrow it, ${contextTokens ? 'with' : 'without'} agent.contextTokens`, async () => {
					const before = refusals();
					const { client } = await startInMemory({ model: `${api}-fetches`, maxTurns: 5, contextTokens }, { root });
					const row = await client.converse('Read');
					expect(row.lastError).to.include('maxTurns (5)');
					expect(resultsOf(row).at(-1).result.nextOffset).to.be.within(500, CONTEXT);
					// Ollama's refusal gives no size, so finding it takes a few.
					const most = api === 'ollama' ? 5 : 1;
					expect(refusals() - before).to.be.within(...(contextTokens ? [0, 0] : [1, most]));

					// The run ended on a tool result, after which this template refuses a prompt. It goes on under another API.
					await client.call('set_agent_config', { model: `${APIS.at(index - 1)}-answers` });
					const later = await client.converse('And so?', row.session_id);
					expect(later.messages.at(-1).content, later.lastError).to.equal(ANSWER);
				});
			}

			it('refuses a prompt that cannot fit, and takes the next', async () => {
				const { client } = await startInMemory({ model: `${api}-answers` }, { root });
				const { session_id, lastError } = await client.converse(PAGE);
				expect(lastError).to.include('prompt is too long');
				const row = await client.converse('Hi', session_id);
				expect(row.messages.at(-1).content, row.lastError).to.equal(ANSWER);
			});
		});
	}
});
