import { expect } from 'chai';
import fc from 'fast-check';
import ipaddr from 'ipaddr.js';
import { classifyAddress } from '../../../../utility/gate/policy/addresses.ts';
import { seeded } from '../../../support/network.js';

const METADATA = `169.254.169.254 fe80::a9fe:a9fe fd00:ec2::254 fd00:ec2::23 fd20:ce::254 168.63.129.16 100.100.100.200
	fd00:100::100:200 192.0.0.192 fd00:c1::a9fe:a9fe fd00:42::42 fd00:a9fe:a9fe::1 100.96.0.96`.split(/\s+/);

/** Each range, with the class of the address before it, of its own, and of the address after it. */
const RANGES = [
	['0.0.0.0/8', undefined, 'unspecified', 'public'],
	['10.0.0.0/8', 'public', 'private', 'public'],
	['100.64.0.0/10', 'public', 'carrier_grade_nat', 'public'],
	['127.0.0.0/8', 'public', 'loopback', 'public'],
	['169.254.0.0/16', 'public', 'link_local', 'public'],
	['172.16.0.0/12', 'public', 'private', 'public'],
	['192.0.0.0/24', 'public', 'reserved', 'public'],
	['192.0.2.0/24', 'public', 'documentation', 'public'],
	['192.88.99.0/24', 'public', 'reserved', 'public'],
	['192.168.0.0/16', 'public', 'private', 'public'],
	['198.18.0.0/15', 'public', 'reserved', 'public'],
	['198.51.100.0/24', 'public', 'documentation', 'public'],
	['203.0.113.0/24', 'public', 'documentation', 'public'],
	['224.0.0.0/4', 'public', 'multicast', 'reserved'],
	['240.0.0.0/4', 'multicast', 'reserved', undefined],
	['::/128', undefined, 'unspecified', 'loopback'],
	['::1/128', 'unspecified', 'loopback', 'reserved'],
	['2000::/3', 'reserved', 'public', 'reserved'],
	['2001::/23', 'public', 'reserved', 'public'],
	['2001:db8::/32', 'public', 'documentation', 'public'],
	['3fff::/20', 'public', 'documentation', 'public'],
	['fc00::/7', 'reserved', 'unique_local', 'reserved'],
	['fe80::/10', 'reserved', 'link_local', 'site_local'],
	['fec0::/10', 'link_local', 'site_local', 'multicast'],
	['ff00::/8', 'site_local', 'multicast', undefined],
];

function edgesOf(range) {
	const [ip, bits] = ipaddr.parseCIDR(range);
	const bytes = ip.toByteArray();
	const first = BigInt(`0x${Buffer.from(bytes).toString('hex')}`);
	const next = first + (1n << BigInt(bytes.length * 8 - bits));
	const text = (number) =>
		number < 0n || number >> BigInt(bytes.length * 8)
			? undefined
			: ipaddr.fromByteArray([...Buffer.from(number.toString(16).padStart(bytes.length * 2, '0'), 'hex')]).toString();
	return [first - 1n, first, next - 1n, next].map(text);
}

const groups = (ipv4) => Buffer.from(ipv4.split('.').map(Number)).toString('hex').replace(/^..../, '$&:');

describe('classifyAddress', () => {
	for (const address of METADATA) {
		it(`knows ${address} as a metadata endpoint`, () => expect(classifyAddress(address)).to.equal('metadata'));
	}

	it('knows the other credential endpoints as link-local', () => {
		for (const address of ['169.254.170.2', '169.254.170.23', '169.254.0.23', '169.254.42.42', 'fe80::1%eth0']) {
			expect(classifyAddress(address), address).to.equal('link_local');
		}
	});

	for (const [range, before, inside, after] of RANGES) {
		it(`classes ${range} as ${inside}, from its first address to its last and no further`, () => {
			const classes = edgesOf(range).map((address) => address && classifyAddress(address));
			expect(classes).to.deep.equal([before, inside, inside, after]);
		});
	}

	it('does not take unicast for public', () => {
		for (const address of ['::7f00:1', '4000::1', '100::1', '2001:0:4136:e378::1']) {
			expect(classifyAddress(address), address).to.equal('reserved');
		}
	});

	it('gives a mapped address one class, dotted, in hex or in eight groups', () => {
		for (const address of ['::ffff:10.4.5.6', '::FFFF:a04:506', '0000:0000:0000:0000:0000:ffff:0a04:0506']) {
			expect(classifyAddress(address), address).to.equal('private');
		}
	});

	it('gives mapped, NAT64 and 6to4 forms the class of the IPv4 address inside', () => {
		const notable = fc.constantFrom('169.254.169.254', '168.63.129.16', '127.0.0.1', '0.0.0.0', '169.254.1.1');
		const claim = (ipv4) => {
			for (const form of [`::ffff:${ipv4}`, `64:ff9b::${ipv4}`, `2002:${groups(ipv4)}::1`]) {
				expect(classifyAddress(form), form).to.equal(classifyAddress(ipv4));
			}
		};
		fc.assert(fc.property(fc.oneof(fc.ipV4(), notable), claim), seeded(300));
	});

	for (const prefix of ['::', '::ffff:0:', '64:ff9b:1::']) {
		it(`never takes the form ${prefix}a.b.c.d for public, and sees metadata and link-local inside it`, () => {
			const classes = ['8.8.8.8', '169.254.169.254', '169.254.1.1'].map((ipv4) => classifyAddress(prefix + ipv4));
			expect(classes).to.deep.equal(['reserved', 'metadata', 'link_local']);
		});
	}

	it('sees metadata in each layout of local NAT64', () => {
		for (const address of ['64:ff9b:1:a9fe:a9:fe00::', '64:ff9b:1:a9:fe:a9fe::', '64:ff9b:1:0:a9:fea9:fe00:0']) {
			expect(classifyAddress(address), address).to.equal('metadata');
		}
	});

	it('gives an IPv6 address one class however it is written', () => {
		const claim = (text) => {
			const host = new URL(`http://[${text}]`).hostname.slice(1, -1);
			const spellings = [text, host.toUpperCase(), ipaddr.IPv6.parse(host).toFixedLengthString(), `${host}%eth0`];
			for (const spelling of spellings) expect(classifyAddress(spelling), spelling).to.equal(classifyAddress(host));
			expect(classifyAddress(host)).not.to.equal('invalid');
		};
		fc.assert(fc.property(fc.ipV6(), claim), seeded(300));
	});

	it('calls anything else invalid', () => {
		for (const text of ['', 'a.test', '127.1', '010.0.0.1', '1.2.3.256', ' 8.8.8.8', '[::1]', '::1/128', 5, null]) {
			expect(classifyAddress(text), String(text)).to.equal('invalid');
		}
	});
});
