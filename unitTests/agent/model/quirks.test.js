import { expect } from 'chai';
import { createModel } from '../../../agent/model/client.ts';
import { fullContextIn } from '../../../agent/model/quirks.ts';
import { ServerError } from '../../../agent/model/errors.ts';
import { rejection } from '../../support/network.js';
import { completion, startScriptedModel } from '../support/scriptedModel.js';

const refusal = (message, status = 400) => ({ status, raw: { error: { message } } });

describe("a server's quirks", () => {
	let server;
	before(async () => (server = await startScriptedModel()));
	after(() => server.close());

	function clientOf(refuses, settings) {
		server.received.length = 0;
		server.decide = (body) => refuses(body) || 'Done.';
		const baseUrl = new URL(server.settings.baseUrl);
		const model = createModel({ model: 'm', baseUrl, requestTimeoutMs: 5000, ...settings });
		const request = { system: 's', messages: [{ role: 'user', content: 'Hi' }], tools: [], maxTokens: 16384 };
		return (changes) => model.reply({ ...request, ...changes, signal: new AbortController().signal });
	}

	/** Gives the request that the server took, and checks that the next one needs no second try. */
	async function accepted(refuses, { settings, ...request } = {}) {
		const ask = clientOf(refuses, settings);
		expect(await ask(request)).to.include({ content: 'Done.' });
		const sent = server.received.length;
		await ask(request);
		expect(server.received).to.have.length(sent + 1);
		return server.received.at(-1);
	}

	it('uses max_completion_tokens where max_tokens is refused, and the reverse', async () => {
		const words =
			"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
		expect(await accepted((body) => body.max_tokens && refusal(words))).to.include({ max_completion_tokens: 16384 });

		const detail = [{ loc: ['body', 'max_completion_tokens'], msg: 'Extra inputs are not permitted' }];
		const settings = { parameters: { max_completion_tokens: 900 } };
		const strict = (body) => body.max_completion_tokens && { status: 422, raw: { message: { detail } } };
		expect(await accepted(strict, { settings })).to.include({ max_tokens: 900 });
	});

	for (const [words, limit = 4096] of [
		['max_tokens is too large: 16384. This model supports at most 4096 completion tokens, whereas you provided 16384.'],
		[
			'`max_tokens` must be less than or equal to `4096`, the maximum value for `max_tokens` is less than the `context_window` for this model',
		],
		['Invalid max_tokens value, the valid range of max_tokens is [1, 4096]'],
		['max_tokens: 16384 > 4,096, which is the maximum allowed number of output tokens for some-model-8000'],
		['it has a maxOutputTokens value of 16384 but the supported range is from 1 (inclusive) to 4097 (exclusive)', 2048],
		['max_tokens is too large'],
		[
			'The maximum tokens you requested exceeds the model limit of 4096. Try again with a maximum tokens value that is lower than 4096.',
		],
		['Malformed input request: #/max_gen_len: 16384 is not less or equal to 4096, please reformat your input'],
	]) {
		it(`lowers the reply limit after "${words.slice(0, 60)}"`, async () => {
			expect(await accepted((body) => body.max_tokens > 4096 && refusal(words))).to.include({ max_tokens: limit });
		});
	}

	it('leaves the prompt room where the reply limit counts against the context', async () => {
		const words =
			"'max_tokens' or 'max_completion_tokens' is too large: 16384. This model's maximum context length is 8192 tokens and your request has 20 input tokens (16384 > 8192 - 20).";
		const { max_tokens } = await accepted((body) => body.max_tokens + 20 > 8192 && refusal(words));
		expect(max_tokens).to.be.within(8000, 8172);
	});

	it('leaves out the reasoning that a server does not take back', async () => {
		const reply = { role: 'assistant', content: 'Hello', echo: { reasoning_content: 'Hm.' } };
		const messages = [{ role: 'user', content: 'Hi' }, reply, { role: 'user', content: 'More' }];
		const refuses = (body) =>
			body.messages[2].reasoning_content && refusal("property 'reasoning_content' is unsupported");
		expect((await accepted(refuses, { messages })).messages[2]).to.deep.equal({ role: 'assistant', content: 'Hello' });
	});

	const earlier = (reply) => [
		{ role: 'user', content: 'Hi' },
		{ role: 'assistant', content: '', toolCalls: [{ id: 'toolu_01', name: 't', arguments: {} }], ...reply },
		{ role: 'tool', toolCallId: 'toolu_01', content: 'ok' },
		{ role: 'user', content: 'More' },
	];

	it('sends `reasoning` back, unless another field says the same or the server objects in any words', async () => {
		const raw = (fields) => ({ raw: completion({ content: 'Hi', reasoning: 'Hm.', ...fields }) });
		expect((await clientOf(() => raw())()).echo).to.deep.equal({ reasoning: 'Hm.' });
		expect((await clientOf(() => raw({ reasoning_details: [1] }))()).echo).to.deep.equal({ reasoning_details: [1] });
		const messages = earlier({ echo: { reasoning: 'Hm.' } });
		expect((await accepted(() => false, { messages })).messages[2]).to.include({ reasoning: 'Hm.' });
		const refuses = (body) => body.messages[2].reasoning && refusal('Bad request');
		expect((await accepted(refuses, { messages })).messages[2]).to.not.have.property('reasoning');
	});

	it('gives reasoning_content to each reply, our own notices too, where the server insists', async () => {
		const words = 'The `reasoning_content` in the thinking mode must be passed back to the API.';
		const thoughtsIn = (body) =>
			body.messages.filter(({ role }) => role === 'assistant').map((m) => m.reasoning_content);
		const messages = earlier({ echo: { reasoning_content: 'Hm.' } });
		const body = await accepted((sent) => !thoughtsIn(sent).every(Boolean) && refusal(words), { messages });
		expect(thoughtsIn(body)).to.deep.equal(['Hm.', ' ']);
	});

	it("gives another server's calls a signature, or a short id, where the server insists", async () => {
		const callIn = (body) => body.messages[2].tool_calls[0];
		const unsigned = refusal('Function call is missing a thought_signature in functionCall parts.');
		await accepted((body) => !callIn(body).extra_content?.google.thought_signature && unsigned, {
			messages: earlier(),
		});
		const misnamed = refusal('Tool call id was toolu_01 but must be a-z, A-Z, 0-9, with a length of 9.');
		await accepted((body) => !/^[a-z\d]{9}$/.test(callIn(body).id) && misnamed, { messages: earlier() });
	});

	it('sends less, at once, when a request is larger than the tokens of a minute', async () => {
		const words = 'Request too large for m on tokens per min (TPM): Limit 30000, Requested 66000. Reduce the input.';
		const messages = earlier().with(2, { role: 'tool', toolCallId: 'toolu_01', content: 'x'.repeat(200_000) });
		const tokensOf = (body) => JSON.stringify(body).length / 4 + body.max_tokens;
		await accepted((body) => tokensOf(body) > 30_000 && refusal(words, 429), { messages });
		expect(server.received).to.have.length(3);
	});

	it('asks for the reply that the credit still covers, and for a whole one next time', async () => {
		const words = 'This request requires more credits. You requested up to 16384 tokens, but can only afford 4000.';
		const ask = clientOf((body) => body.max_tokens > 4000 && refusal(words, 402));
		await ask();
		await ask();
		expect(server.received.map(({ max_tokens }) => max_tokens)).to.deep.equal([16384, 4000, 16384, 4000]);
	});

	it('offers one type for each property where a list of them is refused', async () => {
		const id = { anyOf: [{ type: 'number' }, { type: 'string', minLength: 1 }] };
		const tools = [{ name: 't', description: '', parameters: { type: 'object', properties: { id } } }];
		const idIn = (body) => body.tools[0].function.parameters.properties.id;
		const words = 'Unknown name "type" at tools[0].function_declarations[0]: Proto field is not repeating';
		const body = await accepted((sent) => Array.isArray(idIn(sent).type) && refusal(words), { tools });
		expect(idIn(body)).to.deep.equal({ type: 'string', minLength: 1 });
	});

	it('keeps no lower limit for a server that was short of context for a moment', async () => {
		const ask = clientOf(() => server.received.length <= 3 && refusal('Context size has been exceeded.', 500));
		await ask();
		expect(server.received.at(-1).max_tokens).to.be.below(16384);
		await ask();
		expect(server.received.at(-1)).to.include({ max_tokens: 16384 });
	});

	for (const [name, turn, most] of [
		['both names', refusal('max_tokens and max_completion_tokens are not supported'), 2],
		['every limit', refusal('max_tokens is too large'), 8],
		['every size', refusal('the prompt is too long'), 12],
		['the key', refusal('no access to max_tokens above this context length', 403), 1],
		['for want of credit', refusal('You can only afford 12.', 402), 1],
		['something else', refusal('temperature must be below 2'), 1],
	]) {
		it(`gives up on a server that refuses ${name}, and keeps nothing of it`, async () => {
			const ask = clientOf(() => turn);
			expect((await rejection(ask())).message).to.include(turn.raw.error.message);
			expect(server.received.length).to.be.within(1, most);
			server.decide = () => 'Done.';
			await ask();
			expect(server.received.at(-1)).to.include({ max_tokens: 16384 });
		});
	}

	for (const [error, contextTokens, status = 400] of [
		[{ message: 'too much', type: 'exceed_context_size_error', n_prompt_tokens: 9000, n_ctx: 4096 }, 4096],
		["This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.", 8192],
		['prompt is too long: 210000 tokens > 200000 maximum', 200000],
		['Prompt contains 40000 tokens, too large for model with 32768 maximum context length', 32768],
		['The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).', 1048576],
		['the model is loaded with context length of only 4096 tokens', 4096],
		['max_tokens=16384 cannot be greater than max_model_len=max_total_tokens=8192', 8192],
		['The decoder prompt (length 9000) is longer than the maximum model length of 8192.', 8192],
		[{ message: 'Too much.', code: 'context_length_exceeded' }, undefined],
		['Payload', undefined, 413],
		['Input is too long for requested model.', undefined],
		['Input Tokens Exceeded: Number of input tokens exceeds maximum length.', undefined],
		['Too many input tokens. Max input tokens: 8192, request input token count: 9279', 8192],
		['prompt tokens (300000) exceed model maximum (262144)', 262144],
		['too many total text bytes: 9100000 > 9000000', undefined],
		['input length and `max_tokens` exceed context limit: 197000 + 16384 > 200000', 200000],
		['Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 9000', 6000, 413],
	]) {
		it(`sees a full context in ${JSON.stringify(error).slice(0, 70)}`, () => {
			expect(fullContextIn(new ServerError(status, { error }))).to.include({ contextTokens });
		});
	}
});
