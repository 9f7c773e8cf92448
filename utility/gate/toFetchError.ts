import { ConfigError } from '../config/configError.ts';
import { isSafeMethod } from '../config/options.ts';
import { Interruption } from '../deadline.ts';
import { causeOf, type Cause } from './net/causes.ts';
import type { Policy } from './policy/policy.ts';
import { hostAndPort } from './policy/target.ts';
import { codeOf } from '../values.ts';
import type { Call } from './call.ts';
import { HttpFetchError } from '../httpFetchError.ts';
import { Refused, Unresolvable } from './addressCheck.ts';

const SLOW_STAGES = {
	queue: {
		reason: 'busy',
		words: 'waiting for its turn behind other large responses. The server did answer; fetch fewer at once',
	},
	reading: { reason: 'conversion', words: 'making text of the response. The server did answer' },
};

/** Whatever ended a call, as the one error type. */
export function toFetchError({ toolName, settingPrefix }: Policy, call: Call, error: unknown): HttpFetchError {
	if (error instanceof HttpFetchError) return error;
	// A held redirect is the last hop, and it is the response before it that can fail.
	const hop = call.hops.findLast(({ verdict }) => error instanceof Refused || verdict?.outcome !== 'ask');
	const target = hop?.request.target;
	const host = target?.host;
	const subject = target ? `${toolName} to ${hostAndPort(target)}` : toolName;
	const repeatable = !call.sent || isSafeMethod(call.hops[0]!.request.method);
	const caution = repeatable ? '' : '; the request may have been received';

	if (error instanceof Refused) {
		const { verdict } = error;
		const retryable = verdict.outcome === 'refuse' && verdict.temporary === true && repeatable;
		return new HttpFetchError('url_forbidden', verdict.message + caution, { host, reason: verdict.reason, retryable });
	}
	if (error instanceof Unresolvable) {
		const { cause } = error;
		const missing = cause === undefined || codeOf(cause) === 'ENOTFOUND' || codeOf(cause) === 'ENODATA';
		const words = missing ? 'no such name' : `the lookup failed (${codeOf(cause) ?? 'resolver error'})`;
		const message = `${toolName} could not resolve ${host}: ${words}${caution}`;
		return new HttpFetchError('url_unresolvable', message, { host, retryable: !missing && repeatable, cause });
	}
	if (error instanceof Interruption && error.timeoutMs !== undefined && error.stage) {
		const { reason, words } = SLOW_STAGES[error.stage];
		const message = `${toolName} ${error.message} ${words}${repeatable ? '' : '; the request was received'}`;
		return new HttpFetchError('fetch_timeout', message, { host, reason, retryable: repeatable });
	}
	if (error instanceof Interruption) {
		const message = `${subject} ${error.message}${caution}`;
		return error.timeoutMs === undefined
			? new HttpFetchError('fetch_failed', message, { host, reason: 'cancelled', cause: error.cause })
			: new HttpFetchError('fetch_timeout', message, { host, retryable: repeatable });
	}

	// undici's parse errors keep the bytes that they stopped at, which may echo a credential.
	if (error instanceof Error) Reflect.deleteProperty(error, 'data');
	const { reason, words, transient, status, timedOut }: Cause =
		error instanceof ConfigError
			? { reason: 'credential', words: error.message, transient: true }
			: causeOf(error, settingPrefix);
	const message = `${subject} failed: ${words}${caution}`;
	return new HttpFetchError(timedOut ? 'fetch_timeout' : 'fetch_failed', message, {
		host,
		...(status && { status }),
		reason,
		retryable: transient && repeatable,
		cause: error,
	});
}
