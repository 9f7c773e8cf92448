import { parseAddress, type Address } from './addresses.ts';
import { HostRules, parseEntryAt, parseHostRule, type HostRule } from './hostRules.ts';
import { mappedIpv4, parseRange, Ranges, type RangeRule } from './ranges.ts';
import { withoutBrackets } from './target.ts';

/** An entry in IPv4-mapped form denies the IPv4 address itself, and so each of its forms. */
function parseDenyRule(entry: string): HostRule | RangeRule {
	const range = parseRange(entry);
	if (range) return range;
	const rule = parseHostRule(entry);
	const ipv4 = mappedIpv4(parseAddress(withoutBrackets(rule.host)));
	return ipv4 ? { ...rule, host: ipv4.toString() } : rule;
}

export class DenyRules {
	readonly #hosts: HostRules;
	readonly #ranges: Ranges;

	constructor(entries: readonly string[]) {
		const rules = entries.map((entry, index) => parseEntryAt(['deny', index], entry, parseDenyRule));
		this.#hosts = new HostRules(rules.filter((rule) => 'host' in rule));
		this.#ranges = new Ranges(rules.filter((rule) => 'bits' in rule));
	}

	/** The entry that denies a name. */
	matchName(host: string, port: number): string | undefined {
		return this.#hosts.match(host, port)?.entry;
	}

	/** The entry that denies an address, or an IPv4 address inside it. */
	matchAddress({ host, ip, inner }: Address, port: number): string | undefined {
		let entry = this.matchName(host, port) ?? this.#ranges.match(ip);
		for (const ipv4 of inner) entry ??= this.matchName(ipv4.toString(), port) ?? this.#ranges.match(ipv4);
		return entry;
	}
}
