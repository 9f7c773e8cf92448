import { jsonBytes } from '../../utility/reading/paging.ts';
import type { ToolDefinition } from './message.ts';
import { Compactor, ROOMY, TIGHT } from './compactor.ts';
import type { ModelErrorCode } from './modelError.ts';
import type { Adjustment, FullContext, Quirks, RefusedRequest } from './quirks.ts';
import type { Turn } from './tokens.ts';
import { withTypes } from './toolSchema.ts';

/** What a call waits for. It holds none of the server's text. */
export type Wait =
	/** `until` is in milliseconds since 1970. A `retry` without a `status` follows a lost connection or an unusable reply. */
	| { reason: 'rate_limit' | 'retry'; until: number; status?: number }
	/** `model` is the entry that is asked now, and `cause` is why the one before it failed. */
	| { reason: 'fallback'; model: string; cause: ModelErrorCode };

export interface ModelRequest {
	system: string;
	/** The same list, growing, for the length of a run. Each message is then measured and compacted once. */
	messages: readonly Turn[];
	tools: readonly ToolDefinition[];
	maxTokens: number;
	/** `agent.contextTokens`. */
	contextTokens?: number;
	/** For a caller that would sooner hear of a busy server than wait for it. */
	maxRetries?: number;
	maxWaitMs?: number;
	/** Told when a wait starts, and with `undefined` when the request is sent again. It must not throw. */
	onWait?(wait: Wait | undefined): void;
	signal: AbortSignal;
}

/** All that an attempt is shaped by, beside the settings and the request. */
export type Assumptions = Quirks & Adjustment;

export interface Attempt extends RefusedRequest {
	turns: readonly Turn[];
	/** The size of what the model is to read. */
	bytes: number;
	/** As this attempt assumed it, and as the conversation has stored it. */
	tokensPerByte: { assumed: number; stored: number };
	/** By our estimate it is too large, although nothing more can be left out. */
	overflows: boolean;
}

/** `{"type":"function","function":}` and a comma. */
const TOOL_FRAME_BYTES = 32;
/** For what a chat template adds to even the shortest request. */
const TEMPLATE_TOKENS = 64;
/** A higher count is of something other than the text that was sent. */
const MAX_TOKENS_PER_BYTE = 2;

/** The size of what every request holds. */
export function fixedBytes({ system, tools }: ModelRequest): number {
	const toolBytes = tools.map((definition) => jsonBytes(withTypes(definition, false)) + TOOL_FRAME_BYTES);
	return toolBytes.reduce((sum, bytes) => sum + bytes, Buffer.byteLength(system));
}

export function compactorOf(request: ModelRequest, quirks: Quirks): Compactor {
	return Compactor.of(request.messages, {
		contextTokens: Math.min(request.contextTokens ?? Infinity, quirks.contextTokens),
		replyTokens: Math.min(request.maxTokens, quirks.maxReplyTokens),
		fixedBytes: fixedBytes(request),
	});
}

export function attemptOf(request: ModelRequest, known: Assumptions): Attempt {
	const compactor = compactorOf(request, known);
	const { contextTokens, replyTokens, fixedBytes: fixed } = compactor.limits;
	const assumed = Math.max(compactor.tokensPerByte, known.tokensPerByte ?? 0);
	const { turns, bytes } = compactor.next(known);
	// Some servers refuse a request whose reply limit would not fit beside it.
	const promptTokens = (fixed + bytes) * assumed * ROOMY.margin + TEMPLATE_TOKENS;
	const left = Math.max(contextTokens - promptTokens, contextTokens * TIGHT.replyShare);
	return {
		turns,
		bytes: fixed + bytes,
		replyTokens: Math.min(replyTokens, Math.ceil(left)),
		tokensPerByte: { assumed, stored: compactor.tokensPerByte },
		overflows: bytes > compactor.budget(assumed).tight,
		reasoningFields: () =>
			turns.flatMap((turn) => [turn, ...(turn.toolCalls ?? [])]).flatMap(({ echo = {} }) => Object.keys(echo)),
	};
}

/** In steps, so that the estimate seldom changes. */
function roundedUp(tokensPerByte: number): number {
	return Math.ceil(tokensPerByte * 64) / 64;
}

/** What makes the next attempt smaller than one that the server found too large. */
export function afterFullContext(full: FullContext, attempt: Attempt, known: Quirks): Adjustment {
	const { contextTokens, promptTokens } = full;
	const { bytes, replyTokens, tokensPerByte } = attempt;
	if (contextTokens === undefined) {
		const refusedTokens = Math.min(bytes * tokensPerByte.assumed + replyTokens, known.contextTokens);
		return { contextTokens: Math.floor((refusedTokens * 2) / 3) };
	}
	// When the size was no news, it is the estimate that was too low.
	const assumed = tokensPerByte.assumed * (contextTokens < known.contextTokens ? 1 : ROOMY.margin);
	const shown = (promptTokens ?? contextTokens - replyTokens) / bytes;
	return {
		contextTokens: Math.min(contextTokens, known.contextTokens),
		tokensPerByte: roundedUp(Math.max(assumed, shown)),
	};
}

/** What the reply to an attempt is to store, so that later requests are compacted as it was. */
export function compactionOf(attempt: Attempt, known: Assumptions, promptTokens = 0): Pick<Turn, 'fitting'> {
	const { assumed, stored } = attempt.tokensPerByte;
	// A lower count proves nothing: a server may leave out what it had cached, or what it cut off.
	const counted = roundedUp(Math.min(promptTokens / attempt.bytes, MAX_TOKENS_PER_BYTE));
	const tokensPerByte = Math.max(counted, known.passing ? stored : assumed);
	const fitting = {
		...(tokensPerByte > stored && { tokensPerByte }),
		...(known.withoutReasoning && { withoutReasoning: known.withoutReasoning }),
		...(known.withoutUnanswered && { withoutUnanswered: known.withoutUnanswered }),
	};
	return Object.keys(fitting).length > 0 ? { fitting } : {};
}
