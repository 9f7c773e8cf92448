import { expect } from 'chai';
import { agentWorld, failAfter, soon } from '../support/agentWorld.js';
import { fetchOf, script } from '../support/scriptedModel.js';

const DAY_MS = 86_400_000;

describe('deleting conversations', () => {
	const world = agentWorld();
	const keys = () => ['hdb_agent_session', 'hdb_agent_session_entry'].flatMap((name) => [...world.rowsOf(name).keys()]);
	const isStored = ({ session_id }) => keys().some((key) => key.startsWith(session_id));
	const remove = ({ session_id }) => world.statusOf('delete_agent_session', { session_id });
	const ended = async () => world.client.decide(await world.waiting(), true);

	async function age(row, days) {
		const table = world.host.tables.get('hdb_agent_session');
		await table.put({ ...(await table.get(row.session_id)), updatedAt: Date.now() - days * DAY_MS });
		return row;
	}

	it('removes one with all of its rows, keeps its fetch records, and logs who did it', async () => {
		const [row, other] = [await ended(), await ended()];
		const { session_id } = row;
		expect(await world.client.call('delete_agent_session', { session_id })).to.deep.equal({
			session_id,
			deleted: true,
		});
		expect(isStored(row)).to.equal(false);
		expect(await world.client.session(other.session_id)).to.deep.equal(other);
		expect((await world.client.call('list_agent_fetches', { session_id })).fetches).to.have.length(1);
		expect(world.logged()).to.include(`admin deleted conversation ${session_id}`);
		expect(await remove(row)).to.equal(404);
	});

	it('refuses one that runs or waits, until it is cancelled', async () => {
		const running = { session_id: await world.client.prompt(script([fetchOf(`${world.site.url}/hang`)])) };
		for (const { session_id } of [running, await world.waiting()]) {
			expect(await remove({ session_id })).to.equal(409);
			await world.client.call('cancel_agent_run', { session_id });
			expect(await remove({ session_id })).to.equal(200);
		}
		expect(keys()).to.deep.equal([]);
	});

	it('leaves all of one or none, at whichever write a kill comes', async () => {
		for (let writes = 0, status; status !== 200; writes++) {
			const row = await ended();
			const { session_id } = row;
			failAfter(world.host, writes);
			status = await remove(row);
			const seen = await world.client.attempt('get_agent_session', { session_id });
			if (writes === 0) expect(seen.body).to.deep.equal(row);
			else {
				expect([seen.status, await world.statusOf('agent_prompt', { session_id, message: 'Hello' })]).to.eql([
					404, 404,
				]);
				expect(JSON.stringify(await world.client.call('list_agent_sessions'))).not.to.include(session_id);
			}
			await world.boot();
			await soon('the rest to go', () => isStored(row) === (writes === 0));
		}
	});

	it('shows no part of one that is deleted while it is being read', async () => {
		const row = await ended();
		const entries = world.host.tables.get('hdb_agent_session_entry');
		const get = entries.get.bind(entries);
		entries.get = async (key) => {
			entries.get = get;
			await remove(row);
			return get(key);
		};
		expect(await world.statusOf('get_agent_session', { session_id: row.session_id })).to.equal(404);
	});

	it('removes those that have ended and been idle for sessionDays, and none without it', async () => {
		const rows = [await age(await world.waiting(), 4), await age(await ended(), 1), await age(await ended(), 3)];
		await world.boot();
		await world.client.converse('Hello');
		expect(rows.map(isStored)).to.deep.equal([true, true, true]);
		await world.boot({ sessionDays: 2 });
		await soon('the old one to go', () => !isStored(rows[2]));
		await world.client.converse('Hello');
		expect(rows.map(isStored)).to.deep.equal([true, true, false]);
	});

	it('keeps one that is taken up again while the sweep is under way', async () => {
		const [first, second] = [await age(await ended(), 5), await age(await ended(), 4)];
		await world.boot({ sessionDays: 2 });
		world.host.beforeWrite = (_, key) => key === first.session_id && age(second, 0);
		await soon('the first to go', () => !isStored(first));
		expect(await world.client.converse('Hello', second.session_id)).to.include({ status: 'completed' });
	});

	it('looks again while Harper runs', async () => {
		await world.boot({ sessionDays: 500 / DAY_MS });
		const row = await world.client.converse('Hello');
		await soon('it to go', () => !isStored(row));
	});
});
