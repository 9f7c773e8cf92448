import { jsonBytes, textPageEnd } from '../../utility/reading/paging.ts';
import { HttpFetchError } from '../../utility/httpFetchError.ts';
import { messageOf, valueAt } from '../../utility/values.ts';

/** Why a call did not finish. After a kill, the one that was under way is `interrupted`, and the rest are `not_run`. */
export type Unfinished =
	'denied_by_operator' | 'approval_expired' | 'cancelled_by_operator' | 'interrupted' | 'not_run';

const WRAPPER_BYTES = '{"ok":true,"result":}'.length;

/** What a tool's own result may take of a message of that size. */
export function roomForResult(maxBytes: number): number {
	return maxBytes - WRAPPER_BYTES;
}

const isBigInt = (value: unknown): boolean => typeof value === 'bigint';
const asText = (value: unknown): unknown => (isBigInt(value) ? String(value) : value);

/** Harper gives BigInt a `toJSON` that throws, and that runs before a replacer. So each is replaced in its holder. */
function withoutBigInts(_key: string, item: unknown): unknown {
	if (typeof item !== 'object' || item === null || !Object.values(item).some(isBigInt)) return item;
	if (Array.isArray(item)) return item.map(asText);
	return Object.fromEntries(Object.entries(item).map(([key, value]) => [key, asText(value)]));
}

/** JSON, for data that may hold Harper's 64-bit integers. */
export function toJson(value: unknown): string {
	return JSON.stringify(asText(value), withoutBigInts) ?? 'null';
}

/** Still JSON, with the start of `text` under `key`, and saying that the rest was lost. */
function cut(fields: object, key: string, text: string, maxBytes: number): string {
	const frame = { ...fields, truncated: true, totalBytes: Buffer.byteLength(text), [key]: '' };
	const end = textPageEnd(text, 0, { chars: Infinity, bytes: maxBytes - jsonBytes(frame) });
	return JSON.stringify({ ...frame, [key]: text.slice(0, end) });
}

export function successContent(result: unknown, maxBytes: number): string {
	const json = toJson(result);
	const fits = Buffer.byteLength(json) <= roomForResult(maxBytes);
	return fits ? `{"ok":true,"result":${json}}` : cut({ ok: true }, 'result', json, maxBytes);
}

export function failureContent(error: unknown, maxBytes: number): string {
	const { code, retryable } = error instanceof HttpFetchError ? error : { code: 'tool_failed', retryable: false };
	const content = { ok: false, error: messageOf(error), code, retryable };
	return jsonBytes(content) <= maxBytes ? JSON.stringify(content) : cut(content, 'error', content.error, maxBytes);
}

export function unknownToolContent(name: string): string {
	return JSON.stringify({ error: 'unknown_tool', name });
}

export function unfinishedContent(why: Unfinished, more: { note?: string; result?: unknown } = {}): string {
	return JSON.stringify({ ok: false, error: why, ...more });
}

/** Whether a tool message holds a result, as against an error. */
export function succeeded({ content }: { content: string }): boolean {
	return content.startsWith('{"ok":true');
}

/** What a tool message holds, unless that is an error or is not whole. */
export function resultOf({ content }: { content: string }): unknown {
	try {
		return valueAt(JSON.parse(content), ['result']);
	} catch {
		return undefined;
	}
}

/** Whether a tool message answers a call that was denied, or that a kill kept from starting. */
export function neverRan({ content }: { content: string }): boolean {
	return /^\{"ok":false,"error":"(?:denied_by_operator|approval_expired|not_run)"/.test(content);
}
