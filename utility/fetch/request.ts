import { credentialsFor } from '../policy/credentials.ts';
import type { Policy } from '../policy/policy.ts';
import { PACKAGE_NAME, VERSION } from '../version.ts';
import type { Call } from './call.ts';
import type { Destination } from './url.ts';

/** A validated request, as the caller wants it sent. */
export interface OutgoingRequest extends Destination {
	method: string;
	/** Named in lower case. */
	headers: Record<string, string>;
	body?: Buffer | string;
	/** The header that `auth` supplied, whose name may not look like a secret's. */
	authHeader?: string;
	redirect?: 'follow' | 'manual' | 'error';
	/** Whether an operator approved this very request. */
	approved?: boolean;
}

const USER_AGENT = `${PACKAGE_NAME}/${VERSION}`;

/** Built afresh for each hop, so that an operator's credential is never among the headers that a redirect carries. */
export function wireHeaders(policy: Policy, request: OutgoingRequest, call: Call): Record<string, string> {
	const headers: Record<string, string> = {
		'user-agent': USER_AGENT,
		accept: '*/*',
		// A slice of a compressed stream cannot be decoded.
		'accept-encoding': request.headers.range === undefined ? 'gzip, deflate, br' : 'identity',
		...request.headers,
	};
	for (const { header, value } of credentialsFor(policy.credentials, request.target)) {
		// Some servers read an underscore in a header's name as a hyphen.
		const alias = header.replaceAll('_', '-');
		for (const name of Object.keys(headers)) if (name.replaceAll('_', '-') === alias) delete headers[name];
		headers[header] = value;
		call.signedIn = true;
	}
	return headers;
}
