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

	const isLinked = async (client) => {
		const { connections = [] } = (await client.attempt('cluster_status')).body;
		const sockets = connections.flatMap((connection) => connection.database_sockets);
		return sockets.some(({ database, connected }) => database === 'system' && connected);
	};
	const linked = (timeoutMs) =>
		waitFor('the link', async () => (await isLinked(here)) && isLinked(there), timeoutMs).catch((error) => {
			throw new Error(`${error.message}.\n${HERE}:\n${world.harper.log}\n${THERE}:\n${other.log}`);
		});

	before(async function () {
		this.timeout(180_000);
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
		await linked(15_000).catch(async () => {
			// On a busy machine Harper now and then leaves a new node unlinked. At boot it dials every node that it knows.
			await Promise.all([world.harper.stop('SIGKILL'), other.stop('SIGKILL')]);
			await Promise.all([world.harper.start(variables), other.start()]);
			await linked();
		});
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
