// https://platform.openai.com/docs/api-reference/chat-streaming
import { DONE } from '../events.ts';
import type { JsonObject } from './api.ts';
import { addDelta, recordAt, recordsAt } from './deltas.ts';

interface Call extends JsonObject {
	function: JsonObject;
}

/** Gemini gives all calls one index or none, and may give no ids. Other servers repeat the name in every piece. */
function startsAnother(open: Call, { id }: JsonObject, { name, arguments: text }: JsonObject): boolean {
	if (!name || !open.function.name) return false;
	if (id) return id !== open.id;
	return typeof text === 'string' && text.startsWith('{') && String(open.function.arguments).endsWith('}');
}

/** OpenRouter streams a block of reasoning as many, and takes it back only whole, with its signature. */
function addReasoningDetail(details: JsonObject[], piece: JsonObject): void {
	const last = details.at(-1);
	const continues = last && piece.data === undefined && last.type === piece.type && last.index === piece.index;
	if (continues) addDelta(last, piece, ['text', 'summary']);
	else details.push(piece);
}

/** @param textOf Gives the answer's text in a piece. */
export async function assembleChat(
	events: AsyncIterable<JsonObject>,
	textOf: (delta: JsonObject) => string
): Promise<unknown> {
	const [answer, choice, message]: [JsonObject, JsonObject, JsonObject] = [{}, {}, { content: '' }];
	const [calls, details, open] = [[] as Call[], [] as JsonObject[], new Map<unknown, Call>()];
	let done = false;
	for await (const event of events) {
		const { delta: _, ...ending } = recordAt(event, 'choices', 0);
		const delta = recordAt(event, 'choices', 0, 'delta');
		addDelta(answer, event);
		addDelta(choice, ending);
		addDelta(message, { ...delta, content: textOf(delta) }, ['content', 'reasoning', 'reasoning_content']);
		for (const piece of recordsAt(delta, 'reasoning_details')) addReasoningDetail(details, piece);
		for (const piece of recordsAt(delta, 'tool_calls')) {
			const part = recordAt(piece, 'function');
			let call = open.get(piece.index);
			if (!call || startsAnother(call, piece, part)) {
				call = { function: {} };
				open.set(piece.index, call);
				calls.push(call);
			}
			addDelta(call, { ...piece, function: addDelta(call.function, part, ['arguments']) });
		}
		done ||= event === DONE || Boolean(choice.finish_reason);
	}
	Object.assign(message, { tool_calls: calls, reasoning_details: details.length > 0 ? details : undefined });
	return done ? { ...answer, choices: [{ ...choice, message }] } : undefined;
}
