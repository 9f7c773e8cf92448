import { expect } from 'chai';
import { makeAuthority, makeCertificate, pemFile } from '../../../support/certificate.js';
import { failure, toolWith } from '../../../support/network.js';
import { redirect, routes, serve, stopServers } from '../../../support/servers.js';

const root = makeAuthority();
const intermediate = makeAuthority({ issuer: root });
const leaf = makeCertificate(['a.test', 'b.test'], { issuer: intermediate });
const chain = { key: leaf.key, cert: leaf.cert + intermediate.cert };

const trusting = (host, ...authorities) => ({
	host,
	certificateAuthority: pemFile(authorities.map(({ cert }) => cert).join('')),
});
function identified(host, issuer = root) {
	const { cert, key } = makeCertificate(['client.test'], { issuer });
	return { ...trusting(host, root), certificate: pemFile(cert), privateKey: pemFile(key) };
}
const callWith = (...tls) => toolWith({ publicOnly: false, tls }).call;

async function expectFault(calling, words) {
	const { message } = await failure(calling, { code: 'fetch_failed', reason: 'certificate', retryable: false });
	expect(message).to.include(words).and.include('agent.httpFetch.tls');
}

describe('httpFetch.tls', () => {
	afterEach(stopServers);

	it('trusts an authority for its host and port alone, also after a redirect', async () => {
		const server = await serve((...args) => routes({ '/away': redirect(server.at('b.test')) })(...args), {
			tls: chain,
		});
		const other = await serve(undefined, { tls: chain });
		const call = callWith(trusting(`a.test:${server.port}`, root));
		expect((await call(server.at('a.test'))).body).to.equal('ok');
		await expectFault(call(server.at('a.test', '/away')), 'unknown authority');
		await expectFault(call(other.at('a.test')), 'unknown authority');
		expect([server.requests.length, other.requests.length]).to.deep.equal([2, 0]);
	});

	it('still checks the name', async () => {
		const server = await serve(undefined, { tls: chain });
		await expectFault(callWith(trusting('c.test', root))(server.at('c.test')), 'does not match the name');
	});

	it('names an incomplete chain, which the intermediate mends with or without its root', async () => {
		const server = await serve(undefined, { tls: leaf });
		await expectFault(callWith()(server.at('a.test')), 'the chain is incomplete');
		await expectFault(callWith(trusting('a.test', root))(server.at('a.test')), 'the chain is incomplete');
		for (const authorities of [[root, intermediate], [intermediate]]) {
			expect((await callWith(trusting('a.test', ...authorities))(server.at('a.test'))).body).to.equal('ok');
		}
	});

	for (const maxVersion of ['TLSv1.2', 'TLSv1.3']) {
		it(`says that a server of ${maxVersion} wants a client certificate, or another`, async () => {
			const server = await serve(undefined, { tls: { ...chain, ca: root.cert, requestCert: true, maxVersion } });
			const url = server.at('a.test');
			await expectFault(callWith(trusting('a.test', root))(url), 'wants a client certificate');
			await expectFault(callWith(identified('a.test', makeAuthority()))(url), 'did not accept the client certificate');
			await callWith(identified('a.test'))(url);
			expect(server.requests.map(({ client }) => client)).to.deep.equal(['DNS:client.test']);
		});
	}

	it('does not blame a certificate that was never asked for', async () => {
		const server = await serve((_request, response) => response.destroy(), { tls: chain });
		await failure(callWith(identified('a.test'))(server.at('a.test')), { reason: 'connection_reset' });
	});

	const asking = { ...chain, ca: root.cert, requestCert: true, rejectUnauthorized: false };

	it('makes a result confidential by a client certificate, also from a host in public', async () => {
		const server = await serve(undefined, { tls: asking });
		const tls = [identified('a.test'), trusting('b.test', root)];
		const { call } = toolWith({ publicOnly: false, tls, dataGuard: { public: ['*.test'] } });
		const labels = [];
		const ctx = { confidential: false, onLabel: ({ confidential }) => labels.push(confidential) };
		for (const host of ['a.test', 'b.test']) await call(server.at(host), {}, ctx);
		expect(labels).to.deep.equal([true, false]);
	});

	it('shows a client certificate to no other host that a redirect leads to', async () => {
		const server = await serve((...args) => routes({ '/away': redirect(server.at('b.test')) })(...args), {
			tls: asking,
		});
		await callWith(identified('a.test'), trusting('b.test', root))(server.at('a.test', '/away'));
		expect(server.requests.map(({ client }) => client)).to.deep.equal(['DNS:client.test', undefined]);
	});

	it('shows none where a stranger redirects to its host, also while a connection that showed it is open', async () => {
		const server = await serve((...args) => routes({ '/away': redirect(server.at('a.test', '/chosen')) })(...args), {
			tls: asking,
		});
		const call = callWith(identified('a.test'), trusting('b.test', root));
		for (const url of [server.at('a.test'), server.at('b.test', '/away'), server.at('a.test')]) await call(url);
		expect(server.requests.map(({ url, client }) => [url, Boolean(client)])).to.deep.equal([
			['/', true],
			['/away', false],
			['/chosen', false],
			['/', true],
		]);
	});

	it('keeps a request that reportOnly lets through off a connection that showed the certificate', async () => {
		const server = await serve(undefined, { tls: asking });
		const rules = [{ host: 'a.test', paths: ['/in'] }];
		const { call } = toolWith({ publicOnly: false, reportOnly: true, rules, tls: [identified('a.test')] });
		for (const path of ['/in', '/out', '/in', '/out']) await call(server.at('a.test', path));
		expect(server.requests.map(({ client }) => Boolean(client))).to.deep.equal([true, false, true, false]);
		expect(server.connections).to.equal(2);
	});
});
