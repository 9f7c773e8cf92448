import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
import { freePorts, serveOnLoopback } from '../examples/loopback.ts';
import { CHECKOUT, ScratchHarper, waitFor } from '../examples/scratchHarper.ts';
import { agentClient } from '../unitTests/agent/support/agentClient.js';
import { describeWithHarper } from './support/harper.js';

const [HERE, THERE] = ['127.0.0.1', '127.0.0.2'];
const STOP = { enabled: false, replicated: true };

describeWithHarper('two replicated nodes', (world) => {
	let other, site, httpFetch;
	const { client: here } = world;
	const there = agentClient((request) => other.operate(request));

	const isLinked = async (client) => {
		const { connections = [] } = (await client.attempt('cluster_status')).body;
		const sockets = connections.flatMap((connection) => connection.database_sockets);
		return sockets.some(({ database, connected }) => database === 'system' && connected);
	};

	before(async () => {
		const ports = await freePorts(2);
		const nodes = [HERE, THERE].map((hostname, index) => ({ hostname, url: `ws://${hostname}:${ports[index]}` }));
		// With add_node, the nodes exchange certificates and dial each other before either has loaded the new ones, so
		// the link depends on which comes first. Routes without TLS are there from the boot, and are dialled until they answer.
		const blocksOf = (node) => ({
			'threads.count': 1,
			replication: { ...node, port: new URL(node.url).host, securePort: null, databases: '*', routes: nodes },
		});
		site = await serveOnLoopback();
		httpFetch = { allow: [site.host] };
		other = new ScratchHarper(world.harper.password);
		const variables = { HARPER_SET_CONFIG: '{"agent":{"httpFetch":true}}' };
		await Promise.all([
			world.boot({ httpFetch }, { blocks: blocksOf(nodes[0]), variables }),
			other.install(THERE).then(() => {
				other.configure({ agent: { package: `file:${CHECKOUT}`, enabled: true, httpFetch }, ...blocksOf(nodes[1]) });
			}),
		]);
	});
	beforeEach(async () => {
		if (!(await other.isUp())) await other.start();
		await waitFor('the link', async () => (await isLinked(here)) && isLinked(there)).catch((error) => {
			throw new Error(`${error.message}.\n${HERE}:\n${world.harper.log}\n${THERE}:\n${other.log}`);
		});
		for (const node of [here, there]) await node.call('set_agent_config', { enabled: true });
	});
	after(() => Promise.all([other.remove(), site.close()]));

	it('each keep their own policy, and a true in HARPER_SET_CONFIG leaves the one in the file', async () => {
		expect((await here.call('get_agent_config')).httpFetch).to.equal(true);
		expect((await there.call('get_agent_config')).httpFetch).to.deep.equal(httpFetch);
		expect(parse(readFileSync(world.harper.configPath, 'utf8')).agent.httpFetch).to.deep.equal(httpFetch);
	});

	it('stop together, which cuts off a request of the other, whose log names who did it', async () => {
		const hanging = there.attempt('agent_http_fetch', { url: site.url });
		await waitFor('the request', () => site.requests === 1);
		// Harper connects before it has copied the tables, and this record shows that it has.
		await waitFor('its record', async () => (await here.call('list_agent_fetches')).fetches.length > 0);
		expect(await here.call('set_agent_config', STOP)).to.deep.include({
			enabled: false,
			replicated: [{ node: THERE }],
		});
		expect(await there.call('get_agent_config')).to.include({ enabled: false });
		expect((await hanging).status).to.equal(409);
		await waitFor('the name in the log', () => other.log.includes(`admin on ${HERE}`), 10_000);
	});

	it('say which one did not answer, which stops once the order reaches it', async () => {
		await other.stop('SIGKILL');
		const { enabled, replicated } = await here.call('set_agent_config', STOP);
		expect([enabled, replicated.length, replicated[0].node]).to.deep.equal([false, 1, THERE]);
		expect(replicated[0].error).to.include('did not answer');
		await other.start();
		await waitFor('the late stop', async () => !(await there.call('get_agent_config')).enabled);
	});
});
