import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { Slots } from '../../../agent/conversation/slots.ts';
import { openApproval } from '../support/agentClient.js';
import { soon } from '../support/agentWorld.js';
import { call, script } from '../support/scriptedModel.js';
import { teamWorld } from '../support/teamWorld.js';

const times = (length, make) => Promise.all(Array.from({ length }, (_, index) => make(index)));

describe('Slots', () => {
	const { signal } = new AbortController();

	it('gives each newcomer a slot at once, and serves those who wait in turns', async () => {
		const slots = new Slots(4);
		const granted = [];
		for (const user of 'aaaabbbccc')
			void slots.acquire(user, signal).then((release) => granted.push({ user, release }));
		await nextTurn();
		expect(granted.map(({ user }) => user).join('')).to.equal('aabc');
		for (const { release } of granted) {
			release();
			release();
			await nextTurn();
			expect(['a', 'b', 'c'].reduce((sum, user) => sum + slots.heldBy(user), 0)).to.be.at.most(4);
		}
		expect(granted).to.have.length(10);
		expect(new Set(granted.slice(4, 7).map(({ user }) => user)).size).to.equal(3);
	});

	it('forgets a request whose signal aborts', async () => {
		const slots = new Slots(1);
		const release = await slots.acquire('a', signal);
		const controller = new AbortController();
		const waiting = slots.acquire('a', controller.signal).catch((reason) => reason);
		controller.abort('gave up');
		expect([await waiting, slots.waitingOf('a')]).to.deep.equal(['gave up', 0]);
		release();
		expect(slots.heldBy('a')).to.equal(0);
	});
});

describe('a user who takes all that they can', () => {
	const world = teamWorld();
	beforeEach(() => Object.assign(world.model, { decide: world.model.followScript, received: [] }));
	afterEach(() => world.client.call('set_agent_config', { enabled: false }));
	const answer = (row, approved) =>
		world.lee.call('approve_agent_action', { session_id: row.session_id, approval_id: openApproval(row).id, approved });

	it("keeps nobody from prompting, and no approval from being answered, not even that user's", async () => {
		const waiting = await times(52, () => world.ann.converse(script([world.post()], { hang: true })));
		const replies = await times(1010, () => world.ann.attempt('agent_prompt', { message: script({ hang: true }) }));
		expect(replies.filter(({ body }) => body.code === 'too_many_runs')).to.have.length(510);
		expect(await world.bob.converse('Hello')).to.include({ status: 'completed' });

		for (const [index, row] of waiting.entries()) await answer(row, index > 0);
		await soon('the requests', () => world.seen.length === 49);
		const queued = await world.ann.session(waiting[50].session_id);
		expect([queued.waitingFor.kind, queued.pendingApprovals[0].approved]).to.deep.equal(['slot', true]);
		await world.ann.call('cancel_agent_run', { session_id: waiting[51].session_id });
		await world.ann.call('cancel_agent_run', { session_id: waiting[0].session_id });
		await soon('the request that waited', () => world.seen.length === 50);
	}).timeout(20_000);

	it("has side conversations wait for a slot, and leaves room for another's", async () => {
		await world.team({ httpFetch: { allow: [world.site.host], dataGuard: { public: [world.site.host] } } });
		const browse = (task) =>
			script([call('browse', { urls: [1, 2, 3, 4].map((page) => `${world.site.url}/${page}`), task })]);
		const isSlow = ({ messages }) => /^URL.*SLOW/s.test(messages[1].content);
		world.model.decide = (body) => (isSlow(body) ? { hang: true } : world.model.followScript(body));
		const slow = await times(25, () => world.ann.prompt(browse('SLOW')));
		await soon('the slots to fill', () => world.model.received.filter(isSlow).length === 100);

		const id = await world.ann.prompt(browse('Read it.'));
		expect(await world.bob.converse(browse('Read it.'))).to.include({ status: 'completed' });
		expect((await world.ann.session(id)).waitingFor).to.include({ name: 'browse' });
		await world.ann.call('cancel_agent_run', { session_id: slow[0] });
		await world.ann.settled(id);
		const { sessions } = await world.ann.call('list_agent_sessions', { parent: id, summary: true });
		expect(sessions.map(({ status }) => status)).to.deep.equal(Array(4).fill('completed'));
	}).timeout(20_000);
});
