import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { MAX_LISTED_PROMPT_CHARS } from '../../../agent/operations/approvalReader.ts';
import { openApproval, resultsOf } from '../support/agentClient.js';
import { agentWorld, failAfter, holdWrites, soon } from '../support/agentWorld.js';
import { call, script } from '../support/scriptedModel.js';

const HOUR_MS = 3_600_000;

describe('approvals', () => {
	const world = agentWorld();
	const list = (fields) => world.client.call('list_agent_approvals', fields);
	const answer = (row, fields) =>
		world.client.attempt('approve_agent_action', {
			session_id: row.session_id,
			approval_id: openApproval(row).id,
			...fields,
		});
	const completed = ({ session_id }) =>
		soon('the run to go on', async () => {
			const row = await world.client.session(session_id);
			return row.status === 'completed' && row;
		});
	/** As if it had been asked that much earlier. */
	async function age({ session_id }, ms) {
		const [headers, entries] = ['hdb_agent_session', 'hdb_agent_session_entry'].map((name) =>
			world.host.tables.get(name)
		);
		const header = await headers.get(session_id);
		const entry = await entries.get(`${session_id}/pendingApprovals/000000000`);
		const approval = JSON.parse(entry.json);
		await entries.put({ ...entry, json: JSON.stringify({ ...approval, createdAt: approval.createdAt - ms }) });
		await headers.put({ ...header, updatedAt: header.updatedAt - ms });
	}

	it('are listed oldest first, only while they wait, and by id', async () => {
		const rows = [await world.waiting(), await world.waiting(), await world.waiting()];
		const [first, second, third] = rows.map((row) => openApproval(row).id);
		await age(rows[2], 60_000);
		const ids = async (fields) => (await list(fields)).approvals.map(({ approval_id }) => approval_id);
		expect(await ids()).to.deep.equal([third, first, second]);
		expect(await list({ limit: 1 }))
			.to.include({ total: 3 })
			.and.have.property('approvals')
			.with.length(1);
		expect(await ids({ approval_id: second })).to.deep.equal([second]);
		expect(await ids({ session_id: rows[0].session_id })).to.deep.equal([first]);
		expect(await ids({ session_id: rows[0].session_id, approval_id: second })).to.deep.equal([]);
		expect((await list()).approvals[0])
			.to.deep.include({ queued: [], read: [] })
			.and.not.have.property('expiresAt');
		await answer(rows[0]);
		expect(await ids()).to.deep.equal([third, second]);
	});

	it('are read only for their own page or id, also where 0.3.0 stored them', async () => {
		const rows = [];
		for (let count = 0; count < 20; count++) rows.push(await world.waiting());
		const ids = rows.map((row) => openApproval(row).id);
		async function rowsReadFor(fields) {
			for (const table of world.host.tables.values()) table.rowsRead = 0;
			const { approvals } = await list(fields);
			return [approvals.length, [...world.host.tables.values()].reduce((sum, { rowsRead }) => sum + rowsRead, 0) < 10];
		}
		expect(await rowsReadFor({ approval_id: ids[7] })).to.eql([1, true]);
		world.rowsOf('hdb_agent_approval_key').clear();
		await world.boot();
		expect(await rowsReadFor({ approval_id: ids[7] })).to.eql([1, true]);
		expect(await rowsReadFor({ approval_id: 'unknown' })).to.eql([0, true]);
		await rowsReadFor({ limit: 1 });
		expect(world.host.tables.get('hdb_agent_session_entry').rowsRead).to.be.below(10);

		const listed = [];
		for (let page; !page || page.next; listed.push(...page.approvals.map(({ id }) => id))) {
			page = await list({ limit: 3, cursor: page?.next });
			expect(page.total).to.equal(20);
		}
		expect(listed).to.have.members(ids);
	});

	it('name what was read where the approval did not store it, and read each conversation once', async () => {
		await world.client.converse(
			script([call('describe_all')], ...Array(20).fill([call('describe_all')]), [world.post()])
		);
		expect((await list()).approvals[0].read).to.deep.equal(['describe_all']);
		const entries = world.host.tables.get('hdb_agent_session_entry');
		entries.rowsRead = 0;
		await list();
		expect(entries.rowsRead).to.equal(1);
	});

	it('have long prompts shortened in a listing, and whole when asked for by id', async () => {
		const long = 'x'.repeat(MAX_LISTED_PROMPT_CHARS * 2);
		const { session_id } = await world.client.converse(long);
		const row = await world.client.converse(script([world.post()]), session_id);
		const [{ prompts, promptsCut }] = (await list()).approvals;
		expect([promptsCut, prompts[0].length, prompts[1]]).to.deep.equal([true, 10_000, script([world.post()])]);
		const [whole] = (await list({ approval_id: openApproval(row).id })).approvals;
		expect([whole.promptsCut, whole.prompts[0]]).to.deep.equal([undefined, long]);
	});

	it("store a note, give the model a denial's, and refuse one that is too long or no text", async () => {
		const row = await world.waiting();
		for (const fields of [{ note: 'x'.repeat(2001) }, { note: 5 }, { all: 'true' }]) {
			const { status, body } = await answer(row, fields);
			expect([status, body.error]).to.match(new RegExp(`^400,${Object.keys(fields)[0]} must be`));
		}
		await answer(row, { approved: false, note: 'Use the staging site' });
		expect((await completed(row)).pendingApprovals[0].note).to.equal('Use the staging site');
		expect(world.model.received.at(-1).messages.at(-1).content).to.include('Use the staging site');
		expect((await answer(await world.waiting(), { note: ' ' })).body)
			.to.include({ approved: true })
			.and.not.have.property('note');
	});

	describe('under approvalHours', () => {
		async function expectExpired(row) {
			const ended = await completed(row);
			expect(ended.pendingApprovals[0]).to.include({ resolved: true, approved: false, expired: true });
			expect(resultsOf(ended)[0]).to.include({ ok: false, error: 'approval_expired' });
			expect(world.seen).to.deep.equal([]);
			return ended.pendingApprovals[0];
		}

		it('are denied after a fraction of an hour, not before, and the model is told', async () => {
			await world.boot({ approvalHours: 400 / HOUR_MS });
			const session_id = await world.client.prompt(script([world.post()]));
			const { createdAt, resolvedAt } = await expectExpired({ session_id });
			expect(resolvedAt - createdAt).to.be.at.least(400);
			expect(world.model.received.at(-1).messages.at(-1).content).to.match(/Nobody answered/);
		});

		it('count from the asking across a restart, and outlast the range of a timer', async () => {
			const [old, young] = [await world.waiting(), await world.waiting()];
			await age(old, 8760 * HOUR_MS);
			await world.boot({ approvalHours: 8760 });
			await expectExpired(old);
			const { approvals } = await list();
			expect(approvals.map(({ expiresAt }) => expiresAt)).to.deep.equal([
				openApproval(young).createdAt + 8760 * HOUR_MS,
			]);
			const headers = world.host.tables.get('hdb_agent_session');
			headers.rowsRead = 0;
			await sleep(300);
			expect(headers.rowsRead).to.equal(0);
		});

		it('cannot be answered once overdue, though the store fails, and are denied when it works again', async () => {
			const row = await world.waiting();
			await age(row, HOUR_MS);
			const { host } = world;
			const mend = failAfter(host, 0);
			await world.boot({ approvalHours: 1 }, host);
			await soon('the failure', () => world.logged().includes('an expired approval could not be denied'));
			mend();
			expect((await list()).total).to.equal(0);
			expect((await answer(row)).status).to.equal(409);
			await expectExpired(row);
		});

		it('are not denied in place of an overdue one that ended during the sweep', async () => {
			const rows = [await world.waiting(), await world.waiting()];
			for (const row of rows) await age(row, HOUR_MS);
			const { host } = world;
			let first;
			const hold = holdWrites(host, ({ session_id }) => session_id && session_id === (first ??= session_id));
			await world.boot({ approvalHours: 1 }, host);
			await hold.reached;
			const { session_id } = rows.find((row) => row.session_id !== first);
			await world.client.call('cancel_agent_run', { session_id });
			await world.client.prompt(script([world.post()]), session_id);
			await world.client.settled(session_id);
			hold.release();
			await expectExpired({ session_id: first });
			await sleep(50);
			expect(await world.client.session(session_id)).to.include({ status: 'awaiting_approval' });
		});

		it('are denied once a disabled agent is enabled', async () => {
			const row = await world.waiting();
			await age(row, HOUR_MS);
			await world.boot({ approvalHours: 1, enabled: false });
			await world.client.call('set_agent_config', { enabled: true });
			await expectExpired(row);
		});
	});
});
