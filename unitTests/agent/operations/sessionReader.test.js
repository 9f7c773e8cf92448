import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { openApproval } from '../support/agentClient.js';
import { agentWorld, holdWrites } from '../support/agentWorld.js';
import { call, script } from '../support/scriptedModel.js';

describe('reading conversations', () => {
	const world = agentWorld();
	const list = async (fields) => (await world.client.call('list_agent_sessions', fields)).sessions;
	const poll = (session_id, after) => world.client.call('get_agent_session', { session_id, after });

	async function entriesRead(work) {
		const table = world.host.tables.get('hdb_agent_session_entry');
		table.rowsRead = 0;
		await work();
		return table.rowsRead;
	}

	it('gives the messages after those that the reader has, with the totals of them all', async () => {
		const whole = await world.client.converse(script([call('none')], [call('none')]));
		expect(whole).to.deep.include({ messageCount: 6, usage: { promptTokens: 33, completionTokens: 21 } });
		for (const after of [0, 1, 5, 6, 7, Number.MAX_SAFE_INTEGER]) {
			expect(await poll(whole.session_id, after)).to.deep.equal({ ...whole, messages: whole.messages.slice(after) });
		}
		for (const after of [-1, 1.5, '1', null]) {
			expect(await world.statusOf('get_agent_session', { session_id: whole.session_id, after })).to.equal(400);
		}
	});

	it('counts no message for a poller that it has not handed over', async () => {
		const hold = holdWrites(world.host, ({ position }) => position === 1);
		const id = await world.client.prompt('Hello');
		await hold.reached;
		await sleep(5);
		expect(await poll(id, 1)).to.deep.include({ messages: [], messageCount: 1, runInFlight: true });
		hold.release();
		await world.client.settled(id);
	});

	it('reads a few rows for a poll or a summary, however many messages and approvals there are', async () => {
		let row = await world.client.converse(script(...Array(9).fill([world.post()])));
		for (let count = 0; count < 8; count++) row = await world.client.decide(row, false);
		await sleep(2);
		row = await world.client.decide(row, false);
		await sleep(2);
		row = await world.client.converse(script([world.post()]), row.session_id);
		const { session_id, messageCount, pendingApprovals } = row;
		expect(await entriesRead(() => poll(session_id, messageCount))).to.equal(3);
		expect(await entriesRead(() => list({ summary: true }))).to.equal(2);
		expect((await poll(session_id, messageCount)).pendingApprovals).to.deep.equal([openApproval(row)]);
		expect((await poll(session_id, messageCount - 4)).pendingApprovals).to.deep.equal(pendingApprovals.slice(-2));
	});

	it('lists by status, the latest to change first, whole or without messages', async () => {
		const rows = [];
		for (const waits of [true, false, true, false, true]) {
			rows.unshift(await (waits ? world.waiting() : world.client.converse('Hello')));
			await sleep(2);
		}
		expect(await list({})).to.deep.equal(rows);
		expect(await list({ status: 'completed' })).to.deep.equal([rows[1], rows[3]]);
		expect(await list({ status: 'completed', limit: 1 })).to.deep.equal([rows[1]]);
		expect(await list({ status: 'error' })).to.deep.equal([]);
		const summaries = [rows[0], rows[2]].map(({ messages: _messages, ...summary }) => summary);
		expect(await list({ status: 'awaiting_approval', summary: true, limit: 2 })).to.deep.equal(summaries);
		expect(await world.client.call('get_agent_status')).to.include({ runs: 0, waitingApprovals: 3, node: 'here' });
		for (const fields of [{ status: 'waiting' }, { status: 'deleting' }, { summary: 'true' }]) {
			expect(await world.statusOf('list_agent_sessions', fields)).to.equal(400);
		}
	});
});
