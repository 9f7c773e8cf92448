// https://docs.ollama.com/api/chat
// Ollama's own API, because its imitation of OpenAI's can neither set the context nor keep it from cutting a prompt.
import { isRecord, valueAt } from '../../../utility/values.ts';
import { errorWithin, NoReply } from '../errors.ts';
import { argumentsOf, type Turn } from '../tokens.ts';
import type { Api, JsonObject } from './api.ts';
import { readMessage, toolsField } from './chat.ts';
import { addDelta, recordAt, recordsAt } from './deltas.ts';

function turnsToWire(turns: readonly Turn[]): object[] {
	let open: string[] = [];
	return turns.map(({ role, content, toolCalls, toolCallId, echo }) => {
		if (role === 'tool') return { role, content, tool_name: open.shift(), tool_call_id: toolCallId };
		open = toolCalls?.map(({ name }) => name) ?? [];
		const tool_calls = toolCalls?.map((call) => ({
			id: call.id,
			function: { name: call.name, arguments: argumentsOf(call) },
		}));
		return { role, content, thinking: echo?.thinking, tool_calls };
	});
}

export const ollama: Api = {
	path: () => '/api/chat',
	ownFields: ['model', 'messages', 'tools', 'stream'],
	limitPaths: [['options', 'num_predict']],
	async complete({ model, system, turns, tools, replyTokens, contextTokens, parameters, stream }, post) {
		const { options, ...others } = parameters;
		const answer = await post({
			// Otherwise Ollama cuts a prompt that is too long, and does not say so.
			truncate: false,
			shift: false,
			...others,
			model,
			stream,
			...toolsField(tools),
			messages: [{ role: 'system', content: system }, ...turnsToWire(turns)],
			options: { num_ctx: contextTokens, ...(isRecord(options) && options), num_predict: replyTokens },
		});
		const message = valueAt(answer, ['message']);
		if (!isRecord(message)) throw errorWithin(answer) ?? new NoReply("Ollama's", answer);
		const finish = valueAt(answer, ['done']) === false ? 'unfinished' : valueAt(answer, ['done_reason']);
		const { thinking } = message;
		return { ...readMessage(message, finish), ...(typeof thinking === 'string' && { echo: { thinking } }) };
	},
	async assemble(events) {
		const [answer, message, calls]: [JsonObject, JsonObject, JsonObject[]] = [{}, {}, []];
		for await (const event of events) {
			addDelta(answer, event);
			addDelta(message, recordAt(event, 'message'), ['content', 'thinking']);
			for (const call of recordsAt(event.message, 'tool_calls')) calls.push(call);
		}
		return answer.done ? { ...answer, message: { ...message, tool_calls: calls } } : undefined;
	},
	counts: (answer) => ({
		prompt: [valueAt(answer, ['prompt_eval_count'])],
		completion: valueAt(answer, ['eval_count']),
	}),
};
