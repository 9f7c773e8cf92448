import { isSafeMethod } from '../../config/options.ts';
import type { Exchange } from '../../gate/net/exchange.ts';
import type { Engine } from '../engine.ts';
import { HttpFetchError } from '../errors.ts';
import type { OutgoingRequest } from './request.ts';
import { destinationOf } from './url.ts';

const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const BODY_HEADER = /^content-(?:encoding|language|location|type)$/;
const SECRET_HEADER = /auth|cookie|credential|jwt|key|pass|secret|session|signature|token/;

function isRedirect({ status, headers }: Exchange): boolean {
	return REDIRECT_STATUSES.has(status) && headers.location !== undefined;
}

function without(headers: Record<string, string>, dropped: (name: string) => boolean): Record<string, string> {
	return Object.fromEntries(Object.entries(headers).filter(([name]) => !dropped(name)));
}

function locationOf({ policy, exit }: Engine, { headers, hop }: Exchange): URL {
	const [first = '', ...others] = [headers.location ?? []].flat();
	// The header arrives as Latin-1, and browsers read its bytes as UTF-8.
	const location = first.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
	let url = others.every((other) => other === first) ? URL.parse(location, hop.url.href) : null;
	// A server that echoes its credential into the Location must not hand it to the next one.
	if (url && url.origin !== hop.url.origin) url = URL.parse(exit.text(url.href));
	if (url) return url;
	const { host } = hop.target;
	throw new HttpFetchError('fetch_failed', `${policy.toolName} could not parse redirect Location from ${host}`, {
		host,
		reason: 'bad_redirect',
	});
}

/**
 * The request that a redirect asks for, or undefined where the redirect itself is the answer.
 * https://fetch.spec.whatwg.org/#http-redirect-fetch
 */
export function redirected(
	engine: Engine,
	request: OutgoingRequest,
	exchange: Exchange,
	hops: number
): OutgoingRequest | undefined {
	if (!isRedirect(exchange)) return undefined;
	const { policy } = engine;
	const { toolName, maxRedirects } = policy;
	const { host } = request.target;
	if (request.redirect === 'error') {
		const message = `${toolName} was redirected by ${host}, and the request has redirect: 'error'`;
		throw new HttpFetchError('fetch_failed', message, { host, reason: 'redirect' });
	}
	if (request.redirect === 'manual' || (policy.strictRedirects && request.method !== 'GET')) return undefined;
	const next = { ...request, ...destinationOf(toolName, locationOf(engine, exchange), ' in a redirect') };

	const { status } = exchange;
	if (status === 303 ? !isSafeMethod(request.method) : status < 303 && request.method === 'POST') {
		next.method = 'GET';
		next.body = undefined;
		next.headers = without(next.headers, (name) => BODY_HEADER.test(name));
	}

	if (next.url.origin !== request.url.origin) {
		next.headers = without(
			next.headers,
			(name) => policy.strictRedirects || name === request.authHeader || SECRET_HEADER.test(name)
		);
	}
	if (hops <= maxRedirects) return next;
	throw new HttpFetchError('too_many_redirects', `${toolName} stopped after ${maxRedirects} redirects, at ${host}`, {
		host,
	});
}
