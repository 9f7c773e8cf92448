import type { Call } from './call.ts';
import type { Engine } from './engine.ts';
import type { HttpFetchError } from './errors.ts';

/** What an operator may know of a call: no body, no header value and no query value. */
export interface CallRecord {
	method?: string;
	hops: { method: string; url: string; address?: string; status?: number }[];
	decision: 'allowed' | 'refused';
	reason?: string;
	rule?: string;
	/** The code of the error that the call ended with, or `unfinished` until it has ended. */
	error?: string;
	message?: string;
	/** For a later page, which sends nothing. */
	offset?: number;
	bytesSent: number;
	bytesReceived: number;
}

/** A part with nothing after its `=` may be a value, such as padded base64, so it goes whole. */
function maskQuery({ origin, pathname, search }: URL): string {
	return origin + pathname + search.replace(/([?&])(?:([^&=]{0,64}=)[^&=][^&]*|[^&]+)/g, '$1$2***');
}

export function recordOf({ scrubber }: Engine, call: Call, failure?: HttpFetchError): CallRecord {
	const invalid = failure?.code === 'validation_error';
	const decision = invalid ? undefined : call.decision;
	return {
		method: call.hops[0]?.method,
		hops: call.hops.map(({ method, url, address, status }) => {
			const masked = maskQuery(url);
			return { method, url: scrubber ? scrubber.scrub(masked) : masked, address, status };
		}),
		decision: invalid || decision?.allowed === false ? 'refused' : 'allowed',
		reason: invalid ? failure.code : failure?.reason,
		rule: decision?.rule,
		error: failure?.code,
		message: failure?.message,
		bytesSent: call.bytesSent,
		bytesReceived: call.bytesReceived,
	};
}
