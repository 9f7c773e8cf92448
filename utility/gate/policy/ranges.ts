import { parseAddress, type Address, type Ip } from './addresses.ts';
import { EntryError } from './hostRules.ts';

export interface RangeRule {
	entry: string;
	ip: Ip;
	bits: number;
}

const MAPPED_PREFIX_BITS = 96;

export function mappedIpv4(address: Address | undefined): Ip | undefined {
	return address?.ip.range() === 'ipv4Mapped' ? address.inner[0] : undefined;
}

/** Undefined for an entry that does not end in a prefix length. */
export function parseRange(entry: string): RangeRule | undefined {
	const [, base, length] = /^([^/]*)\/(\d+)$/.exec(entry) ?? [];
	if (base === undefined) return undefined;
	const bits = Number(length);
	const address = parseAddress(base.replace(/^\[(.*)\]$/, '$1'));
	if (!address || base.includes('%') || bits > address.ip.toByteArray().length * 8) {
		throw new EntryError('is not an address range such as 10.0.0.0/8 or fd00::/8');
	}
	const ipv4 = bits >= MAPPED_PREFIX_BITS ? mappedIpv4(address) : undefined;
	return ipv4 ? { entry, ip: ipv4, bits: bits - MAPPED_PREFIX_BITS } : { entry, ip: address.ip, bits };
}

/** An address as a string of bits behind its family, so that a range is a prefix of it. */
function bitsOf(ip: Ip): string {
	return ip.toByteArray().reduce<string>((bits, byte) => bits + byte.toString(2).padStart(8, '0'), ip.kind());
}

/** Matches in time that does not depend on the number of ranges. */
export class Ranges {
	readonly #entries = new Map<string, string>();
	readonly #prefixLengths = new Set<number>();

	constructor(rules: readonly RangeRule[]) {
		for (const { entry, ip, bits } of rules) {
			const prefix = bitsOf(ip).slice(0, ip.kind().length + bits);
			this.#entries.set(prefix, entry);
			this.#prefixLengths.add(prefix.length);
		}
	}

	/** An entry that holds the address. */
	match(ip: Ip): string | undefined {
		if (this.#entries.size === 0) return undefined;
		const bits = bitsOf(ip);
		for (const length of this.#prefixLengths) {
			const entry = this.#entries.get(bits.slice(0, length));
			if (entry !== undefined) return entry;
		}
		return undefined;
	}
}
