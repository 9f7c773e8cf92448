import type { ServerError } from './serverError.ts';
import { LIMIT_NAMES } from './settings.ts';

/** What a server's refusals have shown of it. They are read by their shape, never by who made the server. */
export interface Habits {
	limitName: (typeof LIMIT_NAMES)[number];
	/** The highest reply limit that it takes. */
	maxReplyTokens: number;
	contextTokens: number;
	/** Fields of earlier replies that it does not take back, as when another server wrote them. */
	refusedFields: readonly string[];
	/** It takes no list of types in a tool's schema. */
	singleTypes: boolean;
}

/** What matters of the request that was refused. */
export interface Refused {
	replyTokens: number;
	/** The fields of earlier replies that it held. */
	echoed: readonly string[];
}

export interface FullContext {
	contextTokens?: number;
	promptTokens?: number;
}

const MAX_READ_LENGTH = 4000;
/** A smaller number in a message is something other than a limit. */
const MIN_LIMIT = 128;

const UNKNOWN_FIELD =
	/unsupported|not supported|unrecognized|unknown|unexpected|not (?:permitted|allowed)|extra.(?:forbidden|param|input|field)/i;
const REPLY_LIMIT = /max\w*tokens|(?:completion|output) tokens/i;
const FULL_CONTEXT =
	/context.(?:length|size|window|limit)|max\w*.(?:model|prompt).len|(?:prompt|input|request|messages?) (?:is |are )?too (?:long|large)|input token count|reduce the length|`inputs` tokens/i;
const CONTEXT_SIZES = [
	/(?:context (?:length|size|window)|max\w*.(?:model|prompt).len(?:gth)?)(?: is| of| only|[ :=(]|max_total_tokens)+(\d+)/i,
	/(\d+) maximum|(?:> |<= |allowed \()(\d+)/i,
];
const TOOL_SCHEMA = /^(?=.*(?:tool|function|schema|propert))(?=.*(?:\btype\b|any_?of))/is;

/** Nothing in the request would cure a refusal of the caller, or of its rate. */
function textOf({ status, message, fields }: ServerError): string {
	if (status !== undefined && [401, 402, 403, 429].includes(status)) return '';
	const text = [message, fields.code, fields.param].filter((part) => typeof part === 'string').join(' ');
	return text.slice(0, MAX_READ_LENGTH).replace(/(?<=\d),(?=\d{3}\b)/g, '');
}

function asLimit(value: unknown): number | undefined {
	return Number.isSafeInteger(value) && Number(value) >= MIN_LIMIT ? Number(value) : undefined;
}

/** Whether the server says that the request is too large for the model, with the sizes that it gives. */
export function fullContextIn(error: ServerError): FullContext | undefined {
	const { status, fields } = error;
	const text = textOf(error);
	if (status !== 413 && fields.type !== 'exceed_context_size_error' && !FULL_CONTEXT.test(text)) return undefined;
	const stated = CONTEXT_SIZES.map((size) => Number(size.exec(text)?.slice(1).join('')));
	const contextTokens = [fields.n_ctx, ...stated].map(asLimit).find(Boolean);
	// The context may be named only as the reason for a lower reply limit.
	if (!contextTokens && /max\w*tokens\W* must be/i.test(text)) return undefined;
	return { contextTokens, promptTokens: asLimit(fields.n_prompt_tokens) };
}

/** The highest number in the message that is below the limit that was refused, or else half of that. */
function lowerLimit({ status }: ServerError, text: string, refused: number): number | undefined {
	const numbers = [...text.matchAll(/(?<![\w.-])\d+(?![\w-])/g)].slice(status ? 1 : 0).map(Number);
	return asLimit(Math.max(...numbers.filter((number) => number < refused))) ?? asLimit(Math.floor(refused / 2));
}

/** What to do differently after a refusal that is not about the context, if it suggests anything. */
export function lessonIn(error: ServerError, refused: Refused, habits: Habits): Partial<Habits> | undefined {
	const text = textOf(error);
	if (UNKNOWN_FIELD.test(text)) {
		const fields = refused.echoed.filter((field) => text.includes(field));
		if (fields.length > 0) return { refusedFields: [...habits.refusedFields, ...fields] };
	}
	if (REPLY_LIMIT.test(text)) {
		const otherName = LIMIT_NAMES.find((name) => name !== habits.limitName)!;
		const aboutValue = /too (?:large|high|big)|at most|less than|greater than|range|exceed|[<>]/i.test(text);
		const aboutName = text.includes(otherName) || (text.includes(habits.limitName) && UNKNOWN_FIELD.test(text));
		if (aboutName && !aboutValue) return { limitName: otherName };
		const maxReplyTokens = lowerLimit(error, text, refused.replyTokens);
		return maxReplyTokens === undefined ? undefined : { maxReplyTokens };
	}
	return !habits.singleTypes && TOOL_SCHEMA.test(text) ? { singleTypes: true } : undefined;
}
