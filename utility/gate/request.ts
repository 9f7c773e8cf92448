import { invalid } from '../httpFetchError.ts';
import { shorten } from '../text.ts';
import { PACKAGE_NAME, VERSION } from '../version.ts';
import type { Policy } from './policy/policy.ts';
import type { Allow, HopRequest } from './policy/verdict.ts';
import { headerFault } from './secrets/headerSyntax.ts';

/** All that a caller can say about what is sent. */
export interface GateRequest extends HopRequest {
	/** The header that `auth` supplied, whose name may not look like a secret's. */
	readonly authHeader?: string;
	readonly redirect?: 'follow' | 'manual' | 'error';
	/** As Node's fetch does, it passes no cookie from a redirect on to the next request. */
	readonly dropsCookies?: boolean;
	/** How often a GET or HEAD may wait out a rate limit. */
	readonly retries?: number;
}

export interface Limits {
	readonly maxBytes: number;
	readonly timeoutMs: number;
}

export type LimitedRequest = GateRequest & Limits;

export const MAX_HEADER_CHARS = 64 * 1024;
const MAX_HEADERS = 100;
const DEFAULT_MAX_BYTES = 2 * 1024 * 1024;
const DEFAULT_TIMEOUT_MS = 30_000;
const USER_AGENT = `${PACKAGE_NAME}/${VERSION}`;

/** The limits of a call that names none. */
export function defaultLimits({ maxBytes, timeoutMs }: Policy): Limits {
	return { maxBytes: Math.min(DEFAULT_MAX_BYTES, maxBytes), timeoutMs: Math.min(DEFAULT_TIMEOUT_MS, timeoutMs) };
}

/** So that nothing changes between a request's verdict and its sending. */
export function frozen<Request extends GateRequest>(request: Request): Request {
	for (const part of [request, request.headers, request.target]) Object.freeze(part);
	return request;
}

export function parseHeaders(entries: [string, unknown][]): Record<string, string> {
	if (entries.length > MAX_HEADERS) throw invalid('headers', `holds more than ${MAX_HEADERS} headers`);
	const headers: Record<string, string> = {};
	let chars = 0;
	for (const [written, value] of entries) {
		const name = written.toLowerCase();
		// What is no name may be a whole header line, secret and all.
		const field = `headers.${shorten(/^[\w-]*/.exec(name)![0], 60)}`;
		if (typeof value !== 'string' && typeof value !== 'number') throw invalid(field, 'must be a string');
		const fault = Object.hasOwn(headers, name) ? 'is given twice' : headerFault(name, String(value));
		if (fault) throw invalid(field, fault);
		headers[name] = String(value);
		chars += name.length + headers[name].length;
	}
	if (chars > MAX_HEADER_CHARS) throw invalid('headers', `holds more than ${MAX_HEADER_CHARS} characters`);
	return headers;
}

/** What a request sends, apart from cookies and the operator's credentials. */
export function ownHeaders(request: HopRequest, credentials: Allow['credentials']): Record<string, string> {
	const headers: Record<string, string> = {
		'user-agent': USER_AGENT,
		accept: '*/*',
		// A slice of a compressed stream cannot be decoded.
		'accept-encoding': request.headers.range === undefined ? 'gzip, deflate, br' : 'identity',
		...request.headers,
	};
	for (const { header } of credentials) {
		// Some servers read an underscore in a header's name as a hyphen.
		const alias = header.replaceAll('_', '-');
		for (const name of Object.keys(headers)) if (name.replaceAll('_', '-') === alias) delete headers[name];
	}
	return headers;
}
