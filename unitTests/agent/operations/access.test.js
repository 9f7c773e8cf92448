import { expect } from 'chai';
import { AGENT_OPERATIONS } from '../../../utility/hdbTerms.ts';
import { openApproval, resultsOf } from '../support/agentClient.js';
import { holdWrites, soon } from '../support/agentWorld.js';
import { call, fetchOf, script } from '../support/scriptedModel.js';
import { teamWorld } from '../support/teamWorld.js';

const NONE = '00000000-0000-4000-8000-000000000000';

describe('roles', () => {
	const world = teamWorld();
	const idsOf = async (client, fields) =>
		(await client.call('list_agent_sessions', fields)).sessions.map(({ session_id }) => session_id);
	const answer = (client, row, fields) =>
		client.attempt('approve_agent_action', {
			session_id: row.session_id,
			approval_id: openApproval(row).id,
			...fields,
		});

	async function expectAsNone(client, id) {
		for (const [operation, fields] of [
			['get_agent_session'],
			['get_agent_session', { after: 1e6, waitMs: 30_000 }],
			['agent_prompt', { message: 'Go on.' }],
			['cancel_agent_run'],
		]) {
			const [found, none] = await Promise.all(
				[id, NONE].map((session_id) => client.attempt(operation, { session_id, ...fields }))
			);
			expect(found, operation).to.deep.equal(none).and.include({ status: 404 });
		}
		expect(await idsOf(client, { side: true })).not.to.include(id);
	}

	it('open exactly these operations, and get_agent_access says so', async () => {
		const rights = {
			ann: ['prompt', 'agent_prompt', 'agent_task', 'get_agent_session', 'list_agent_sessions', 'cancel_agent_run'],
			lee: ['approve', 'list_agent_approvals', 'get_agent_approval', 'approve_agent_action'],
			sam: ['audit', 'list_agent_fetches', 'summarize_agent_fetches', 'get_agent_usage'],
			nobody: [],
		};
		for (const [user, [right, ...operations]] of Object.entries(rights)) {
			const answers = await Promise.all(AGENT_OPERATIONS.map((name) => world[user].attempt(name, { limit: 0 })));
			const admitted = AGENT_OPERATIONS.filter((_, index) => answers[index].status !== 403);
			expect(admitted).to.have.members([...operations, 'get_agent_access']);
			const { may, ...rest } = await world[user].call('get_agent_access');
			expect(Object.keys(may).filter((name) => may[name])).to.deep.equal(right ? [right] : []);
			const role = world.host.roles.get(user);
			expect(rest).to.deep.equal({ user, role, node: 'here', enabled: true, selfApproval: true });
		}
		expect(Object.values((await world.client.call('get_agent_access')).may)).to.deep.equal([true, true, true, true]);
	});

	it("show a prompter no sign of another's conversation, whether it waits, has ended or is a side one", async () => {
		await world.team({ httpFetch: { allow: [world.site.host], approve: ['POST'], browse: true } });
		const waiting = await world.ann.converse(script([world.post()]));
		const browsed = await world.ann.converse(script([call('browse', { urls: [world.site.url], task: 'Look.' })]));
		const side = resultsOf(browsed)[0].result.answers[0].session_id;
		for (const id of [waiting.session_id, browsed.session_id, side]) await expectAsNone(world.bob, id);
		for (const filter of [
			{ user: 'ann' },
			{ prefix: waiting.session_id },
			{ parent: browsed.session_id },
			{ status: 'awaiting_approval' },
		]) {
			expect(await idsOf(world.bob, filter)).to.deep.equal([]);
		}
		expect(await world.ann.session(side)).to.include({ parent: browsed.session_id, user: 'ann' });
		expect(await idsOf(world.ann, { parent: browsed.session_id })).to.deep.equal([side]);
		expect(await world.ann.call('cancel_agent_run', { session_id: waiting.session_id })).to.include({
			cancelled: true,
		});
	});

	it("run tools with the prompter's rights, and take a conversation from them once a super user prompts in it", async () => {
		const row = await world.ann.converse(script([call('describe_all')]));
		expect(resultsOf(row)[0].result).to.deep.equal([{ row: 'ROW-READ-AS-ann' }]);
		const { session_id } = await world.ann.converse('More', row.session_id);
		const poll = world.ann.attempt('get_agent_session', { session_id, after: 6, waitMs: 30_000 });
		await world.client.converse(script([call('describe_all')]), session_id);
		expect((await poll).status).to.equal(404);
		await expectAsNone(world.ann, session_id);
	});

	it("keep back what a super user's prompt adds while the conversation is being read", async () => {
		const { session_id } = await world.ann.converse('Hello');
		const entries = world.host.tables.get('hdb_agent_session_entry');
		const scan = entries.scan.bind(entries);
		entries.scan = async function* (range) {
			entries.scan = scan;
			await world.client.converse(script([call('describe_all')]), session_id);
			yield* scan(range);
		};
		expect((await world.ann.attempt('get_agent_session', { session_id })).status).to.equal(404);
	});

	it('show an approver the request, the prompts and the names of what was read, and no result', async () => {
		await world.team({ httpFetch: { allow: [world.site.host], dataGuard: {} } });
		const prompt = script([call('describe_all')], [world.post('/a'), world.post('/b')]);
		const row = await world.ann.converse(prompt);
		const list = await world.lee.call('list_agent_approvals');
		const [shown] = list.approvals;
		expect(shown).to.deep.include({ user: 'ann', prompts: [prompt], read: ['describe_all'], mayAnswer: true });
		expect([shown, ...shown.queued].map(({ request }) => new URL(request.url).pathname)).to.deep.equal(['/a', '/b']);
		const replies = [
			list,
			await answer(world.lee, row, { all: true, note: 'Fine by me' }),
			await answer(world.lee, row),
		];
		expect(replies[1].body).to.include({ resolvedBy: 'lee', all: true, note: 'Fine by me' });
		expect(JSON.stringify(await world.ann.settled(row.session_id))).to.include('ROW-READ');
		expect(JSON.stringify(replies)).not.to.include('ROW-READ');
		expect(world.seen).to.deep.equal(['/a', '/b']);
	});

	it('let nobody who prompted approve or deny under selfApproval: false, nor a super user who did', async () => {
		await world.team({ selfApproval: false, approvers: ['lead', 'staff'] });
		const { session_id } = await world.ann.converse('Hello');
		const root = world.host.clientOf('root');
		await root.converse('Again', session_id);
		const row = await world.client.converse(script([world.post()]), session_id);
		for (const client of [world.ann, root, world.client]) {
			expect((await client.call('list_agent_approvals')).approvals[0].mayAnswer).to.equal(false);
			for (const approved of [true, false]) expect((await answer(client, row, { approved })).status).to.equal(403);
		}
		expect(world.seen).to.deep.equal([]);
		expect((await answer(world.bob, row)).status).to.equal(200);
		await soon('the request', () => world.seen.length);
	});

	describe('that are taken away', () => {
		for (const role of ['guest', null]) {
			it(`end a run before its next call, when the user is ${role ? 'given another role' : 'gone'}`, async () => {
				const hold = holdWrites(world.host, ({ json }) => json?.includes('"role":"tool"'));
				const id = await world.ann.prompt(script([fetchOf(`${world.site.url}/1`), fetchOf(`${world.site.url}/2`)]));
				await hold.reached;
				world.host.roles.set('ann', role);
				hold.release();
				const { status, lastError } = await world.client.settled(id);
				expect([status, world.seen]).to.deep.equal(['aborted', ['/1']]);
				expect(lastError).to.include('agent.prompters');
			});
		}

		it('leave an approval nothing to resume, also when it is the config that no longer has the role', async () => {
			for (const takeAway of [() => world.host.roles.set('ann', 'guest'), () => world.team({ prompters: [] })]) {
				await world.team();
				const row = await world.ann.converse(script([world.post()]));
				await takeAway();
				await answer(world.lee, row);
				expect([(await world.client.settled(row.session_id)).status, world.seen]).to.deep.equal(['aborted', []]);
			}
		});

		it('give an open long poll nothing, and a former super user only their own', async () => {
			const row = await world.ann.converse(script([world.post()]));
			const fields = { session_id: row.session_id, after: row.messageCount, waitMs: 30_000 };
			const polls = [world.ann, world.host.clientOf('root')].map((client) =>
				client.attempt('get_agent_session', fields)
			);
			await world.client.session(row.session_id);
			world.host.roles.set('ann', 'guest').set('root', 'staff');
			await answer(world.lee, row);
			expect((await Promise.all(polls)).map(({ status }) => status)).to.deep.equal([403, 404]);
		});

		it('are not looked up where only super users use the agent', async () => {
			await world.team({ prompters: [], approvers: [] });
			world.host.roles.set('admin', null);
			expect((await world.client.converse('Hello')).status).to.equal('completed');
		});
	});
});
