// Stored rows as the guard's events.
import type { GuardEvent } from '../../../utility/gate/guard/step.ts';
import type { GuardTables } from '../../../utility/gate/policy/tables.ts';
import { parseSite, wireKey } from '../../../utility/gate/policy/url.ts';
import { BROWSE, HTTP_FETCH } from '../../../utility/hdbTerms.ts';
import { storedValues } from '../../tools/tableGuard.ts';
import type { Approval } from '../../tools/approval.ts';
import type { Message } from '../rows.ts';
import type { ToolCall } from '../../model/message.ts';
import { typedUrls } from './typedUrls.ts';

/** A result without a label was stored while the guard was off. */
export function isConfidential({ role, kind, confidential }: Message): boolean {
	return role === 'tool' || kind === 'page' ? confidential !== false : confidential === true;
}

/** A text that is one URL or host counts whole, with any final punctuation. */
function urlsInText(text: string): string[] {
	const alone = !/\s|[,;|]https?:\/\//i.test(text) && parseSite(text);
	if (alone && /^https?:\/\//i.test(text)) return [wireKey(alone)];
	return alone ? [wireKey(alone), ...typedUrls(text)] : typedUrls(text);
}

/** Without recursion, since a model or a row can nest a value to any depth. */
function urlsIn(value: unknown): string[] {
	const values = [value];
	for (const each of values) {
		if (typeof each === 'object' && each !== null) for (const item of Object.values(each)) values.push(item);
	}
	return values.flatMap((each) => (typeof each === 'string' ? urlsInText(each.trim()) : []));
}

/** @param call The one that the message answers. */
export function eventOfMessage(
	message: Message,
	call: ToolCall | undefined,
	tables?: GuardTables
): GuardEvent | undefined {
	const { role, kind, content } = message;
	const confidential = isConfidential(message);
	if (role === 'assistant') return undefined;
	if (kind === 'input') return { type: 'input' };
	// Only a person's own prompt types a URL.
	if (role === 'user' && kind !== 'page') return { type: 'prompt', confidential, urls: kind ? [] : typedUrls(content) };
	const result = { type: 'result', confidential, spent: message } as const;
	if (!call || call.name === HTTP_FETCH || call.name === BROWSE || !tables?.storedUrls.length) return result;
	return { ...result, written: urlsIn(call.arguments), stored: urlsIn(storedValues(tables, call, message)) };
}

/** @param position That of the next message. Calls count by position, since a model may repeat an id. */
export function eventOfAnswer(approval: Approval, position: number): GuardEvent {
	const { approved = false, all, queued = [], trustHost, host, resolvedBy: by } = approval;
	const shown: (readonly string[] | undefined)[] = [];
	for (const call of approval.position === position ? [approval, ...(all ? queued : [])] : []) {
		shown[call.position! - position] = call.objections;
	}
	return { type: 'answer', approved, shown, trustedHost: trustHost ? host : undefined, by };
}
