import { isIP } from 'node:net';
import { ConfigError, showValue, type ConfigPath } from '../../config/configError.ts';
import { DEFINITIONS } from '../../config/schema.ts';
import { valueAt } from '../../values.ts';
import { canonicalHost, withoutBrackets } from './target.ts';

export interface HostRule {
	/** As the operator wrote it. */
	entry: string;
	/** For a wildcard, what follows `*.`. */
	host: string;
	wildcard: boolean;
	port: number | undefined;
}

/** Thrown with the rest of a sentence that starts with the entry. */
export class EntryError extends Error {}

const MISTAKES: [RegExp, string][] = [
	[/,/, 'holds a comma: give each host its own entry'],
	[/[\s\p{C}]/u, 'holds white space or an invisible character'],
	[/:\/\//, 'has a scheme: write the host alone'],
	[/@/, 'has a user name: write the host alone'],
	[/[/\\?#]/, 'has a path or a range: write the host alone'],
	[/%/, 'has a zone id or a percent sign'],
	[/^\*(?!\.)|.\*/, 'has a * that is not a leading "*."'],
	[/^[^[]*:.*:/, 'has several colons: an IPv6 address goes in brackets'],
];

const SHAPE = /^(\*\.)?(\[[^\]]*\]|[^:]*)(?::(\d+))?$/;
const MAX_ENTRY_LENGTH = 1024;

export function parseHostRule(entry: string): HostRule {
	if (entry.length > MAX_ENTRY_LENGTH) throw new EntryError('is too long to be a host');
	const mistake = MISTAKES.find(([pattern]) => pattern.test(entry));
	if (mistake) throw new EntryError(mistake[1]);

	const [, star, name = '', portText] = SHAPE.exec(entry) ?? [];
	const url = URL.parse(`http://${name}`);
	const host = url && canonicalHost(url);
	if (!host) throw new EntryError('is not a host, host:port or *.domain');
	if (star && isIP(withoutBrackets(host))) throw new EntryError('puts a wildcard on an address');

	const port = portText === undefined ? undefined : Number(portText);
	if (port !== undefined && (port < 1 || port > 65535)) throw new EntryError('has a port outside 1 to 65535');
	return { entry, host, wildcard: star !== undefined, port };
}

/** Matches in time that depends on the name's labels, and not on the number of rules. */
export class HostRules<Rule extends HostRule = HostRule> {
	readonly rules: readonly Rule[];
	readonly #exact = new Map<string, Map<number | undefined, Rule[]>>();
	readonly #wildcards = new Map<string, Map<number | undefined, Rule[]>>();

	constructor(rules: readonly Rule[]) {
		this.rules = rules;
		for (const rule of rules) {
			const hosts = rule.wildcard ? this.#wildcards : this.#exact;
			const ports = hosts.get(rule.host) ?? new Map<number | undefined, Rule[]>();
			const same = ports.get(rule.port);
			if (same) same.push(rule);
			else hosts.set(rule.host, ports.set(rule.port, [rule]));
		}
	}

	/** A rule that names the port comes first, because only such a rule lifts the bad-port check. */
	match(host: string, port: number): Rule | undefined {
		return this.#find(host, port) ?? this.#find(host, undefined);
	}

	matchAll(host: string, port: number): Rule[] {
		const found = [this.#exact.get(host)];
		for (let dot = host.indexOf('.'); dot !== -1; dot = host.indexOf('.', dot + 1)) {
			found.push(this.#wildcards.get(host.slice(dot + 1)));
		}
		const rules: Rule[] = [];
		for (const ports of found) if (ports) rules.push(...(ports.get(port) ?? []), ...(ports.get(undefined) ?? []));
		return rules;
	}

	#find(host: string, port: number | undefined): Rule | undefined {
		let rules = this.#exact.get(host)?.get(port);
		if (this.#wildcards.size === 0) return rules?.[0];
		for (let dot = host.indexOf('.'); !rules && dot !== -1; dot = host.indexOf('.', dot + 1)) {
			rules = this.#wildcards.get(host.slice(dot + 1))?.get(port);
		}
		return rules?.[0];
	}
}

export const POLICY_PATH: ConfigPath = ['agent', 'httpFetch'];

/** Parses the entry at `keys` of a setting, and names that place when the entry is malformed. */
export function parseEntryAt<Rule>(
	keys: ConfigPath,
	entry: string,
	parse: (entry: string) => Rule,
	parent = POLICY_PATH
): Rule {
	try {
		return parse(entry);
	} catch (error) {
		if (!(error instanceof EntryError)) throw error;
		const path = [...parent, ...keys];
		const name = path.filter((key) => typeof key === 'string').join('.');
		const title = valueAt(DEFINITIONS.httpFetch.properties, [String(keys[0]), 'title']);
		const expected = keys.length === 2 && typeof title === 'string' ? ` must be ${title};` : ':';
		throw new ConfigError(path, `${name}${expected} ${showValue(entry)} ${error.message}`);
	}
}

export function hostRulesAt(
	keys: ConfigPath,
	entries: readonly string[] = [],
	parent = POLICY_PATH,
	parse = parseHostRule
): HostRules {
	return new HostRules(entries.map((entry, index) => parseEntryAt([...keys, index], entry, parse, parent)));
}
