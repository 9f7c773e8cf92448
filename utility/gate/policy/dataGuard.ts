import type { DataGuardOptions } from '../../config/options.ts';
import { DEFINITIONS } from '../../config/schema.ts';
import { formsOf, parseAddress } from './addresses.ts';
import { hostRulesAt, type HostRules } from './hostRules.ts';
import { compileTables, type GuardTables } from './tables.ts';
import { hostAndPort, type Target } from './target.ts';
import { approvedFor, type Allow, type Basis, type HopRequest, type Situation } from './verdict.ts';

export interface DataGuard {
	action: string;
	sendTo: HostRules;
	confidential: HostRules;
	public: HostRules;
	tables: GuardTables;
}

export function compileDataGuard(options: DataGuardOptions): DataGuard {
	const hosts = (key: 'sendTo' | 'confidential' | 'public'): HostRules => hostRulesAt(['dataGuard', key], options[key]);
	return {
		action: options.action ?? DEFINITIONS.dataGuard.properties.action.default,
		sendTo: hosts('sendTo'),
		confidential: hosts('confidential'),
		public: hosts('public'),
		tables: compileTables(options),
	};
}

/** Whether the operator chose this host to receive anything, in the policy or for this conversation. */
export function mayReceive(guard: DataGuard, target: Target, trusted: Situation['trusted']): boolean {
	if (guard.sendTo.match(target.host, target.port)) return true;
	return guard.action === 'approve' && trusted?.has(hostAndPort(target)) === true;
}

/**
 * Why the guard lets a request go, or undefined where it objects. It never looks at content: after a confidential read,
 * whatever the model chose in a request may encode what it read.
 */
export function basisOf(guard: DataGuard, request: HopRequest, situation: Situation): Basis | undefined {
	const { target } = request;
	if (!situation.tainted) return 'clean';
	if (guard.sendTo.match(target.host, target.port)) return 'send_to';
	if (situation.freeUrl) return situation.freeUrl;
	if (guard.action === 'approve' && approvedFor('dataGuard', request, situation)) return 'approval';
	return mayReceive(guard, target, situation.trusted) ? 'trusted_host' : undefined;
}

/**
 * Whether what a server answers is confidential.
 *
 * @param addresses The one that answered, or else all that were tried. None where only a proxy knows it.
 */
export function answersConfidentially(
	guard: DataGuard,
	{ host, port }: Target,
	{ credentials, tls }: Allow,
	addresses: readonly string[]
): boolean {
	if (credentials.length > 0 || tls?.presentsCertificate) return true;
	const parsed = addresses.flatMap((address) => parseAddress(address) ?? []);
	const spellings = [host, ...parsed.flatMap(formsOf)];
	const lists = (hosts: HostRules): boolean => spellings.some((spelling) => hosts.match(spelling, port));
	if (lists(guard.confidential)) return true;
	if (guard.public.match(host, port)) return false;
	// Another conversation could read back what was sent to a `sendTo` host.
	return parsed.length === 0 || parsed.some((address) => address.class !== 'public') || lists(guard.sendTo);
}
