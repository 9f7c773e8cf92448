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

/** What the checks know beside the request. Left empty, it is the first call of a new conversation. */
export interface Situation {
	/** Whether something confidential had been read when this request was made up. */
	tainted?: boolean;
	/** Set for a plain request for a URL in a prompt or a row, and for its redirects. */
	freeUrl?: 'typed_url' | 'stored_url';
	/** An operator's approval, until a hop has left its origin. Without `objections`, it lifts every one that asks. */
	approval?: { request: HopRequest; objections?: readonly string[] };
	/** Each `host:port` that an approver trusted for the conversation. */
	trusted?: ReadonlyMap<string, string | undefined>;
	earlierCalls?: number;
	readOnly?: boolean;
	/** A side conversation's own budget. */
	side?: { calls: number; maxCalls: number };
	/** How long until the host's budget has room. */
	hostWaitMs?: number;
}

/** Why the data guard let a request go. */
export const BASES = ['clean', 'send_to', 'typed_url', 'stored_url', 'trusted_host', 'approval', 'operator'] as const;
export type Basis = (typeof BASES)[number];

/** The approved request, if its approval lifts this rule's objection to `request`. It holds for one origin. */
export function approvedFor(rule: string, { url }: HopRequest, { approval }: Situation): HopRequest | undefined {
	const covers = approval?.request.url.origin === url.origin && (approval.objections?.includes(rule) ?? true);
	return covers ? approval.request : undefined;
}

export type RefusalReason =
	| 'disabled'
	| 'metadata'
	| 'link_local'
	| 'unspecified'
	| 'invalid'
	| 'operations_port'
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
