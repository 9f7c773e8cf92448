import { json } from 'node:stream/consumers';
import { serveOnLoopback } from '../../../examples/loopback.ts';

export const call = (name, args = {}) => ({ name, args });
export const fetchOf = (url, rest) => call('http_fetch', { url, ...rest });

/** A prompt that is its own script: a list of calls is a reply that asks for them, and text is a final reply. */
export const script = (...turns) => JSON.stringify(turns);

export function completion(message, finish_reason = 'stop') {
	return { choices: [{ message, finish_reason }], usage: { prompt_tokens: 11, completion_tokens: 7 } };
}

function toCompletion(turn, serial) {
	if (typeof turn === 'string') return completion({ role: 'assistant', content: turn });
	const tool_calls = turn.map(({ id, name, args }, index) => ({
		id: id ?? `call_${serial}_${index}`,
		type: 'function',
		function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
	}));
	return completion({ role: 'assistant', content: null, tool_calls }, 'tool_calls');
}

function followScript({ messages }) {
	const prompt = messages.findLastIndex(({ role }) => role === 'user');
	const turns = messages[prompt].content.startsWith('[') ? JSON.parse(messages[prompt].content) : [];
	return turns[messages.slice(prompt).filter(({ role }) => role === 'assistant').length] ?? 'Done.';
}

/** Why a strict server would refuse these messages, if it would. */
export function orderFault(messages) {
	let open = [];
	let previous = 'system';
	for (const { role, content, tool_calls = [], tool_call_id } of messages.filter(({ role }) => role !== 'system')) {
		if (role === 'tool' && open.shift() !== tool_call_id) return 'a tool result has no call';
		if (role !== 'tool' && open.length > 0) return 'a tool call has no result';
		if (role === 'user' && !['system', 'assistant'].includes(previous)) return `a prompt follows a ${previous} message`;
		if (role === 'assistant' && !['user', 'tool'].includes(previous)) return `a reply follows a ${previous} message`;
		if (role === 'assistant' && !content && tool_calls.length === 0) return 'a reply is empty';
		if (role === 'assistant') open = tool_calls.map(({ id }) => id);
		previous = role;
	}
	return open.length > 0 ? 'a tool call has no result' : undefined;
}

/**
 * An OpenAI-compatible server. `model.decide(request)` gives each turn, and by default follows the prompt's script.
 * A turn may also be `{ hang: true }`, or `{ status, type, headers, raw }` to send as it is.
 */
export async function startScriptedModel() {
	const model = await serveOnLoopback((request, response) => void answer(request, response));
	async function answer(request, response) {
		const body = await json(request).catch(() => undefined);
		if (!body) return;
		model.received.push({ path: request.url, headers: request.headers, ...body });
		const fault = orderFault(body.messages);
		const turn = fault ? { status: 400, raw: fault } : await model.decide(body);
		if (turn.hang) return;
		const { status = 200, type = 'application/json', headers, raw = toCompletion(turn, body.messages.length) } = turn;
		response.writeHead(status, { 'content-type': type, 'retry-after-ms': '1', ...headers });
		response.end(typeof raw === 'string' ? raw : JSON.stringify(raw));
	}
	return Object.assign(model, {
		received: [],
		decide: followScript,
		followScript,
		settings: { backend: 'openai', model: 'scripted', baseUrl: `${model.url}/v1` },
	});
}
