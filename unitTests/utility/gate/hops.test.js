import { expect } from 'chai';
import { retryAfterMs } from '../../../utility/gate/retryAfter.ts';
import { failure, fetchWith, toolWith } from '../../support/network.js';
import { redirect, reply, routes, serve, stopServers } from '../../support/servers.js';

const MODEL = { forModel: true };

function recording(config) {
	const records = [];
	const tool = toolWith({ publicOnly: false, ...config }, { audit: () => async (record) => void records.push(record) });
	return { ...tool, last: () => records.at(-1), statuses: () => records.at(-1).hops.map(({ status }) => status) };
}

/** Answers with each handler once, and then with `ok`. */
const inTurn =
	(...handlers) =>
	(...args) =>
		(handlers.shift() ?? reply('ok'))(...args);
const limited = (after = '0', status = 429) => reply('slow down', { 'retry-after': after }, status);
const hangUp = (_request, response) => response.destroy();

describe('the record and the host budget', () => {
	afterEach(stopServers);

	it('name a redirect that was held, which spends nothing', async () => {
		const outside = await serve();
		const inside = await serve(redirect(outside.url('/row?id=7')));
		const { call, last } = recording({ dataGuard: {}, maxHostCallsPerMinute: 2 });
		expect((await call(inside.url(), {}, { confidential: false })).status).to.equal(302);
		expect(last()).to.include({ decision: 'refused', reason: 'confidential_data', error: undefined, basis: 'clean' });
		expect(last().hops.map(({ url }) => url)).to.deep.equal([inside.url(), outside.url('')]);
		expect(outside.connections).to.equal(0);
		await call(outside.url(), {}, { confidential: false });
	});

	it('count a GET that is sent again on a stale connection', async () => {
		const server = await serve(inTurn(reply('ok'), hangUp, reply('ok'), hangUp));
		const { call, statuses } = recording({ maxHostCallsPerMinute: 4 });
		await call(server.url());
		await call(server.url());
		expect(statuses()).to.deep.equal([undefined, 200]);
		await failure(call(server.url()), { reason: 'host_budget' });
		expect(server.requests).to.have.length(4);
	});

	it('count a GET that is sent again with a new access token', async () => {
		let tokens = 0;
		const issuer = await serve((...args) => reply(JSON.stringify({ access_token: `token-${++tokens}` }))(...args));
		const api = await serve(inTurn(reply('no', {}, 401)));
		const client = { type: 'oauth2', tokenUrl: issuer.url(), clientId: 'app', clientSecret: 'open-sesame' };
		const { call, statuses } = recording({ credentials: [{ host: api.host, ...client }], maxHostCallsPerMinute: 2 });
		await call(api.url());
		expect(statuses()).to.deep.equal([401, 200]);
		await failure(call(api.url()), { reason: 'host_budget' });
	});
});

describe('a rate limit', () => {
	afterEach(stopServers);

	it("is waited out for a model's GET or HEAD, with each try in the record", async () => {
		for (const method of ['GET', 'HEAD']) {
			const times = [];
			const answer = inTurn(limited('0.2'), limited(new Date(0).toUTCString(), 503));
			const server = await serve((...args) => (times.push(performance.now()), answer(...args)));
			const { call, statuses } = recording();
			await call(server.url(), { method }, MODEL);
			expect(statuses()).to.deep.equal([429, 503, 200]);
			expect(times[1] - times[0]).to.be.above(190);
		}
	});

	it('is the result after `retries` tries more, over all hops, and tries are no redirects', async () => {
		for (const [retries, expected] of [
			[undefined, [429, 302, 429, 429]],
			[0, [429]],
		]) {
			const server = await serve(routes({ '/': inTurn(limited(), redirect('/next')), '/next': limited() }));
			const { call, statuses } = recording({ maxRedirects: 1, ...(retries === 0 && { retries }) });
			expect((await call(server.url(), {}, MODEL)).body).to.equal('slow down');
			expect(statuses()).to.deep.equal(expected);
		}
	});

	it('is the result for other callers and methods, and when the wait does not fit the deadline', async () => {
		const server = await serve(routes({ '/': limited(), '/long': limited('30'), '/post': redirect('/', 303) }));
		const { call } = recording();
		await call(server.url());
		await fetchWith().fetch(server.url());
		await call(server.url(), { method: 'PUT' }, MODEL);
		await call(server.url('/post'), { method: 'POST' }, MODEL);
		await call(server.url('/long'), {}, MODEL);
		expect(server.requests.map(({ url }) => url)).to.deep.equal(['/', '/', '/', '/post', '/', '/long']);
	});

	it("does not get a try past the host's budget", async () => {
		const server = await serve(limited());
		await failure(recording({ maxHostCallsPerMinute: 2 }).call(server.url(), {}, MODEL), { reason: 'host_budget' });
		expect(server.requests).to.have.length(2);
	});

	it('is waited for no longer after a stop', async () => {
		const stop = new AbortController();
		const server = await serve((...args) => (limited('20')(...args), setTimeout(() => stop.abort(), 100)));
		await failure(recording().call(server.url(), {}, { ...MODEL, signal: stop.signal }), { reason: 'cancelled' });
		expect(server.requests).to.have.length(1);
	});

	it("is read in seconds, or as a date in any of HTTP's forms on the server's clock", () => {
		const waitFor = (value, status = 429) =>
			retryAfterMs({ status, header: (name) => (name === 'date' ? 'Sun, 06 Nov 1994 08:49:30 GMT' : value) });
		const forms = ['7', 'Sun, 06 Nov 1994 08:49:37 GMT', 'Sunday, 06-Nov-94 08:49:37 GMT', 'Sun Nov  6 08:49:37 1994'];
		expect(forms.map((value) => waitFor(value))).to.deep.equal(Array(4).fill(7000));
		for (const value of [undefined, '', '-1', 'soon', '1e3', '5, 5', 'May 5'])
			expect(waitFor(value), value).to.equal(Infinity);
		expect(waitFor('7', 500)).to.equal(Infinity);
	});
});
