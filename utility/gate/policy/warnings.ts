import { DEFINITIONS } from '../../config/schema.ts';
import { listSome } from '../../text.ts';
import type { HostRule } from './hostRules.ts';
import { judgeAddresses, judgeUrl } from './judge.ts';
import { PathRules } from './pathRules.ts';
import type { Policy } from './policy.ts';
import { hostAndPort, namesLoopback, targetAt, type Target } from './target.ts';
import type { Refuse } from './verdict.ts';

const LOOPBACK_ADDRESSES = ['127.0.0.1', '::1'];
/** Stand for "any port": no policy has a reason to single out all of them. */
const ORDINARY_PORTS = [443, 8443, 49_999];
const MAX_LISTED = 10;
const DEFAULT_MAX_STORED_URLS = DEFINITIONS.dataGuard.properties.maxStoredUrls.default;
const NO_RULES = new PathRules([]);

/** Targets that stand for all that an entry matches, on each port where the answer could differ. */
function samples({ host, wildcard, port }: Omit<HostRule, 'entry'>, named: number[]): Target[] {
	const name = wildcard ? `any-subdomain.${host}` : host;
	return (port ? [port] : [...ORDINARY_PORTS, ...named]).map((each) => targetAt(name, each, true));
}

/** What refuses every request to the target, whatever its path. */
function refusalOf(policy: Policy, target: Target): Refuse | undefined {
	const [method = 'GET'] = policy.methods ?? [];
	const url = URL.parse(`https://${hostAndPort(target)}`);
	if (!url) return undefined;
	const request = { url, target, method, headers: {} };
	const verdict = judgeUrl({ ...policy, rules: NO_RULES }, request);
	if (verdict.outcome === 'refuse') return verdict;
	if (target.address || !namesLoopback(target)) return undefined;
	const refusals = LOOPBACK_ADDRESSES.map((address) =>
		judgeAddresses(policy, { request, reach: verdict.reach }, [address])
	);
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
		? [`agent.httpFetch.${key} lists what the policy can never admit: ${listSome([...new Set(dead)], MAX_LISTED)}`]
		: [];
}

function idleGuardSettings({ browse, methods, dataGuard }: Policy): string[] {
	const warnings: string[] = [];
	const { storedUrls = [], maxStoredUrls = DEFAULT_MAX_STORED_URLS } = dataGuard?.tables ?? {};
	if (storedUrls.length === 0 && maxStoredUrls !== DEFAULT_MAX_STORED_URLS) {
		warnings.push('agent.httpFetch.dataGuard.maxStoredUrls has no effect without storedUrls');
	}
	if (browse && methods && !methods.has('GET')) {
		warnings.push('agent.httpFetch.browse can read no page, since methods refuses GET');
	}
	return warnings;
}

/** Settings that are valid and will have no effect. */
export function policyWarnings(policy: Policy): string[] {
	const allow = policy.allow?.rules ?? [];
	const exceptions = policy.allowPrivate.rules;
	const named = portsOf([...exceptions, ...allow]);
	const others = {
		credentials: policy.credentials.map(({ rule }) => rule),
		tls: policy.tls.map(({ rule }) => rule),
		rules: policy.rules.all,
		'dataGuard.sendTo': policy.dataGuard?.sendTo.rules ?? [],
	};
	const warnings = neverAdmitted(policy, 'allow', allow, portsOf(exceptions));
	for (const [key, rules] of Object.entries(others)) {
		// A wildcard may cover hosts that are listed one by one, which a sample would miss.
		warnings.push(
			...neverAdmitted(
				policy,
				key,
				rules.filter(({ wildcard }) => !wildcard),
				named
			)
		);
	}
	if (!policy.publicOnly && exceptions.length > 0) {
		warnings.push('agent.httpFetch.allowPrivate has no effect without publicOnly: true');
	}
	const unreachable = [...policy.approve].filter((method) => policy.methods && !policy.methods.has(method));
	if (unreachable.length > 0) {
		warnings.push(`agent.httpFetch.approve has no effect on ${unreachable.join(', ')}, which methods refuses`);
	}
	return [...warnings, ...idleGuardSettings(policy)];
}

/** Whether a URL that names this machine can pass. A listed name that resolves to it is beyond knowing. */
export function reachesLoopback(policy: Policy): boolean {
	const anyHost = ['localhost', '127.0.0.1', '[::1]'].map((host) => ({ host, wildcard: false, port: undefined }));
	const exceptions = policy.allowPrivate.rules;
	return [...anyHost, ...(policy.allow?.rules ?? []), ...exceptions].some((rule) =>
		samples(rule, portsOf(exceptions)).some((target) => namesLoopback(target) && !refusalOf(policy, target))
	);
}
