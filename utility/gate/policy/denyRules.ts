import { parseAddress, type Address, type Ip } from './addresses.ts';
import { EntryError, HostRules, parseEntryAt, parseHostRule, type HostRule } from './hostRules.ts';
import { withoutBrackets } from './target.ts';

interface RangeRule {
	entry: string;
	ip: Ip;
	bits: number;
}

const MAPPED_PREFIX_BITS = 96;

function mappedIpv4(address: Address | undefined): Ip | undefined {
	return address?.ip.range() === 'ipv4Mapped' ? address.inner[0] : undefined;
}

function parseRange(entry: string, base: string, bits: number): RangeRule {
	const address = parseAddress(base.replace(/^\[(.*)\]$/, '$1'));
	if (!address || base.includes('%') || bits > address.ip.toByteArray().length * 8) {
		throw new EntryError('is not an address range such as 10.0.0.0/8 or fd00::/8');
	}
	const ipv4 = bits >= MAPPED_PREFIX_BITS ? mappedIpv4(address) : undefined;
	return ipv4 ? { entry, ip: ipv4, bits: bits - MAPPED_PREFIX_BITS } : { entry, ip: address.ip, bits };
}

/** An entry in IPv4-mapped form denies the IPv4 address itself, and so each of its forms. */
function parseDenyRule(entry: string): HostRule | RangeRule {
	const [, base, bits] = /^([^/]*)\/(\d+)$/.exec(entry) ?? [];
	if (base !== undefined) return parseRange(entry, base, Number(bits));
	const rule = parseHostRule(entry);
	const ipv4 = mappedIpv4(parseAddress(withoutBrackets(rule.host)));
	return ipv4 ? { ...rule, host: ipv4.toString() } : rule;
}

/** An address as a string of bits behind its family, so that a range is a prefix of it. */
function bitsOf(ip: Ip): string {
	return ip.toByteArray().reduce<string>((bits, byte) => bits + byte.toString(2).padStart(8, '0'), ip.kind());
}

export class DenyRules {
	readonly #hosts: HostRules;
	readonly #ranges = new Map<string, string>();
	readonly #prefixLengths = new Set<number>();

	constructor(entries: readonly string[]) {
		const rules = entries.map((entry, index) => parseEntryAt(['deny', index], entry, parseDenyRule));
		this.#hosts = new HostRules(rules.filter((rule) => 'host' in rule));
		for (const { entry, ip, bits } of rules.filter((rule) => 'bits' in rule)) {
			const prefix = bitsOf(ip).slice(0, ip.kind().length + bits);
			this.#ranges.set(prefix, entry);
			this.#prefixLengths.add(prefix.length);
		}
	}

	/** The entry that denies a name. */
	matchName(host: string, port: number): string | undefined {
		return this.#hosts.match(host, port)?.entry;
	}

	/** The entry that denies an address, or an IPv4 address inside it. */
	matchAddress({ host, ip, inner }: Address, port: number): string | undefined {
		let entry = this.matchName(host, port) ?? this.#matchRange(ip);
		for (const ipv4 of inner) entry ??= this.matchName(ipv4.toString(), port) ?? this.#matchRange(ipv4);
		return entry;
	}

	#matchRange(ip: Ip): string | undefined {
		if (this.#ranges.size === 0) return undefined;
		const bits = bitsOf(ip);
		for (const length of this.#prefixLengths) {
			const entry = this.#ranges.get(bits.slice(0, length));
			if (entry !== undefined) return entry;
		}
		return undefined;
	}
}
