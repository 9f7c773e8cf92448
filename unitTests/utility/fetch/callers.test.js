import { expect } from 'chai';
import { failure, fetchWith, refusal, toolWith } from '../../support/network.js';
import { redirect, serve, stopServers } from '../../support/servers.js';

const guarded = (dataGuard) => ({ publicOnly: false, dataGuard });

describe('a caller without a stored conversation', () => {
	afterEach(stopServers);

	for (const action of ['approve', 'refuse']) {
		it(`counts as having read something under ${action}, unless it says otherwise`, async () => {
			const server = await serve();
			const url = server.at('a.test');
			const { call, lookups } = toolWith(guarded({ action }));
			for (const ctx of [{}, { confidential: true }, { confidential: 0 }])
				await refusal(call(url, {}, ctx), 'confidential_data');
			await refusal(fetchWith(guarded({ action })).fetch(url), 'confidential_data');
			expect([lookups, server.connections]).to.deep.equal([[], 0]);

			const labels = [];
			await call(url, {}, { confidential: false, onLabel: (label) => labels.push(label) });
			expect(labels).to.deep.equal([{ confidential: true }]);
			let hasRead = false;
			const { fetch } = fetchWith({ ...guarded({ action }), confidential: () => hasRead });
			expect((await fetch(url)).status).to.equal(200);
			hasRead = true;
			await refusal(fetch(url), 'confidential_data');
		});
	}

	it('gets no further under refuse by claiming an approval', async () => {
		const server = await serve();
		await refusal(
			toolWith(guarded({ action: 'refuse' })).call(
				server.url(),
				{},
				{ approved: true, approvedObjections: ['dataGuard'] }
			),
			'confidential_data'
		);
		expect(
			(await toolWith(guarded({})).call(server.url(), {}, { approved: true, approvedObjections: ['dataGuard'] })).status
		).to.equal(200);
	});

	it('gets a held redirect as a response that it can read', async () => {
		const server = await serve(redirect('http://b.test/'));
		const { fetch, lookups } = fetchWith(guarded({ sendTo: [server.host] }));
		const response = await fetch(server.url());
		expect([response.status, await response.text(), lookups]).to.deep.equal([302, 'moved', []]);
	});

	it('is told by explain and the description what each setting does', async () => {
		const { tool, lookups } = toolWith({
			...guarded({ sendTo: ['b.test'] }),
			rules: [{ host: 'a.test', paths: ['/a/**'], methods: ['GET'] }],
			maxSessionCalls: 7,
			maxHostCallsPerMinute: 9,
		});
		const after = await tool.explain('http://a.test/a', 'GET', { confidential: true });
		expect([after.reason, after.needsApproval, lookups]).to.deep.equal(['confidential_data', true, []]);
		expect(await tool.explain('http://a.test/a')).to.deep.equal({
			allowed: true,
			addresses: ['127.0.0.1'],
			rules: ['GET on /a/**'],
			budgets: { maxSessionCalls: 7, maxHostCallsPerMinute: 9 },
			dataGuard: { afterReading: 'ask', confidential: true },
		});
		expect(tool.def.description).to.match(
			/a\.test: GET on \/a\/\*\*.*approval \(dataGuard\).*b\.test.* 7 calls.* 9 requests/
		);
	});

	it('can send proxy-authorization through createGuardedFetch, and in no spelling through the tool', async () => {
		const server = await serve();
		for (const args of [
			{ headers: { 'Proxy-Authorization': 'a' } },
			{ headers: { proxy_authorization: 'a' } },
			{ auth: { type: 'header', name: 'proxy-authorization', value: 'a' } },
		]) {
			await failure(toolWith().call(server.url(), args), { code: 'validation_error' });
		}
		await fetchWith().fetch(server.url(), { headers: { 'proxy-authorization': 'a' } });
		expect(server.requests.map(({ headers }) => headers['proxy-authorization'])).to.deep.equal(['a']);
	});
});
