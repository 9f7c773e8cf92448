// How each API streams an answer of formats.js. Each gives its content type and its frames.
import { crc32 } from 'node:zlib';

const pieces = (text = '') => text.match(/.{1,4}/gsu) ?? [];
const json = (value) => pieces(JSON.stringify(value));
export const sse = (events) => ({
	type: 'text/event-stream; charset=utf-8',
	frames: events.map((event) => `: wait\n\ndata: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`),
});

function awsFrame(headers, payload) {
	const number = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
	const head = Buffer.concat(
		Object.entries(headers).flatMap(([name, value]) =>
			[[name.length], name, [7, 0, value.length], value].map((part) => Buffer.from(part))
		)
	);
	const body = Buffer.from(JSON.stringify(payload));
	const prelude = Buffer.concat([number(head.length + body.length + 16), number(head.length)]);
	const frame = Buffer.concat([prelude, number(crc32(prelude)), head, body]);
	return Buffer.concat([frame, number(crc32(frame))]);
}

/** The frame with which each API reports an overload after it has answered 200. */
export const OVERLOADS = {
	chat: sse([{ error: { code: 503, message: 'Retry in 1ms' } }]).frames,
	responses: sse([{ type: 'error', code: 'rate_limit_exceeded', message: 'Retry in 1ms' }]).frames,
	anthropic: sse([{ type: 'error', error: { type: 'overloaded_error', message: 'Retry in 1ms' } }]).frames,
	bedrock: [
		awsFrame({ ':message-type': 'exception', ':exception-type': 'throttlingException' }, { message: 'Retry in 1ms' }),
	],
};

export const STREAMS = {
	chat({ choices: [{ message, finish_reason }], usage }, { stream_options }) {
		const deltas = [
			{ role: 'assistant', content: '' },
			...pieces(message.reasoning_content).map((reasoning_content) => ({ content: null, reasoning_content })),
			...pieces(message.content).map((content) => ({ content })),
			...message.tool_calls.flatMap(({ id, function: { name, arguments: text } }, index) => [
				{ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] },
				...pieces(text).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
			]),
		];
		return sse([
			...deltas.map((delta) => ({ choices: [{ delta, finish_reason: null }], usage: null })),
			{ choices: [{ delta: {}, finish_reason }] },
			...(stream_options?.include_usage ? [{ choices: [], usage }] : []),
			'[DONE]',
		]);
	},

	responses: (response) =>
		sse([
			{ type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
			...response.output.map((item) => ({ type: 'response.output_item.done', item })),
			{ type: `response.${response.status}`, response },
		]),

	anthropic({ content, stop_reason, usage, ...message }) {
		const blocks = content.flatMap((block, index) => {
			const [empty, deltas] = {
				text: [{ text: '' }, pieces(block.text).map((text) => ({ type: 'text_delta', text }))],
				thinking: [
					{ thinking: '', signature: '' },
					[
						...pieces(block.thinking).map((thinking) => ({ type: 'thinking_delta', thinking })),
						{ type: 'signature_delta', signature: block.signature },
					],
				],
				tool_use: [
					{ input: {} },
					['', ...json(block.input)].map((partial_json) => ({ type: 'input_json_delta', partial_json })),
				],
			}[block.type] ?? [{}, []];
			return [
				{ type: 'content_block_start', index, content_block: { ...block, ...empty } },
				...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
				{ type: 'content_block_stop', index },
			];
		});
		return sse([
			{
				type: 'message_start',
				message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
			},
			{ type: 'ping' },
			...blocks,
			{
				type: 'message_delta',
				delta: { stop_reason },
				usage: { input_tokens: null, output_tokens: usage.output_tokens },
			},
			{ type: 'message_stop' },
		]);
	},

	bedrock({ output, stopReason, usage }) {
		const blocks = output.message.content.flatMap(({ text, toolUse, reasoningContent }, contentBlockIndex) => {
			const { input, ...named } = toolUse ?? {};
			const { text: thought, signature } = reasoningContent?.reasoningText ?? {};
			const deltas = [
				...pieces(text).map((piece) => ({ text: piece })),
				...json(input).map((piece) => ({ toolUse: { input: piece } })),
				...pieces(thought).map((piece) => ({ reasoningContent: { text: piece } })),
				...(signature ? [{ reasoningContent: { signature } }] : []),
			];
			return [
				...(toolUse ? [['contentBlockStart', { contentBlockIndex, start: { toolUse: named } }]] : []),
				...deltas.map((delta) => ['contentBlockDelta', { contentBlockIndex, delta, p: 'abc' }]),
				['contentBlockStop', { contentBlockIndex }],
			];
		});
		const events = [
			['messageStart', { role: 'assistant' }],
			...blocks,
			['messageStop', { stopReason }],
			['metadata', { usage }],
		];
		const frames = events.map(([type, event]) => awsFrame({ ':event-type': type, ':message-type': 'event' }, event));
		return { type: 'application/vnd.amazon.eventstream', frames };
	},

	ollama({ message, ...ending }) {
		const parts = [
			...pieces(message.thinking).map((thinking) => ({ thinking })),
			...pieces(message.content).map((content) => ({ content })),
			...message.tool_calls.map((call) => ({ tool_calls: [call] })),
		];
		const lines = [...parts, {}].map((part) => ({ message: { role: 'assistant', content: '', ...part }, done: false }));
		Object.assign(lines.at(-1), ending);
		return { type: 'application/x-ndjson', frames: lines.map((line) => `${JSON.stringify(line)}\n`) };
	},
};
