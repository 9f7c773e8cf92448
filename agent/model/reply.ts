import { randomBytes } from 'node:crypto';
import { isRecord } from '../../utility/values.ts';
import type { ModelMessage, ToolCall } from './message.ts';
import type { Completion } from './apis/api.ts';
import { ClientError } from './errors.ts';
import type { ModelErrorCode } from './modelError.ts';
import { bounded, isTooDeep, MAX_DEPTH } from './nesting.ts';
import type { Turn } from './tokens.ts';

export interface Reply extends Pick<Turn, 'content' | 'toolCalls' | 'usage' | 'echo' | 'fitting'> {
	/** The entry that answered, when that was a fallback. */
	model?: string;
	/** Why the run cannot go on from this reply. */
	fault?: string;
	/** The same without any of the server's text, for Harper's log. */
	faultSummary?: string;
	faultCode?: ModelErrorCode;
}

const MAX_TOOL_CALLS = 128;
const MAX_NAME_LENGTH = 256;

export const MALFORMED_CALL_FAULT = 'the model wrote a tool call that its server could not read';

/** Why a reply ended, in the words of every API. Some servers give no reason at all. */
const COMPLETE = /^(?:|stop|stop_sequence|eos|eos_token|end_turn|completed?|tool_calls?|tool_use|function_call)$/i;
const UNFINISHED: [RegExp, string, ModelErrorCode][] = [
	// Gemini's comes as `function_call_filter: MALFORMED_FUNCTION_CALL`.
	[
		/malformed_(?:function_call|tool_use|model_output)|unexpected_tool_call/i,
		MALFORMED_CALL_FAULT,
		'model_reply_unusable',
	],
	[
		/^(?:length|max_tokens|max_output_tokens)$/i,
		"the model's reply was cut off, at agent.maxTokens or at the end of its context",
		'model_reply_cut_off',
	],
	[
		/^model_(?:length|context_window_exceeded)$/,
		"the model's reply was cut off at the end of its context",
		'model_reply_cut_off',
	],
	[
		/^(?:content_filter(?:ed|:.*)?|guardrail_intervened|refusal)$/,
		"the model's reply was withheld by a content filter",
		'model_content_filter',
	],
];

function isName(value: unknown): value is string {
	return typeof value === 'string' && value !== '' && value.length <= MAX_NAME_LENGTH;
}

/** Some servers send an object where the format has text. What is no object stays text, and fails only its call. */
function parseArguments(given: unknown): unknown {
	const text = bounded(typeof given === 'string' ? given : JSON.stringify(given ?? {}));
	if (isTooDeep(text)) return text;
	try {
		const parsed: unknown = JSON.parse(text.trim() || '{}');
		return isRecord(parsed) ? parsed : text;
	} catch {
		return text;
	}
}

/** What the model is told of a call whose arguments were kept as text. */
export function argumentsFault(given: unknown): string {
	const tooDeep = typeof given === 'string' && isTooDeep(given);
	return tooDeep ? `the arguments are nested over ${MAX_DEPTH} deep` : 'the arguments must be a JSON object';
}

function checkedReasoning({ echo }: Pick<ModelMessage, 'echo'>): Pick<ModelMessage, 'echo'> {
	if (echo && isTooDeep(JSON.stringify(echo))) throw new ClientError(`its reasoning is nested over ${MAX_DEPTH} deep`);
	return echo ? { echo } : {};
}

function checkedCalls(calls: Completion['calls']): ToolCall[] {
	if (calls.length > MAX_TOOL_CALLS)
		throw new ClientError(`it asks for more than ${MAX_TOOL_CALLS} tool calls at once`);
	const ids = new Set<string>();
	return calls.map((call) => {
		if (!isName(call.name)) throw new ClientError('it has a tool call without a usable name');
		// Nine letters and digits, which is all that the strictest servers take.
		const id = isName(call.id) && !ids.has(call.id) ? call.id : randomBytes(5).toString('hex').slice(1);
		ids.add(id);
		return { id, name: call.name, arguments: parseArguments(call.arguments), ...checkedReasoning(call) };
	});
}

/**
 * A reply with a fault has no calls, which may be unfinished too, and no reasoning, which would go back without them.
 *
 * @throws {Error} When the reply cannot be used, for a reason that lies with the server.
 */
export function checkedReply(completion: Completion): Reply {
	const { content, calls, error } = completion;
	if (error) throw error;
	const finish =
		typeof completion.finish === 'string' ? completion.finish : (JSON.stringify(completion.finish ?? undefined) ?? '');
	const faulty = (fault: string, faultCode: ModelErrorCode, text: string): Reply => ({
		content: text,
		fault,
		faultSummary: fault,
		faultCode,
	});
	const unfinished = UNFINISHED.find(([reason]) => reason.test(finish));
	if (unfinished) return faulty(unfinished[1], unfinished[2], content);
	if (!COMPLETE.test(finish))
		throw new ClientError('its reply may be unfinished, since it ended for an unknown reason', finish);
	if (calls.length > 0) return { content, toolCalls: checkedCalls(calls), ...checkedReasoning(completion) };
	return content.trim() === ''
		? faulty("the model's reply was empty", 'model_reply_unusable', '')
		: { content, ...checkedReasoning(completion) };
}
