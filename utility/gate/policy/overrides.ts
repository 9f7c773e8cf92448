// What in a request can make a server read it as another.
import { unescape } from 'node:querystring';
import type { HopRequest } from './verdict.ts';

export const METHOD_OVERRIDE = /^(?:x-)?(?:http-method|(?:http-)?method-override)$/;
/** Headers from which some server or gateway takes the URL, or the method that it authorizes. */
const URL_OVERRIDE =
	/^x-(?:(?:envoy-)?original|rewrite|override|forwarded|replaced)-(?:url|uri|path|prefix|host|method)$/;
export const RANGE = /^(?:request-)?range$/;

/** The first of the request's headers that the pattern matches. Some servers read `_` or `.` in a name as a hyphen. */
export function headerAmong({ headers }: HopRequest, pattern: RegExp): string | undefined {
	for (const name in headers) if (pattern.test(name.replace(/[_.]/g, '-'))) return name;
	return undefined;
}

/**
 * `_method` and its kin, in any case and after any separator. PHP reads a dot or a bracket as an underscore, drops
 * leading spaces and ends a name at NUL. Rack and qs drop brackets around a name, and Express takes a list's first item.
 */
const METHOD_PARAMETER =
	/[?&;][\s[\]_.$]*(?:(?<=[_.[$])(?:http)?method|x[-_. ](?:http[-_. ])?method)(?:[-_. ]?override)?\s*(?:[=&;[\]\0]|$)/i;
/** By a gateway, the server behind it, and its framework. */
const MAX_DECODINGS = 3;

function hasMethodParameter({ pathname, search }: URL): boolean {
	let text = pathname + search;
	for (let count = 0; count < MAX_DECODINGS; count++) {
		text = unescape(text.replaceAll('+', ' ').replace(/%u00(?=[\da-f]{2})/gi, '%'));
	}
	return METHOD_PARAMETER.test(text.normalize('NFKC'));
}

/** What in a request, other than its path, could make a server read it as another. */
export function overrideIn(request: HopRequest): string | undefined {
	const header = headerAmong(request, METHOD_OVERRIDE) ?? headerAmong(request, URL_OVERRIDE);
	if (header) return `the ${header} header`;
	return hasMethodParameter(request.url) ? '_method in the query' : undefined;
}

export function overridesMethod(request: HopRequest): boolean {
	return headerAmong(request, METHOD_OVERRIDE) !== undefined || hasMethodParameter(request.url);
}
