import { expect } from 'chai';
import { refusal, toolWith } from '../../support/network.js';
import { redirect, routes, serve, stopServers } from '../../support/servers.js';

const READ_ONLY = { publicOnly: false, methods: ['GET', 'HEAD'] };
const ASKING = { publicOnly: false, approve: ['POST'] };
const POST = { method: 'post', body: 'data' };
const APPROVED = { approved: true, approvedObjections: ['approve'] };

describe('methods and approve', () => {
	afterEach(stopServers);

	it('make a read-only tool, which approval does not widen', async () => {
		const server = await serve();
		const { call } = toolWith(READ_ONLY);
		for (const method of ['post', 'PUT', 'PATCH', 'DELETE'])
			await refusal(call(server.url(), { method }, APPROVED), 'method');
		expect(server.connections).to.equal(0);
		expect((await call(server.url())).status).to.equal(200);
	});

	it('each rule out method-override headers, which pass without them', async () => {
		const server = await serve();
		for (const name of ['X-HTTP-Method-Override', 'X-HTTP-Method', 'X-Method-Override', 'x_http_method_override']) {
			for (const config of [READ_ONLY, ASKING]) {
				await refusal(toolWith(config).call(server.url(), { headers: { [name]: 'DELETE' } }), 'method');
			}
		}
		expect(server.connections).to.equal(0);
		expect((await toolWith().call(server.url(), { headers: { 'X-HTTP-Method': 'DELETE' } })).status).to.equal(200);
	});

	it('send a method under approve only when it was approved', async () => {
		const server = await serve();
		const { call } = toolWith(ASKING);
		for (const ctx of [{}, { approved: 'yes' }]) await refusal(call(server.url(), POST, ctx), 'approval_required');
		expect(server.connections).to.equal(0);
		await call(server.url(), POST, APPROVED);
		expect(server.requests[0]).to.include({ method: 'POST', body: 'data' });
	});

	it('ask only about a request that nothing else refuses, and send nothing to ask', async () => {
		const { tool, dials } = toolWith(
			{ ...ASKING, deny: ['b.test', '127.0.0.2'] },
			{ names: { 'c.test': ['127.0.0.2'] } }
		);
		const ask = (url, args) => tool.approvalReason({ url, ...args }, {});
		expect(await ask('http://a.test/', POST)).to.include('POST to http://a.test needs approval');
		for (const [url, args] of [
			['http://a.test/', {}],
			['http://a.test/', { ...POST, offset: 5 }],
			['http://b.test/', POST],
			['http://c.test/', POST],
			['nonsense', POST],
		]) {
			expect(await ask(url, args), url).to.equal(undefined);
		}
		expect(dials).to.deep.equal([]);
	});

	it('keep an approved body on its origin, and return the redirect that leaves it', async () => {
		const b = await serve();
		const a = await serve(routes({ '/': redirect('/same', 307), '/same': redirect(b.url(), 307) }));
		const result = await toolWith(ASKING).call(a.url(), POST, APPROVED);
		expect([result.status, result.headers.location, a.requests[1].body]).to.deep.equal([307, b.url(), 'data']);
		expect(b.connections).to.equal(0);
	});

	it('follow an approved POST to another origin once it has become a GET', async () => {
		const b = await serve();
		const a = await serve(redirect(b.url(), 303));
		await toolWith(ASKING).call(a.url(), POST, APPROVED);
		expect(b.requests[0]).to.include({ method: 'GET', body: '' });
	});

	it('do not carry an approval to another origin', async () => {
		const b = await serve(redirect('/next', 303));
		const a = await serve(redirect(b.url(), 307));
		await refusal(toolWith({ ...ASKING, approve: ['GET'] }).call(a.url(), POST, APPROVED), 'approval_required');
		expect(b.requests.map(({ method }) => method)).to.deep.equal(['POST']);
	});

	it('do not let a redirect turn a free method into one that needs approval', async () => {
		const a = await serve(redirect('/next', 303));
		await refusal(toolWith({ ...ASKING, approve: ['GET'] }).call(a.url(), POST), 'approval_required');
		expect(a.requests).to.have.length(1);
	});
});
