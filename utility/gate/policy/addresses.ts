import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

export type AddressClass =
	| 'public'
	| 'metadata'
	| 'link_local'
	| 'unspecified'
	| 'loopback'
	| 'private'
	| 'carrier_grade_nat'
	| 'unique_local'
	| 'site_local'
	| 'multicast'
	| 'documentation'
	| 'reserved'
	| 'invalid';

export type Ip = ipaddr.IPv4 | ipaddr.IPv6;

export interface Address {
	/** As the host of a URL spells it, with IPv6 in brackets. */
	host: string;
	ip: Ip;
	/** The IPv4 addresses that an IPv6 address may be translated to. */
	inner: ipaddr.IPv4[];
	class: Exclude<AddressClass, 'invalid'>;
}

/** Cloud metadata and credential endpoints that lie outside link-local space, and the well-known pair inside it. */
const METADATA = [
	'169.254.169.254/32',
	'fe80::a9fe:a9fe/128',
	'fd00:ec2::254/128', // AWS
	'fd00:ec2::23/128', // AWS EKS Pod Identity
	'fd20:ce::254/128', // Google Cloud
	'168.63.129.16/32', // Azure WireServer
	'100.100.100.200/32', // Alibaba
	'fd00:100::100:200/128',
	'192.0.0.192/32', // Oracle
	'fd00:c1::a9fe:a9fe/128',
	'fd00:42::42/128', // Scaleway
	'fd00:a9fe:a9fe::1/128', // Akamai
	'100.96.0.96/32', // Volcengine
];

/** From IANA's special-purpose registries. The first match wins, and IPv6 is public only inside 2000::/3. */
const CLASSES: [Address['class'], string[]][] = [
	['metadata', METADATA],
	['link_local', ['169.254.0.0/16', 'fe80::/10']],
	['unspecified', ['0.0.0.0/8', '::/128']],
	['loopback', ['127.0.0.0/8', '::1/128']],
	['private', ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16']],
	['carrier_grade_nat', ['100.64.0.0/10']],
	['unique_local', ['fc00::/7']],
	['site_local', ['fec0::/10']],
	['multicast', ['224.0.0.0/4', 'ff00::/8']],
	['documentation', ['192.0.2.0/24', '198.51.100.0/24', '203.0.113.0/24', '2001:db8::/32', '3fff::/20']],
	['reserved', ['192.0.0.0/24', '192.88.99.0/24', '198.18.0.0/15', '240.0.0.0/4', '2001::/23']],
	['public', ['0.0.0.0/0', '2000::/3']],
];

const RANGES = CLASSES.flatMap(([name, ranges]) => ranges.map((range) => ({ name, range: ipaddr.parseCIDR(range) })));

const LAST_FOUR_BYTES = [12, 13, 14, 15];

/** IPv6 prefixes that carry an IPv4 address, and at which bytes. A `routed` one takes that address's class. */
const EMBEDDINGS = [
	{ prefix: '::ffff:0:0/96', routed: true, layouts: [LAST_FOUR_BYTES] }, // mapped
	{ prefix: '64:ff9b::/96', routed: true, layouts: [LAST_FOUR_BYTES] }, // NAT64
	{ prefix: '2002::/16', routed: true, layouts: [[2, 3, 4, 5]] }, // 6to4
	{ prefix: '::/96', routed: false, layouts: [LAST_FOUR_BYTES] }, // compatible
	{ prefix: '::ffff:0:0:0/96', routed: false, layouts: [LAST_FOUR_BYTES] }, // translated
	// Local NAT64, where the site picks any of the layouts of RFC 6052, section 2.2.
	{
		prefix: '64:ff9b:1::/48',
		routed: false,
		layouts: [LAST_FOUR_BYTES, [6, 7, 9, 10], [7, 9, 10, 11], [9, 10, 11, 12]],
	},
].map(({ prefix, ...embedding }) => ({ ...embedding, range: ipaddr.IPv6.parseCIDR(prefix) }));

function rangeClass(ip: Ip): Address['class'] {
	return RANGES.find(({ range }) => range[0].kind() === ip.kind() && ip.match(range))?.name ?? 'reserved';
}

function parseIpv6(text: string): Address {
	// The URL parser goes first because ipaddr.js reads the compatible form ::1.2.3.4 as a mapped one.
	const host = new URL(`http://[${text.replace(/%.*/, '')}]`).hostname;
	const ip = ipaddr.IPv6.parse(host.slice(1, -1));
	const own = rangeClass(ip);
	const embedding = EMBEDDINGS.find(({ range }) => ip.match(range));
	if (!embedding || own === 'loopback' || own === 'unspecified') return { host, ip, inner: [], class: own };

	const bytes = ip.toByteArray();
	const inner = embedding.layouts.map((layout) => new ipaddr.IPv4(bytes.filter((_, index) => layout.includes(index))));
	const taken = inner.map(rangeClass).find((name) => embedding.routed || name === 'metadata' || name === 'link_local');
	return { host, ip, inner, class: taken ?? 'reserved' };
}

/** Takes an address as a resolver writes it. Shorthand such as `127.1` is a URL's business, and is no address here. */
export function parseAddress(text: string): Address | undefined {
	const family = typeof text === 'string' ? isIP(text) : 0;
	if (family === 0) return undefined;
	if (family === 6) return parseIpv6(text);
	const ip = new ipaddr.IPv4(text.split('.').map(Number));
	return { host: text, ip, inner: [], class: rangeClass(ip) };
}

/**
 * Says what kind of address this is.
 *
 * @example
 * classifyAddress('::ffff:10.4.5.6'); // 'private'
 * classifyAddress('example.com'); // 'invalid'
 */
export function classifyAddress(text: string): AddressClass {
	return parseAddress(text)?.class ?? 'invalid';
}

/** An address as a host entry spells it, and each IPv4 address inside it. */
export function formsOf({ host, inner }: Address): string[] {
	return [host, ...inner.map(String)];
}
