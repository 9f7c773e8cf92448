import { execFile } from 'node:child_process';
import { inspect, promisify } from 'node:util';
import { expect } from 'chai';
import { REDACTED } from '../../../../utility/gate/secrets/scrubber.ts';
import { makeAuthority, makeCertificate, pemFile } from '../../../support/certificate.js';
import { failure, fetchWith, refusal, toolWith } from '../../../support/network.js';
import { serveProxy } from '../../../support/proxy.js';
import { redirect, reply, serve, serveRaw, stopServers } from '../../../support/servers.js';
import { SQUID, startSquid } from '../../../support/squid.js';

const PASSWORD = 'open/se:same@1';
const LOGIN = `me:${PASSWORD}`;
const authority = makeAuthority();
const forNames = makeCertificate(['a.test', 'b.test', 'proxy.test'], { issuer: authority });
const trusting = (host) => ({ host, certificateAuthority: pemFile(authority.cert) });

const urlOf = (proxy, password) => proxy.at(`${password ? `me:${encodeURIComponent(password)}@` : ''}proxy.test`, '');

/** The tool behind the proxy, with its records. */
function behind(proxy, { password, resolve, bypass, names, ...policy } = {}) {
	const records = [];
	const url = urlOf(proxy, password);
	const config = { publicOnly: false, tls: [trusting('a.test')], ...policy, proxy: { url, resolve, bypass } };
	return {
		records,
		...toolWith(JSON.parse(JSON.stringify(config)), { names, audit: () => (each) => records.push(each) }),
	};
}

const proxyFailure = (calling, fields) => failure(calling, { code: 'fetch_failed', reason: 'proxy', ...fields });

function casesOn(start) {
	for (const resolve of ['local', 'proxy']) {
		for (const tls of [undefined, forNames]) {
			it(`carries ${tls ? 'https' : 'http'} on one kept tunnel, with resolve: ${resolve}`, async () => {
				const [proxy, server] = [await start({ login: LOGIN }), await serve(undefined, { tls })];
				const { call, dials, lookups, records } = behind(proxy, { password: PASSWORD, resolve });
				for (const method of ['GET', 'POST', 'GET']) {
					expect((await call(server.at('a.test'), { method })).body).to.equal('ok');
				}
				expect([proxy.connections, server.connections]).to.deep.equal([1, 1]);
				expect(dials.map(({ host }) => host)).to.deep.equal(['proxy.test']);
				expect(lookups.includes('a.test')).to.equal(resolve === 'local');
				const [{ headers, servername }] = server.requests;
				expect([headers.host, servername]).to.deep.equal([`a.test:${server.port}`, tls && 'a.test']);
				expect(inspect(server.requests, { depth: 4 })).not.to.match(/proxy-|sesame|Basic/i);
				const { proxied, address } = records.at(-1).hops[0];
				expect([proxied, address]).to.deep.equal([true, resolve === 'local' ? '127.0.0.1' : undefined]);
			});
		}
	}

	it('shows a client certificate through the tunnel, and trusts an authority for its host alone', async () => {
		const { cert, key } = makeCertificate(['client.test'], { issuer: authority });
		const tls = { ...forNames, ca: authority.cert, requestCert: true, rejectUnauthorized: false };
		const server = await serve((...args) => redirect(server.at('b.test'))(...args), { tls });
		const entry = { ...trusting('a.test'), certificate: pemFile(cert), privateKey: pemFile(key) };
		const { call } = behind(await start(), { tls: [entry] });
		await failure(call(server.at('a.test')), { reason: 'certificate', host: 'b.test' });
		expect(server.requests.map(({ client }) => client)).to.deep.equal(['DNS:client.test']);
	});

	for (const [what, options, settings, status, advice] of [
		['no password', { login: LOGIN }, {}, 407, 'wants a user and password'],
		['a wrong password', { login: LOGIN }, { password: 'hunter2' }, 407, 'did not accept the user and password'],
		['an address, where it admits names', { namesOnly: true }, {}, 403, 'resolve: proxy'],
		['a port that it does not tunnel to', { noTunnels: true }, {}, 403, 'admit CONNECT to port'],
		['a name that it does not admit', { refuses: true }, { resolve: 'proxy' }, 403, 'admit this host'],
	]) {
		it(`says what to try for ${String(what)}, and does not go direct`, async () => {
			const server = await serve();
			const { call } = behind(await start(options), settings);
			const error = await proxyFailure(call(server.at('a.test')), { status, retryable: false });
			expect(error.message)
				.to.include(`answered ${String(status)}`)
				.and.include(advice);
			expect(inspect(error, { depth: 5 })).not.to.match(/hunter2|127\.0\.0\.1/);
			expect(server.connections).to.equal(0);
		});
	}

	it('passes a proxy that admits hosts by name, with resolve: proxy', async () => {
		const server = await serve(undefined, { tls: forNames });
		const { call } = behind(await start({ namesOnly: true }), { resolve: 'proxy' });
		expect((await call(server.at('a.test'))).body).to.equal('ok');
	});

	it("hands plain http to a proxy that will not tunnel it, and tells the host's 403 from the proxy's", async () => {
		const [proxy, server] = [await start({ noTunnels: true }), await serve(reply('mine', {}, 403))];
		const { call } = behind(proxy, { resolve: 'proxy', password: PASSWORD });
		for (const body of ['one', 'two']) {
			expect(await call(server.at('a.test', '/x?y'), { method: 'POST', body })).to.include({
				status: 403,
				body: 'mine',
			});
		}
		expect(server.requests[1]).to.include({ url: '/x?y', body: 'two' });
		expect(server.requests[1].headers)
			.to.include({ host: `a.test:${server.port}` })
			.and.not.have.any.keys('proxy-authorization');
		expect(proxy.connections).to.equal(2);
	});

	it('may be tried again when the proxy cannot reach the host', async () => {
		const [proxy, server] = [await start(), await serve()];
		await server.stop();
		await proxyFailure(behind(proxy).call(server.at('a.test'), { method: 'POST' }), { status: 503, retryable: true });
	});

	it('checks every address, of every hop, before the proxy hears of it', async () => {
		const [proxy, inner] = [await start(), await serve()];
		const outer = await serve(redirect(inner.at('b.test')));
		const names = { 'b.test': ['127.0.0.1', '127.0.0.9'] };
		await refusal(behind(proxy, { deny: ['127.0.0.9'], names }).call(outer.at('a.test')), 'denied');
		expect([proxy.connections, inner.connections]).to.deep.equal([1, 0]);
	});

	it('is no way to the proxy itself, under any name', async () => {
		const proxy = await start();
		const { call } = behind(proxy, { bypass: ['b.test'] });
		for (const host of ['proxy.test', 'a.test', 'b.test', '127.0.0.1']) {
			await refusal(call(proxy.at(host)), 'proxy_address');
		}
		expect(proxy.connections).to.equal(0);
	});

	it('carries createGuardedFetch too', async () => {
		const [proxy, server] = [await start({ login: LOGIN }), await serve(undefined, { tls: forNames })];
		const options = { publicOnly: false, proxy: { url: urlOf(proxy, PASSWORD) }, tls: [trusting('a.test')] };
		expect(await (await fetchWith(options).fetch(server.at('a.test'))).text()).to.equal('ok');
		expect(proxy.connections).to.equal(1);
	});
}

describe('through Squid', () => {
	let squid;
	before(async function () {
		if (!SQUID) this.skip();
		squid = await startSquid(LOGIN);
	});
	after(() => squid?.stop());
	afterEach(stopServers);

	casesOn((options) => squid.serve(options));
});

describe('through a proxy', () => {
	afterEach(stopServers);

	casesOn(serveProxy);

	it('asks for each checked address in turn, IPv4 first, and never for the name', async () => {
		const [proxy, server] = [await serveProxy(), await serve()];
		const names = { 'a.test': ['::1', '127.0.0.9', '127.0.0.1'], 'b.test': ['::1'] };
		const { call, records } = behind(proxy, { names });
		await call(server.at('a.test'));
		expect(records.at(-1).hops[0].address).to.equal('127.0.0.1');
		await proxyFailure(call(server.at('b.test')), { status: 503 });
		const asked = ['127.0.0.9', '127.0.0.1', '[::1]'].map((address) => `${address}:${server.port}`);
		expect(proxy.requests.map(({ url }) => url)).to.deep.equal(asked);
	});

	it('never hands an https request to a proxy that will not tunnel it', async () => {
		const [proxy, server] = [await serveProxy({ noTunnels: true }), await serve(undefined, { tls: forNames })];
		await proxyFailure(behind(proxy, { resolve: 'proxy' }).call(server.at('a.test')), { status: 403 });
		expect(proxy.requests.map(({ method }) => method)).to.deep.equal(['CONNECT']);
	});

	it('makes a result confidential when only the proxy knows the address, unless the host is in public', async () => {
		const [proxy, server] = [await serveProxy(), await serve()];
		const { call } = behind(proxy, { resolve: 'proxy', dataGuard: { public: ['b.test'] } });
		const labels = [];
		const ctx = { confidential: false, onLabel: ({ confidential }) => labels.push(confidential) };
		for (const host of ['a.test', 'b.test']) await call(server.at(host), {}, ctx);
		expect(labels).to.deep.equal([true, false]);
	});

	it('goes direct to a host in bypass, and to no other when the proxy is dead', async () => {
		const [proxy, server] = [await serveProxy(), await serve()];
		await proxy.stop();
		const { call, records } = behind(proxy, { bypass: ['b.test'] });
		const { message } = await proxyFailure(call(server.at('a.test')), { retryable: true });
		expect(message).to.include('connection refused');
		expect(server.connections).to.equal(0);
		await call(server.at('b.test'));
		expect(records.at(-1).hops[0].proxied).not.to.equal(true);
	});

	it('blames the proxy when its name does not resolve', async () => {
		const [proxy, server] = [await serveProxy(), await serve()];
		const missing = () => Promise.reject(Object.assign(new Error('no'), { code: 'ENOTFOUND' }));
		for (const answer of [missing, []]) {
			const { message } = await proxyFailure(behind(proxy, { names: { 'proxy.test': answer } }).call(server.url()));
			expect(message).to.include('does not resolve');
		}
	});

	it('speaks TLS to an https proxy, and gives its password to none that it cannot verify', async () => {
		const [proxy, server] = [
			await serveProxy({ tls: forNames, login: LOGIN }),
			await serve(undefined, { tls: forNames }),
		];
		const { message } = await proxyFailure(behind(proxy, { password: PASSWORD }).call(server.at('a.test')));
		expect([message.includes('not trusted'), proxy.requests]).to.deep.equal([true, []]);
		const { call } = behind(proxy, { password: PASSWORD, tls: [trusting('*.test')] });
		expect((await call(server.at('a.test'))).body).to.equal('ok');
	});

	it('scrubs its password from what a host says', async () => {
		const server = await serve(reply(`${PASSWORD} ${btoa(LOGIN)}`));
		const { call } = behind(await serveProxy(), { password: PASSWORD });
		expect((await call(server.at('a.test'))).body).to.equal(`${REDACTED} ${REDACTED}`);
	});

	for (const [what, answer] of [
		['is not HTTP', `SSH-2.0 ${PASSWORD}\r\n`],
		['has endless headers', `HTTP/1.1 200 OK\r\n${'a: b\r\n'.repeat(50_000)}`],
		['comes with a page', 'HTTP/1.1 200 OK\r\n\r\nHTTP/1.1 200 OK\r\ncontent-length: 6\r\n\r\nforged'],
		['is a redirect', 'HTTP/1.1 302 Found\r\nlocation: http://b.test/\r\n\r\n'],
		['is a close', undefined],
	]) {
		it(`fails, and hangs up, on an answer that ${String(what)}`, async () => {
			const proxy = await serveRaw((socket) => (answer ? socket.write(answer) : socket.end()));
			const error = await proxyFailure(behind(proxy).call('http://a.test/'));
			expect(error.cause.cause ?? {}).not.to.have.property('rawPacket');
			await proxy.closed();
		});
	}

	it('blames a proxy that stays silent until the deadline, and hangs up', async () => {
		const proxy = await serveRaw(() => {});
		const calling = behind(proxy).call('https://a.test/', { timeoutMs: 100 });
		await failure(calling, { code: 'fetch_timeout', reason: 'proxy', retryable: true });
		await proxy.closed();
	});

	it('lets a process end while its tunnels are kept', async () => {
		const [proxy, server] = [await serveProxy({ tls: forNames }), await serve(undefined, { tls: forNames })];
		const options = { publicOnly: false, proxy: { url: urlOf(proxy) }, tls: [trusting('*.test')] };
		const program = `
			import { createGuardedFetch } from '${new URL('../../../../dist/utility/fetch/guardedFetch.js', import.meta.url).href}';
			const fetch = createGuardedFetch({ ...${JSON.stringify(options)}, resolve: async () => ['127.0.0.1'] });
			for (const _ of [1, 2]) console.log(await (await fetch('${server.at('a.test')}')).text());`;
		const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program]);
		expect([stdout, proxy.connections]).to.deep.equal(['ok\nok\n', 1]);
	});
});
