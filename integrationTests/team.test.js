import { expect } from 'chai';
import { Webhook } from 'standardwebhooks';
import { serveOnLoopback } from '../examples/loopback.ts';
import { waitFor } from '../examples/scratchHarper.ts';
import { agentClient, openApproval, resultsOf } from '../unitTests/agent/support/agentClient.js';
import { call, fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { serve } from '../unitTests/support/servers.js';
import { describeWithHarper } from './support/harper.js';

const SECRET = `whsec_${btoa('a key of twenty-four bytes')}`;
const rowsOf = (table) => call('search_by_value', { database: 'desk', table, attribute: 'id', value: '*' });

describeWithHarper('a team', (world) => {
	const admin = world.client;
	const signedIn = (authorization) => agentClient((request) => world.harper.operate(request, authorization));
	const [ann, bob, lee, sam] = ['ann', 'bob', 'lee', 'sam'].map((name) => signedIn(`Basic ${btoa(`${name}:secret`)}`));
	const [seen, notices] = [[], []];
	let site, receiver, held, receiverHangs;
	const post = (path) => fetchOf(site.url + path, { method: 'POST', body: 'hello' });
	const idsOf = (row) => ({ session_id: row.session_id, approval_id: openApproval(row).id });
	const noticeOf = (type, { session_id }) =>
		waitFor(
			type,
			() => notices.find((notice) => notice.type === type && notice.data.session_id === session_id),
			10_000
		);

	const boot = (settings) =>
		world.boot(
			{
				prompters: ['staff'],
				approvers: ['lead'],
				auditors: ['security'],
				selfApproval: false,
				model: 'own',
				models: { own: world.model.settings },
				notify: { url: '${NOTIFY_URL}', secret: '${NOTIFY_SECRET}', consoleUrl: `${world.harper.url}/agent/` },
				httpFetch: { allow: [site.host], dataGuard: { public: [site.host] }, browse: true },
				...settings,
			},
			{ variables: { NOTIFY_URL: receiver.url('/T0KEN'), NOTIFY_SECRET: SECRET } }
		);

	before(async () => {
		site = await serveOnLoopback(({ url }, response) => {
			seen.push(url);
			if (url === '/held') held = response;
			else response.end('Fine');
		});
		receiver = await serve(({ body, headers }, response) => {
			if (receiverHangs) return void (receiverHangs = JSON.parse(body));
			notices.push(new Webhook(SECRET).verify(body, headers));
			response.end();
		});
		await boot();
		for (const table of ['ticket', 'salary']) {
			await admin.call('create_table', { database: 'desk', table, primary_key: 'id' });
			await admin.call('insert', { database: 'desk', table, records: [{ id: `ROW-OF-${table}` }] });
		}
		const ticket = { read: true, insert: false, update: false, delete: false, attribute_permissions: [] };
		for (const role of ['staff', 'lead', 'security', 'guest']) {
			const tables = role === 'staff' && { desk: { tables: { ticket } } };
			await admin.call('add_role', { role, permission: { super_user: false, ...tables } });
		}
		for (const [username, role] of Object.entries({ ann: 'staff', bob: 'staff', lee: 'lead', sam: 'security' })) {
			await admin.call('add_user', { username, password: 'secret', role, active: true });
		}
	});
	after(() => Promise.all([site.close(), receiver.stop()]));

	it('has staff prompt with their own rights, a lead told and approving, and an auditor reading why', async () => {
		const row = await ann.converse(script([rowsOf('ticket'), rowsOf('salary')], [post('/a'), post('/b')]));
		const { session_id, approval_id } = idsOf(row);
		expect(JSON.stringify(row)).to.include('ROW-OF-ticket').and.not.include('ROW-OF-salary');
		expect((await bob.attempt('get_agent_session', { session_id })).status).to.equal(404);
		expect((await ann.attempt('approve_agent_action', idsOf(row))).status).to.equal(403);
		expect((await noticeOf('approval.waiting', row)).text).to.include(`/agent/#/approvals/${approval_id}`);

		const { approvals } = await lee.call('list_agent_approvals');
		expect(approvals[0]).to.deep.include({ approval_id, user: 'ann', mayAnswer: true });
		expect(approvals[0].read).to.include('search_by_value (desk.ticket)');
		expect(JSON.stringify(approvals)).not.to.include('ROW-OF');
		const poll = ann.call('get_agent_session', { session_id, after: row.messageCount, waitMs: 30_000 });
		await lee.call('approve_agent_action', { ...idsOf(row), all: true, note: 'Expected' });
		expect((await poll).status).not.to.equal('awaiting_approval');
		expect((await noticeOf('run.ended', row)).data).to.include({ status: 'completed', user: 'ann' });
		expect(seen.splice(0)).to.deep.equal(['/a', '/b']);
		const { outcome } = await lee.call('get_agent_approval', { approval_id });
		expect(outcome).to.deep.include({ ending: 'approved', by: 'lee', deliveries: ['done', 'done'] });

		const { fetches } = await sam.call('list_agent_fetches', { user: 'ann', basis: 'approval' });
		expect(fetches.map((record) => [record.approval_id, record.approvedBy])).to.deep.equal(
			Array(2).fill([approval_id, 'lee'])
		);
		expect((await sam.call('list_agent_fetches', { user: 'bob' })).fetches).to.deep.equal([]);
		expect(world.harper.log).not.to.include('T0KEN');
	});

	it('pages through conversations, and searches them', async () => {
		const ids = [];
		for (const word of ['one', 'two', 'three']) ids.unshift((await ann.converse(`Paged ${word}`)).session_id);
		for (const filter of [{ search: 'paged' }, { since: (await ann.session(ids[2])).createdAt }]) {
			const first = await ann.call('list_agent_sessions', { ...filter, limit: 2 });
			const second = await ann.call('list_agent_sessions', { ...filter, cursor: first.next });
			expect([...first.sessions, ...second.sessions].map(({ session_id }) => session_id)).to.deep.equal(ids);
		}
	});

	it("lists a user's conversations, and side ones and their records by their parent", async () => {
		const row = await bob.converse(
			script([call('browse', { urls: [`${site.url}/page`], task: script([fetchOf(site.url)]) })])
		);
		const { session_id } = row;
		const ids = async (client, filter) =>
			(await client.call('list_agent_sessions', { summary: true, ...filter })).sessions.map((each) => each.session_id);
		const side = resultsOf(row)[0].result.answers[0].session_id;
		expect([await ids(bob), await ids(admin, { user: 'bob' })]).to.deep.equal([[session_id], [session_id]]);
		expect([await ids(bob, { parent: session_id }), await ids(ann, { parent: session_id })]).to.deep.equal([
			[side],
			[],
		]);
		expect(await ids(bob, { side: true })).to.deep.equal([session_id, side]);
		seen.length = 0;
	});

	it('stops a role that is taken away: for a run, a password that was accepted before, and a token', async () => {
		const { operation_token } = await bob.call('create_authentication_tokens', { username: 'bob', password: 'secret' });
		const byToken = signedIn(`Bearer ${operation_token}`);
		const session_id = await byToken.prompt(script([fetchOf(`${site.url}/held`), fetchOf(`${site.url}/next`)]));
		await waitFor('the first request', () => held);
		await admin.call('alter_user', { username: 'bob', role: 'guest' });
		for (const client of [bob, byToken]) expect((await client.attempt('list_agent_sessions')).status).to.equal(403);
		held.end('Fine');
		expect([(await admin.settled(session_id)).status, seen.splice(0)]).to.deep.equal(['aborted', ['/held']]);
	});

	const keyed = { message: 'Hello', idempotency_key: 'once' };
	let beforeKill;

	it("shows an auditor each user's usage, side conversations included", async () => {
		const { session_id } = await ann.settled((await ann.call('agent_prompt', keyed)).session_id);
		const { groups } = await sam.call('get_agent_usage');
		for (const { key, promptTokens } of groups) {
			const { sessions } = await admin.call('list_agent_sessions', { summary: true, user: key });
			expect(sessions.reduce((sum, { usage }) => sum + usage.promptTokens, 0)).to.equal(promptTokens);
		}
		expect(groups.map(({ key }) => key)).to.have.members(['ann', 'bob']);
		beforeKill = { session_id, used: groups.find(({ key }) => key === 'ann') };
	});

	it('refuses a super user their own approval, and denies it when it has expired, after a kill too', async () => {
		receiverHangs = true;
		const row = await admin.converse(script([rowsOf('salary')], [post('/late')]));
		await waitFor('the notice', () => receiverHangs.data?.session_id === row.session_id);
		receiverHangs = false;
		expect((await admin.attempt('approve_agent_action', idsOf(row))).status).to.equal(403);
		await boot({ approvalHours: 0.0001, maxUserTokensPerDay: 30 });
		await noticeOf('approval.waiting', row);
		expect((await noticeOf('approval.resolved', row)).data).to.include({ approved: false, expired: true });
		expect(resultsOf(await admin.settled(row.session_id))[1]).to.include({ error: 'approval_expired' });
		expect(seen).to.deep.equal([]);
	});

	it("has kept usage, the day's budget and a prompt's key across that kill", async () => {
		expect((await sam.call('get_agent_usage')).groups).to.deep.include(beforeKill.used);
		expect((await ann.call('agent_prompt', keyed)).session_id).to.equal(beforeKill.session_id);
		expect(await ann.converse('Hello')).to.include({ errorCode: 'max_user_tokens_per_day' });
	});
});
