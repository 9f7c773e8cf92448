import { listSome } from '../text.ts';
import { checkAddresses, checkHttpFetchTarget, type Refusal } from './decision.ts';
import type { HostRule } from './hostRules.ts';
import type { Policy } from './policy.ts';
import { namesLoopback, targetAt, type Target } from './target.ts';

const LOOPBACK_ADDRESSES = ['127.0.0.1', '::1'];
/** Stand for "any port": no policy has a reason to single out all of them. */
const ORDINARY_PORTS = [443, 8443, 49_999];
const MAX_LISTED = 10;

/** Targets that stand for all that an entry matches, on each port where the answer could differ. */
function samples({ host, wildcard, port }: Omit<HostRule, 'entry'>, named: number[]): Target[] {
	const name = wildcard ? `any-subdomain.${host}` : host;
	return (port ? [port] : [...ORDINARY_PORTS, ...named]).map((each) => targetAt(name, each, true));
}

function refusalOf(policy: Policy, target: Target): Refusal | undefined {
	const [method = 'GET'] = policy.methods ?? [];
	const decision = checkHttpFetchTarget(policy, target, { method });
	if (!decision.allowed) return decision;
	if (target.address || !namesLoopback(target)) return undefined;
	const refusals = LOOPBACK_ADDRESSES.map((address) => checkAddresses(policy, target, [address]));
	return refusals.every(Boolean) ? refusals[0] : undefined;
}

function portsOf(rules: readonly HostRule[]): number[] {
	return [...new Set(rules.flatMap(({ port }) => port ?? []))].slice(0, 100);
}

function neverAdmitted(policy: Policy, key: string, rules: readonly HostRule[], named: number[]): string[] {
	const dead = rules.flatMap((rule) => {
		const targets = samples(rule, named);
		if (targets.some((target) => !refusalOf(policy, target))) return [];
		return `${rule.entry} (${refusalOf(policy, targets[0]!)?.reason})`;
	});
	return dead.length > 0
		? [`agent.httpFetch.${key} lists what the policy can never admit: ${listSome(dead, MAX_LISTED)}`]
		: [];
}

/** Settings that are valid and will have no effect. */
export function policyWarnings(policy: Policy): string[] {
	const allow = policy.allow?.rules ?? [];
	const exceptions = policy.allowPrivate.rules;
	// A wildcard may cover hosts that are listed one by one, which a sample would miss.
	const signedIn = policy.credentials.map(({ rule }) => rule).filter(({ wildcard }) => !wildcard);
	const warnings = [
		...neverAdmitted(policy, 'allow', allow, portsOf(exceptions)),
		...neverAdmitted(policy, 'credentials', signedIn, portsOf([...exceptions, ...allow])),
	];
	if (!policy.publicOnly && exceptions.length > 0) {
		warnings.push('agent.httpFetch.allowPrivate has no effect without publicOnly: true');
	}
	const unreachable = [...policy.approve].filter((method) => policy.methods && !policy.methods.has(method));
	if (unreachable.length > 0) {
		warnings.push(`agent.httpFetch.approve has no effect on ${unreachable.join(', ')}, which methods refuses`);
	}
	return warnings;
}

/** Whether a URL that names this machine can pass. A listed name that resolves to it is beyond knowing. */
export function reachesLoopback(policy: Policy): boolean {
	const anyHost = ['localhost', '127.0.0.1', '[::1]'].map((host) => ({ host, wildcard: false, port: undefined }));
	const exceptions = policy.allowPrivate.rules;
	return [...(policy.allow?.rules ?? anyHost), ...exceptions].some((rule) =>
		samples(rule, portsOf(exceptions)).some((target) => namesLoopback(target) && !refusalOf(policy, target))
	);
}
