import { expect } from 'chai';
import fc from 'fast-check';
import { judgeAddresses, judgeUrl } from '../../../../utility/gate/policy/judge.ts';
import { compilePolicy } from '../../../../utility/gate/policy/policy.ts';
import { resolveHttpFetchConfig } from '../../../../utility/gate/policy/resolveConfig.ts';
import { targetOf } from '../../../../utility/gate/policy/target.ts';
import { seeded } from '../../../support/network.js';

const OPEN = { publicOnly: false };
const PUBLIC = { publicOnly: true };
const CONTEXT = { operationsPorts: [9925] };
const signedIn = (host, more) => ({ ...OPEN, credentials: [{ host, type: 'bearer', token: 'a-token', ...more }] });

function decide(config, url, { method = 'GET', headers = {}, answers, context = CONTEXT } = {}) {
	const policy = compilePolicy(resolveHttpFetchConfig(config), context);
	const parsed = new URL(url.includes('://') ? url : `http://${url}`);
	const request = { url: parsed, target: targetOf(parsed), method, headers };
	const judged = judgeUrl(policy, request);
	return (judged.outcome === 'allow' && answers && judgeAddresses(policy, judged, answers)) || judged;
}

const verdict = (...args) => decide(...args).reason ?? 'allowed';

/** Each row is a claim, a policy, and the verdict for each URL. */
function table(rows) {
	for (const [claim, config, expected, options] of rows) {
		it(claim, () => {
			const verdicts = Object.keys(expected).map((url) => [url, verdict(config, url, options)]);
			expect(Object.fromEntries(verdicts)).to.deep.equal(expected);
		});
	}
}

const all = (reason, ...urls) => Object.fromEntries(urls.map((url) => [url, reason]));
const NAMES = ['metadata.google.internal', 'METADATA.goog.', 'metadata.tencentyun.com', 'api.metadata.cloud.ibm.com'];
const NEVER = {
	...all('metadata', ...NAMES, '169.254.169.254', '0xa9fea9fe', '[::ffff:a9fe:a9fe]', '[fd00:ec2::254]'),
	...all('link_local', '169.254.170.2', '[fe80::1]'),
	...all('unspecified', '0.0.0.0', '0', '[::]'),
	...all('operations_port', 'a.test:9925', '127.0.0.1:9925'),
};

describe('judgeUrl', () => {
	// prettier-ignore
	table([
		['refuses metadata, link-local, unspecified and the operations port by default', true, NEVER],
		['refuses them even when they are listed', { ...PUBLIC, allow: Object.keys(NEVER), allowPrivate: Object.keys(NEVER) }, NEVER],
		['admits private addresses by default', true, all('allowed', 'localhost', '10.0.0.1', '[::1]:9926')],
		['refuses everything when switched off', false, all('disabled', 'a.test')],
		['matches a host on any port, and nothing that merely starts or ends like it', { allow: ['docs.test'] },
			{ ...all('allowed', 'docs.test:8080', 'DOCS.test.'), ...all('not_allowed', 'docs.test.other.test', 'mydocs.test', 'a.docs.test') }],
		['matches a wildcard at any depth, and never the apex', { allow: ['*.docs.test'] },
			{ ...all('allowed', 'a.docs.test', 'a.b.docs.test'), ...all('not_allowed', 'docs.test', 'mydocs.test', 'a.docs.test.other.test') }],
		['matches the effective port', { allow: ['a.test:443', '*.b.test:80'] },
			{ ...all('allowed', 'https://a.test', 'a.test:443', 'x.b.test'), ...all('not_allowed', 'a.test', 'https://a.test:8443', 'https://x.b.test') }],
		['compares names after IDNA', { allow: ['größe.test'] }, { 'xn--gre-6ka8i.test': 'allowed', 'grosse.test': 'not_allowed' }],
		['does not let localhost imply an address', { allow: ['localhost'] }, all('not_allowed', '127.0.0.1', '[::1]')],
		['does not let an allowed IPv4 address admit its mapped form', { allow: ['10.4.5.6'] }, all('not_allowed', '[::ffff:10.4.5.6]')],
		['lets deny beat allow, after normalising', { allow: ['*.test'], deny: ['ads.test', '*.spy.test', 'a.test:81'] },
			{ ...all('denied', 'ADS.test.', 'x.spy.test', 'a.test:81'), ...all('allowed', 'spy.test', 'a.test') }],
		['denies an IPv4 address in every IPv6 form', { ...OPEN, deny: ['10.4.5.6', '172.16.0.0/12'] },
			all('denied', '[::ffff:10.4.5.6]', '[64:ff9b::a04:506]', '[2002:ac10:1::]', '[::ffff:172.31.0.1]')],
		['denies the IPv4 address behind a mapped entry', { ...OPEN, deny: ['[::ffff:10.4.5.6]', '::ffff:8.8.8.0/120'] }, all('denied', '10.4.5.6', '8.8.8.8')],
		['denies a range to its edges, in its own family', { ...OPEN, deny: ['10.0.0.0/9', 'fd00::/8'] },
			{ ...all('denied', '10.0.0.0', '10.127.255.255', '[fdff::1]'), ...all('allowed', '9.255.255.255', '10.128.0.0', '[fc00::1]', '[a00::1]') }],
		['refuses the ports of other protocols', true, all('unsafe_port', 'a.test:25', 'a.test:22', 'a.test:6000', 'a.test:0')],
		['lifts a bad port only for an entry that names it', { allow: ['a.test', 'b.test', 'b.test:25'] },
			{ 'a.test:25': 'unsafe_port', 'b.test:25': 'allowed', 'b.test:22': 'unsafe_port' }],
		['holds publicOnly to public addresses, listed or not', { ...PUBLIC, allow: ['8.8.8.8', '127.0.0.1', '100.64.0.1', '[4000::1]'] },
			{ '8.8.8.8': 'allowed', ...all('private_address', '127.1', '100.64.0.1', '[4000::1]') }],
		['excepts only the address and port in allowPrivate', { ...PUBLIC, allowPrivate: ['10.0.0.1:8080'] },
			{ '10.0.0.1:8080': 'allowed', ...all('private_address', '10.0.0.1', '10.0.0.2:8080') }],
		['does not let allowPrivate widen allow', { ...PUBLIC, allow: ['a.test'], allowPrivate: ['10.0.0.1'] }, all('not_allowed', '10.0.0.1')],
		["refuses operations port 443 on this machine's addresses only", true,
			{ ...all('operations_port', 'https://127.0.0.9', 'https://10.1.1.1', 'https://[::ffff:10.1.1.1]'), ...all('allowed', 'https://a.test', 'https://10.1.1.2') },
			{ context: { operationsPorts: [443], ownAddresses: () => ['10.1.1.1'] } }],
		['sends a credential over https only', signedIn('a.test'), { 'https://a.test': 'allowed', 'a.test': 'insecure_credential', 'b.test': 'allowed' }],
		['sends a credential over plain http when told to', signedIn('a.test', { insecureHttp: true }), all('allowed', 'a.test')],
		['sends a credential over plain http to loopback', signedIn('127.0.0.1'), all('allowed', '127.0.0.1')],
		["keeps a plain-http credential from a proxy on another machine", { ...signedIn('127.0.0.1'), proxy: { url: 'http://p.test:3128' } }, all('insecure_credential', '127.0.0.1')],
		["refuses the proxy's own name and port, bypassed or not", { ...OPEN, proxy: { url: 'http://p.test:3128', bypass: ['p.test'] } },
			{ 'P.test.:3128': 'proxy_address', ...all('allowed', 'p.test', 'a.test:3128') }],
		["refuses each form of the proxy's address", { ...OPEN, proxy: { url: 'http://10.0.0.1:3128' } },
			{ ...all('proxy_address', '0xa000001:3128', '[::ffff:10.0.0.1]:3128'), '10.0.0.2:3128': 'allowed' }],
		["refuses this machine's other addresses for a proxy that runs on it", { ...OPEN, proxy: { url: 'http://localhost:3128' } },
			all('proxy_address', '127.0.0.2:3128', '[::1]:3128', 'a.localhost:3128', '10.1.1.1:3128'), { context: { ownAddresses: () => ['10.1.1.1'] } }],
		['does not take a 6to4 form of 127.0.0.1 for this machine', signedIn('[2002:7f00:1::]'), all('insecure_credential', '[2002:7f00:1::]')],
	]);

	it('gives the first reason in the order of checks, with the rule that matched', () => {
		const config = { ...PUBLIC, allow: ['10.0.0.9'], deny: ['10.0.0.0/30', '169.254.0.0/16'], methods: ['GET'] };
		const decisions = [
			['169.254.169.254:9925', 'POST'],
			['10.0.0.1:9925', 'POST'],
			['10.0.0.1:25', 'POST'],
			['10.0.0.1', 'POST'],
			['10.0.0.8', 'POST'],
			['10.0.0.8', 'GET'],
			['10.0.0.9', 'GET'],
		].map(([url, method]) => decide(config, url, { method }));
		expect(decisions.map(({ reason, rule }) => `${reason} ${rule}`)).to.deep.equal([
			'metadata built-in',
			'operations_port operationsApi.network',
			'unsafe_port built-in',
			'denied 10.0.0.0/30',
			'method methods',
			'not_allowed allow',
			'private_address publicOnly',
		]);
	});

	it('gives a name or an address one verdict, however the entry and the URL spell it', () => {
		const label = fc.stringMatching(/^[a-z][a-z0-9é]{0,5}$/);
		const names = fc.array(label, { minLength: 1, maxLength: 3 }).map((labels) => {
			const name = `${labels.join('.')}.test`;
			const wide = name.replace(/[a-z]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0));
			return [name, name.toUpperCase(), `${name}.`, name.replace('.', '。'), wide, new URL(`http://${name}`).host];
		});
		const addresses = fc
			.tuple(fc.constantFrom(8, 10, 127, 169), fc.constantFrom(0, 254), fc.nat(255))
			.map(([a, b, d]) => {
				const number = a * 2 ** 24 + b * 2 ** 16 + d;
				const octal = [a, b, 0, d].map((part) => `0${part.toString(8)}`).join('.');
				return [
					`${a}.${b}.0.${d}`,
					`${a}.${b}.0.${d}.`,
					`${a}.${b}.${d}`,
					`${number}`,
					`0x${number.toString(16)}`,
					octal,
				];
			});
		const policies = [
			(entry) => ({ allow: [entry] }),
			(entry) => ({ ...OPEN, deny: [entry] }),
			(entry) => ({ ...PUBLIC, allowPrivate: [entry] }),
		];
		const claim = (spellings, entry, url) => {
			const never = spellings[0].startsWith('169.254.');
			const answers = spellings[0].endsWith('.test') ? ['10.0.0.1'] : undefined;
			const verdicts = policies.map((policy) => verdict(policy(spellings[entry]), spellings[url], { answers }));
			expect(verdicts).to.deep.equal(never ? Array(3).fill('link_local') : ['allowed', 'denied', 'allowed']);
		};
		fc.assert(fc.property(fc.oneof(names, addresses), fc.nat(5), fc.nat(5), claim), seeded(300));
	});
});

describe('judgeAddresses', () => {
	const resolving = (config, answers, url = 'a.test', context = CONTEXT) => verdict(config, url, { answers, context });

	it('refuses a listed name that resolves to what is never reachable', () => {
		const config = { ...PUBLIC, allow: ['a.test'], allowPrivate: ['a.test'] };
		const answers = ['169.254.169.254', '::ffff:168.63.129.16', 'fe80::1%eth0', '0.0.0.0', 'b.test', 7];
		expect(answers.map((answer) => resolving(config, [answer])).join(' ')).to.equal(
			'metadata metadata link_local unspecified invalid invalid'
		);
	});

	it('refuses a name for one bad answer, wherever it stands', () => {
		expect(resolving(PUBLIC, ['8.8.8.8', '2600::1'])).to.equal('allowed');
		expect(resolving(PUBLIC, ['8.8.8.8', '10.0.0.1', '2600::1'])).to.equal('private_address');
		expect(resolving({ ...OPEN, deny: ['2600::/16'] }, ['8.8.8.8', '2600::1'])).to.equal('denied');
	});

	it('excepts a private answer by the name or by the address', () => {
		expect(resolving({ ...PUBLIC, allowPrivate: ['a.test'] }, ['10.0.0.1'])).to.equal('allowed');
		expect(resolving({ ...PUBLIC, allowPrivate: ['10.0.0.1'] }, ['10.0.0.1'])).to.equal('allowed');
		expect(resolving({ ...PUBLIC, allowPrivate: ['10.0.0.1'] }, ['10.0.0.2'])).to.equal('private_address');
	});

	it('refuses a name that leads to an operations API on port 443', () => {
		expect(resolving(true, ['127.0.0.1'], 'https://a.test', { operationsPorts: [443] })).to.equal('operations_port');
	});

	it('keeps a plain-http credential from a localhost name that resolves elsewhere', () => {
		expect(resolving(signedIn('a.localhost'), ['::1'], 'a.localhost')).to.equal('allowed');
		expect(resolving(signedIn('a.localhost'), ['10.0.0.1'], 'a.localhost')).to.equal('insecure_credential');
	});
});
