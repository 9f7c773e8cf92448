import { randomBytes } from 'node:crypto';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { Message, ToolCall } from '../types.ts';
import { ServerError } from './serverError.ts';

export interface Reply extends Pick<Message, 'content' | 'toolCalls' | 'usage' | 'echo'> {
	/** Why the run cannot go on from this reply. */
	fault?: string;
	/** The same without any of the server's text, for Harper's log. */
	faultSummary?: string;
}

export interface ParsedReply extends Reply {
	/** The server failed partway through. */
	error?: ServerError;
}

/** Fields of a reply or a call that hold the model's reasoning, and that its server may want back as they are. */
const ECHOED = ['reasoning_content', 'reasoning_details', 'extra_content'];
const MAX_TOOL_CALLS = 128;
const MAX_NAME_LENGTH = 256;
const MAX_DEPTH = 200;

const FAULTS = new Map([
	['length', "the model's reply was cut off, at agent.maxTokens or at the end of its context"],
	['model_length', "the model's reply was cut off at the end of its context"],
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
		return isRecord(parsed) && nestsWithin(parsed, MAX_DEPTH) ? parsed : text;
	} catch {
		return text;
	}
}

function echoOf(part: unknown): Pick<Message, 'echo'> {
	const fields = ECHOED.map((name) => [name, valueAt(part, [name]) ?? null]).filter(([, value]) => value !== null);
	const echo: Record<string, unknown> = Object.fromEntries(fields);
	if (!nestsWithin(echo, MAX_DEPTH)) throw new Error(`its reasoning is nested over ${MAX_DEPTH} deep`);
	return fields.length > 0 ? { echo } : {};
}

/** Nine letters and digits, which is all that the strictest servers take. */
function newCallId(): string {
	return randomBytes(5).toString('hex').slice(1);
}

function parseToolCalls(given: unknown): ToolCall[] {
	if (!Array.isArray(given)) throw new Error('its tool_calls is not a list');
	if (given.length > MAX_TOOL_CALLS) throw new Error(`it asks for more than ${MAX_TOOL_CALLS} tool calls at once`);
	const ids = new Set<string>();
	return given.map((call: unknown) => {
		const name = valueAt(call, ['function', 'name']);
		if (!isName(name)) throw new Error('it has a tool call without a usable name');
		const ownId = valueAt(call, ['id']);
		const id = isName(ownId) && !ids.has(ownId) ? ownId : newCallId();
		ids.add(id);
		return { id, name, arguments: parseArguments(valueAt(call, ['function', 'arguments'])), ...echoOf(call) };
	});
}

function usageOf(completion: unknown): Message['usage'] {
	const [promptTokens, completionTokens, total = 0] = ['prompt', 'completion', 'total'].map((kind) => {
		const count = valueAt(completion, ['usage', `${kind}_tokens`]);
		return typeof count === 'number' && count >= 0 ? count : undefined;
	});
	if (promptTokens === undefined || completionTokens === undefined) return undefined;
	// Some servers count the model's reasoning in the total alone.
	return { promptTokens, completionTokens: Math.max(completionTokens, total - promptTokens) };
}

/** A part of another kind, such as the model's thinking, is not its answer. */
function textOfPart(part: unknown): string {
	if (typeof part === 'string') return part;
	if (!isRecord(part) || /think|reason/.test(String(part.type))) return '';
	return [part.text, part.refusal].find((text) => typeof text === 'string') ?? '';
}

function textOf({ content, refusal }: Record<string, unknown>): string {
	const given = content ?? refusal ?? '';
	if (Array.isArray(given)) return given.map(textOfPart).join('');
	if (typeof given !== 'string') throw new Error('the content of its reply is not text');
	return given;
}

/** @throws {Error} When what the server sent is not a chat completion. */
export function parseReply(completion: unknown): ParsedReply {
	const choice = valueAt(completion, ['choices', 0]);
	const message = valueAt(choice, ['message']);
	const finish = valueAt(choice, ['finish_reason']);
	const usage = usageOf(completion);
	const said = valueAt(choice, ['error']) ?? valueAt(completion, ['error']) ?? valueAt(completion, [0, 'error']);
	if (finish === 'error') {
		const error = new ServerError(undefined, said ?? 'its reply ended with finish_reason "error"');
		return { content: isRecord(message) ? textOf(message) : '', usage, error };
	}
	if (!isRecord(message)) {
		if (said) throw new ServerError(undefined, said);
		const words = valueAt(completion, ['message']) ?? valueAt(completion, ['detail']);
		throw new Error(
			`its reply is not a chat completion; check baseUrl${typeof words === 'string' ? `: ${words}` : ''}`
		);
	}

	const reply = { content: textOf(message), usage, ...echoOf(message) };
	const fault = FAULTS.get(String(finish));
	// The calls of an unfinished reply may be unfinished too, so none of them runs.
	if (fault) return { ...reply, fault };
	const toolCalls = parseToolCalls(message.tool_calls ?? []);
	if (toolCalls.length > 0) return { ...reply, toolCalls };
	return reply.content.trim() === '' ? { ...reply, content: '', fault: "the model's reply was empty" } : reply;
}
