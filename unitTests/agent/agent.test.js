import { expect } from 'chai';
import { startAgent } from '../../agent/agent.ts';
import { serveOnLoopback } from '../../examples/loopback.ts';
import { rejection } from '../support/network.js';

/** For what a real Harper 4 cannot be made to show: a host without workers, and tables that cannot be written. */
describe('the agent on a host whose disk is full', () => {
	let site;
	before(async () => (site = await serveOnLoopback()));
	after(() => site.close());

	async function start(httpFetch, root) {
		const operations = new Map();
		const errors = [];
		const host = {
			node: 'here',
			log: { notify() {}, warn() {}, error: (line) => errors.push(line) },
			table: () => ({ get() {}, put: () => Promise.reject(new Error('no space left')), scan: () => [] }),
			registerOperation: ({ name, execute }) => operations.set(name, execute),
		};
		const agent = { enabled: true, httpFetch };
		await startAgent(host, { root: { agent, ...root }, variables: {}, flags: [], problems: [] });
		return { errors, operate: (name, fields = {}) => operations.get(name)(fields) };
	}

	it('sends no request that it cannot record, and logs why', async () => {
		const { operate, errors } = await start(true);
		const { message } = await rejection(operate('agent_http_fetch', { url: site.url }));
		expect(message).to.include('no request leaves without a record');
		expect(site.connections).to.equal(0);
		expect(errors[0]).to.include('no space left');
	});

	it("knows the operations port from Harper's config", async () => {
		const { operate } = await start(true, { operationsApi: { network: { port: site.port } } });
		expect(await operate('explain_agent_fetch', { url: site.url })).to.include({ reason: 'operations_port' });
	});

	it('masks a secret that is written out in the policy', async () => {
		const credentials = [{ host: site.host, type: 'bearer', token: 'hunter2' }];
		const { operate } = await start({ allow: [site.host], credentials });
		expect(JSON.stringify(await operate('get_agent_config')))
			.to.include('bearer')
			.and.not.include('hunter2');
	});
});
