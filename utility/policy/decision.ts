import { parseAddress, type Address, type AddressClass } from './addresses.ts';
import { credentialsFor } from './credentials.ts';
import type { Policy } from './policy.ts';
import { isLoopback, namesLoopback, type Target } from './target.ts';

export type RefusalReason =
	| 'disabled'
	| 'metadata'
	| 'link_local'
	| 'unspecified'
	| 'invalid'
	| 'operations_port'
	| 'unsafe_port'
	| 'denied'
	| 'method'
	| 'not_allowed'
	| 'private_address'
	| 'insecure_credential'
	| 'range'
	| 'approval_required';

export interface Refusal {
	allowed: false;
	reason: RefusalReason;
	/** The entry that matched, or else the setting or built-in rule that refused. */
	rule: string;
	addressClass?: AddressClass;
	/** The answer to a lookup that was refused. It is for the operator, and never for the model. */
	address?: string;
	header?: string;
}

export type Decision = Refusal | { allowed: true; rule?: string };

export interface Intent {
	method: string;
	/** Named in lower case. */
	headers?: Readonly<Record<string, string>>;
}

const METADATA_NAMES = new Set([
	'metadata.google.internal',
	'metadata.goog',
	'metadata.tencentyun.com',
	'api.metadata.cloud.ibm.com',
]);

// https://fetch.spec.whatwg.org/#port-blocking
const BAD_PORTS = new Set([
	0, 1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101, 102, 103, 104, 109, 110,
	111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427, 465, 512, 513, 514, 515, 526, 530, 531, 532,
	540, 548, 554, 556, 563, 587, 601, 636, 989, 990, 993, 995, 1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061,
	6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10080,
]);

// Some servers read an underscore in a header's name as a hyphen.
const METHOD_OVERRIDE = /^(?:x[-_])?(?:http[-_]method|(?:http[-_])?method[-_]override)$/;
const RANGE = /^(?:request[-_])?range$/;

function refuse(reason: RefusalReason, rule: string, more?: Partial<Refusal>): Refusal {
	return { allowed: false, reason, rule, ...more };
}

function neverReachable(address: Address | undefined): Refusal | undefined {
	const name = address?.class;
	const never = name === 'metadata' || name === 'link_local' || name === 'unspecified';
	return never ? refuse(name, 'built-in', { addressClass: name }) : undefined;
}

function operationsPort(policy: Policy, port: number, address: Address | undefined): Refusal | undefined {
	if (!policy.operationsPorts.has(port)) return undefined;
	// Refusing the web's own ports on every host would leave nothing to fetch.
	if (port === 80 || port === 443) {
		if (!address) return undefined;
		const forms = [address.host, ...address.inner.map(String)];
		const own = policy.ownAddresses().some((text) => forms.includes(parseAddress(text)?.host ?? ''));
		if (!own && address.class !== 'loopback') return undefined;
	}
	return refuse('operations_port', 'operationsApi.network');
}

function denied(entry: string | undefined): Refusal | undefined {
	return entry === undefined ? undefined : refuse('denied', entry);
}

function notPublic(policy: Policy, { host, port }: Target, address: Address | undefined): Refusal | undefined {
	if (!policy.publicOnly || !address || address.class === 'public') return undefined;
	if (policy.allowPrivate.match(host, port) ?? policy.allowPrivate.match(address.host, port)) return undefined;
	return refuse('private_address', 'publicOnly', { addressClass: address.class });
}

function wrongMethod(policy: Policy, { method, headers = {} }: Intent): Refusal | undefined {
	if (policy.methods && !policy.methods.has(method)) return refuse('method', 'methods');
	if (!policy.methods && policy.approve.size === 0) return undefined;
	const header = Object.keys(headers).find((name) => METHOD_OVERRIDE.test(name));
	return header ? refuse('method', policy.methods ? 'methods' : 'approve', { header }) : undefined;
}

function exposesCredential(policy: Policy, target: Target, address?: Address): Refusal | undefined {
	if (target.secure) return undefined;
	const exposed = credentialsFor(policy.credentials, target).find(({ insecureHttp }) => !insecureHttp);
	if (!exposed || (address ? isLoopback(address) : namesLoopback(target))) return undefined;
	return refuse('insecure_credential', exposed.rule.entry);
}

/** A range could slice an echoed secret into pieces too small to recognise. */
function slicesSecret(policy: Policy, target: Target, { headers = {} }: Intent): Refusal | undefined {
	const [credential] = credentialsFor(policy.credentials, target);
	const header = credential && Object.keys(headers).find((name) => RANGE.test(name));
	return header ? refuse('range', credential.rule.entry, { header }) : undefined;
}

/**
 * Judges a hop on what its URL says, before any lookup. The first refusal wins:
 *
 * 1. metadata, link-local and unspecified, which nothing lifts
 * 2. Harper's operations ports, which nothing lifts
 * 3. bad ports, unless an `allow` entry names the port
 * 4. `deny`
 * 5. `methods`
 * 6. `allow`
 * 7. `publicOnly`, unless `allowPrivate` has the host
 * 8. what would give a credential away
 */
export function checkHttpFetchTarget(policy: Policy, target: Target, intent: Intent): Decision {
	if (policy.disabled) return refuse('disabled', 'httpFetch');
	const { host, port, address } = target;
	const listed = policy.allow?.match(host, port);
	const refusal =
		(METADATA_NAMES.has(host) ? refuse('metadata', 'built-in') : neverReachable(address)) ??
		operationsPort(policy, port, address) ??
		(BAD_PORTS.has(port) && listed?.port !== port ? refuse('unsafe_port', 'built-in') : undefined) ??
		denied(address ? policy.deny.matchAddress(address, port) : policy.deny.matchName(host, port)) ??
		wrongMethod(policy, intent) ??
		(policy.allow && !listed ? refuse('not_allowed', 'allow') : undefined) ??
		notPublic(policy, target, address) ??
		exposesCredential(policy, target) ??
		slicesSecret(policy, target, intent);
	return refusal ?? (listed ? { allowed: true, rule: listed.entry } : { allowed: true });
}

/** Judges what a name resolved to, by the same rules in the same order. One refused answer refuses the name. */
export function checkAddresses(policy: Policy, target: Target, answers: readonly string[]): Refusal | undefined {
	const rules: ((address: Address) => Refusal | undefined)[] = [
		neverReachable,
		(address) => operationsPort(policy, target.port, address),
		(address) => denied(policy.deny.matchAddress(address, target.port)),
		(address) => notPublic(policy, target, address),
		(address) => exposesCredential(policy, target, address),
	];
	const addresses = answers.map(parseAddress);
	for (const rule of rules) {
		for (const [index, address] of addresses.entries()) {
			const refusal = address ? rule(address) : refuse('invalid', 'built-in');
			if (refusal) return { ...refusal, addressClass: address?.class ?? 'invalid', address: String(answers[index]) };
		}
	}
	return undefined;
}

/** The last check of all, so that nobody is asked about a request that would be refused anyway. */
export function checkApproval(policy: Policy, method: string, approved: boolean): Refusal | undefined {
	return policy.approve.has(method) && !approved ? refuse('approval_required', 'approve') : undefined;
}
