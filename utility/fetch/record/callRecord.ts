import { isConfidential, type Call, type JudgedHop } from '../call.ts';
import type { CallContext } from '../context.ts';
import type { HttpFetchError } from '../errors.ts';

export interface HopRecord {
	method: string;
	/** Without query values, or only an origin. */
	url: string;
	address?: string;
	status?: number;
	/** The reason that `reportOnly` waived for this hop. */
	waived?: string;
	proxied?: true;
}

/** What an operator may know of a call: no body, no header value and no query value. */
export interface CallRecord {
	method?: string;
	hops: HopRecord[];
	decision: 'allowed' | 'refused';
	reason?: string;
	rule?: string;
	/** The first refusal that `reportOnly` waived. */
	wouldRefuse?: { reason: string; rule?: string };
	approvedBy?: string;
	/** Set when a URL may carry something confidential, and so is cut to its origin. Its host name may too. */
	confidential?: boolean;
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
	return origin + pathname + (search && search.replace(/([?&])(?:([^&=]{0,64}=)[^&=][^&]*|[^&]+)/g, '$1$2***'));
}

function hopRecord({ method, url, address, status, verdict }: JudgedHop, originOnly: boolean): HopRecord {
	const record: HopRecord = { method, url: originOnly ? url.origin : maskQuery(url), address, status };
	if (verdict?.outcome !== 'allow') return record;
	if (verdict.waived) record.waived = verdict.waived.reason;
	if (verdict.proxy) record.proxied = true;
	return record;
}

/** How many of the first hops were made up before anything confidential had been read. */
function harmlessHops(call: Call): number {
	if (call.situation.hasRead) return 0;
	const last = call.hops.length - 1;
	return call.hops.findIndex((hop, index) => index < last && isConfidential(call, hop)) + 1 || Infinity;
}

export function recordOf(call: Call, ctx: CallContext, failure?: HttpFetchError): CallRecord {
	const invalid = failure?.code === 'validation_error';
	const verdict = invalid ? undefined : call.hops.at(-1)?.verdict;
	const harmless = harmlessHops(call);
	const record: CallRecord = {
		method: call.hops[0]?.method,
		hops: call.hops.map((hop, index) => hopRecord(hop, index >= harmless)),
		decision: invalid || (verdict && verdict.outcome !== 'allow') ? 'refused' : 'allowed',
		reason: invalid ? failure.code : failure?.reason,
		rule: verdict?.rule,
		error: failure?.code,
		// A refusal names only the host. Another message may quote an argument's name, or the server.
		message: harmless === Infinity || failure?.code === 'url_forbidden' ? failure?.message : undefined,
		bytesSent: call.bytesSent,
		bytesReceived: call.bytesReceived,
	};
	for (const { verdict: each } of call.hops) {
		if (each?.outcome === 'allow' && each.waived)
			record.wouldRefuse ??= { reason: each.waived.reason, rule: each.waived.rule };
	}
	if (ctx.approved === true && ctx.approvedBy !== undefined) record.approvedBy = ctx.approvedBy;
	if (harmless !== Infinity) record.confidential = true;
	return record;
}
