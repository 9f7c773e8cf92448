import { isRecord, valueAt } from '../../utility/values.ts';
import type { ModelErrorCode } from './modelError.ts';

const MESSAGE_KEYS = ['error', 'message', 'Message', 'msg', 'detail', 'errors', 'error_description'];
const MAX_DEPTH = 6;

/** A gateway answers with a whole page, of which only the title says anything. */
function withoutMarkup(text: string): string {
	const start = text.search(/<(?:!doctype html|html|head|body|h1)[\s>]/i);
	if (start === -1) return text;
	const title = /<(?:title|h1)[^<>]{0,200}>([^<]{1,200})</i.exec(text)?.[1]?.trim();
	return `${text.slice(0, start)}it answered with a web page${title ? ` titled "${title}"` : ''}`;
}

/** The words in an error, wherever its server puts them. */
function wordsOf(part: unknown, depth = MAX_DEPTH): string[] {
	if (typeof part === 'string') return part.trim() ? [withoutMarkup(part.trim())] : [];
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
	readonly headers: Headers | undefined;

	constructor(status: number | undefined, body: unknown, headers?: Headers) {
		const words = [...new Set(wordsOf(body))].join(': ') || (body ? JSON.stringify(body) : 'without a message');
		super(status === undefined ? words : `${status} ${words}`);
		this.status = status;
		this.headers = headers;
		const first: unknown = Array.isArray(body) ? body[0] : body;
		this.fields = [valueAt(first, ['error']), first].find(isRecord) ?? {};
	}
}

/** A cause in our own words. What the server said, which may repeat the conversation, is kept apart from them. */
export class ClientError extends Error {
	readonly ownWords: string;
	readonly code: ModelErrorCode;
	/** Where the cause is an error of the server's. Its code then goes before this one's. */
	readonly refusal: ServerError | undefined;

	constructor(ownWords: string, said?: string | ServerError, code: ModelErrorCode = 'model_reply_unusable') {
		super(said ? `${ownWords}: ${said instanceof ServerError ? said.message : said}` : ownWords);
		this.ownWords = ownWords;
		this.code = code;
		this.refusal = said instanceof ServerError ? said : undefined;
	}
}

/** What the server said of a failure inside a response that has a successful status. */
export function errorWithin(answer: unknown): ServerError | undefined {
	const said = valueAt(answer, ['error']) ?? valueAt(answer, [0, 'error']);
	return said ? new ServerError(undefined, said) : undefined;
}

/** The server's answer is of another kind, so no model has worked on the request. */
export class NoReply extends ClientError {
	constructor(expected: string, answer?: unknown) {
		const words = valueAt(answer, ['message']) ?? valueAt(answer, ['detail']);
		super(
			`its reply is not ${expected}; check baseUrl`,
			typeof words === 'string' ? withoutMarkup(words) : undefined,
			'model_misconfigured'
		);
	}
}
