import { refusalMessage } from '../policy/refusalMessage.ts';
import { oneLine, shorten } from '../text.ts';
import { codeOf, messageOf } from '../values.ts';
import { isSafeMethod, type Call } from './call.ts';
import { Refused, Unresolvable } from './checkedAddresses.ts';
import { Interruption } from '../deadline.ts';
import type { Engine } from './engine.ts';
import { HttpFetchError } from './errors.ts';

const TRUST = 'to trust a private authority, start Node with NODE_EXTRA_CA_CERTS';

/** In our own words, because the system's messages hold the resolved address. */
const CAUSES: [code: RegExp, reason: string, words: string, transient: boolean][] = [
	[/^ECONNREFUSED$/, 'connection_refused', 'connection refused', true],
	[/^(?:ECONNRESET|EPIPE|UND_ERR_SOCKET)$/, 'connection_reset', 'the server reset or closed the connection', true],
	[/^UND_ERR_RES_CONTENT_LENGTH/, 'connection_reset', 'the server reset or closed the connection in mid-body', true],
	[/^(?:EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL|EAFNOSUPPORT)$/, 'unreachable', 'no route to the host', true],
	[/^ETIMEDOUT$/, 'unreachable', 'the host does not answer', true],
	[
		/^ERR_TLS_CERT_ALTNAME/,
		'certificate',
		'its certificate does not match the name, which NODE_EXTRA_CA_CERTS cannot mend',
		false,
	],
	[/^CERT_(?:HAS_EXPIRED|NOT_YET_VALID)$/, 'certificate', 'its certificate has expired or is not valid yet', false],
	[/CERT|^UNABLE_TO_VERIFY|^INVALID_(?:CA|PURPOSE)$/, 'certificate', `its certificate is not trusted; ${TRUST}`, false],
	[/^(?:ERR_SSL|ERR_TLS|EPROTO$)/, 'tls', 'the TLS handshake failed; the port may speak plain http', false],
	[/^UND_ERR_HEADERS_OVERFLOW$/, 'bad_response', 'its response headers are too large', false],
	[/^HPE_/, 'bad_response', 'its response is not valid HTTP', false],
	[/^(?:Z_|ERR__ERROR_|ERR_BROTLI)/, 'bad_encoding', 'its compressed body is corrupt or cut short', false],
];

function causeOf(error: unknown): { reason: string; words: string; transient: boolean } {
	const code = error instanceof Error && error.name === 'HTTPParserError' ? 'HPE_' : codeOf(error);
	const known = CAUSES.find(([pattern]) => pattern.test(code ?? ''));
	if (known) return { reason: known[1], words: known[2], transient: known[3] };
	return { reason: 'other', words: code ?? messageOf(error), transient: false };
}

function translate({ policy, scrubber }: Engine, call: Call, error: unknown): HttpFetchError {
	const hop = call.hops.at(-1);
	const host = hop?.target.host;
	const subject = hop ? `${policy.toolName} to ${host}:${hop.target.port}` : policy.toolName;
	const repeatable = !call.sent || isSafeMethod(call.hops[0]!.method);
	const caution = repeatable ? '' : '; the request may have been received';

	if (error instanceof Refused && hop) {
		const { refusal } = error;
		call.decision = refusal;
		hop.address = refusal.address;
		const message = refusalMessage(policy, hop.target, hop.method, refusal) + caution;
		return new HttpFetchError('url_forbidden', message, { host, reason: refusal.reason });
	}
	if (error instanceof Unresolvable) {
		const { cause } = error;
		const missing = cause === undefined || codeOf(cause) === 'ENOTFOUND' || codeOf(cause) === 'ENODATA';
		const words = missing ? 'no such name' : `the lookup failed (${codeOf(cause) ?? 'resolver error'})`;
		const message = `${policy.toolName} could not resolve ${host}: ${words}${caution}`;
		return new HttpFetchError('url_unresolvable', message, { host, retryable: !missing && repeatable, cause });
	}
	if (error instanceof Interruption) {
		const message = `${subject} ${error.message}${caution}`;
		return error.timeoutMs === undefined
			? new HttpFetchError('fetch_failed', message, { host, reason: 'cancelled', cause: error.cause })
			: new HttpFetchError('fetch_timeout', message, { host, retryable: repeatable });
	}

	// undici's parse errors keep the bytes that they stopped at, which may echo a credential.
	if (error instanceof Error) Reflect.deleteProperty(error, 'data');
	const { reason, words, transient } = causeOf(error);
	const message = `${subject} failed: ${oneLine(shorten(scrubber?.scrub(words) ?? words, 300))}${caution}`;
	return new HttpFetchError('fetch_failed', message, {
		host,
		reason,
		retryable: transient && repeatable,
		cause: error,
	});
}

/** Whatever ended a call, as the one error type. A refusal also becomes the call's decision. */
export function failureOf(engine: Engine, call: Call, error: unknown): HttpFetchError {
	const failure = error instanceof HttpFetchError ? error : translate(engine, call, error);
	const { scrubber } = engine;
	if (!scrubber) return failure;
	const { code, retryable, field, status, cause } = failure;
	const [message, host, reason, contentType] = [failure.message, failure.host, failure.reason, failure.contentType].map(
		(text) => (text ? scrubber.scrub(text) : undefined)
	);
	// A reason is one of our own words, unless it describes a field.
	const details = { retryable, field, status, cause, host, reason: field ? reason : failure.reason };
	return new HttpFetchError(code, message!, { ...details, contentType: contentType ?? failure.contentType });
}
