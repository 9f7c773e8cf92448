import { listSome } from '../text.ts';
import type { Caller } from './caller.ts';
import type { Gate } from './gate.ts';
import { credentialsFor } from './policy/credentials.ts';
import { hostAndPort } from './policy/target.ts';
import { ownHeaders, type LimitedRequest } from './request.ts';
import { wireKey } from './policy/url.ts';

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

/** Why a call waits, in the settings' own terms. `carrier` is the part of it that may hold what was read. */
export function reasonToWait(
	call: string,
	rules: readonly string[],
	carrier: string,
	{ conversation }: Caller
): string {
	const settings = new Set(rules.map((rule) => `agent.httpFetch.${rule === 'untrustedInput' ? 'dataGuard' : rule}`));
	const read = conversation ? listSome(conversation.read(), MAX_NAMED_READS) : 'what its caller has read';
	// The names of what was read come last, since they are outside text.
	const risks = [
		rules.includes('untrustedInput') &&
			'untrusted_input. It changes something, and text that the model had read may have ordered it',
		rules.includes('dataGuard') && `confidential_data. ${carrier} may carry what the model had read: ${read}`,
	].filter(Boolean);
	return `${call} needs approval (${[...settings].join(', ')})${risks.length > 0 ? ': ' : ''}${risks.join('; ')}`;
}

/** Undefined unless the verdict is to ask. A request that would not ask costs no lookup here. */
export async function heldRequest(
	gate: Gate,
	request: LimitedRequest,
	caller: Caller
): Promise<HeldRequest | undefined> {
	const { policy, redactor } = gate;
	const { verdict } = await gate.judge(request, { ...caller, approved: false }, ({ outcome }) => outcome === 'ask');
	if (verdict.outcome !== 'ask') return undefined;
	const { method, url, target, body } = request;
	const headers = ownHeaders(request, credentialsFor(policy.credentials, target));
	const objections = verdict.objections.map(({ rule }) => rule);
	return {
		reason: redactor.text(reasonToWait(`${method} to ${url.origin}`, objections, 'Any part of its arguments', caller)),
		objections,
		// A lone surrogate is sent as a replacement character.
		request: redactor.data({ method, url: wireKey(url), headers, ...(body && { body: String(body).toWellFormed() }) }),
		...(policy.dataGuard?.action === 'approve' && { host: hostAndPort(target) }),
	};
}
