import { shorten } from '../../utility/text.ts';
import { isRecord, messageOf } from '../../utility/values.ts';
import type { Approval, Message } from '../types.ts';
import { stderr, type Span } from './output.ts';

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

/** Shows a step of the run. The final answer is not one. */
export function showProgress({ role, content, toolCalls = [] }: Message): void {
	if (role === 'tool') stderr.line('  ', ...resultSpans(content));
	if (toolCalls.length > 0) stderr.quote(content);
	for (const call of toolCalls) {
		const summary = shorten(JSON.stringify(call.arguments ?? {}), MAX_SUMMARY);
		stderr.line(['cyan', 'call'], ` ${shorten(call.name, MAX_SUMMARY)} ${summary}`);
	}
}

function escapeUnits(character: string): string {
	return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Nothing is shortened or masked: the operator answers for all of it. */
export function showApproval({ toolName, reason, arguments: request }: Approval): void {
	stderr.line(['yellow', 'approval needed'], ` for ${toolName}: ${reason}`);
	stderr.quote(JSON.stringify(request ?? {}, undefined, 2).replace(INVISIBLE, escapeUnits));
}
