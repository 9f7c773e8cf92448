import { checkAddresses, type Refusal } from '../policy/decision.ts';
import type { Policy } from '../policy/policy.ts';
import { withoutBrackets, type Target } from '../policy/target.ts';
import type { Lookup } from '../net/lookup.ts';

/** Carries a decision out of wherever it was taken. */
export class Refused extends Error {
	readonly refusal: Refusal;
	readonly addresses: readonly string[] | undefined;

	constructor(refusal: Refusal, addresses?: readonly string[]) {
		super(refusal.reason);
		this.refusal = refusal;
		this.addresses = addresses;
	}
}

export class Unresolvable extends Error {}

/** The only source of addresses to dial. The target has passed `checkHttpFetchTarget`, which judges a literal. */
export async function checkedAddresses(
	{ policy, lookup }: { policy: Policy; lookup: Lookup },
	target: Target,
	wanted: () => boolean
): Promise<readonly string[]> {
	if (target.address) return [withoutBrackets(target.host)];
	let addresses: readonly string[];
	try {
		addresses = [...(await lookup(target.host, wanted))];
	} catch (cause) {
		throw new Unresolvable(undefined, { cause });
	}
	if (addresses.length === 0) throw new Unresolvable();
	const refusal = checkAddresses(policy, target, addresses);
	if (refusal) throw new Refused(refusal, addresses);
	return addresses;
}
