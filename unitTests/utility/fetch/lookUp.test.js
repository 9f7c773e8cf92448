import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { errorWithCode, failure, refusal, toolWith } from '../../support/network.js';
import { redirect, reply, serve, serveOrSkip, stopServers } from '../../support/servers.js';

const PUBLIC = { publicOnly: true };
const DENY_SECOND = { publicOnly: false, deny: ['127.0.0.2'] };

describe('the check on each connection', () => {
	afterEach(stopServers);

	for (const tls of [false, true]) {
		const scheme = tls ? 'https' : 'http';

		for (const route of ['directly', 'through a redirect']) {
			it(`never reaches a name's later, denied answer over ${scheme}, ${route}`, async function () {
				const first = await serve(reply('first', { connection: 'close' }), { tls });
				const second = await serveOrSkip(this, reply('second'), { tls, address: '127.0.0.2', port: first.port });
				const url = route === 'directly' ? first.at('a.test') : (await serve(redirect(first.at('a.test')))).url();
				const answers = ['127.0.0.1'];
				const { call, lookups } = toolWith(DENY_SECOND, { names: { 'a.test': () => [answers.pop() ?? '127.0.0.2'] } });

				expect((await call(url)).body).to.equal('first');
				expect(lookups).to.deep.equal(['a.test']);
				await refusal(call(url), 'denied');
				expect([first.connections, second.connections]).to.deep.equal([1, 0]);
			});
		}

		it(`refuses loopback under publicOnly over ${scheme}, as a literal and behind a name`, async () => {
			const server = await serve(undefined, { tls });
			const { call } = toolWith(PUBLIC);
			for (const host of ['127.0.0.1', '127.1', '[::ffff:127.0.0.1]', 'a.test']) {
				await refusal(call(server.at(host)), 'private_address');
			}
			expect(server.connections).to.equal(0);
			const excepted = toolWith({ ...PUBLIC, allowPrivate: [server.host] });
			expect((await excepted.call(server.url())).body).to.equal('ok');
		});
	}

	it('keeps the name in Host and SNI', async () => {
		const server = await serve(undefined, { tls: true });
		await toolWith().call(server.at('a.test'));
		expect(server.requests[0].servername).to.equal('a.test');
		expect(server.requests[0].headers.host).to.equal(`a.test:${server.port}`);
	});

	it('dials exactly the addresses that it checked', async () => {
		const { call, dials } = toolWith(PUBLIC, { names: { 'a.test': ['8.8.8.8', '2600::1'] } });
		await failure(call('https://a.test/'), { code: 'fetch_failed' });
		expect(dials).to.deep.equal([{ host: 'a.test', port: 443, addresses: ['8.8.8.8', '2600::1'] }]);
	});

	it('goes on to the next address when the first does not answer', async function () {
		const server = await serve();
		await (await serveOrSkip(this, undefined, { address: '127.0.0.2', port: server.port })).stop();
		const { call } = toolWith(true, { names: { 'a.test': ['127.0.0.2', '127.0.0.1'] } });
		expect((await call(server.at('a.test'))).body).to.equal('ok');
	});

	it('reaches IPv6 loopback', async function () {
		const server = await serveOrSkip(this, reply('six'), { address: '::1' });
		expect((await toolWith({ allow: [server.host] }).call(server.url())).body).to.equal('six');
	});

	it('refuses a name for one bad answer among good ones', async () => {
		const server = await serve();
		const { call } = toolWith(DENY_SECOND, { names: { 'a.test': ['127.0.0.1', '127.0.0.2'] } });
		await refusal(call(server.at('a.test')), 'denied');
		expect(server.connections).to.equal(0);
	});

	for (const [answer, reason, words] of [
		['169.254.169.254', 'metadata', 'blocked by metadata-host policy'],
		['169.254.170.2', 'link_local', 'blocked by link-local policy'],
		['0.0.0.0', 'unspecified', 'an unspecified address'],
		['10.1.2.3', 'private_address', 'resolves to a private address'],
		['not an address', 'invalid', 'is not an address'],
	]) {
		it(`refuses a listed name that answers ${answer}, and tells the model only the class`, async () => {
			const { call, dials } = toolWith({ ...PUBLIC, allow: ['wiki.test'] }, { names: { 'wiki.test': [answer] } });
			const error = await refusal(call('http://wiki.test/'), reason);
			expect(error.message).to.include(words);
			if (reason !== 'invalid') expect(JSON.stringify([error, error.stack, error.cause])).not.to.include(answer);
			expect(dials).to.deep.equal([]);
		});
	}

	it('refuses another name or an address that leads to the proxy', async () => {
		const names = { 'proxy.test': ['10.0.0.1'], 'alias.test': ['10.0.0.1'] };
		const { call, dials } = toolWith({ publicOnly: false, proxy: { url: 'http://proxy.test:3128' } }, { names });
		for (const host of ['alias.test', '10.0.0.1']) await refusal(call(`http://${host}:3128/`), 'proxy_address');
		expect(dials).to.deep.equal([]);
	});

	it('never looks up a name that it refuses', async () => {
		const { call, lookups } = toolWith({ allow: ['docs.test', '*.docs.test'], deny: ['ads.docs.test'] });
		const { message } = await refusal(call('https://docs.test.other.test/?q=secret'), 'not_allowed');
		expect(message)
			.to.include('docs.test.other.test:443')
			.and.include('agent.httpFetch.allow')
			.and.not.include('secret');
		await refusal(call('http://mydocs.test/'), 'not_allowed');
		await refusal(call('http://ADS.docs.test./'), 'denied');
		await refusal(call('http://metadata.google.internal/'), 'metadata');
		expect(lookups).to.deep.equal([]);
	});

	it('rejects each of many refused calls at once, and goes on working', async () => {
		const server = await serve();
		const { call, dials } = toolWith(DENY_SECOND, { names: { 'b.test': ['127.0.0.2'], 'empty.test': [] } });
		const hosts = ['b.test', '127.0.0.2', 'empty.test'];
		const errors = await Promise.all(
			Array.from({ length: 300 }, (_, index) => failure(call(server.at(hosts[index % 3]))))
		);
		await nextTurn();
		expect(errors.filter(({ code }) => code === 'url_forbidden')).to.have.length(200);
		expect(dials).to.deep.equal([]);
		expect((await call(server.at('a.test'))).body).to.equal('ok');
	});

	it("does not lend one policy's connection to another", async () => {
		const server = await serve();
		await toolWith().call(server.at('a.test'));
		await refusal(toolWith(PUBLIC).call(server.at('a.test')), 'private_address');
		expect(server.requests).to.have.length(1);
	});

	it('tells a missing name from a lookup that may work later', async () => {
		const failing = (code) => () => Promise.reject(errorWithCode(code));
		const { call } = toolWith(true, { names: { gone: failing('ENOTFOUND'), empty: [], busy: failing('EAI_AGAIN') } });
		for (const host of ['gone', 'empty']) {
			const { message } = await failure(call(`http://${host}/`), { code: 'url_unresolvable', host, retryable: false });
			expect(message).to.include('no such name');
		}
		await failure(call('http://busy/'), { code: 'url_unresolvable', retryable: true });
	});
});
