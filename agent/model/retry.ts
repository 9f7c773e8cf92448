import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, valueAt } from '../../utility/values.ts';
import { classify, statusOf } from './classify.ts';
import { ClientError, ServerError } from './errors.ts';
import { isTooLargeForRate } from './quirks.ts';
import type { ModelRequest } from './request.ts';

export interface RetryOptions extends Pick<ModelRequest, 'signal' | 'maxRetries' | 'maxWaitMs' | 'onWait'> {
	/** When `requestTimeoutMs` is over, by `performance.now()`. */
	endsAt: number;
	/** A refusal that another request would cure sooner than a wait. */
	isCurable?(this: void, error: ServerError): boolean;
}

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
const FEW = 2;
/** With the waits above, about a minute and a half. */
const WHILE_OVERLOADED = 8;
/** A server that keeps asking for next to no wait is not limiting a rate. */
const NO_REAL_WAIT = { belowMs: 50, retries: 30 };

const UNIT_MS: Record<string, number> = { ms: 1, milli: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Such as `6s`, `20ms`, `1m2.5s` or `7 seconds`. */
function durationMs(text: unknown): number {
	const parts = typeof text === 'string' ? [...text.slice(0, 40).matchAll(/([\d.]+) ?(ms|milli|s|m|h)/g)] : [];
	return parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNIT_MS[unit!]!, 0);
}

/** The wait that the server asks for: in a header, in Google's RetryInfo, or in words. */
export function statedWaitMs({ headers, fields, message }: ServerError): number | undefined {
	const after = headers?.get('retry-after') ?? '';
	const details: unknown[] = Array.isArray(fields.details) ? fields.details : [];
	return [
		Number(headers?.get('retry-after-ms')),
		/^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
		...details.map((detail) => durationMs(valueAt(detail, ['retryDelay']))),
		durationMs(/(?:try again|retry) (?:in|after) ((?:[\d.]{1,20} ?(?:ms|milli|s|m|h)){1,3})/i.exec(message)?.[1]),
	].find((ms) => ms > 0);
}

function retriesFor(error: unknown, statedMs: number | undefined): number {
	if (!(error instanceof ServerError))
		return ['fetch_failed', 'url_unresolvable'].includes(codeOf(error) ?? '') ? FEW : 0;
	const code = classify(error);
	if (code === 'model_reply_unusable') return FEW;
	if (code === 'model_spending_cap' || code === 'model_content_filter') return 0;
	if (error.headers?.get('x-should-retry') === 'false' || isTooLargeForRate(error)) return 0;
	const status = statusOf(error);
	if (![429, 503, 529].includes(status)) return status === 408 || status === 409 || status >= 500 ? FEW : 0;
	if (statedMs === undefined) return status === 429 ? Infinity : WHILE_OVERLOADED;
	return statedMs < NO_REAL_WAIT.belowMs ? NO_REAL_WAIT.retries : Infinity;
}

/** Sends the same request again for as long as waiting may cure its failure. The signal ends a wait. */
export async function withRetries<Result>(send: () => Promise<Result>, options: RetryOptions): Promise<Result> {
	const { signal, endsAt, maxRetries = Infinity, maxWaitMs = Infinity, onWait, isCurable } = options;
	// By their allowance, so that a long rate limit does not use up the retries for a lost connection.
	const used = new Map<number, number>();
	for (;;) {
		try {
			return await send();
		} catch (error) {
			if (error instanceof ServerError && isCurable?.(error)) throw error;
			const statedMs = error instanceof ServerError ? statedWaitMs(error) : undefined;
			const allowed = Math.min(retriesFor(error, statedMs), maxRetries);
			const retries = used.get(allowed) ?? 0;
			if (retries >= allowed) throw error;
			used.set(allowed, retries + 1);
			const waitMs = statedMs ?? Math.min(FIRST_WAIT_MS * 2 ** retries, LONGEST_WAIT_MS);
			if (waitMs > maxWaitMs) throw error;
			const spareMs = endsAt - performance.now() - waitMs;
			// Waiting past the deadline would only trade the server's words for a timeout.
			if (spareMs <= 0)
				throw error instanceof ServerError ? new ClientError('a retry would pass requestTimeoutMs', error) : error;
			// Spread out, since many runs meet one limit together.
			const sleepMs = waitMs + Math.random() * Math.min(waitMs / 4, spareMs / 2, 2000);
			const status = error instanceof ServerError ? statusOf(error) : 0;
			const until = Date.now() + Math.ceil(sleepMs);
			onWait?.({ reason: status === 429 ? 'rate_limit' : 'retry', until, ...(status > 0 && { status }) });
			await sleep(sleepMs, undefined, { signal });
			onWait?.(undefined);
		}
	}
}
