import { shorten } from '../../utility/text.ts';
import { isRecord, messageOf } from '../../utility/values.ts';
import type { Approval, Message, SessionRow, ToolCall } from '../types.ts';
import type { Output, Span } from './output.ts';

const MAX_SUMMARY = 300;
/** Takes no room on a screen, and can carry data past whoever approves it. */
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;

function parse(content: string): unknown {
	try {
		return JSON.parse(content);
	} catch {
		return undefined;
	}
}

function resultSpans(content: string): Span[] {
	const outcome = parse(content);
	if (!isRecord(outcome)) return [['green', 'ok'], ` ${shorten(content, MAX_SUMMARY)}`];
	if (outcome.ok !== true) return [['red', 'failed'], ` ${shorten(messageOf(outcome.error), MAX_SUMMARY)}`];
	const { result } = outcome;
	if (!isRecord(result) || result.source !== 'external') {
		return [['green', 'ok'], ` ${shorten(JSON.stringify(result ?? null), MAX_SUMMARY)}`];
	}
	const { status, contentType, totalChars, nextOffset, truncated } = result;
	const parts = [status, contentType, `${String(totalChars)} characters`];
	const notes = [nextOffset !== undefined && 'more follows', truncated && 'truncated'];
	return [['green', 'ok'], ` ${[...parts, ...notes].filter(Boolean).map(String).join(', ')}`];
}

function callText({ name, arguments: given }: ToolCall): string {
	return `${shorten(name, MAX_SUMMARY)} ${shorten(JSON.stringify(given ?? {}), MAX_SUMMARY)}`;
}

/** Prints a conversation's messages, in order and each once. */
export class Transcript {
	readonly #output: Output;
	/** Results come in the order of their calls. Ids do not tell them apart, since a model can repeat one. */
	#unanswered: ToolCall[] = [];

	constructor(output: Output) {
		this.#output = output;
	}

	/** Shows calls and their results. A prompt or a final answer is left to the caller. */
	step({ role, content, toolCalls = [], confidential }: Message): void {
		if (role === 'tool') {
			const call = this.#unanswered.shift();
			if (call) this.#output.line(['cyan', confidential ? 'confidential result' : 'result'], ` of ${callText(call)}`);
			this.#output.line('  ', ...resultSpans(content));
		}
		if (toolCalls.length === 0) return;
		this.#unanswered = [...toolCalls];
		this.#output.quote(content);
		for (const call of toolCalls) this.#output.line(['cyan', 'call'], ` ${callText(call)}`);
	}
}

function visible(text: string): string {
	return text.replace(INVISIBLE, (character) =>
		character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
	);
}

/** Nothing is shortened or masked: the operator answers for all of it. */
export function showApproval(output: Output, { id, toolName, reason, arguments: request }: Approval): void {
	output.line(['yellow', 'approval needed'], visible(` for ${toolName}: ${reason} (approval ${id})`));
	output.quote(visible(JSON.stringify(request ?? {}, undefined, 2)));
}

export function showAnswer(output: Output, { approved, trustHost, host }: Approval): void {
	const trust = trustHost ? `, and ${host} is trusted for the rest of this conversation` : '';
	output.line(approved ? ['green', 'approved'] : ['red', 'denied'], trust);
}

export function openApprovals({
	status,
	pendingApprovals,
}: Pick<SessionRow, 'status' | 'pendingApprovals'>): Approval[] {
	return status === 'awaiting_approval' ? pendingApprovals.filter(({ resolved }) => !resolved) : [];
}
