import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
import { freePorts, serveOnLoopback } from '../examples/loopback.ts';
import { CHECKOUT, ScratchHarper, waitFor } from '../examples/scratchHarper.ts';
import { agentClient } from '../unitTests/agent/support/agentClient.js';
import { CHROMIUM, launch, newPage, signIn } from './console/browser.js';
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

	// Two races in Harper make a link depend on which node is quicker. Over TLS, add_node gives the nodes new certificates,
	// and each dials before the other has loaded its own. And a node that links while it boots drops what it is sent.
	// So both boot first, and are then joined without TLS.
	before(async () => {
		const { username, password } = world.harper;
		const ports = await freePorts(2);
		const nodes = [HERE, THERE].map((hostname, index) => ({ hostname, url: `ws://${hostname}:${ports[index]}` }));
		const blocksOf = (node) => ({
			'threads.count': 1,
			replication: { ...node, port: new URL(node.url).host, securePort: null, databases: '*' },
		});
		site = await serveOnLoopback();
		httpFetch = { allow: [site.host] };
		other = new ScratchHarper(password);
		const variables = { HARPER_SET_CONFIG: '{"agent":{"httpFetch":true}}' };
		await Promise.all([
			world.boot({ httpFetch, console: true }, { blocks: blocksOf(nodes[0]), variables }),
			other.install(THERE).then(() => {
				other.configure({ agent: { package: `file:${CHECKOUT}`, enabled: true, httpFetch }, ...blocksOf(nodes[1]) });
				return other.start();
			}),
		]);
		await here.call('add_node', { ...nodes[1], authorization: { username, password } });
		await waitFor('the link', async () => (await isLinked(here)) && isLinked(there), 30_000).catch((error) => {
			throw new Error(`${error.message}.\n${HERE}:\n${world.harper.log}\n${THERE}:\n${other.log}`);
		});
	});
	beforeEach(() => Promise.all([here, there].map((node) => node.call('set_agent_config', { enabled: true }))));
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
		const { enabled, replicated } = await other.whileFrozen(() => here.call('set_agent_config', STOP));
		expect([enabled, replicated.length, replicated[0].node]).to.deep.equal([false, 1, THERE]);
		expect(replicated[0].error).to.include('did not answer');
		await waitFor('the late stop', async () => !(await there.call('get_agent_config')).enabled);
	});

	it('stop and resume from the console, which says what each did', async function () {
		if (!CHROMIUM) this.skip();
		const browser = await launch();
		const states = () => Promise.all([here, there].map(async (node) => (await node.call('get_agent_status')).enabled));
		try {
			const page = await newPage(browser);
			await page.goto(`${world.harper.url}/agent/#/policy`);
			await signIn(page, 'admin', world.harper.password);
			await page.button('Stop the agent…').click();
			await page.button('Stop now').click();
			await page.sees(`${THERE} has stopped`);
			expect(await states()).to.deep.equal([false, false]);

			await page.button('Resume…').click();
			await page.getByLabel('On every node').uncheck();
			await page.button('Resume now').click();
			await page.sees(`${HERE} has resumed`);
			expect(await states()).to.deep.equal([true, false]);

			await page.button('Resume…').click();
			await page.button('Resume now').click();
			await page.sees(`${THERE} has resumed`);
			expect(await states()).to.deep.equal([true, true]);

			await other.whileFrozen(async () => {
				await page.button('Stop the agent…').click();
				await page.button('Stop now').click();
				await page.sees(`${THERE} may still be running`);
			});
			await waitFor('the late stop', async () => !(await states()).includes(true));
			expect(page.faults).to.deep.equal([]);
		} finally {
			await browser.close();
		}
	});

	it('stop one that was down, stay stopped across a restart, and resume together', async () => {
		await other.stop('SIGKILL');
		expect((await here.call('set_agent_config', STOP)).replicated[0]).to.have.property('error');
		await other.start();
		await waitFor('the stop', async () => !(await there.call('get_agent_status')).enabled);
		await other.stop('SIGKILL');
		await world.harper.whileFrozen(async () => {
			await other.start();
			expect((await there.call('get_agent_status')).stopped).to.include({ user: 'admin', node: HERE });
			expect((await there.attempt('agent_http_fetch', { url: site.url })).status).to.equal(409);
		});
		await here.call('set_agent_config', { enabled: true, replicated: true });
		await waitFor('the resume', async () => (await there.call('get_agent_status')).enabled);
		expect(await here.call('get_agent_status')).to.include({ enabled: true });
	});
});
