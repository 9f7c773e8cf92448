import { isSafeMethod } from '../config/options.ts';
import { HttpFetchError } from '../httpFetchError.ts';
import type { Gate } from './gate.ts';
import type { Exchange } from './net/exchange.ts';
import type { Redactor } from './redactor.ts';
import { frozen, type GateRequest } from './request.ts';
import { destinationOf, wireKey } from './policy/url.ts';

const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const BODY_HEADER = /^content-(?:encoding|language|location|type)$/;
const SECRET_HEADER = /auth|cookie|credential|jwt|key|pass|secret|session|signature|token/;

function without(headers: GateRequest['headers'], dropped: (name: string) => boolean): Record<string, string> {
	return Object.fromEntries(Object.entries(headers).filter(([name]) => !dropped(name)));
}

/** The header arrives as Latin-1, and browsers read its bytes as UTF-8. */
function resolve(location: string, base: string): URL | null {
	const escape = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;
	return URL.parse(location.replace(/[\x80-\xff]/g, escape), base);
}

/** A secret in a Location goes only back to the origin that wrote it, and only whole: a part would not be recognised. */
function locationOf(redactor: Redactor, location: string, base: URL): URL | null {
	const asWritten = resolve(location, base.href);
	if (!redactor.scrubs) return asWritten;
	const parsed = resolve(redactor.text(location), redactor.text(base.href));
	const scrubbed = parsed && URL.parse(redactor.text(parsed.href));
	if (!scrubbed || asWritten?.origin !== base.origin) return scrubbed;
	if (redactor.text(wireKey(asWritten)) !== wireKey(scrubbed)) return scrubbed;
	asWritten.hash = scrubbed.hash;
	return asWritten;
}

/**
 * The request that a redirect asks for, or undefined where the response itself is the answer.
 * https://fetch.spec.whatwg.org/#http-redirect-fetch
 */
export function redirected(
	{ policy, redactor }: Gate,
	request: GateRequest,
	{ status, headers: received }: Exchange,
	count: number
): GateRequest | undefined {
	if (!REDIRECT_STATUSES.has(status) || received.location === undefined) return undefined;
	const { toolName, maxRedirects, strictRedirects } = policy;
	const { host } = request.target;
	if (request.redirect === 'error') {
		const message = `${toolName} was redirected by ${host}, and the request has redirect: 'error'`;
		throw new HttpFetchError('fetch_failed', message, { host, reason: 'redirect' });
	}
	if (request.redirect === 'manual' || (strictRedirects && request.method !== 'GET')) return undefined;

	const [location = '', ...others] = new Set([received.location].flat());
	const url = others.length === 0 && locationOf(redactor, location, request.url);
	if (!url) {
		const message = `${toolName} could not parse redirect Location from ${host}`;
		throw new HttpFetchError('fetch_failed', message, { host, reason: 'bad_redirect' });
	}
	const next = { ...request, ...destinationOf(toolName, url, ' in a redirect') };
	if (count > maxRedirects) {
		const message = `${toolName} stopped after ${maxRedirects} redirects, at ${host}`;
		throw new HttpFetchError('too_many_redirects', message, { host });
	}

	if (status === 303 ? !isSafeMethod(request.method) : status < 303 && request.method === 'POST') {
		next.method = 'GET';
		next.body = undefined;
		next.headers = without(next.headers, (name) => BODY_HEADER.test(name));
	}
	if (url.origin !== request.url.origin) {
		const dropped = (name: string): boolean =>
			strictRedirects || name === request.authHeader || SECRET_HEADER.test(name);
		next.headers = without(next.headers, dropped);
	}
	return frozen(next);
}
