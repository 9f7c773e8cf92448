import type { Policy } from '../../gate/policy/policy.ts';
import type { Allow, HopRequest } from '../../gate/policy/verdict.ts';
import { PACKAGE_NAME, VERSION } from '../../version.ts';

/** A validated request, as the caller wants it sent. */
export interface OutgoingRequest extends HopRequest {
	headers: Record<string, string>;
	body?: Buffer | string;
	/** The header that `auth` supplied, whose name may not look like a secret's. */
	authHeader?: string;
	redirect?: 'follow' | 'manual' | 'error';
	/** As Node's fetch does, it passes no cookie from a redirect on to the next request. */
	dropsCookies?: boolean;
	/** What earlier redirects of the call set for this URL. */
	cookies?: string;
}

const USER_AGENT = `${PACKAGE_NAME}/${VERSION}`;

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

/**
 * Built afresh for each hop, so that an operator's credential is never among the headers that a redirect carries.
 *
 * @throws {ConfigError} When a secret that the request needs is missing.
 */
export function wireHeaders({ secrets }: Policy, request: OutgoingRequest, permit: Allow): Record<string, string> {
	if (permit.fault) throw permit.fault;
	const headers = ownHeaders(request, permit.credentials);
	for (const { header, index } of permit.credentials) headers[header] = secrets.value(index);
	if (request.cookies) headers.cookie = headers.cookie ? `${headers.cookie}; ${request.cookies}` : request.cookies;
	return headers;
}
