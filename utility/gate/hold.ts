import { listSome } from '../text.ts';
import type { Caller } from './caller.ts';
import type { Gate } from './gate.ts';
import { credentialsFor } from './policy/credentials.ts';
import { hostAndPort } from './policy/target.ts';
import { wireKey } from './policy/typedUrls.ts';
import type { Ask, HopRequest } from './policy/verdict.ts';
import { ownHeaders, type LimitedRequest } from './request.ts';

/** What an approver is shown: facts of ours, and the request as it will be sent, without the operator's credentials. */
export interface HeldRequest {
	reason: string;
	/** The `rule` of each. */
	objections: string[];
	request: { method: string; url: string; headers: Record<string, string>; body?: string };
	/** What `trust_host` would free. */
	host?: string;
}

const MAX_NAMED_READS = 10;

function question({ method, url }: HopRequest, { objections }: Ask, { conversation }: Caller): string {
	const settings = objections.map(({ rule }) => `agent.httpFetch.${rule}`).join(', ');
	const asked = `${method} to ${url.origin} needs approval (${settings})`;
	if (!objections.some(({ reason }) => reason === 'confidential_data')) return asked;
	const read = conversation ? listSome(conversation.read, MAX_NAMED_READS) : 'what its caller has read';
	return `${asked}: confidential_data. Any part of its arguments may carry what the model had read: ${read}`;
}

/** Undefined unless the verdict is to ask. A request that would not ask costs no lookup here. */
export async function holdOf(gate: Gate, request: LimitedRequest, caller: Caller): Promise<HeldRequest | undefined> {
	const { policy, redactor } = gate;
	const { verdict } = await gate.judge(request, { ...caller, approved: false }, ({ outcome }) => outcome === 'ask');
	if (verdict.outcome !== 'ask') return undefined;
	const { method, url, target, body } = request;
	const headers = ownHeaders(request, credentialsFor(policy.credentials, target));
	return {
		reason: redactor.text(question(request, verdict, caller)),
		objections: verdict.objections.map(({ rule }) => rule),
		// A lone surrogate is sent as a replacement character.
		request: redactor.data({ method, url: wireKey(url), headers, ...(body && { body: String(body).toWellFormed() }) }),
		...(policy.dataGuard?.action === 'approve' && { host: hostAndPort(target) }),
	};
}
