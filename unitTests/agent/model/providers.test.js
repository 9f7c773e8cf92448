import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { createModel } from '../../../agent/model/client.ts';
import { argumentsFault } from '../../../agent/model/reply.ts';
import { modelSettings } from '../../../agent/model/settings.ts';
import { rejection } from '../../support/network.js';
import { serve, stopServers } from '../../support/servers.js';
import { startInMemory } from '../support/memoryHost.js';
import { call } from '../support/scriptedModel.js';
import { AWS, FORMATS } from './support/formats.js';
import { OVERLOADS, sse } from './support/streams.js';
import { startStrictServer } from './support/strictServer.js';

const APIS = Object.keys(FORMATS);
const prompt = (content, more) => ({ role: 'user', content, ...more });
const calling = { thinks: 'Hm, a thought.', text: 'Voilà 🙂\n\nok', calls: [call('t', { a: '}{é' }), call('t')] };

describe('what hosted models do', () => {
	let server;
	beforeEach(async () => (server = await startStrictServer()));
	afterEach(stopServers);

	const inputsOf = (api, changes, variables = AWS) => ({
		root: { models: { generative: { default: server.entry(api, changes) } } },
		variables,
	});
	const clientOf = (...entry) => createModel(modelSettings(inputsOf(...entry), 'default'));
	const tools = [{ name: 't', description: 'A tool.', parameters: { additionalProperties: false, properties: {} } }];
	const ask = (model, changes) =>
		model.reply({
			system: 's',
			messages: [prompt('Hi')],
			tools,
			maxTokens: 16384,
			signal: new AbortController().signal,
			...changes,
		});
	const streamed = () => server.received.map((request) => request.streamed);

	for (const api of APIS) {
		it(`${api} gives the same reply streamed as whole, however the bytes are split`, async () => {
			const turn = { ...calling, calls: calling.calls.map((each, index) => ({ ...each, id: `c${index}` })) };
			server.reset({ ...turn, bytewise: true }, turn);
			const replies = [await ask(clientOf(api)), await ask(clientOf(api, { stream: false }))];
			if (api === 'ollama') for (const { toolCalls } of replies) for (const each of toolCalls) delete each.id;
			expect(streamed()).to.deep.equal([true, false]);
			expect(replies[0]).to.deep.equal(replies[1]).and.include({ content: calling.text });
		});

		it(`${api} is asked again when its stream ends early, or reports an overload`, async () => {
			const overload = OVERLOADS[api] ? [{ ...calling, frames: (all) => [all[0], ...OVERLOADS[api]] }] : [];
			server.reset({ ...calling, frames: (all) => all.slice(0, all.length / 2) }, ...overload);
			expect(await ask(clientOf(api)))
				.to.include({ content: 'Done.' })
				.and.not.have.property('toolCalls');
			expect(streamed()).to.deep.equal(Array(2 + overload.length).fill(true));
		});

		it(`${api} is asked again when its connection is lost midway, and is hung up on by a cancel`, async () => {
			const half = { ...calling, frames: (all) => all.slice(0, 2) };
			const cancel = new AbortController();
			let closed = Promise.resolve();
			const hang = (response) => {
				closed = once(response, 'close');
				setTimeout(() => cancel.abort(), 20);
			};
			server.reset({ ...half, instead: (response) => response.socket.end() }, { ...half, instead: hang });
			await rejection(ask(clientOf(api), { signal: cancel.signal }));
			await closed;
			expect(streamed()).to.deep.equal([true, true]);
		});

		it(`${api} gets a task's data as one message, apart from its instructions, and none is left out`, async () => {
			const messages = ['instructions', 'page', 'input'].map((kind) => prompt(kind, { kind }));
			await ask(clientOf(api), { messages });
			expect(server.received[0].text).to.match(/"instructions".*"assistant".*"page\\n\\ninput"/);
			const long = messages.map(({ kind }) => prompt(kind.repeat(1000), { kind }));
			expect((await rejection(ask(clientOf(api), { messages: long, contextTokens: 4096 }))).code).to.equal(
				'model_context_full'
			);
			server.reset({ status: 400, error: 'content_filter' });
			expect((await rejection(ask(clientOf(api), { messages }))).code).to.equal('model_content_filter');
		});
	}

	for (const [api, status, error, refused] of [
		['chat', 400, 'Your organization must be verified to stream this model.', (seen) => seen.streamed],
		['chat', 422, 'stream_options: Extra inputs are not permitted', (seen) => seen.body.stream_options],
		['bedrock', 400, "This model doesn't support tool use in streaming mode.", (seen) => seen.streamed],
		['bedrock', 403, 'not authorized to perform: bedrock:InvokeModelWithResponseStream', (seen) => seen.streamed],
	]) {
		it(`one that says "${error}" is asked without that from then on`, async () => {
			server.refuses = () => refused(server.received.at(-1)) && { status, error };
			const model = clientOf(api);
			for (let turn = 0; turn < 2; turn++) expect(await ask(model)).to.include({ content: 'Done.' });
			expect(streamed()).to.deep.equal([true, status === 422, status === 422]);
		});
	}

	describe('a streamed chat completion', () => {
		function replyTo(...deltas) {
			const events = [...deltas.map((delta) => ({ choices: [{ delta }] })), '[DONE]'];
			server.reset({ frames: () => sse(events).frames });
			return ask(clientOf('chat'));
		}
		const piece = (fields, name, text) => ({ tool_calls: [{ ...fields, function: { name, arguments: text } }] });
		const [one, two] = ['{"a":1}', '{"a":2}'];

		for (const [how, ...deltas] of [
			['without an index or an id', piece({ id: '' }, 't', one), piece({ id: '' }, 't', two)],
			['under one index', piece({ index: 0, id: 'a' }, 't', one), piece({ index: 0, id: 'b' }, 't', two)],
			[
				'interleaved, with the name repeated or blank',
				piece({ index: 0, id: 'a' }, 't', '{"a"'),
				piece({ index: 1, id: 'b' }, 't', '{"a"'),
				piece({ index: 0, id: 'a' }, 't', ':1}'),
				piece({ index: 1, id: '' }, '', ':2}'),
			],
		]) {
			it(`may send its calls ${how}`, async () => {
				const { toolCalls } = await replyTo(...deltas);
				expect(toolCalls.map((each) => each.name + JSON.stringify(each.arguments))).to.deep.equal([
					`t${one}`,
					`t${two}`,
				]);
			});
		}

		it('keeps signatures, and joins the pieces of a block of reasoning', async () => {
			const extra_content = { google: { thought_signature: 's' } };
			const text = { type: 'reasoning.text', index: 0 };
			const sealed = ['a', 'b'].map((data) => ({ type: 'reasoning.encrypted', index: 0, data }));
			const details = [{ ...text, text: 'H' }, { ...text, text: 'm' }, { ...text, signature: 's' }, ...sealed];
			const reply = await replyTo(
				...details.map((each) => ({ reasoning_details: [each] })),
				piece({ extra_content }, 't', one)
			);
			expect(reply.echo).to.deep.equal({ reasoning_details: [{ ...text, text: 'Hm', signature: 's' }, ...sealed] });
			expect(reply.toolCalls[0].echo).to.deep.equal({ extra_content });
		});

		it('has the limits of a whole one', async () => {
			const { toolCalls } = await replyTo(piece({}, 't', '['.repeat(1e5)), piece({}, '', ']'.repeat(1e5)));
			expect(argumentsFault(toolCalls[0].arguments)).to.include('nested');
			const error = await rejection(replyTo(...Array(17).fill({ content: 'x'.repeat(2 ** 20) })));
			expect(error.code).to.equal('model_reply_unusable');
		});
	});

	for (const [api, finish] of [
		['chat', 'function_call_filter: MALFORMED_FUNCTION_CALL'],
		['bedrock', 'malformed_tool_use'],
	]) {
		it(`a reply that ends in ${finish} is asked for twice more, and every try is paid for`, async () => {
			const model = clientOf(api, { pricing: { inputPerMtok: 0, outputPerMtok: 1e6 } });
			server.reset({ finish }, { finish });
			expect(await ask(model)).to.nested.include({ content: 'Done.', 'usage.promptTokens': 300, 'usage.costUsd': 21 });
			server.reset({ finish }, { finish }, { finish });
			expect(await ask(model)).to.nested.include({ faultCode: 'model_reply_unusable', 'usage.costUsd': 21 });
			server.reset({ finish }, { status: 401, error: 'no' });
			expect(await ask(model)).to.nested.include({ faultCode: 'model_reply_unusable', 'usage.costUsd': 7 });
		});
	}

	it('writing to the cache costs a quarter more than other input', async () => {
		for (const api of ['anthropic', 'bedrock']) {
			const pricing = { inputPerMtok: 1e6, cachedInputPerMtok: 0, outputPerMtok: 0 };
			expect((await ask(clientOf(api, { pricing }))).usage.costUsd).to.equal(10 + 30 * 1.25);
		}
	});

	for (const [api, refusal] of [
		['chat', { status: 400, error: "The prompt triggered Azure OpenAI's content management policy." }],
		['anthropic', { finish: 'refusal' }],
		['bedrock', { finish: 'guardrail_intervened', text: 'Sorry, FLAGGED.' }],
	]) {
		it(`a conversation goes on after the content filter of ${api} has refused a prompt, and then a result`, async () => {
			server.refuses = (body) => JSON.stringify(body).includes('FLAGGED') && refusal;
			const { client, host } = await startInMemory({}, inputsOf(api));
			host.runAs = async () => ({ row: 'FLAGGED' });
			const { session_id } = await client.converse('First');
			const codeAfter = async (message) => (await client.converse(message, session_id)).errorCode;
			const codes = [await codeAfter('FLAGGED'), await codeAfter('FLAGGED too')];
			server.turns.push({ calls: [call('describe_all')] });
			codes.push(await codeAfter('Second'), await codeAfter('Third'));
			const sent = server.received.length;
			codes.push(await codeAfter('Fourth'));
			expect(codes).to.deep.equal([...Array(3).fill('model_content_filter'), undefined, undefined]);
			expect(server.received).to.have.length(sent + 1);
			expect(server.received.at(-1).text).to.match(/First.*Second.*describe_all.*Third.*Fourth/);
		});
	}

	for (const [seconds, headers, room, limits] of [
		[86400, {}, 3000, [16384, 4096, 1024, 16384, 4096, 1024]],
		[60, {}, 9000, [16384, 4096, 16384, 4096]],
		[6, { 'x-ratelimit-limit-tokens': '8000' }, 8000, [16384, 2000, 2000]],
	]) {
		it(`a small deployment of Azure's, which asks for a wait of ${seconds} s, gets a lower reply limit`, async () => {
			const error = `Requests have exceeded token rate limit of your current S0 pricing tier. Please retry after ${seconds} seconds.`;
			server.refuses = (body) => body.max_tokens > room && { status: 429, headers, error };
			const model = clientOf('chat');
			for (let turn = 0; turn < 2; turn++) await ask(model);
			expect(server.received.map(({ body }) => body.max_tokens)).to.deep.equal(limits);
		});
	}

	it("Bedrock gets only the keys that Amazon Nova takes at the top of a tool's schema", async () => {
		await ask(clientOf('bedrock'));
		expect(server.received[0].body.toolConfig.tools[0].toolSpec.inputSchema.json).to.have.all.keys(
			'type',
			'properties'
		);
	});

	describe('a role of AWS', () => {
		const { env } = process;
		let issuer, token;
		beforeEach(async () => {
			token = AWS.AWS_SESSION_TOKEN;
			issuer = await serve((_, response) => {
				const keys = { AccessKeyId: AWS.AWS_ACCESS_KEY_ID, SecretAccessKey: AWS.AWS_SECRET_ACCESS_KEY, Token: token };
				response.end(JSON.stringify({ ...keys, Expiration: new Date(Date.now() + 50) }));
			});
			// Nothing of this machine's is read, and every address that the library knows is the test's own.
			process.env = {
				HOME: '/nonexistent',
				AWS_CONTAINER_CREDENTIALS_FULL_URI: `http://${issuer.host}/role`,
				AWS_EC2_METADATA_DISABLED: 'true',
				AWS_EC2_METADATA_SERVICE_ENDPOINT: `http://${issuer.host}`,
				AWS_ENDPOINT_URL: `http://${issuer.host}`,
			};
		});
		afterEach(() => void (process.env = env));

		it('is not asked for unless the entry says so', () => {
			expect(() => clientOf('bedrock', {}, process.env)).to.throw('awsCredentials');
		});

		it('signs in, with new keys once the old have expired, and keeps them out of errors', async () => {
			const model = clientOf('bedrock', { awsCredentials: 'chain' }, {});
			expect(await ask(model)).to.include({ content: 'Done.' });
			token = 'the-next-token';
			await sleep(60);
			await rejection(ask(model));
			expect(server.received.at(-1).headers['x-amz-security-token']).to.equal(token);
			token = AWS.AWS_SESSION_TOKEN;
			await sleep(60);
			server.reset({ status: 400, error: `bad ${token}` });
			expect((await rejection(ask(model))).message).to.include('bad (redacted)');
		});

		it('that cannot be had is an outage, and nothing is sent', async () => {
			delete process.env.AWS_CONTAINER_CREDENTIALS_FULL_URI;
			const error = await rejection(ask(clientOf('bedrock', { awsCredentials: 'chain' }, {})));
			expect([error.code, server.received.length]).to.deep.equal(['model_misconfigured', 0]);
		});
	});
});
