import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'chai';
import { parse } from 'yaml';
import { nodeFor } from '../agent/jobs/due.ts';
import { serveOnLoopback } from '../examples/loopback.ts';
import { clusterNodes, HOSTNAMES, link, replicationOf } from '../examples/scratchCluster.ts';
import { CHECKOUT, ScratchHarper, waitFor } from '../examples/scratchHarper.ts';
import { agentClient } from '../unitTests/agent/support/agentClient.js';
import { CHROMIUM, launch, newPage, signIn } from './console/browser.js';
import { answer, jobClient, markedIn } from '../unitTests/agent/support/jobClient.js';
import { describeWithHarper } from './support/harper.js';

const [HERE, THERE] = HOSTNAMES;
const SORT = { table: 'support.ticket', user: 'admin', instructions: 'Sort it.', input: ['body'], nodes: HOSTNAMES };
const jobs = { sort: { ...SORT, output: { topic: { type: 'string' } } } };
const STOP = { enabled: false, replicated: true };

describeWithHarper('two replicated nodes', (world) => {
	let other, site, httpFetch;
	const { client: here } = world;
	const there = agentClient((request) => other.operate(request));

	before(async () => {
		const nodes = await clusterNodes();
		const blocksOf = (node) => ({ 'threads.count': 1, replication: replicationOf(node) });
		site = await serveOnLoopback();
		httpFetch = { allow: [site.host] };
		other = new ScratchHarper(world.harper.password);
		const variables = { HARPER_SET_CONFIG: '{"agent":{"httpFetch":true}}' };
		await Promise.all([
			world.boot({ httpFetch, jobs, console: true }, { blocks: blocksOf(nodes[0]), variables }),
			other.install(THERE).then(() => {
				other.configure({
					agent: { package: `file:${CHECKOUT}`, enabled: true, httpFetch, jobs },
					models: { generative: { default: world.model.settings } },
					...blocksOf(nodes[1]),
				});
				return other.start();
			}),
		]);
		await link(world.harper, other, nodes[1]);
	});
	beforeEach(() => Promise.all([here, there].map((node) => node.call('set_agent_config', { enabled: true }))));
	after(() => Promise.all([other.remove(), site.close()]));

	it('each keep their own policy, and a true in HARPER_SET_CONFIG leaves the one in the file', async () => {
		expect((await here.call('get_agent_config')).httpFetch).to.equal(true);
		expect((await there.call('get_agent_config')).httpFetch).to.deep.equal(httpFetch);
		expect(parse(readFileSync(world.harper.configPath, 'utf8')).agent.httpFetch).to.deep.equal(httpFetch);
	});

	it("share a job's rows, and lose no change that the other node makes meanwhile", async () => {
		const TABLE = { database: 'support', table: 'ticket' };
		const ids = Array.from({ length: 60 }, (_, id) => id);
		const [near, far] = [here, there].map((node) => jobClient(() => node, 'sort'));
		await here.call('create_table', { ...TABLE, primary_key: 'id' });
		await here.call('insert', { ...TABLE, records: ids.map((id) => ({ id, body: `«${id}»` })) });
		await far.until(({ pending }) => pending === ids.length);
		const racing = [];
		world.model.decide = (request) => {
			const id = Number(markedIn(request));
			const node = nodeFor(id, HOSTNAMES) === HERE ? there : here;
			if (id % 3 === 1) racing.push(node.call('update', { ...TABLE, records: [{ id, topic: 'theirs' }] }));
			if (id % 3 === 2) racing.push(node.call('delete', { ...TABLE, ids: [id] }));
			return answer({ topic: 'ours' });
		};
		await near.run();
		for (const { run } of [await near.ended(), await far.ended()]) expect(run.done).to.be.above(0);
		await Promise.all(racing);
		expect(world.model.received).to.have.length(ids.length);

		const expected = ids.filter((id) => id % 3 < 2).map((id) => ({ id, topic: id % 3 ? 'theirs' : 'ours' }));
		for (const node of [here, there]) {
			const read = () =>
				node.call('search_by_value', { ...TABLE, attribute: 'id', value: '*', get_attributes: ['id', 'topic'] });
			await waitFor('the rows', async () => isDeepStrictEqual(await read(), expected), 5000).catch(() => {});
			expect(await read()).to.deep.equal(expected);
		}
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
