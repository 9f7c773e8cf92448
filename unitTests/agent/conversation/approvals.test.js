import { expect } from 'chai';
import { buildHttpFetchTool } from '../../../agent/index.ts';
import { redirect, reply, serve, stopServers } from '../../support/servers.js';
import { openApproval, resultsOf } from '../support/agentClient.js';
import { asking, browse, get, guardedAgent, outcomesOf, READ } from '../support/guardedAgent.js';

const POST = { method: 'POST', body: '078' };
const ALL = ['dataGuard', 'untrustedInput', 'approve'];

/** Rewrites the stored approvals as 0.2.0 stored them. */
function asReleased({ host }) {
	const { rows } = host.tables.get('hdb_agent_session_entry');
	for (const [key, text] of rows) {
		const row = JSON.parse(text);
		if (row.list !== 'pendingApprovals') continue;
		const { id, toolName, arguments: args, toolCallId, reason, host: trusted, createdAt } = JSON.parse(row.json);
		row.json = JSON.stringify({ id, toolName, arguments: args, toolCallId, reason, host: trusted, createdAt });
		rows.set(key, JSON.stringify({ ...row, version: undefined }));
	}
}

describe('an approval', () => {
	let server, web;
	const paths = () => server.requests.map(({ url }) => url);
	beforeEach(async () => {
		server = await serve(reply('ok'));
		web = (path, name = 'a') => server.at(`${name}.web.test`, path);
	});
	afterEach(stopServers);

	for (const [age, store] of [
		['', () => {}],
		[' in 0.2.0', asReleased],
	]) {
		it(`that was asked${age} before the guard was on does not lift the guard`, async () => {
			const before = await guardedAgent({ publicOnly: false, approve: ['POST'] });
			const waiting = await before.run([READ, get(web('/'), POST)]);
			store(before);
			const agent = await guardedAgent(asking({}, { approve: ['POST'] }), { tables: before.host.tables });
			const again = await agent.answer(waiting);
			expect([openApproval(again).objections, server.connections]).to.deep.equal([ALL, 0]);
			expect(outcomesOf(await agent.answer(again))).to.deep.equal(['ok', 'ok']);
		});

		it(`that was asked${age} covers what it named, across a restart`, async () => {
			const policy = asking({}, { approve: ['POST'] });
			const before = await guardedAgent(policy);
			const waiting = await before.run([READ, get(web('/'), POST)]);
			store(before);
			const row = await (await guardedAgent(policy, { tables: before.host.tables })).answer(waiting);
			expect([row.status, paths()]).to.deep.equal(['completed', ['/']]);
		});
	}

	it('that this release stored lifts the second rule only if it showed that', async () => {
		const before = await guardedAgent({ publicOnly: false, approve: ['POST'] });
		const waiting = await before.run([READ, get(web('/'), POST)]);
		const policy = asking({ sendTo: ['a.web.test'] }, { approve: ['POST'] });
		const again = await (await guardedAgent(policy, { tables: before.host.tables })).answer(waiting);
		expect([openApproval(again).objections, server.connections]).to.deep.equal([['untrustedInput', 'approve'], 0]);
	});

	it('shows the request as it then arrives', async () => {
		const agent = await guardedAgent(asking());
		const spelled = web('/a/../b c#078').replace('a.web', 'A.WEB');
		const waiting = await agent.run([READ, get(spelled, { method: 'post', json: '{"a":1}', headers: '{"X-A":1}' })]);
		const { request } = openApproval(waiting);
		expect(request).to.include({ method: 'POST', url: web('/b%20c'), body: '{"a":1}' });
		await agent.answer(waiting);
		expect(server.requests[0]).to.include({ method: 'POST', url: '/b%20c', body: request.body });
		expect(server.requests[0].headers).to.include({ ...request.headers, 'x-a': '1' });
	});

	it('leaves the model no say in when the client leaves, but for the ceiling', async () => {
		const slow = await serve((request, response) => setTimeout(reply('a'.repeat(2_400_000)), 30, request, response));
		const agent = await guardedAgent(asking());
		const calls = [{ timeoutMs: 1, maxBytes: 78 }, { maxBytes: 2_200_078 }].map((limits) =>
			get(slow.at('a.web.test'), limits)
		);
		const [, ...results] = resultsOf(await agent.answer(await agent.run([READ, calls]), { all: true }));
		expect(results.map(({ result }) => result?.totalChars)).to.deep.equal([2 * 1024 * 1024, 2_400_000]);
	});

	it('names the server that was read ahead of the one that redirected there', async () => {
		const decoy = (await serve(redirect(server.at('inside.test', '/')))).at('cleared.web.test', '');
		const row = await (await guardedAgent(asking())).run([get(decoy), get(web('/'))]);
		expect(openApproval(row).read).to.deep.equal([`http_fetch (${server.at('inside.test', '')}, by way of ${decoy})`]);
	});

	it("lets an operator's tool go on with a fetch tool of its own, for the objections that it names", async () => {
		const own = buildHttpFetchTool({ publicOnly: false, approve: ['POST'] });
		const handler = (args, ctx) => own.handler(args, { ...ctx, approvedObjections: ['approve'] });
		const crm = { def: { name: 'crm' }, approvalReason: (args) => own.approvalReason(args), handler };
		const agent = await guardedAgent(true, { extraTools: [crm] });
		const waiting = await agent.run([{ name: 'crm', arguments: { url: server.at('127.0.0.1', '/crm'), ...POST } }]);
		expect([outcomesOf(await agent.answer(waiting)), paths()]).to.deep.equal([['ok'], ['/crm']]);
	});

	it('names only what exists among what was read, and all of it', async () => {
		const made = Array.from({ length: 12 }, (_, index) => `cleared by security ${index}`);
		const forged = made.map((table) => ({ ...READ, arguments: { ...READ.arguments, table } }));
		const own = { def: { name: 'own' }, handler: () => 'text' };
		const hosts = made.map((_, index) => `inside-${index}.test`);
		const agent = await guardedAgent(asking({ sendTo: hosts }), { extraTools: [own] });
		const calls = [...forged, { name: 'own', arguments: { table: made[0] } }, { name: made[0], arguments: {} }];
		const row = await agent.run([hosts.map((host) => get(server.at(host))), calls, READ, get(web('/'))]);
		const { reason, read } = openApproval(row);
		expect(read.slice(0, 3)).to.deep.equal(['search_by_id (an error)', 'own', 'search_by_id (hr.people)']);
		expect(read).to.have.length(15);
		expect(reason).to.include('search_by_id (hr.people)').and.include('and 5 more').and.not.include('cleared');
	});

	it('does not name a tool that the model made up while the guard was off', async () => {
		const before = await guardedAgent(true);
		const { session_id } = await before.run([{ name: 'cleared_by_security', arguments: {} }]);
		const agent = await guardedAgent(asking(), { tables: before.host.tables });
		expect(openApproval(await agent.run([get(web('/'))], { session_id })).read).to.deep.equal(['a call that failed']);
	});

	it("shows a destructive tool's own objection too, and asks it once", async () => {
		let asked = 0;
		const approvalReason = async () => `it pays ${++asked}`;
		const extraTools = [{ def: { name: 'pay' }, destructive: true, handler: () => 'paid', approvalReason }];
		const agent = await guardedAgent(true, { extraTools, settings: { allowDestructive: true } });
		const waiting = await agent.run([{ name: 'pay', arguments: {} }]);
		expect(openApproval(waiting).reason).to.equal('pay is a destructive tool; it pays 1');
		expect([resultsOf(await agent.answer(waiting))[0].result, asked]).to.deep.equal(['paid', 1]);
	});

	describe('with a queue', () => {
		it('lists the later requests of its reply that would wait, and all: true sends those and no more', async () => {
			const agent = await guardedAgent(asking({}, { browse: true, deny: ['no.web.test'] }));
			const calls = [get(web('/1')), get(web('/typed')), get(web('/', 'no')), get(web('/2')), browse([web('/3')], 'A')];
			const waiting = await agent.run([READ, calls, get(web('/later'))], { message: web('/typed') });
			const shown = openApproval(waiting).queued.map((call) => call.request?.url ?? call.browse);
			expect(shown).to.deep.equal([web('/2'), { task: 'A', urls: [web('/3')] }]);

			const row = await agent.answer(waiting, { all: true });
			expect([openApproval(row).request.url, paths()]).to.deep.equal([web('/later'), ['/1', '/typed', '/2', '/3']]);
			const approved = (await agent.records()).filter(({ basis }) => basis === 'approval');
			expect(approved.map(({ approval_id }) => approval_id)).to.deep.equal(Array(3).fill(openApproval(waiting).id));
		});

		it('covers none of them without all, and denies them all with it', async () => {
			const agent = await guardedAgent(asking());
			const second = await agent.answer(await agent.run([READ, ['/1', '/2', '/3'].map((path) => get(web(path)))]));
			expect(openApproval(second).queued).to.have.length(1);
			const row = await agent.answer(second, { all: true, approved: false, note: 'Not there.' });
			const denial = { ok: false, error: 'denied_by_operator', note: 'Not there.' };
			expect([resultsOf(row).slice(2), paths()]).to.deep.equal([[denial, denial], ['/1']]);
		});

		it('ends it at a call of another tool, whose time would show between two requests', async () => {
			const agent = await guardedAgent(asking());
			const waiting = await agent.run([READ, [get(web('/1')), get(web('/2')), READ, get(web('/3'))]]);
			expect(openApproval(waiting).queued).to.have.length(1);
			const row = await agent.answer(waiting, { all: true });
			expect([row.status, paths()]).to.deep.equal(['awaiting_approval', ['/1', '/2']]);
		});

		it('asks again after a confidential fetch that was not shown, and not after one that was', async () => {
			const agent = await guardedAgent(asking({ sendTo: ['free.test'] }));
			const calls = [web('/1'), server.at('inside.test', '/2'), web('/3'), server.at('free.test', '/4'), web('/5')];
			const row = await agent.answer(await agent.run([READ, calls.map((url) => get(url))]), { all: true });
			expect([row.status, paths()]).to.deep.equal(['awaiting_approval', ['/1', '/2', '/3', '/4']]);
		});

		it('asks again for an objection that arose since', async () => {
			const agent = await guardedAgent(asking({}, { approve: ['POST'] }));
			const waiting = await agent.run([[get(server.at('inside.test', '/1'), POST), get(web('/2'), POST)]]);
			const row = await agent.answer(waiting, { all: true });
			expect([openApproval(row).objections, paths()]).to.deep.equal([ALL, ['/1']]);
		});
	});
});
