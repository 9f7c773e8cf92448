import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { LongPolls, MAX_POLLS, MAX_POLLS_OF_A_USER } from '../../../agent/operations/longPolls.ts';
import { openApproval } from '../support/agentClient.js';
import { agentWorld } from '../support/agentWorld.js';
import { fetchOf, script } from '../support/scriptedModel.js';

/** Longer than a test may take, so a poll that misses its change fails. */
const waitMs = 30_000;
const isOpen = async (poll) => (await Promise.race([poll, sleep(30, 'open')])) === 'open';

describe('a long poll', () => {
	const world = agentWorld();
	const poll = ({ session_id, messageCount }, fields) =>
		world.client.attempt('get_agent_session', { session_id, after: messageCount, waitMs, ...fields });

	it('follows a conversation to its end, with each message once', async () => {
		const session_id = await world.client.prompt(script([fetchOf(world.site.url)], [fetchOf(world.site.url)]));
		const roles = [];
		for (let status = 'running'; status === 'running';) {
			const { body } = await poll({ session_id, messageCount: roles.length });
			roles.push(...body.messages.map(({ role }) => role));
			status = body.status;
		}
		expect(roles).to.deep.equal(['user', 'assistant', 'tool', 'assistant', 'tool', 'assistant']);
	});

	it('stays open on a conversation at rest, until an answer, a cancel, the stop, a prompt or a deletion', async () => {
		const { client } = world;
		const ended = () => client.converse('Hello');
		const aborted = { 'body.status': 'aborted' };
		for (const [start, operation, fieldsFor, outcome] of [
			[
				world.waiting,
				'approve_agent_action',
				(row) => ({ approval_id: openApproval(row).id }),
				{ 'body.pendingApprovals[0].approved': true },
			],
			[world.waiting, 'cancel_agent_run', () => ({}), aborted],
			[ended, 'agent_prompt', () => ({ message: 'More' }), { 'body.messages[0].content': 'More' }],
			[ended, 'delete_agent_session', () => ({}), { status: 404 }],
			[world.waiting, 'set_agent_config', () => ({ enabled: false, session_id: undefined }), aborted],
		]) {
			const row = await start();
			const open = poll(row);
			expect(await isOpen(open), operation).to.equal(true);
			await client.call(operation, { session_id: row.session_id, ...fieldsFor(row) });
			expect(await open, operation).to.nested.include(outcome);
		}
	});

	it('gives the conversation as it is when the time is up, and refuses a time past 30 s', async () => {
		const row = await world.waiting();
		expect((await poll(row, { waitMs: 20 })).body).to.deep.include({ status: 'awaiting_approval', messages: [] });
		for (const bad of [30_001, -1, '100']) expect((await poll(row, { waitMs: bad })).status).to.equal(400);
	});

	it('comes back at once when the caller names a status that no longer holds', async () => {
		expect((await poll(await world.waiting(), { status: 'running' })).body.status).to.equal('awaiting_approval');
	});
});

describe('LongPolls', () => {
	let changes, polls, state;
	const ask = (fields, read = async () => ({ ...state })) =>
		polls.answer({ id: 'id', user: 'ann', after: 2, waitMs, ...fields }, read);
	beforeEach(() => {
		changes = new EventEmitter().setMaxListeners(0);
		polls = new LongPolls(changes, () => true);
		state = { status: 'running', messageCount: 2, pendingApprovals: [] };
	});

	it('misses no change that comes during a read', async () => {
		let reads = 0;
		const reply = await ask({}, async () => {
			const before = { ...state };
			if (++reads === 2) state.messageCount++;
			changes.emit('id');
			return before;
		});
		expect([reply.messageCount, reads, changes.listenerCount('id')]).to.deep.equal([3, 3, 0]);
	});

	it('misses no change of status that comes between two polls', async () => {
		await ask({ waitMs: 0 });
		state.status = 'awaiting_approval';
		expect((await ask()).status).to.equal('awaiting_approval');
	});

	it('ends when one approval has taken the place of another', async () => {
		state = { ...state, status: 'awaiting_approval', pendingApprovals: [{ id: 'a' }] };
		const open = ask();
		expect(await isOpen(open)).to.equal(true);
		state.pendingApprovals = [{ id: 'a', resolved: true }, { id: 'b' }];
		changes.emit('id');
		expect((await open).pendingApprovals).to.have.length(2);
	});

	it('keeps a limited number open, for a user and in all, and frees them when they end', async () => {
		const statusOf = (user) =>
			ask({ user, waitMs: 1 }).then(
				() => 200,
				({ statusCode }) => statusCode
			);
		const open = Array.from({ length: MAX_POLLS_OF_A_USER }, () => ask());
		expect([await statusOf('ann'), await statusOf('bob')]).to.deep.equal([429, 200]);
		while (open.length < MAX_POLLS) open.push(ask({ user: `user ${open.length}` }));
		expect(await statusOf('bob')).to.equal(429);
		state.messageCount++;
		changes.emit('id');
		await Promise.all(open);
		expect(await statusOf('ann')).to.equal(200);
	});
});
