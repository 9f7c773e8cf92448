import { expect } from 'chai';
import { createModel } from '../../../agent/model/client.ts';
import { ServerError } from '../../../agent/model/errors.ts';
import { statedWaitMs, withRetries } from '../../../agent/model/retry.ts';
import { serveOnLoopback } from '../../../examples/loopback.ts';
import { waitFor } from '../../../examples/scratchHarper.ts';
import { rejection } from '../../support/network.js';
import { startScriptedModel } from '../support/scriptedModel.js';

describe("a server's bad minute", () => {
	let server;
	before(async () => (server = await startScriptedModel()));
	after(() => server.close());

	function ask(turns, { signal = new AbortController().signal, baseUrl = server.settings.baseUrl } = {}) {
		server.received.length = 0;
		server.decide = () => turns[server.received.length - 1] ?? 'Done.';
		const model = createModel({ model: 'm', baseUrl: new URL(baseUrl), requestTimeoutMs: 60_000 });
		return model.reply({ system: 's', messages: [{ role: 'user', content: 'Hi' }], tools: [], maxTokens: 9, signal });
	}
	const refusal = (status, error = 'busy', waitMs = 1) => ({
		status,
		headers: { 'retry-after-ms': String(waitMs) },
		raw: { error },
	});

	for (const [what, turn, requests] of [
		['a rate limit that asks for no real wait', refusal(429), 31],
		['an overloaded server that does too', refusal(529), 31],
		['a rate limit inside a successful response', refusal(200, { code: 429, message: 'Retry in 1ms' }), 31],
		['a fault of the server', refusal(500), 3],
		['a malformed tool call', refusal(400, { message: 'Failed to call a function.', code: 'tool_use_failed' }), 3],
		['an account without credit', refusal(429, { message: 'Quota', type: 'insufficient_quota' }), 1],
		['a wrong key', refusal(401), 1],
	]) {
		it(`is given ${requests} tries for ${what}`, async () => {
			expect(await ask(Array(requests - 1).fill(turn))).to.include({ content: 'Done.' });
			await rejection(ask(Array(requests).fill(turn)));
			expect(server.received).to.have.length(requests);
		});
	}

	it('keeps its retries for other faults through a rate limit', async () => {
		expect(await ask([...Array(5).fill(refusal(429)), refusal(502), refusal(502)])).to.include({ content: 'Done.' });
	});

	it("waits no less than the server's figure, and by itself where there is none", async () => {
		const start = performance.now();
		await ask([refusal(429, 'busy', 200), refusal(429, 'busy', '')]);
		expect(performance.now() - start).to.be.above(690);
	});

	it("ends at once, with the server's words, when the wait would pass requestTimeoutMs", async () => {
		const { message, status } = await rejection(ask([refusal(429, 'later', 61_000)]));
		expect([status, message].join()).to.match(/^429,.*requestTimeoutMs: 429 later$/);
	});

	it('stops waiting when the run is stopped, and sends no more', async () => {
		const stop = new AbortController();
		const failed = rejection(ask([refusal(429, 'busy', 30_000)], stop));
		await waitFor('the request', () => server.received.length === 1);
		stop.abort();
		expect((await failed).message).to.include('cancelled');

		const limited = () => Promise.reject(new ServerError(429, 'Try again in 30s'));
		const options = { signal: AbortSignal.timeout(10), endsAt: Infinity };
		expect((await rejection(withRetries(limited, options))).name).to.equal('AbortError');
	});

	it('sends again after a lost connection', async () => {
		const broken = await serveOnLoopback((request) => request.socket.destroy());
		await rejection(ask([], { baseUrl: broken.url })).finally(() => broken.close());
		expect(broken.requests).to.equal(3);
	});

	for (const [body, headers, ms] of [
		['', { 'retry-after': '7' }, 7000],
		['', { 'retry-after': '0' }, undefined],
		['', { 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }, undefined],
		[[{ error: { details: [{}, { '@type': 'google.rpc.RetryInfo', retryDelay: '6s' }] } }], {}, 6000],
		['Please try again in 1m2.5s. Visit the site for 5 more', {}, 62_500],
		['Please retry after 7 seconds.', {}, 7000],
		['Try again in 20ms', {}, 20],
		['Try again in 20 milliseconds', {}, 20],
	]) {
		it(`reads a wait of ${ms} in ${JSON.stringify([body, headers])}`, () => {
			expect(statedWaitMs(new ServerError(429, body, new Headers(headers)))).to.equal(ms);
		});
	}

	it('reads a wait that is a date', () => {
		const headers = new Headers({ 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() });
		expect(statedWaitMs(new ServerError(429, '', headers))).to.be.within(3_500_000, 3_600_000);
	});
});
