import { basisOf } from '../../gate/policy/dataGuard.ts';
import type { Policy } from '../../gate/policy/policy.ts';
import { hostAndPort } from '../../gate/policy/target.ts';
import type { Basis } from '../../gate/policy/verdict.ts';
import { isConfidential, type Call, type JudgedHop } from '../call.ts';
import type { CallContext } from '../context.ts';
import type { HttpFetchError } from '../errors.ts';

export { BASES, type Basis } from '../../gate/policy/verdict.ts';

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
	/** Under the data guard, why the first request could go. */
	basis?: Basis;
	approvedBy?: string;
	approval_id?: string;
	/** Who trusted the host, for the basis `trusted_host`. */
	trustedBy?: string;
	/** For a side conversation, the one that started it. */
	parent?: string;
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
function harmlessHops(call: Call, ctx: CallContext): number {
	if (call.situation.hasRead || ctx.inherited?.confidential) return 0;
	const last = call.hops.length - 1;
	return call.hops.findIndex((hop, index) => index < last && isConfidential(call, hop)) + 1 || Infinity;
}

/** Why the call could go, and on whose word. */
function authority({ dataGuard }: Policy, { hops: [first], situation }: Call, ctx: CallContext): Partial<CallRecord> {
	const { inherited } = ctx;
	let basis: Basis | undefined;
	if (dataGuard && first?.verdict?.outcome === 'allow') {
		basis = ctx.operator ? 'operator' : basisOf(dataGuard, first, situation);
		if (basis === 'clean' && inherited) basis = inherited.basis;
	}
	const approval = ctx.approved === true ? ctx : inherited;
	const fields = {
		basis,
		approvedBy: approval?.approvedBy,
		approval_id: approval?.approvalId,
		trustedBy: basis === 'trusted_host' ? situation.trusted?.get(hostAndPort(first!.target)) : undefined,
		parent: inherited?.parent,
	};
	return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

export function recordOf(policy: Policy, call: Call, ctx: CallContext, failure?: HttpFetchError): CallRecord {
	const invalid = failure?.code === 'validation_error';
	const verdict = invalid ? undefined : call.hops.at(-1)?.verdict;
	const harmless = harmlessHops(call, ctx);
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
	Object.assign(record, authority(policy, call, ctx));
	if (harmless !== Infinity) record.confidential = true;
	return record;
}
