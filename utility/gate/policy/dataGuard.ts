import type { DataGuardOptions } from '../../config/options.ts';
import { DEFINITIONS } from '../../config/schema.ts';
import { formsOf, parseAddress } from './addresses.ts';
import { hostRulesAt, type HostRules } from './hostRules.ts';
import { compileTables, type GuardTables } from './tables.ts';
import type { Target } from './target.ts';
import type { Allow } from './verdict.ts';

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
