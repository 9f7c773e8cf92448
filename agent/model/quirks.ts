import type { Compaction } from './compactor.ts';
import type { ServerError } from './errors.ts';

/** The two names that servers have for the most tokens of a chat completion. */
export const LIMIT_NAMES = ['max_tokens', 'max_completion_tokens'] as const;
/** Fields of a chat completion's message or call that hold reasoning, and that its server may want back as they are. */
export const REASONING_FIELDS = ['reasoning_content', 'reasoning_details', 'reasoning', 'extra_content'];

type Workaround = keyof typeof WORKAROUNDS;

/** What a server's refusals have shown of it. They are read by their shape, never by who made the server. */
export interface Quirks {
	limitName: (typeof LIMIT_NAMES)[number];
	/** The highest reply limit that it takes. */
	maxReplyTokens: number;
	contextTokens: number;
	/** Fields of earlier replies that it does not take back, as when another server wrote them. */
	refusedFields: readonly string[];
	workarounds: readonly Workaround[];
}

/** What to do differently in the next attempt. */
export interface Adjustment extends Partial<Quirks>, Compaction {
	/** The cause may pass, so later requests start as this one did. */
	passing?: true;
}

/** What matters of the request that was refused. */
export interface RefusedRequest {
	replyTokens: number;
	/** The fields of `echo` that its replies held. */
	reasoningFields(): string[];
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
const REPLY_LIMIT = /max\w*tokens|maximum tokens|max_gen_len|(?:completion|output) tokens/i;
const FULL_CONTEXT =
	/context.(?:length|size|window|limit)|max\w*.(?:model|prompt).len|(?:prompt|input|request|messages?) (?:is |are )?too (?:long|large)|input token count|too many (?:input tokens|total text bytes)|input tokens exceed|exceeds? model maximum|reduce the length|`inputs` tokens/i;
const CONTEXT_SIZES = [
	/(?:context (?:length|size|window)|max\w*.(?:model|prompt).len(?:gth)?)(?: is| of| only|[ :=(]|max_total_tokens)+(\d+)/i,
	/(\d+) maximum|(?:(?<!bytes: \d+ )> |<= |allowed \(|model maximum \(|max input tokens: |\): Limit:? )(\d+)/i,
];
const REFUSED_REASONING =
	/^(?=.*(?:thinking|reasoning|thought|encrypted))(?=.*(?:signature|cannot be modified|reasoning ?content|encrypted.content|without its required))/is;
const AFFORDABLE = /can only afford (\d+)/i;

/** The refusal that calls for each workaround. The first that matches is tried first. */
const WORKAROUNDS = {
	noStreamOptions: /stream_options|include_usage/,
	noStream:
		/^(?=.*\bstream(?:ing)?\b)(?=.*(?:support|verified|cannot use|not (?:allowed|permitted)))|InvokeModelWithResponseStream/is,
	noCacheMarks: /cache_control|cachePoint|prompt caching/i,
	noEncryptedReasoning: /^(?=.*(?:encrypted.content|\binclude\b))(?=.*(?:not supported|unsupported|unknown param))/is,
	blankReasoning: /^(?=.*reasoning_content)(?=.*(?:missing|passed back|required))/is,
	blankSignature: /missing a .?thought.?signature/i,
	noThinking: /expected .?thinking|must start with a thinking block/i,
	shortCallIds: /tool.call.id.{0,300}length of 9|tool_call.{0,40}\bid\b.{0,40}too long/is,
	singleTypes: /^(?=.*(?:tool|function|schema|propert))(?=.*(?:\btype\b|any_?of))/is,
};

/** No wait cures a request that is larger than a whole minute's allowance. */
export function isTooLargeForRate({ status, message }: ServerError): boolean {
	return status === 429 && /request too large/i.test(message);
}

/**
 * Azure counts a request's reply limit against the deployment's tokens for a minute, before it has written anything.
 * Where that cannot fit, it asks for a wait of a whole minute or a whole day, after which it would refuse again.
 */
export function forTokenRate({ message, headers }: ServerError, replyTokens: number): Adjustment | undefined {
	if (!/exceeded (?:the )?token rate limit/i.test(message)) return undefined;
	const perMinute = asLimit(Number(headers?.get('x-ratelimit-limit-tokens'))) ?? Infinity;
	if (perMinute <= replyTokens) return { maxReplyTokens: Math.floor(perMinute / 4) };
	// A long prompt or a busy minute may be the cause, so these limits are not kept.
	const steps = /after 86400 seconds/.test(message) ? [4096, 1024] : /after 60 seconds/.test(message) ? [4096] : [];
	const maxReplyTokens = steps.find((step) => step < replyTokens);
	return maxReplyTokens === undefined ? undefined : { maxReplyTokens, passing: true };
}

/** Nothing in the request would cure a refusal of the caller, or of its rate. */
function textOf(error: ServerError): string {
	const { status = 0, message, fields } = error;
	// Bedrock answers 403 to a cache mark for a model that has no cache, and streaming takes a permission of its own.
	const forbidden =
		status === 403 && [WORKAROUNDS.noCacheMarks, WORKAROUNDS.noStream].some((words) => words.test(message));
	const curable = isTooLargeForRate(error) || forbidden;
	if ([401, 402, 403, 429].includes(status) && !curable) return '';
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

function forReplyLimit(
	error: ServerError,
	text: string,
	refused: RefusedRequest,
	{ limitName }: Quirks
): Adjustment | undefined {
	const otherName = LIMIT_NAMES.find((name) => name !== limitName)!;
	const aboutValue = /too (?:large|high|big)|at most|less than|greater than|range|exceed|[<>]/i.test(text);
	const aboutName = text.includes(otherName) || (text.includes(limitName) && UNKNOWN_FIELD.test(text));
	if (aboutName && !aboutValue) return { limitName: otherName };
	// It is too low for the thinking that the entry asks for.
	if (text.includes('budget_tokens')) return undefined;
	const maxReplyTokens = lowerLimit(error, text, refused.replyTokens);
	return maxReplyTokens === undefined ? undefined : { maxReplyTokens };
}

/** What to do differently after a refusal that is not about the context, if it suggests anything. */
export function adjustmentFor(error: ServerError, refused: RefusedRequest, quirks: Quirks): Adjustment | undefined {
	const forRate = forTokenRate(error, refused.replyTokens);
	if (forRate) return forRate;
	const affordable = error.status === 402 && asLimit(Number(AFFORDABLE.exec(error.message)?.[1]));
	if (affordable && affordable < refused.replyTokens) return { maxReplyTokens: affordable, passing: true };

	const text = textOf(error);
	const reasoningFields = refused.reasoningFields().filter((field) => !quirks.refusedFields.includes(field));
	const without = (fields: string[]): Adjustment => ({ refusedFields: [...quirks.refusedFields, ...fields] });
	const named = REASONING_FIELDS.filter(
		(field) => reasoningFields.includes(field) && new RegExp(`\\b${field}\\b`).test(text)
	);
	if (named.length > 0 && UNKNOWN_FIELD.test(text)) return without(named);

	const workaround = (Object.keys(WORKAROUNDS) as Workaround[]).find(
		(name) => !quirks.workarounds.includes(name) && WORKAROUNDS[name].test(text)
	);
	const working = workaround && { workarounds: [...quirks.workarounds, workaround] };
	// Only a reply that is under way can be refused for lacking its thinking.
	if (workaround === 'noThinking') return { ...working, withoutReasoning: true, passing: true };
	// A refusal about tools' types has the loosest wording, so the others go first.
	if (workaround !== undefined && workaround !== 'singleTypes') return working;
	if (reasoningFields.length > 0 && REFUSED_REASONING.test(text)) return { withoutReasoning: true };
	if (REPLY_LIMIT.test(text)) return forReplyLimit(error, text, refused, quirks);
	if (working) return working;
	// Many servers send this field and never meant to see it again, and not all of them say so.
	return reasoningFields.includes('reasoning') && [400, 422].includes(error.status ?? 0)
		? without(['reasoning'])
		: undefined;
}
