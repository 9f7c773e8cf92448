import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { expect } from 'chai';
import fc from 'fast-check';
import { judgeUrl } from '../../../../utility/gate/policy/judge.ts';
import { compilePolicy } from '../../../../utility/gate/policy/policy.ts';
import { resolveHttpFetchConfig } from '../../../../utility/gate/policy/resolveConfig.ts';
import { targetOf } from '../../../../utility/gate/policy/target.ts';
import { refusal, seeded, toolWith } from '../../../support/network.js';
import { redirect, routes, serve, stopServers } from '../../../support/servers.js';

function judging(rules, more) {
	const config = { publicOnly: false, rules: rules.map((rule) => ({ host: 'a.test', ...rule })), ...more };
	const policy = compilePolicy(resolveHttpFetchConfig(config));
	return (path, method = 'GET', headers = {}) => {
		const url = new URL(path.includes('://') ? path : `https://a.test${path}`);
		const { outcome, reason } = judgeUrl(policy, { url, target: targetOf(url), method, headers });
		return outcome === 'refuse' ? reason : outcome;
	};
}

/** Steps that servers and gateways take before they route, alone or after each other. */
const NORMALISATIONS = [
	unescape,
	(path) => path.replace(/%u([\da-f]{4})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16))),
	(path) => path.replace(/%c0%ae/gi, '.').replace(/%c0%af/gi, '/'),
	(path) => path.normalize('NFKC'),
	(path) => path.replaceAll('\\', '/'),
	(path) => path.replace(/;[^/]*/g, ''),
	(path) => path.replace(/[?#\0].*/s, ''),
	(path) => path.replace(/[\t ]+(?=\/|$)/g, ''),
	(path) => path.replace(/(?<=\w)\.+(?=\/|$)/g, ''),
	(path) => path.replace(/\/+/g, '/'),
	(path) => path.toLowerCase(),
];

// prettier-ignore
const PIECES = ['acme', 'admin', 'ADMIN', '%61dmin', 'issues', 'x', '.', '..', '%2e', '%2E%2e', '%252e', '%25%32%65', '%u002e',
	'%c0%ae', '%c0%af', '．', '／', '%2f', '%5C', '\\', '%252F', ';', ';a=1', '%3B', '%3F', '%23', '%00', '%20', '%09', ''];
const segment = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 2 }).map((pieces) => pieces.join(''));
const tail = fc.array(segment, { minLength: 1, maxLength: 3 }).map((segments) => segments.join('/'));

/** Where the path leads on each server that takes up to three of the steps. */
function readingsOf(path) {
	let readings = new Set([new URL(`https://a.test${path}`).pathname]);
	for (let round = 0; round < 3; round++) {
		readings = new Set([...readings].flatMap((each) => [each, ...NORMALISATIONS.map((step) => step(each))]));
	}
	return [...readings].map((reading) => posix.normalize(reading));
}

describe('rules', () => {
	afterEach(stopServers);

	// prettier-ignore
	for (const [pattern, admitted, refused] of [
		['/repos/acme/**', ['/repos/acme', '/repos/acme/', '/repos/acme/a/b?c=/../', '/repos/acme/a...b', '/repos/acme//a;b', '/x/../repos/acme/a'],
			['/repos/acmes', '/repos/ACME/a', '/repos/%61cme/a', '/repos/acme/../b', '/repos/acme/..;/b', '/repos/acme/a%2Fb', '/repos/acme/%255c', '/repos/acme/%00', '//repos/acme/a']],
		['/repos/*/issues', ['/repos/a.js/issues', '/repos/caf%C3%A9/issues', '/repos/a%20b/issues'],
			['/repos/issues', '/repos//issues', '/repos/a/b/issues', '/repos/a/issues/', '/repos/a/issues/1', '/repos/a%3F/issues', '/repos/;a/issues']],
		['/docs/**/*.pdf', ['/docs/a.pdf', '/docs/a/b/c.pdf'], ['/docs/a.pdfx', '/docs/a;.pdf', '/docs/a%23/b.pdf']],
		['/wiki/*', ['/wiki/Acme_Inc.', '/wiki/C%23', '/wiki/a;b'], ['/wiki/', '/wiki/;a', '/wiki/%3Fa', '/wiki/%20', '/wiki/a%3F/b', '/wiki/a%2Fb']],
		['/v*1*1', ['/v11', '/va1b1'], ['/v1', '/v1%41']],
		['/projects/acme%2Fapp/**', ['/projects/acme%2Fapp/issues', '/projects/acme%2fapp'], ['/projects/acme/app', '/projects/acme%2Fapp/a%2Fb']],
		['/wiki/Größe und mehr', ['/wiki/Größe und mehr', '/wiki/Gr%c3%b6%c3%9fe%20und%20mehr'], ['/wiki/Grosse']],
		['/', ['/', '/?a'], ['/a']],
	]) {
		it(`match ${pattern}`, () => {
			const judge = judging([{ paths: [pattern] }]);
			expect(admitted.filter((path) => judge(path) !== 'allow')).to.deep.equal([]);
			expect(refused.filter((path) => judge(path) !== 'no_matching_rule')).to.deep.equal([]);
		});
	}

	it('pair paths with methods, leave other hosts alone, and admit no host', () => {
		const rules = [{ paths: ['/**'], methods: ['get'] }, { paths: ['/issues'], methods: ['POST'] }, { host: 'c.test' }];
		const judge = judging(rules, { allow: ['a.test', 'b.test'] });
		expect([judge('/a'), judge('/issues', 'POST'), judge('https://b.test/', 'PUT')]).to.deep.equal(
			Array(3).fill('allow')
		);
		expect([judge('/a', 'POST'), judge('/issues', 'PUT'), judge('http://A.test.:81/', 'PUT')]).to.deep.equal(
			Array(3).fill('no_matching_rule')
		);
		expect(judge('https://c.test/')).to.equal('not_allowed');
	});

	it('hold for every entry that matches the host, and for each form of an address', () => {
		const judge = judging([
			{ host: '*.b.test', paths: ['/a'] },
			{ host: 'x.b.test:443', paths: ['/b'] },
			{ host: '10.0.0.1', paths: ['/a'] },
		]);
		const urls = ['https://x.b.test/a', 'https://x.b.test/b', 'https://y.b.test/b', 'http://[::ffff:10.0.0.1]/b'];
		expect(urls.map((url) => judge(url))).to.deep.equal(['allow', 'allow', 'no_matching_rule', 'no_matching_rule']);
	});

	it('refuse what overrides the method or the URL', () => {
		const judge = judging([{ methods: ['POST'] }]);
		const names = ['x-http-method-override', 'x_http_method', 'x-method-override', 'x-original-url', 'x_rewrite_url'];
		for (const name of names) expect(judge('/', 'POST', { [name]: 'a' }), name).to.equal('no_matching_rule');
		expect(judge('/?_method=DELETE', 'POST')).to.equal('no_matching_rule');
		expect(judge('https://b.test/', 'POST', { 'x-original-url': '/' })).to.equal('allow');
	});

	it('refuse _method in each spelling that some server reads, and no other parameter', () => {
		const judge = judging([{ methods: ['POST'] }]);
		const names = [
			'_method',
			'.method',
			'[method',
			'_METHOD',
			'%5fm%65thod',
			'%255Fmethod',
			'%u005fmethod',
			'+_method',
		];
		names.push('%20.method', '_method[]', '_method%5B0%5D', '[_method]', '_method%00x', '＿method', '_HttpMethod');
		names.push('X-HTTP-Method-Override', '$httpMethod');
		for (const before of ['?', '?a=1&', '?a=1;', '?a=%ff;', '?a=1%26', '??', 'a;']) {
			for (const name of names)
				expect(judge(`/${before}${name}=DELETE`, 'POST'), before + name).to.equal('no_matching_rule');
		}
		for (const query of ['method=a', 'payment_method=a', 'q=_method', 'a[_method]=b', '_methods=a', 'a.method=b']) {
			expect(judge(`/_method?${query}`, 'POST'), query).to.equal('allow');
		}
	});

	it('admit no spelling that some server reads as a path outside them', () => {
		let admitted = 0;
		for (const [pattern, frame, inside] of [
			['/acme/**', '/acme/$', /^\/acme(?:\/|$)/],
			['/acme/*/issues', '/acme/$/issues', /^\/acme\/[^/]+\/issues$/],
			['/acme/*', '/acme/$', /^\/acme\/[^/]+$/],
			['/**/issues', '/$/issues', /\/issues$/],
		]) {
			const judge = judging([{ paths: [pattern] }]);
			const claim = (middle) => {
				const path = frame.replace('$', middle);
				if (judge(path) !== 'allow') return;
				admitted++;
				for (const reading of readingsOf(path)) expect(reading, path).to.match(inside);
			};
			fc.assert(fc.property(tail, claim), seeded(2000));
		}
		expect(admitted).to.be.above(500);
	});

	for (const reportOnly of [false, true]) {
		it(`let no spelling of a path skip its approval${reportOnly ? ', under reportOnly' : ''}`, () => {
			const judge = judging([{ paths: ['/**'] }, { paths: ['/admin/**'], approve: true }], { reportOnly });
			let asked = 0;
			const claim = (path) => {
				const verdict = judge(`/${path}`);
				if (verdict === 'ask') asked++;
				if (verdict === 'allow')
					for (const reading of readingsOf(`/${path}`)) expect(reading, path).not.to.match(/^\/admin(?:\/|$)/);
			};
			fc.assert(fc.property(tail, claim), seeded(4000));
			expect(asked).to.be.above(50);
			expect([judge('/other'), judge('/other', 'GET', { 'x-original-url': '/admin' })]).to.deep.equal([
				'allow',
				reportOnly ? 'ask' : 'no_matching_rule',
			]);
		});
	}

	it('let no spelling of what a star stands for skip its approval', () => {
		let asked = 0;
		for (const [pattern, frame, inside] of [
			['/acme/*/issues', '/acme/$/issues', /^\/acme\/[^/]+\/issues$/],
			['/acme/*', '/acme/$', /^\/acme\/[^/]+$/],
			['/**/*x', '/$', /x$/],
		]) {
			const judge = judging([{ paths: ['/**'] }, { paths: [pattern], approve: true }]);
			const claim = (middle) => {
				const path = frame.replace('$', middle);
				const verdict = judge(path);
				if (verdict === 'ask') asked++;
				if (verdict === 'allow') for (const reading of readingsOf(path)) expect(reading, path).not.to.match(inside);
			};
			fc.assert(fc.property(tail, claim), seeded(2000));
		}
		expect(asked).to.be.above(300);
	});

	it('ask about an encoded slash that another rule spells out, whichever way a server reads it', () => {
		for (const pattern of ['/projects/*/merge', '/projects/acme/*/merge']) {
			const judge = judging([{ paths: ['/projects/acme%2Fapp/**'] }, { paths: [pattern], approve: true }]);
			expect(['merge', 'tags'].map((last) => judge(`/projects/acme%2Fapp/${last}`))).to.deep.equal(['ask', 'allow']);
		}
	});

	it('make HEAD wait where GET does', () => {
		expect(judging([{}, { methods: ['GET'], approve: true }])('/', 'HEAD')).to.equal('ask');
	});

	it('judge every hop, and return a redirect that would need an approval of its own', async () => {
		const server = await serve(
			routes({
				'/out': redirect('/closed'),
				'/in': redirect('/ask/1'),
				'/ask/1': redirect('/ask/2'),
				'/ask/2': redirect('/other'),
			})
		);
		const rules = [
			{ paths: ['/out', '/in'] },
			{ paths: ['/ask/*'], approve: true },
			{ paths: ['/other'], approve: true },
		];
		const { call, tool } = toolWith({
			publicOnly: false,
			rules: rules.map((rule) => ({ host: server.host, ...rule })),
		});
		expect((await refusal(call(server.url('/out')), 'no_matching_rule')).message).to.include(
			'admits only any method on /out, /in;'
		);
		expect((await call(server.url('/in'))).headers.location).to.equal('/ask/1');
		expect(await tool.approvalReason({ url: server.url('/ask/1') }, {})).to.include('agent.httpFetch.rules');
		await refusal(call(server.url('/ask/1')), 'approval_required');
		expect(
			(await call(server.url('/ask/1'), {}, { approved: true, approvedObjections: ['rules'] })).headers.location
		).to.equal('/other');
		expect(server.requests.map(({ url }) => url)).to.deep.equal(['/out', '/in', '/ask/1', '/ask/2']);
	});
});
