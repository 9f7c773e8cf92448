import type { Deadline } from '../deadline.ts';
import type { Lookup } from './net/lookup.ts';
import { judgeAddresses } from './policy/judge.ts';
import type { Policy } from './policy/policy.ts';
import { proxyFor } from './policy/proxy.ts';
import { withoutBrackets, type Target } from './policy/target.ts';
import type { Allow, Ask, HopRequest, Refuse, Verdict } from './policy/verdict.ts';

interface Resolving {
	policy: Policy;
	lookup: Lookup;
}

export interface Judgement {
	verdict: Verdict;
	/** What the host resolves to, where it was looked up. Empty where only the proxy learns that. */
	addresses?: readonly string[];
}

/** Carries a verdict out of wherever it was reached. */
export class Refused extends Error {
	readonly verdict: Ask | Refuse;
	readonly addresses: readonly string[] | undefined;

	constructor(verdict: Ask | Refuse, addresses?: readonly string[]) {
		super(verdict.reason);
		this.verdict = verdict;
		this.addresses = addresses;
	}
}

export class Unresolvable extends Error {}

async function addressesOf(lookup: Lookup, { host, address }: Target, wanted: () => boolean): Promise<string[]> {
	if (address) return [withoutBrackets(host)];
	try {
		const addresses = [...(await lookup(host, wanted))];
		if (addresses.length > 0) return addresses;
	} catch (cause) {
		throw new Unresolvable(undefined, { cause });
	}
	throw new Unresolvable();
}

/** The only source of addresses to dial. It gives none for a name that the proxy is to look up. */
export async function checkedAddresses(
	{ policy, lookup }: Resolving,
	judged: Pick<Allow, 'request' | 'reach'>,
	wanted: () => boolean
): Promise<readonly string[]> {
	const { target } = judged.request;
	if (!target.address && proxyFor(policy, target)?.resolve === 'proxy') return [];
	const addresses = await addressesOf(lookup, target, wanted);
	const proxy = policy.proxy?.server?.target;
	const proxyAddresses = proxy?.port === target.port ? await addressesOf(lookup, proxy, wanted) : undefined;
	const refusal = judgeAddresses(policy, judged, addresses, proxyAddresses);
	if (refusal) throw new Refused(refusal, addresses);
	return addresses;
}

/**
 * Completes the verdict on a URL with that on its addresses, without connecting. A failed lookup is never an `allow`:
 * it is thrown, or leaves an `ask` as it is, since the name may resolve by the time that the call runs.
 */
export async function withAddresses(
	gate: Resolving,
	request: HopRequest,
	verdict: Verdict,
	deadline: Deadline
): Promise<Judgement> {
	if (verdict.outcome === 'refuse' || (verdict.outcome === 'ask' && !verdict.mayLookUp)) return { verdict };
	const judged = { request, reach: verdict.reach };
	try {
		return { verdict, addresses: await deadline.race(() => checkedAddresses(gate, judged, () => !deadline.ended)) };
	} catch (error) {
		if (error instanceof Refused) return { verdict: error.verdict, addresses: error.addresses };
		if (verdict.outcome === 'ask') return { verdict };
		throw error;
	}
}
