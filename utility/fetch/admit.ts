import { checkApproval, checkHttpFetchTarget } from '../policy/decision.ts';
import type { Call, Hop } from './call.ts';
import { checkedAddresses, Refused } from './checkedAddresses.ts';
import type { Engine } from './engine.ts';
import type { OutgoingRequest } from './request.ts';

/** Adds a hop to the call, and throws unless what its URL says passes the check. */
export function admit({ policy }: Engine, request: OutgoingRequest, call: Call): Hop {
	const hop = { url: request.url, target: request.target, method: request.method };
	call.hops.push(hop);
	call.decision = checkHttpFetchTarget(policy, request.target, request);
	if (!call.decision.allowed) throw new Refused(call.decision);
	return hop;
}

/** The rest of the check for an admitted hop, without connecting: its addresses, and then approval. */
export async function rehearse(
	engine: Engine,
	request: OutgoingRequest,
	{ deadline }: Call
): Promise<readonly string[]> {
	const addresses = await deadline.race(() => checkedAddresses(engine, request.target, () => !deadline.ended));
	const refusal = checkApproval(engine.policy, request.method, request.approved === true);
	if (refusal) throw new Refused(refusal, addresses);
	return addresses;
}
