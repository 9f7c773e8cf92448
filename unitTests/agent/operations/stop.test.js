import { expect } from 'chai';
import { EmergencyStop } from '../../../agent/operations/stop/emergencyStop.ts';
import { Orders } from '../../../agent/operations/stop/orders.ts';
import { agentWorld, failAfter, soon } from '../support/agentWorld.js';
import { memoryHost } from '../support/memoryHost.js';
import { MemoryTable } from '../support/memoryTable.ts';

const SHARED = 'hdb_agent_stop';
const DAY = 86_400_000;

describe('a stop', () => {
	const world = agentWorld();
	const set = (enabled, rest) => world.client.attempt('set_agent_config', { enabled, ...rest });
	const status = () => world.client.call('get_agent_status');

	it('lasts across restarts and a change of name, says whose it is, and ends with a resume', async () => {
		const before = Date.now();
		await set(false);
		for (const node of ['here', 'renamed']) {
			await world.boot({}, memoryHost({ tables: world.host.tables, node }));
			const { enabled, stopped } = await status();
			expect({ enabled, ...stopped }).to.include({ enabled: false, user: 'admin', node: 'here' });
			expect(stopped.time).to.be.within(before, Date.now());
			expect(world.host.lines.at(-1)).to.include('admin').and.include(new Date(stopped.time).toISOString());
			expect(await world.statusOf('agent_prompt', { message: 'Hello' })).to.equal(409);
		}
		await set(true);
		await world.boot();
		expect(await status())
			.to.include({ enabled: true })
			.and.not.have.property('stopped');
	});

	it('is shown to those who use the agent, and to no other user', async () => {
		await world.boot({ auditors: ['audit'] });
		world.host.roles.set('aud', 'audit').set('guest', 'guest');
		await set(false);
		expect(await world.host.clientOf('aud').call('get_agent_access')).to.have.nested.property('stopped.user', 'admin');
		expect(await world.host.clientOf('guest').call('get_agent_access')).not.to.have.property('stopped');
	});

	it('ends at boot what still waits, where the process died after storing it', async () => {
		const { session_id } = await world.waiting();
		const stops = [{ id: 'local/1/a', user: 'ada', node: 'here', time: 1 }];
		await world.host.tables.get('hdb_agent_node').put({ id: 'stop', stops, obeyed: [] });
		await world.boot();
		expect(await world.client.session(session_id)).to.include({ status: 'aborted' });
	});

	it('holds when it cannot be stored or sent, says so, and is stored once it can be', async () => {
		await world.boot({}, memoryHost({ otherNodes: () => [] }));
		const mend = failAfter(world.host, 0);
		expect((await set(false)).body).to.have.property('warning');
		expect((await set(false, { replicated: true })).status).to.equal(502);
		expect(await status()).to.include({ enabled: false });
		mend();
		await soon('the row', () => world.rowsOf('hdb_agent_node').size);
		await world.boot();
		expect(await status()).to.include({ enabled: false });
	});

	it('is not undone by a resume that came just before it', async () => {
		await set(false);
		await Promise.all([set(true, { replicated: true }), set(false)]);
		await world.boot();
		expect(await status()).to.include({ enabled: false });
	});

	it('goes to other nodes with no other setting', async () => {
		for (const fields of [{}, { maxTurns: 2 }, { enabled: false, maxTurns: 2 }, { enabled: false, replicated: 1 }]) {
			expect(await world.statusOf('set_agent_config', { replicated: true, ...fields })).to.equal(400);
		}
		expect((await set(false)).body).not.to.have.any.keys('replicated', 'warning');
	});
});

describe('a stop in a cluster', () => {
	let disks, shared;
	beforeEach(() => ([disks, shared] = [{}, new MemoryTable({ primaryKey: 'id' })]));

	/** Boots a node, or boots it again. It reads new orders only at `obey`. */
	async function boot(name, { enabled = true, others = [], halt = async () => {} } = {}) {
		const host = memoryHost({ tables: (disks[name] ??= new Map([[SHARED, shared]])), node: name });
		const agent = { settings: { enabled }, patch: (changes) => Object.assign(agent.settings, changes) };
		const node = await EmergencyStop.open({ host, agent, runs: { stop: halt } });
		host.otherNodes = () => others;
		return Object.assign(node, { host, settings: agent.settings });
	}
	async function running(...nodes) {
		await Promise.all(nodes.map((node) => node.obey()));
		return nodes.map(({ settings }) => settings.enabled);
	}
	async function answersOf(sent, nodes) {
		let answers;
		void sent.then((given) => (answers = given));
		await soon('the answers', async () => (await running(...nodes), answers));
		return answers;
	}

	it('stops and resumes every node, and names one that failed or that its config keeps off', async () => {
		const a = await boot('a', { others: ['b', 'c'] });
		const others = [
			await boot('b'),
			await boot('c', { enabled: false, halt: () => Promise.reject(new Error('full')) }),
		];
		expect(await answersOf(a.stop('ada', true), others)).to.deep.equal([{ node: 'b' }, { node: 'c', error: 'full' }]);
		expect(others[0].current).to.deep.equal(a.current).and.include({ user: 'ada', node: 'a' });
		const [b, c] = await answersOf(a.resume('ada', true), others);
		expect([b, c.error.includes('agent.enabled')]).to.deep.equal([{ node: 'b' }, true]);
		expect(await running(a, ...others)).to.deep.equal([true, true, false]);
	});

	it('is in force as a node that was down boots, until that node alone is resumed', async () => {
		const a = await boot('a');
		await a.stop('ada', true);
		const b = await boot('b');
		expect(b.settings.enabled).to.equal(false);
		await b.resume('bob', false);
		expect(await running(a, b, await boot('b'))).to.deep.equal([false, true, true]);
	});

	for (const steps of ['stop resume', 'stop resume stop', 'resume stop', 'stop stop resume stop resume']) {
		it(`leaves nodes that missed some or all of "${steps}" as the last step says`, async () => {
			const [a, b] = [await boot('a'), await boot('b')];
			for (const [index, step] of steps.split(' ').entries()) {
				await a[step]('ada', true);
				if (index === 0) await b.obey();
			}
			const expected = Array(3).fill(steps.endsWith('resume'));
			expect(await running(a, await boot('b'), await boot('c'))).to.deep.equal(expected);
		});
	}

	it("ends one node's own stop by a resume that knew of it, and by no other", async () => {
		const [a, b] = [await boot('a'), await boot('b')];
		await a.resume('ada', true);
		await b.stop('bob', false);
		expect(await running(a, b)).to.deep.equal([true, false]);
		await a.resume('ada', true);
		expect(await running(a, b)).to.deep.equal([true, true]);
	});

	it('sends an order again until it is answered', async () => {
		const a = await boot('a');
		await a.stop('ada', true);
		const written = [];
		Object.assign(a.host, { otherNodes: () => ['b'], beforeWrite: (_, { id }) => written.push(id) });
		await new Orders(a.host).repeatUnanswered();
		await boot('b');
		await new Orders(a.host).repeatUnanswered();
		expect(written).to.have.length(1);
	});

	for (const skew of [-DAY, DAY]) {
		it(`opens the rows of 0.2.0 and 0.3.0, from a clock that is off by ${skew} ms`, async () => {
			const time = Date.now() + skew;
			const old = (random) => ({ id: `order/${String(time).padStart(15, '0')}/${random}`, node: 'a', user: 'ada' });
			await shared.put(old('past'));
			await shared.put({ id: `reply/b/${old('past').id}`, node: 'b' });
			const b = await boot('b');
			expect(await running(b)).to.deep.equal([true]);
			await shared.put(old('new'));
			await b.obey();
			expect((await boot('b')).current).to.deep.equal({ user: 'ada', node: 'a', time });
			await (await boot('c')).resume('ada', true);
			expect(await running(b)).to.deep.equal([true]);
		});
	}
});
