import { ConfigError } from '../../config/configError.ts';
import type { HttpFetchCredential, TlsOptions } from '../../config/options.ts';
import type { Variables } from '../../config/variables.ts';
import { loadTls, type LoadedTls } from '../secrets/certificates.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { EntryError, HostRules, parseEntryAt, parseHostRule, POLICY_PATH, type HostRule } from './hostRules.ts';
import { namesLoopback, targetOf, type Target } from './target.ts';

/** An entry of `credentials` or `tls`, as far as it says where it holds. Its secret is kept under `index`. */
interface HostEntry {
	index: number;
	rule: HostRule;
	hosts: HostRules;
}

export interface Credential extends HostEntry {
	header: string;
	insecureHttp: boolean;
}

export interface TlsEntry extends HostEntry {
	loaded?: LoadedTls;
	/** Why its files could not be loaded. */
	fault?: ConfigError;
}

function bySpecificity({ rule: a }: HostEntry, { rule: b }: HostEntry): number {
	return Number(a.wildcard) - Number(b.wildcard) || b.host.length - a.host.length || (b.port ?? 0) - (a.port ?? 0);
}

function entryFault(key: string, index: number, words: string, field?: string): ConfigError {
	const subject = `${field ? `the ${field} of ` : ''}entry ${index + 1}`;
	return new ConfigError(
		[...POLICY_PATH, key, index, ...(field ? [field] : [])],
		`agent.httpFetch.${key}: ${subject} ${words}`
	);
}

/** Puts the most specific host first, and refuses two entries that compete for one host. */
function ordered<Entry extends HostEntry & { header?: string }>(key: string, entries: Entry[], clash: string): Entry[] {
	const seen = new Set<string>();
	for (const { index, rule, header } of entries) {
		const slot = `${rule.wildcard} ${rule.host} ${rule.port} ${header}`;
		if (seen.has(slot)) throw entryFault(key, index, clash);
		seen.add(slot);
	}
	return entries.sort(bySpecificity);
}

export function compileCredentials(
	entries: readonly HttpFetchCredential[],
	headerName: (index: number) => string
): Credential[] {
	const credentials = entries.map(({ host, insecureHttp = false }, index) => {
		try {
			const rule = parseHostRule(host);
			return { index, rule, hosts: new HostRules([rule]), header: headerName(index), insecureHttp };
		} catch (error) {
			// The entry is not shown, since a secret may have slipped into it.
			throw error instanceof EntryError ? entryFault('credentials', index, error.message, 'host') : error;
		}
	});
	return ordered('credentials', credentials, 'sets a header that an earlier entry sets for the same host');
}

/** A client's secret is held to the same rule as any other: no plain http beyond this machine. */
export function checkTokenUrls({
	credentials,
	secrets,
}: {
	credentials: readonly Credential[];
	secrets: Secrets;
}): void {
	for (const { index, insecureHttp } of credentials) {
		const url = secrets.tokenSource(index)?.url;
		if (!url) continue;
		const target = targetOf(url);
		if (!target) throw entryFault('credentials', index, 'has no valid host', 'tokenUrl');
		if (!target.secure && !namesLoopback(target) && !insecureHttp) {
			throw entryFault('credentials', index, 'must be https, unless the entry has insecureHttp: true', 'tokenUrl');
		}
	}
}

export function compileTls(entries: readonly TlsOptions[], variables: Variables, lenient = false): TlsEntry[] {
	const compiled = entries.map((entry, index): TlsEntry => {
		const rule = parseEntryAt(['tls', index, 'host'], entry.host, parseHostRule);
		if (Object.keys(entry).length === 1) throw entryFault('tls', index, 'names no file');
		const where = { index, rule, hosts: new HostRules([rule]) };
		try {
			return { ...where, loaded: loadTls(entry, index, variables) };
		} catch (error) {
			if (lenient && error instanceof ConfigError) return { ...where, fault: error };
			throw error;
		}
	});
	return ordered('tls', compiled, 'is for the same host as an earlier entry; put all its files in one');
}

/** The most specific entry for the target. */
export function tlsFor(entries: readonly TlsEntry[], { host, port, secure }: Target): TlsEntry | undefined {
	return secure ? entries.find(({ hosts }) => hosts.match(host, port)) : undefined;
}

/** The credentials that a request to the target carries: for each header, the most specific one. */
export function credentialsFor(credentials: readonly Credential[], { host, port }: Target): readonly Credential[] {
	if (credentials.length === 0) return credentials;
	const matching = credentials.filter(({ hosts }) => hosts.match(host, port));
	return matching.filter((credential) => matching.find(({ header }) => header === credential.header) === credential);
}
