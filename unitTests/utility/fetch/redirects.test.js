import { expect } from 'chai';
import { METHODS } from '../../../utility/config/options.ts';
import { failure, refusal, toolWith } from '../../support/network.js';
import { endless, redirect, reply, routes, serve, serveRaw, stopServers } from '../../support/servers.js';

const STRICT = { publicOnly: false, strictRedirects: true };
const SECRETS = [
	'authorization',
	'x-proxy-authorization',
	'cookie',
	'x-team-key',
	'x-csrf-token',
	'x-secret',
	'session-id',
];
const HEADERS = Object.fromEntries([...SECRETS, 'x-plain'].map((name) => [name, 'value']));
const AUTH = { type: 'header', name: 'X-Badge', value: 'value' };
const callerHeaders = ({ headers }) => Object.keys(headers).filter((name) => headers[name] === 'value');

describe('redirects', () => {
	afterEach(stopServers);

	for (const status of [300, 301, 302, 303, 304, 305, 307, 308]) {
		it(`treats ${status} as native fetch does, for every method, on the same origin and across`, async () => {
			const b = await serve();
			const a = await serve(
				routes({
					'/same': redirect('/end', status),
					'/across': redirect(b.url('/end'), status),
					'/nowhere': reply('', {}, status),
				})
			);
			const sent = { authorization: 'a', 'content-type': 'text/x', 'content-language': 'en', 'x-plain': 'p' };
			const compared = [...Object.keys(sent), 'content-length', 'host'];
			const arrived = () =>
				[...a.requests.splice(0), ...b.requests.splice(0)].map(({ method, url, body, headers }) => [
					method,
					url,
					body,
					compared.map((name) => headers[name]),
				]);
			const { call } = toolWith();
			for (const method of METHODS) {
				for (const path of ['/same', '/across', '/nowhere']) {
					const request = { method, headers: sent, body: /GET|HEAD/.test(method) ? undefined : 'payload' };
					const response = await fetch(a.url(path), request);
					const native = [response.status, response.url, await response.text(), arrived()];
					const result = await call(a.url(path), request);
					expect([result.status, result.finalUrl, result.body, arrived()], `${method} ${path}`).to.deep.equal(native);
				}
			}
		});
	}

	it('refuses a hop outside the list, and the server there sees no connection', async () => {
		const b = await serve();
		const a = await serve(redirect(b.url()));
		const { message } = await refusal(toolWith({ allow: [a.host] }).call(a.url()), 'not_allowed');
		expect(message).to.include(b.host).and.include('agent.httpFetch.allow');
		expect([a.connections, b.connections]).to.deep.equal([1, 0]);
	});

	it("refuses Harper's operations port, directly and in a redirect", async () => {
		const operations = await serve();
		const a = await serve(redirect(operations.at('a.test'), 307));
		const { call } = toolWith(true, { operationsPorts: [operations.port] });
		await refusal(call(operations.url()), 'operations_port');
		const { message } = await refusal(call(a.url(), { method: 'POST', json: {} }), 'operations_port');
		expect(message).to.include('the request may have been received');
		expect(operations.connections).to.equal(0);
	});

	for (const [location, words] of [
		['http://169.254.169.254/latest', 'blocked by metadata-host policy'],
		['//[fe80::1]/', 'blocked by link-local policy'],
		['http://a.test:25/', 'a port of another protocol'],
		['file:///etc/passwd', 'requires an http(s) URL'],
		['http://me:hunter2@a.test/', 'takes no user name or password'],
		[`/${'a'.repeat(8192)}`, 'takes no url over 8192'],
		['http://[', 'could not parse redirect Location'],
		[['/one', '/two'], 'could not parse redirect Location'],
	]) {
		it(`does not follow ${String(location).slice(0, 30)}, even by default`, async () => {
			const a = await serve(redirect(location));
			const { call, dials } = toolWith();
			const { message } = await failure(call(a.url()), { retryable: false });
			expect(message).to.include(words).and.not.include('hunter2');
			expect([dials.length, a.requests.length]).to.deep.equal([1, 1]);
		});
	}

	it('checks the method that a redirect turns a request into', async () => {
		const a = await serve(redirect('/next', 303));
		await refusal(toolWith({ allow: [a.host], methods: ['POST'] }).call(a.url(), { method: 'POST' }), 'method');
		expect(a.requests).to.have.length(1);
	});

	it('drops secret headers when only the port changes, and does not bring them back', async () => {
		const b = await serve((...args) => redirect(a.url('/back'))(...args));
		const a = await serve(routes({ '/': redirect('/same'), '/same': redirect(b.url()) }));
		await toolWith().call(a.url(), { headers: HEADERS, auth: AUTH });
		expect(callerHeaders(a.requests[1])).to.have.members([...SECRETS, 'x-plain', 'x-badge']);
		expect([b.requests[0], a.requests[2]].map(callerHeaders)).to.deep.equal([['x-plain'], ['x-plain']]);
	});

	it('drops secret headers from https to http', async () => {
		const b = await serve();
		const a = await serve(redirect(b.at('a.test')), { tls: true });
		await toolWith().call(a.at('a.test'), { headers: HEADERS });
		expect(callerHeaders(b.requests[0])).to.deep.equal(['x-plain']);
	});

	it('reads raw bytes in Location as UTF-8', async () => {
		const b = await serve();
		const a = await serveRaw((socket) => socket.end(`HTTP/1.1 302 Found\r\nLocation: ${b.url('/größe')}\r\n\r\n`));
		await toolWith().call(a.url());
		expect(b.requests[0].url).to.equal('/gr%C3%B6%C3%9Fe');
	});

	it('stops after 20 redirects, or after maxRedirects', async () => {
		const a = await serve((request, response) =>
			(a.requests.length > 50 ? reply('ok') : redirect('/'))(request, response)
		);
		const { message } = await failure(toolWith().call(a.url()), { code: 'too_many_redirects', retryable: false });
		expect(message).to.include('stopped after 20 redirects');
		expect(a.requests.splice(0)).to.have.length(21);
		await failure(toolWith({ allow: [a.host], maxRedirects: 0 }).call(a.url()), { code: 'too_many_redirects' });
		expect(a.requests).to.have.length(1);
	});

	it('closes a redirect whose body never ends, whether it is refused, one too many or followed', async () => {
		const b = await serve();
		const a = await serve(endless({ location: b.url() }, 302));
		await refusal(toolWith({ allow: [a.host] }).call(a.url()), 'not_allowed');
		await failure(toolWith({ allow: [a.host], maxRedirects: 0 }).call(a.url()), { code: 'too_many_redirects' });
		expect((await toolWith().call(a.url())).body).to.equal('ok');
		await a.closed();
	});

	describe('with strictRedirects', () => {
		it('lets no header of the caller cross origins', async () => {
			const b = await serve();
			const a = await serve(routes({ '/': redirect('/same'), '/same': redirect(b.url()) }));
			await toolWith(STRICT).call(a.url(), { headers: { 'x-plain': 'value' } });
			expect([a.requests[1], b.requests[0]].map(callerHeaders)).to.deep.equal([['x-plain'], []]);
		});

		it('gives every method but GET the redirect itself', async () => {
			const a = await serve(routes({ '/': redirect('/end', 307) }));
			const statuses = [];
			for (const method of METHODS) statuses.push((await toolWith(STRICT).call(a.url(), { method })).status);
			expect(statuses).to.deep.equal([200, 307, 307, 307, 307, 307]);
		});
	});
});
