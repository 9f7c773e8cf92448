import type { ConfigError } from '../../config/configError.ts';
import type { HostTls } from '../secrets/certificates.ts';
import type { Credential } from './credentials.ts';
import type { Proxy } from './proxy.ts';
import type { Target } from './target.ts';

/** One request of a call, as the checks see it. */
export interface HopRequest {
	readonly url: URL;
	readonly target: Target;
	readonly method: string;
	/** Named in lower case. */
	readonly headers: Readonly<Record<string, string>>;
	readonly body?: Buffer | string;
}

/** Why the guard let an action go. */
export const BASES = ['clean', 'send_to', 'typed_url', 'stored_url', 'trusted_host', 'approval', 'operator'] as const;
export type Basis = (typeof BASES)[number];

export type GuardRule = 'dataGuard' | 'untrustedInput';

/** The guard's word on an action. It is `waived` when `reportOnly` lets go what would have been stopped. */
export interface Decision {
	outcome: 'free' | 'held' | 'refused' | 'waived';
	/** Those that no approval has lifted. */
	objections: readonly GuardRule[];
	basis?: Basis;
}

/**
 * Which of the addresses that the policy admits a caller may reach. Each is narrower than the one before.
 *
 * - `super_user`: all.
 * - `user`: not Harper's own ports while `authorizeLocal` is on.
 * - `listed`: besides, no private address unless `allow` or `allowPrivate` names it.
 * - `public`: no private address.
 */
export type Reach = 'super_user' | 'user' | 'listed' | 'public';

/** What the checks know beside the request. */
export interface Circumstances {
	decision: Decision;
	reach: Reach;
	/** The hosts that a credential or client certificate must be for too, such as where the call began. False for none. */
	signIn: readonly Target[] | false;
	/** An operator's approval, until a hop has left its origin. */
	approval?: { request: HopRequest; objections: readonly string[] };
	earlierCalls?: number;
	/** Set for a task, which only reads, and has a budget of its own. */
	task?: { calls: number; maxCalls: number };
	/** How long until the host's budget has room. */
	hostWaitMs?: number;
}

/** The approved request, if its approval lifts this rule's objection to `request`. It holds for one origin. */
export function approvedFor(rule: string, { url }: HopRequest, { approval }: Circumstances): HopRequest | undefined {
	return approval?.request.url.origin === url.origin && approval.objections.includes(rule)
		? approval.request
		: undefined;
}

export type RefusalReason =
	| 'disabled'
	| 'metadata'
	| 'link_local'
	| 'unspecified'
	| 'invalid'
	| 'operations_port'
	| 'authorize_local'
	| 'proxy_address'
	| 'unsafe_port'
	| 'denied'
	| 'method'
	| 'not_allowed'
	| 'no_matching_rule'
	| 'private_address'
	| 'insecure_credential'
	| 'range'
	| 'session_budget'
	| 'host_budget'
	| 'confidential_data'
	| 'untrusted_input'
	| 'approval_required';

export interface Objection {
	reason: RefusalReason;
	/** The entry that matched, or else the setting or built-in rule that objects. */
	rule: string;
	/** What the caller hears. It gives the class of a resolved address, and never the address. */
	message: string;
}

export interface Refuse extends Objection {
	outcome: 'refuse';
	/** The answer to a lookup that was refused. It is for the operator, and never for the model. */
	address?: string;
	/** Whether the same request can pass later. */
	temporary?: boolean;
}

export interface Ask extends Objection {
	outcome: 'ask';
	reach: Reach;
	/** All that an approval would lift. The first is the verdict's own. */
	objections: readonly Objection[];
	/** False when even a lookup has to wait, because the name may be data. */
	mayLookUp: boolean;
	/** Whether a redirect to this request is left unfollowed, as the call's result, rather than refused. */
	holdsRedirect: boolean;
}

/** Nothing is sent without one. It says what goes with the request, and by which way. */
export interface Allow {
	outcome: 'allow';
	/** The request that was judged, which is the only one that an exchange can send. */
	request: HopRequest;
	reach: Reach;
	/** The entry of `allow` that matched. */
	rule: string | undefined;
	/** The first objection that `reportOnly` waived. */
	waived: Objection | undefined;
	credentials: readonly Credential[];
	/** From the host's entry in `tls`. */
	tls: HostTls | undefined;
	proxy: Proxy | undefined;
	/** From the entry in `tls` for the proxy's own host. */
	proxyTls: HostTls | undefined;
	/** Set when one of those needs a variable or file that this process lacks. The request then fails. */
	fault: ConfigError | undefined;
}

export type Verdict = Allow | Ask | Refuse;
