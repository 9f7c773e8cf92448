import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
import { freePorts, serveOnLoopback } from '../examples/loopback.ts';
import { CHECKOUT, ScratchHarper, waitFor } from '../examples/scratchHarper.ts';
import { agentClient } from '../unitTests/agent/support/agentClient.js';
import { describeWithHarper } from './support/harper.js';

const [HERE, THERE] = ['localhost', '127.0.0.1'];
const STOP = { enabled: false, replicated: true };

describeWithHarper('two replicated nodes', (world) => {
	let other, site, httpFetch;
	const { client: here } = world;
	const there = agentClient((request) => other.operate(request));
	const nodeAt = (hostname, port) => ({
		'threads.count': 1,
		replication: { hostname, url: `wss://${hostname}:${port}`, securePort: `127.0.0.1:${port}`, databases: '*' },
	});

	before(async () => {
		const { username, password } = world.harper;
		const ports = await freePorts(2);
		site = await serveOnLoopback();
		httpFetch = { allow: [site.host] };
		other = new ScratchHarper(password);
		const variables = { HARPER_SET_CONFIG: '{"agent":{"httpFetch":true}}' };
		await Promise.all([
			world.boot({ httpFetch }, { blocks: nodeAt(HERE, ports[0]), variables }),
			other.install(THERE).then(() => {
				other.configure({
					agent: { package: `file:${CHECKOUT}`, enabled: true, httpFetch },
					...nodeAt(THERE, ports[1]),
				});
				return other.start();
			}),
		]);
		const url = `wss://${THERE}:${ports[1]}`;
		await here.call('add_node', { hostname: THERE, url, verify_tls: false, authorization: { username, password } });
		for (const client of [here, there]) {
			await waitFor('the link', async () => {
				const { connections = [] } = (await client.attempt('cluster_status')).body;
				return connections[0]?.database_sockets.some(({ database, connected }) => database === 'system' && connected);
			});
		}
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
		expect(await here.call('set_agent_config', STOP)).to.deep.include({
			enabled: false,
			replicated: [{ node: THERE }],
		});
		expect(await there.call('get_agent_config')).to.include({ enabled: false });
		expect((await hanging).status).to.equal(409);
		await waitFor('the name in the log', () => other.log.includes(`admin on ${HERE}`), 10_000);
	});

	it('say which one did not answer, and the one that was asked stops all the same', async () => {
		await here.call('set_agent_config', { enabled: true });
		await other.stop('SIGKILL');
		const { enabled, replicated } = await here.call('set_agent_config', STOP);
		expect([enabled, replicated.length, replicated[0].node]).to.deep.equal([false, 1, THERE]);
		expect(replicated[0].error).to.include('did not answer');
	});
});
