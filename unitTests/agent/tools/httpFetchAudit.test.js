import { expect } from 'chai';
import { failure, refusal, toolWith } from '../../support/network.js';
import { redirect, reply, routes, serve, stopServers } from '../../support/servers.js';

function audited(config, options) {
	const calls = [];
	const audit = (ctx) => {
		const records = [];
		calls.push({ ctx, records });
		return async (record) => void records.push(record);
	};
	return { ...toolWith(config, { ...options, audit }), calls, last: () => calls.at(-1).records.at(-1) };
}

describe('the audit seam', () => {
	afterEach(stopServers);

	it('gets a record before each hop and at the end, with no body, header value or query value', async () => {
		const server = await serve(routes({ '/': redirect('/end?aHVudGVyMg==&hunter2', 307), '/end': reply('hunter2') }));
		const { call, calls, last } = audited({ allow: ['*.test'] });
		const args = { method: 'PUT', body: 'hunter2', headers: { a: 'hunter2' } };
		await call(server.at('a.test', '/?key=hunter2#hunter2'), args, { toolCallId: 'call-1' });

		expect(calls.map(({ ctx }) => ctx.toolCallId)).to.deep.equal(['call-1']);
		expect(calls[0].records.map(({ error }) => error)).to.deep.equal(['unfinished', 'unfinished', undefined]);
		expect(last()).to.deep.include({
			method: 'PUT',
			decision: 'allowed',
			rule: '*.test',
			hops: [
				{ method: 'PUT', url: server.at('a.test', '/?key=***'), address: '127.0.0.1', status: 307 },
				{ method: 'PUT', url: server.at('a.test', '/end?***&***'), address: '127.0.0.1', status: 200 },
			],
		});
		for (const bytes of [last().bytesSent, last().bytesReceived]) expect(bytes).to.be.within(200, 1000);
		expect(JSON.stringify(calls)).not.to.include('hunter2');
	});

	it('tells the operator the rule and the address behind a refusal', async () => {
		const { call, last } = audited({ publicOnly: false, deny: ['10.0.0.0/8'] }, { names: { 'a.test': ['10.1.2.3'] } });
		await refusal(call('http://a.test/'), 'denied');
		expect(last()).to.include({ decision: 'refused', reason: 'denied', rule: '10.0.0.0/8', error: 'url_forbidden' });
		expect(last().hops[0].address).to.equal('10.1.2.3');
	});

	it('records where an invalid call meant to go, without its password', async () => {
		const { call, last } = audited();
		await failure(call('http://me:hunter2@a.test/a', { method: 'hunter2' }));
		expect(last()).to.include({ decision: 'refused', reason: 'validation_error', method: 'OTHER' });
		expect(last().hops[0].url).to.equal('http://a.test/a');
	});

	it('records a later page, and a call that an operator declined, as sending nothing', async () => {
		const server = await serve();
		const { tool, call, last } = audited();
		await call(server.url(), { maxChars: 1 });
		await call(server.url(), { offset: 1 });
		expect(last()).to.include({ decision: 'allowed', offset: 1, bytesSent: 0 });
		await tool.declined({ url: server.url(), method: 'post' }, {}, 'declined');
		expect(last()).to.include({ decision: 'refused', reason: 'declined', method: 'POST', bytesSent: 0 });
	});

	it('stops a request that it cannot record', async () => {
		const server = await serve();
		const { call } = toolWith(true, { audit: () => () => Promise.reject(new Error('the disk is full')) });
		expect((await failure(call(server.url()), { code: 'fetch_failed' })).message).to.include('the disk is full');
		expect(server.connections).to.equal(0);
	});

	it('does not cost the caller a result when only the last record fails', async () => {
		const server = await serve();
		const audit = () => (record) => (record.error ? Promise.resolve() : Promise.reject(new Error('full')));
		expect((await toolWith(true, { audit }).call(server.url())).body).to.equal('ok');
	});

	it('cannot hold a call for ever by stalling', async () => {
		const server = await serve();
		const { call } = toolWith(true, { audit: () => () => new Promise(() => {}) });
		await failure(call(server.url(), { timeoutMs: 20 }), { code: 'fetch_timeout' });
		expect(server.connections).to.equal(0);
	});
});
