import { randomUUID } from 'node:crypto';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { Message, ToolCall } from '../types.ts';

export interface Reply extends Pick<Message, 'content' | 'toolCalls' | 'usage'> {
	/** Why the run cannot go on from this reply. */
	fault?: string;
}

const MAX_TOOL_CALLS = 128;
const MAX_NAME_LENGTH = 256;
const MAX_ARGUMENT_DEPTH = 200;

const FAULTS = new Map([
	['length', "the model's reply was cut off, at agent.maxTokens or at the end of its context"],
	['content_filter', "the model's reply was withheld by a content filter"],
]);

function isName(value: unknown): value is string {
	return typeof value === 'string' && value !== '' && value.length <= MAX_NAME_LENGTH;
}

function nestsWithin(value: unknown, depth: number): boolean {
	if (typeof value !== 'object' || value === null) return true;
	return depth > 0 && Object.values(value).every((part) => nestsWithin(part, depth - 1));
}

/** Some servers send an object where the format has text. What is no object stays text, and fails only its call. */
function parseArguments(given: unknown): unknown {
	const text = typeof given === 'string' ? given : JSON.stringify(given ?? {});
	try {
		const parsed: unknown = JSON.parse(text.trim() || '{}');
		return isRecord(parsed) && nestsWithin(parsed, MAX_ARGUMENT_DEPTH) ? parsed : text;
	} catch {
		return text;
	}
}

function parseToolCalls(given: unknown): ToolCall[] {
	if (!Array.isArray(given)) throw new Error('its tool_calls is not a list');
	if (given.length > MAX_TOOL_CALLS) throw new Error(`it asks for more than ${MAX_TOOL_CALLS} tool calls at once`);
	const ids = new Set<string>();
	return given.map((call: unknown) => {
		const name = valueAt(call, ['function', 'name']);
		if (!isName(name)) throw new Error('it has a tool call without a usable name');
		const ownId = valueAt(call, ['id']);
		const id = isName(ownId) && !ids.has(ownId) ? ownId : `call_${randomUUID().replaceAll('-', '')}`;
		ids.add(id);
		return { id, name, arguments: parseArguments(valueAt(call, ['function', 'arguments'])) };
	});
}

function usageOf(completion: unknown): Message['usage'] {
	const promptTokens = valueAt(completion, ['usage', 'prompt_tokens']);
	const completionTokens = valueAt(completion, ['usage', 'completion_tokens']);
	if (typeof promptTokens !== 'number' || typeof completionTokens !== 'number') return undefined;
	return { promptTokens, completionTokens };
}

/** @throws {Error} When what the server sent is not a chat completion. */
export function parseReply(completion: unknown): Reply {
	const message = valueAt(completion, ['choices', 0, 'message']);
	if (!isRecord(message)) {
		const said = valueAt(completion, ['error', 'message']);
		throw new Error(typeof said === 'string' ? said : 'its reply is not a chat completion; check baseUrl');
	}
	const content = message.content ?? message.refusal ?? '';
	if (typeof content !== 'string') throw new Error('the content of its reply is not text');

	const reply = { content, usage: usageOf(completion) };
	const fault = FAULTS.get(String(valueAt(completion, ['choices', 0, 'finish_reason'])));
	// The calls of an unfinished reply may be unfinished too, so none of them runs.
	if (fault) return { ...reply, fault };
	const toolCalls = parseToolCalls(message.tool_calls ?? []);
	if (toolCalls.length > 0) return { ...reply, toolCalls };
	return content.trim() === '' ? { content: '', fault: "the model's reply was empty" } : reply;
}
