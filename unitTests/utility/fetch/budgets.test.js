import { mock } from 'node:test';
import { expect } from 'chai';
import { HostBudget } from '../../../utility/gate/budgets.ts';
import { targetAt } from '../../../utility/gate/policy/target.ts';
import { failure, refusal, toolWith } from '../../support/network.js';
import { redirect, reply, routes, serve, stopServers } from '../../support/servers.js';

const SPENT = { code: 'url_forbidden', reason: 'host_budget', retryable: true };
const perMinute = (limit, rest) => ({ publicOnly: false, maxHostCallsPerMinute: limit, ...rest });

describe('budgets', () => {
	afterEach(stopServers);
	afterEach(() => mock.restoreAll());

	for (const budget of ['maxHostCallsPerMinute', 'maxSessionCalls']) {
		it(`hold ${budget} under calls at the same moment`, async () => {
			const server = await serve();
			const { call } = toolWith({ publicOnly: false, [budget]: 5 }, { audit: () => async () => {} });
			const results = await Promise.allSettled(Array.from({ length: 40 }, () => call(server.at('a.test'))));
			expect([results.filter(({ value }) => value).length, server.requests.length]).to.deep.equal([5, 5]);
		});
	}

	it('count hops across conversations, for each host, and say that waiting helps', async () => {
		const server = await serve(routes({ '/': redirect('/end') }));
		const { call } = toolWith(perMinute(3));
		await call(server.at('a.test'));
		const { message } = await failure(call(server.at('A.test.'), {}, { sessionId: 'two' }), SPENT);
		expect(message)
			.to.include('agent.httpFetch.maxHostCallsPerMinute')
			.and.match(/\d+ seconds/);
		expect(server.requests).to.have.length(3);
		expect((await call(server.at('b.test'))).status).to.equal(200);
	});

	it("spend nothing of a host's on a call that is refused, by its URL or by its address", async () => {
		const server = await serve();
		const answers = [['127.0.0.2'], []];
		const policy = perMinute(1, { deny: ['127.0.0.2'], methods: ['GET', 'PUT'], approve: ['PUT'] });
		const { call } = toolWith(policy, { names: { 'a.test': () => answers.shift() ?? ['127.0.0.1'] } });
		const url = server.at('a.test');
		await refusal(call(url), 'denied');
		await failure(call(url), { code: 'url_unresolvable' });
		await refusal(call(url, { method: 'POST' }), 'method');
		await refusal(call(url, { method: 'PUT' }), 'approval_required');
		expect((await call(url)).status).to.equal(200);
		await failure(call(url), SPENT);
	});

	it('slide over the minute, and make a new host wait while 100,000 others are in use', () => {
		let now = 0;
		mock.method(performance, 'now', () => now);
		const budget = new HostBudget(2);
		const [host, mapped] = [targetAt('10.0.0.1', 80), targetAt('[::ffff:a00:1]', 443)];
		for (now of [10_000, 50_000]) budget.spend(host);
		const waits = [50_000, 69_999, 70_000].map((time) => ((now = time), budget.waitMs(mapped)));
		expect(waits).to.deep.equal([20_000, 1, 0]);

		mock.restoreAll();
		for (let index = 0; index < 100_000; index++) budget.spend({ host: `host${index}.test` });
		mock.method(performance, 'now', () => now);
		expect(budget.waitMs({ host: 'new.test' })).to.be.above(0);
		now = 1e9;
		expect(budget.waitMs({ host: 'new.test' })).to.equal(0);
	});

	it('give each conversation its own calls, and count neither later pages nor the operator', async () => {
		const server = await serve(reply('abcd'));
		const { call } = toolWith({ publicOnly: false, maxSessionCalls: 1 });
		await call(server.url(), { maxChars: 2 });
		await refusal(call(server.url('/other')), 'session_budget');
		expect((await call(server.url(), { offset: 2 })).body).to.equal('cd');
		for (const ctx of [{ sessionId: 'two' }, { operator: true }]) await call(server.url(), {}, ctx);
		expect(server.requests).to.have.length(3);
	});
});
