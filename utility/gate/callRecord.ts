import type { HttpFetchError } from '../httpFetchError.ts';
import type { Call, JudgedHop } from './call.ts';
import type { Gate } from './gate.ts';
import type { Policy } from './policy/policy.ts';
import { hostAndPort } from './policy/target.ts';
import type { Basis } from './policy/verdict.ts';
import { wireKey } from './policy/url.ts';

export interface HopRecord {
	method?: string;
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
	/** On the last hop. A redirect that was held is `refused`, without an `error`. */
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
	/** Set when the call may carry something confidential, and so its URLs are cut to their origins or left out. */
	confidential?: boolean;
	/** The code of the error that the call ended with, or `unfinished` until it has ended. */
	error?: string;
	message?: string;
	/** Set for a call that read a cached response, and sent nothing. */
	kept?: true;
	/** Where it read on from. */
	offset?: number;
	bytesSent: number;
	bytesReceived: number;
}

/** A part with nothing after its `=` may be a value, such as padded base64, so it goes whole. */
function maskQuery(url: string): string {
	return url.replace(/\?.*/s, (query) => query.replace(/([?&])(?:([^&=]{0,64}=)[^&=][^&]*|[^&]+)/g, '$1$2***'));
}

function hopRecord(
	{ redactor }: Gate,
	{ request, address, status, verdict }: JudgedHop,
	originOnly: boolean
): HopRecord {
	const url = originOnly ? request.url.origin : maskQuery(redactor.text(wireKey(request.url)));
	const record: HopRecord = { method: request.method, url, address, status };
	if (verdict?.outcome !== 'allow') return record;
	if (verdict.waived) record.waived = verdict.waived.reason;
	if (verdict.proxy) record.proxied = true;
	return record;
}

/** The host as an entry of the policy spells it, without what the model can vary under that entry. */
function configuredOrigin(
	{ allow, dataGuard, credentials, rules }: Policy,
	{ request }: JudgedHop
): string | undefined {
	const { url, target } = request;
	const lists = [allow?.rules, dataGuard?.sendTo.rules, rules.all, credentials.map(({ rule }) => rule)];
	const named = lists.flatMap((list = []) => list.filter(({ host, wildcard }) => !wildcard && host === target.host));
	const portless = `${url.protocol}//${target.host}`;
	if (named.some(({ port }) => port === target.port)) return new URL(`${portless}:${target.port}`).origin;
	return named.some(({ port }) => port === undefined) ? portless : undefined;
}

/**
 * An auditor may not learn a row. So of a call that the model wrote after a confidential read, the record has only the
 * hosts that were contacted or configured. One that a person approved or typed is known before it is contacted.
 */
function guardedHopRecord(gate: Gate, hop: JudgedHop, sentEarlier: boolean): HopRecord[] {
	const { verdict, decision, connected } = hop;
	const vouchedFor = verdict?.outcome === 'allow' && decision?.basis !== 'send_to';
	if (sentEarlier || connected || vouchedFor) return [hopRecord(gate, hop, true)];
	const url = configuredOrigin(gate.policy, hop);
	return url ? [{ url, address: hop.address }] : [];
}

/** How many of the first hops were made up before anything confidential had been read. */
function harmlessHops(call: Call): number {
	if ((call.guard && call.state.confidential) || call.caller.task?.inherited?.confidential) return 0;
	const last = call.hops.length - 1;
	return call.hops.findIndex((hop, index) => index < last && call.isConfidential(hop)) + 1 || Infinity;
}

/** Why the call could go, and on whose word. */
function authority({ policy }: Gate, { hops: [first], state, caller }: Call): Partial<CallRecord> {
	const inherited = caller.task?.inherited;
	let basis: Basis | undefined;
	if (first?.verdict?.outcome === 'allow') {
		basis = caller.operator === true && policy.dataGuard ? 'operator' : first.decision?.basis;
		if (basis === 'clean' && inherited?.basis) basis = inherited.basis;
	}
	const fields = {
		basis,
		approvedBy: (caller.approved === true ? caller : inherited)?.approvedBy,
		approval_id: caller.approvalId ?? inherited?.approvalId,
		trustedBy: basis === 'trusted_host' ? state.trusted.get(hostAndPort(first!.request.target)) : undefined,
		parent: inherited?.parent,
	};
	return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

interface Ending {
	failure: HttpFetchError | undefined;
	cached: { offset: number } | undefined;
}

export function recordOf(gate: Gate, call: Call, hops: readonly JudgedHop[], { failure, cached }: Ending): CallRecord {
	// An error in reading a response, such as a `select` that fails, does not take back that its request went.
	const invalid = failure?.code === 'validation_error' && (!call.sent || failure.field === 'url');
	const verdict = invalid ? undefined : hops.at(-1)?.verdict;
	const objection = verdict?.outcome === 'allow' ? undefined : verdict;
	const harmless = harmlessHops(call);
	const shown = hops.flatMap((hop, index) =>
		harmless === 0 ? guardedHopRecord(gate, hop, cached !== undefined) : hopRecord(gate, hop, index >= harmless)
	);
	// A refusal names only the host. Another message may quote an argument's name, and that of `select` the response.
	const quotable =
		harmless === Infinity ? failure?.field !== 'select' : harmless > 0 && failure?.code === 'url_forbidden';
	const record: CallRecord = {
		method: shown[0]?.method,
		hops: shown,
		decision: invalid || objection ? 'refused' : 'allowed',
		reason: failure?.code === 'validation_error' ? failure.code : (objection?.reason ?? failure?.reason),
		rule: verdict?.rule,
		...authority(gate, call),
		error: failure?.code,
		message: quotable ? failure?.message : undefined,
		bytesSent: call.bytesSent,
		bytesReceived: call.bytesReceived,
	};
	for (const { verdict: each } of hops) {
		if (each?.outcome === 'allow' && each.waived)
			record.wouldRefuse ??= { reason: each.waived.reason, rule: each.waived.rule };
	}
	if (cached && !failure) Object.assign(record, { kept: true }, harmless > 0 && { offset: cached.offset });
	if (harmless !== Infinity) record.confidential = true;
	return record;
}
