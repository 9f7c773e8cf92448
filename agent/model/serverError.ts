import { isRecord, valueAt } from '../../utility/values.ts';

const MESSAGE_KEYS = ['error', 'message', 'msg', 'detail', 'errors', 'error_description'];
const MAX_DEPTH = 6;

/** The words in an error, wherever its server puts them. */
function wordsOf(part: unknown, depth = MAX_DEPTH): string[] {
	if (typeof part === 'string') return part.trim() ? [part.trim()] : [];
	if (depth === 0) return [];
	if (Array.isArray(part)) return part.flatMap((item) => wordsOf(item, depth - 1));
	if (!isRecord(part)) return [];
	// A validator names the field at fault in `loc`, and a gateway has its provider's own error in `metadata.raw`.
	const field = Array.isArray(part.loc) ? part.loc.join('.') : undefined;
	const places = [field, ...MESSAGE_KEYS.map((key) => part[key]), valueAt(part, ['metadata', 'raw'])];
	return wordsOf(places, depth);
}

/** What the model's server said in place of a reply. Its message may repeat a secret. */
export class ServerError extends Error {
	/** Absent when the error came inside a successful response. */
	readonly status: number | undefined;
	/** The part of the body that has fields such as `code` and `param`. */
	readonly fields: Record<string, unknown>;

	constructor(status: number | undefined, body: unknown) {
		const words = [...new Set(wordsOf(body))].join(': ') || (body ? JSON.stringify(body) : 'without a message');
		super(status === undefined ? words : `${status} ${words}`);
		this.status = status;
		const first: unknown = Array.isArray(body) ? body[0] : body;
		this.fields = [valueAt(first, ['error']), first].find(isRecord) ?? {};
	}
}
