import { targetOf, type Target } from './target.ts';
import { invalid, type HttpFetchError } from '../../httpFetchError.ts';

export const MAX_URL_LENGTH = 8192;
/** Longer than any name. The parser's time for one that is not ASCII grows with the square of its length. */
const LONG_HOST = /^[^:]*:[/\\\t\n\r]*[^/\\?#]{400}/;
/** A name with a dot in it, or an IPv4 address in full, with neither a scheme nor a user before it. */
const BARE_HOST = /^(?:(?:[\p{L}\p{N}_-]+\.)+\p{L}[\p{L}\p{N}-]*\.?|\d+(?:\.\d+){3})(?::\d+)?(?:[/?#]|$)/u;

export interface Destination {
	url: URL;
	target: Target;
}

/** No message repeats the URL, which may hold a password or a query. */
function unusable(toolName: string, reason: string): HttpFetchError {
	return invalid('url', reason, `${toolName} ${reason}`);
}

/** The checks on a URL's form, for the first request and for every redirect. */
export function destinationOf(toolName: string, url: URL, origin = ''): Destination {
	if (url.protocol !== 'http:' && url.protocol !== 'https:') {
		const scheme = url.protocol.length <= 16 ? url.protocol : 'another scheme';
		throw unusable(toolName, `requires an http(s) URL; got ${scheme}${origin}`);
	}
	if (url.username || url.password) {
		throw unusable(toolName, `takes no user name or password in the url${origin}; credentials go in auth`);
	}
	if (url.href.length > MAX_URL_LENGTH)
		throw unusable(toolName, `takes no url over ${MAX_URL_LENGTH} characters${origin}`);
	const target = targetOf(url);
	if (!target) throw unusable(toolName, `could not parse URL${origin}: its host is neither a name nor an address`);
	return { url, target };
}

export function parseDestination(toolName: string, text: unknown): Destination {
	if (typeof text !== 'string') throw invalid('url', 'must be a string that holds an absolute http(s) URL');
	if (text.length > MAX_URL_LENGTH) throw unusable(toolName, `takes no url over ${MAX_URL_LENGTH} characters`);
	if (LONG_HOST.test(text)) throw unusable(toolName, 'could not parse URL: its host is neither a name nor an address');
	const url = URL.parse(text);
	if (!url) throw unusable(toolName, 'could not parse URL: the url must be absolute, as in https://example.com/page');
	return destinationOf(toolName, url);
}

/** Null for what is no http(s) URL, or is too long to be fetched. */
export function parseUrl(given: unknown): URL | null {
	const text = typeof given === 'string' ? given.trim() : '';
	const url = text.length > MAX_URL_LENGTH || LONG_HOST.test(text) ? null : URL.parse(text);
	return url && /^https?:$/.test(url.protocol) ? url : null;
}

/** The same, where a bare host such as `example.com/about` means https. */
export function parseSite(given: unknown): URL | null {
	const text = typeof given === 'string' ? given.trim() : '';
	return parseUrl(text.length <= MAX_URL_LENGTH && BARE_HOST.test(text) ? `https://${text}` : text);
}

export function withoutFragment({ href }: URL): string {
	const hash = href.indexOf('#');
	return hash === -1 ? href : href.slice(0, hash);
}

/** What of a URL goes on the wire. Two spellings with the same key are the same request. */
export function wireKey({ origin, pathname, search }: URL): string {
	return origin + pathname + search;
}
