import { getEventListeners } from 'node:events';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { failure, toolWith } from '../../support/network.js';
import { drip, page, redirect, serve, serveRaw, stopServers } from '../../support/servers.js';

const TIMEOUT = { code: 'fetch_timeout', retryable: true };
const CANCELLED = { code: 'fetch_failed', reason: 'cancelled', retryable: false };
const silence = () => {};

describe('the deadline', () => {
	afterEach(stopServers);

	it('covers a resolver that never answers, and a late answer opens no socket', async () => {
		const server = await serve();
		let answer;
		const { call, dials } = toolWith(true, { names: { 'a.test': () => new Promise((resolve) => (answer = resolve)) } });
		const { message } = await failure(call(server.at('a.test'), { timeoutMs: 100 }), TIMEOUT);
		expect(message).to.include('timed out after 100ms');
		answer(['127.0.0.1']);
		await nextTurn();
		expect([dials.length, server.connections]).to.deep.equal([0, 0]);
	});

	for (const [what, start, scheme] of [
		['a TLS handshake that stalls', () => serveRaw(silence), 'https'],
		['headers that never come', () => serve(silence), 'http'],
		['a body that drips', () => serve(drip), 'http'],
	]) {
		it(`covers ${String(what)}, and closes the connection`, async () => {
			const server = await start();
			await failure(toolWith().call(`${String(scheme)}://${server.host}/`, { timeoutMs: 150 }), TIMEOUT);
			await server.closed();
		});
	}

	it('is one for all the hops', async () => {
		const server = await serve((...args) => void sleep(40).then(() => redirect('/')(...args)));
		await failure(toolWith().call(server.url(), { timeoutMs: 150 }), TIMEOUT);
	});

	it("is the policy's when that is below the default", async () => {
		const server = await serve(silence);
		const { message } = await failure(toolWith({ allow: [server.host], timeoutMs: 50 }).call(server.url()), TIMEOUT);
		expect(message).to.include('after 50ms');
	});

	it('does not invite a second POST', async () => {
		const server = await serve((request, response) => request.method === 'GET' && response.end());
		const { call } = toolWith();
		// On an open connection the POST leaves at once, however slow the machine.
		await call(server.url());
		await nextTurn();
		const { message } = await failure(call(server.url(), { method: 'POST', timeoutMs: 200 }), {
			...TIMEOUT,
			retryable: false,
		});
		expect(message).to.include('the request may have been received');
	});

	it("ends at the caller's abort, in mid-body", async () => {
		const controller = new AbortController();
		const server = await serve((...args) => {
			drip(...args);
			setTimeout(() => controller.abort('stop'), 20);
		});
		const error = await failure(toolWith().call(server.url(), {}, { signal: controller.signal }), CANCELLED);
		expect(error.cause).to.equal('stop');
		await server.closed();
	});

	it("ends at the caller's abort, while the page converts", async () => {
		const controller = new AbortController();
		const html = page('<p>a<b>b</b>'.repeat(400_000));
		const server = await serve((request, response) => html(request, response.setHeader('connection', 'close')));
		const calling = toolWith().call(server.url(), { maxBytes: 5e6 }, { signal: controller.signal });
		while (server.connections === 0) await nextTurn();
		await server.closed();
		await sleep(20);
		controller.abort();
		await failure(calling, CANCELLED);
	});

	it('sends nothing when the caller has aborted already', async () => {
		const server = await serve();
		const { call, lookups } = toolWith();
		await failure(call(server.at('a.test'), {}, { signal: AbortSignal.abort() }), CANCELLED);
		expect([lookups.length, server.connections]).to.deep.equal([0, 0]);
	});

	it("leaves no listener on the caller's signal", async () => {
		const server = await serve();
		const { signal } = new AbortController();
		const { call } = toolWith({ allow: [server.host] });
		await call(server.url(), {}, { signal });
		await failure(call('http://b.test/', {}, { signal }));
		expect(getEventListeners(signal, 'abort')).to.deep.equal([]);
	});
});
