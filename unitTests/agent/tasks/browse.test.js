import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { reply, serve, stopServers } from '../../support/servers.js';
import { openApproval, resultsOf } from '../support/agentClient.js';
import { soon } from '../support/agentWorld.js';
import { asking, browse, get, guard, guardedAgent, labelsOf, outcomesOf, READ } from '../support/guardedAgent.js';

const ON = { browse: true };
const answersOf = (row) => resultsOf(row).at(-1).result.answers;
const range = (count) => Array.from({ length: count }, (_, index) => String(index).padStart(2, '0'));
/** A side conversation that makes these calls once it has its page, and answers with how each ended. */
const making =
	(callsFor) =>
	({ url, results: [, ...results] }) =>
		callsFor(url)[results.length] ?? results.map(({ ok, error }) => (ok ? 'ok' : error)).join('\n');

describe('browse', () => {
	let server, web, hanging;
	const paths = () => server.requests.map(({ url }) => url);
	beforeEach(async () => {
		hanging = [];
		server = await serve((request, response) => {
			if (request.url.startsWith('/hang')) hanging.push(response);
			else reply(`page ${request.url}`)(request, response);
		});
		web = (path, name = 'a') => server.at(`${name}.web.test`, path);
	});
	afterEach(stopServers);

	it('is offered only when it is set', async () => {
		const row = await (await guardedAgent(guard())).run([browse([web('/')])]);
		expect(outcomesOf(row)).to.deep.equal(['unknown_tool']);
	});

	it('gives each URL, in sorted order, a side conversation that knows only that URL and the task', async () => {
		const agent = await guardedAgent(guard({}, ON), { settings: { systemPromptAppend: 'private' } });
		const row = await agent.run([browse([web('/b#private'), web('/a'), web('/b'), 'nonsense'], 'Who?')], {
			message: 'private',
		});
		const [b, a, again, failed] = answersOf(row);
		expect(a).to.deep.equal({ url: web('/a'), answer: 'page /a', session_id: `${row.session_id}.2.0` });
		expect([b.answer, again.session_id]).to.deep.equal(['page /b', b.session_id]);
		expect(failed).to.deep.equal({ url: 'nonsense', error: 'not an http(s) URL' });
		expect([labelsOf(row), paths().sort()]).to.deep.equal([[false], ['/a', '/b']]);
		expect(agent.sideRequests.join()).not.to.match(/private|search_by|browse/);

		const side = await agent.client.session(a.session_id);
		expect(side).to.include({ parent: row.session_id, status: 'completed', user: 'admin' });
		expect(side.messages[0].content).to.equal(`URL: ${web('/a')}\nTask: Who?`);
		expect((await agent.client.call('list_agent_sessions')).sessions).to.have.length(1);
		expect((await agent.records())[0]).to.include({ parent: row.session_id, basis: 'clean' });
	});

	for (const [args, words] of [
		[{ urls: [] }, 'urls must be a list of 1 to 2'],
		[{ urls: range(3) }, 'urls must be a list of 1 to 2'],
		[{ urls: [1, 'nonsense'] }, 'urls must hold URLs'],
		[{ url: 'http://a.test/' }, 'did you mean urls?'],
		[{ urls: ['http://a.test/'], task: {} }, 'task must be a text'],
		[{ urls: [`http://a.test/${'a'.repeat(2000)}`] }, 'browse fewer'],
	]) {
		it(`says "${words}" without asking anyone`, async () => {
			const settings = { maxToolResultBytes: 1024 };
			const agent = await guardedAgent(asking({}, { browse: { maxUrls: 2 } }), { settings });
			const row = await agent.run([READ, { name: 'browse', arguments: args }]);
			expect([outcomesOf(row)[1], labelsOf(row)[1]]).to.satisfy(([text, label]) => text.includes(words) && !label);
		});
	}

	it('takes no first prompt of over 100,000 characters for a task', async () => {
		const agent = await guardedAgent(guard({}, ON));
		const row = await agent.run([browse([web('/a')]), browse([web('/b')], 'A')], { message: 'a'.repeat(100_001) });
		expect([outcomesOf(row).join(), paths()]).to.match(/task must be given.*,ok,\/b$/);
	});

	it("is refused before it runs when the answers cannot fit the model's context", async () => {
		const agent = await guardedAgent(guard({}, ON), { room: 2000 });
		const row = await agent.run([browse(range(20).map((name) => web(`/${name}`)))]);
		expect([resultsOf(row)[0].code, server.connections]).to.deep.equal(['validation_error', 0]);
	});

	it('shares the result among the answers, and lets one fail alone', async () => {
		const side = ({ url }) => {
			if (url.endsWith('00')) throw new Error('overloaded');
			return url.endsWith('01') ? 'short' : 'é"'.repeat(5000);
		};
		const agent = await guardedAgent(guard({}, ON), { side, settings: { maxToolResultBytes: 4000 } });
		const row = await agent.run([browse(range(5).map((name) => web(`/${name}`)))]);
		const [failed, short, ...long] = answersOf(row);
		expect([failed.error, failed.answer, short.answer]).to.deep.equal(['overloaded', undefined, 'short']);
		for (const { answer, truncated } of long) expect([answer.length > 500, truncated]).to.deep.equal([true, true]);
		expect(Buffer.byteLength(row.messages[2].content)).to.be.within(3900, 4000);
	});

	describe('in a side conversation', () => {
		it('follows links, only reads, has one tool, never waits, and stops at maxCalls', async () => {
			const calls = [get(web('/link', 'b')), get(web('/'), { method: 'POST' }), READ, get(web('/asks', 'c'))];
			const rules = [{ host: 'c.web.test', approve: true }];
			const side = making(() => [...calls, get(web('/4')), get(web('/5'))]);
			const agent = await guardedAgent(asking({}, { browse: { maxCalls: 5 }, rules }), { side });
			const [{ answer }] = answersOf(await agent.run([browse([web('/')])]));
			expect(answer).to.match(/^ok\n.*GET.*\nunknown_tool\n.*approval.*\nok\n.*browse.maxCalls.*$/);
			expect(paths()).to.deep.equal(['/', '/link', '/4']);
		});

		it('sends nothing after a confidential read of its own, even to its URL, and its answer is confidential', async () => {
			const side = making((url) => [get(server.at('inside.test', '/secret')), get(url), get(`${url}?078`)]);
			const agent = await guardedAgent(asking({}, ON), { side });
			const row = await agent.run([browse([web('/out')]), get(web('/next'))]);
			expect(answersOf(row)[0].answer).to.match(/^ok\nok\n.*dataGuard/);
			expect([openApproval(row).read, paths()]).to.deep.equal([['browse'], ['/out', '/secret']]);
		});

		it('ends soon after maxCalls, however long the model would go on', async () => {
			const agent = await guardedAgent(guard({}, { browse: { maxCalls: 3 } }), { side: ({ url }) => get(url) });
			const [{ error, session_id }] = answersOf(await agent.run([browse([web('/')])]));
			expect([typeof error, agent.sideRequests.length, paths().length]).to.deep.equal(['string', 5, 3]);
			expect(await agent.client.session(session_id)).to.include({ status: 'error', errorCode: 'no_answer' });
		});

		it("does not have its parent's trusted hosts", async () => {
			const side = making(() => [get(server.at('inside.test', '/secret')), get(web('/out'))]);
			const agent = await guardedAgent(asking({}, ON), { side });
			const waiting = await agent.run([READ, get(web('/')), browse([web('/')], 'A')]);
			await agent.answer(await agent.answer(waiting, { trust_host: true }));
			expect(paths()).to.deep.equal(['/', '/', '/secret']);
		});
	});

	describe('after a confidential read', () => {
		it('is held once for its task and all its URLs, and the log gets origins only', async () => {
			const agent = await guardedAgent(asking({}, ON), { settings: { autoApprove: true } });
			const waiting = await agent.run([READ, browse([web('/078'), web('/05', 'b')], 'Who is 1120?')]);
			const approval = openApproval(waiting);
			expect(approval.browse).to.deep.equal({ task: 'Who is 1120?', urls: [web('/078'), web('/05', 'b')] });
			expect(approval.reason).to.include('any host that the policy admits').and.include('hr.people');
			expect([agent.lookups, agent.sideRequests]).to.deep.equal([[], []]);

			expect(answersOf(await agent.answer(waiting)).map(({ answer }) => answer)).to.deep.equal([
				'page /078',
				'page /05',
			]);
			for (const record of await agent.records()) {
				expect(record).to.include({ basis: 'approval', approval_id: approval.id, approvedBy: 'admin' });
				expect(record.hops[0].url).to.match(/web\.test:\d+$/);
			}
		});

		it('is free with no task and typed URLs, which each spend a use, and the task is the first prompt', async () => {
			const agent = await guardedAgent(guard({}, ON));
			const { session_id } = await agent.run([READ], { message: 'First.' });
			const calls = [browse([`${web('/')}#078`], ' '), get(web('/')), browse([web('/')]), browse([web('/')])];
			const row = await agent.run(calls, { session_id, message: `Then ${web('/')}` });
			expect(outcomesOf(row)).to.deep.equal(['ok', 'ok', 'ok', 'ok', 'dataGuard']);
			expect(JSON.parse(agent.sideRequests[0])[2]).to.equal(`URL: ${web('/')}\nTask: First.`);
			expect((await agent.records()).map(({ basis, reason }) => basis ?? reason)).to.deep.equal([
				...Array(3).fill('typed_url'),
				'confidential_data',
			]);
		});

		it('is not free with a task, with another URL, or after a confidential first prompt', async () => {
			const agent = await guardedAgent(guard({ sendTo: ['b.web.test'] }, ON));
			const calls = [browse([web('/')], 'A'), browse([web('/078')]), browse([web('/', 'b')])];
			const row = await agent.run([READ, ...calls], { message: web('/') });
			const marked = await agent.run([browse([web('/')])], { message: web('/'), confidential: true });
			expect([...outcomesOf(row), ...outcomesOf(marked)]).to.deep.equal(['ok', ...Array(4).fill('dataGuard')]);
			expect([server.connections, agent.sideRequests]).to.deep.equal([0, []]);
		});

		it('runs the free URLs and refuses the others, or waits as a whole where someone can approve', async () => {
			const calls = [READ, browse([web('/'), web('/078')])];
			const refused = await (await guardedAgent(guard({}, ON))).run(calls, { message: web('/') });
			expect(answersOf(refused).map((each) => Object.keys(each)[1])).to.deep.equal(['answer', 'error']);
			const held = await (await guardedAgent(asking({}, ON))).run(calls, { message: web('/') });
			expect([held.status, paths()]).to.deep.equal(['awaiting_approval', ['/']]);
		});

		it('takes a bare host in a row for https, and lets a bad URL fail alone', async () => {
			const rows = { 'crm.company': [{ website: 'b.web.test/about' }, { website: web('/') }, { website: null }] };
			const agent = await guardedAgent(asking({ storedUrls: ['crm.company.website'] }, ON), { rows });
			const search = { name: 'search_by_id', arguments: { database: 'crm', table: 'company', ids: [1] } };
			const urls = [web('/'), 'b.web.test/about', null, `http://a.test/${'a'.repeat(9000)}`];
			const answers = answersOf(await agent.run([search, browse(urls)]));
			expect(answers.map(({ answer, session_id }) => answer ?? Boolean(session_id))).to.deep.equal([
				'page /',
				true,
				false,
				false,
			]);
			expect(agent.dials.map(({ host, port }) => `${host}:${port}`)).to.include('b.web.test:443');
		});

		it('is not free for a URL from a later confidential prompt, which may only be fetched', async () => {
			const agent = await guardedAgent(guard({}, ON));
			const { session_id } = await agent.run([], { message: web('/open') });
			const calls = [browse([web('/token')]), get(web('/token')), browse([web('/open')])];
			const row = await agent.run(calls, { session_id, message: web('/token'), confidential: true });
			expect(outcomesOf(row)).to.deep.equal(['dataGuard', 'ok', 'ok']);
		});

		it('is not lifted by an approval once the action is refuse', async () => {
			const first = await guardedAgent(asking({}, ON));
			const waiting = await first.run([READ, browse([web('/078')])]);
			const row = await (await guardedAgent(guard({}, ON), { tables: first.host.tables })).answer(waiting);
			expect([outcomesOf(row).at(-1), server.connections]).to.deep.equal(['dataGuard', 0]);
		});

		it('is reported and runs under reportOnly', async () => {
			const agent = await guardedAgent(guard({}, { ...ON, reportOnly: true }));
			expect(answersOf(await agent.run([READ, browse([web('/078')])]))[0].answer).to.equal('page /078');
			expect((await agent.records())[0].wouldRefuse).to.include({ reason: 'confidential_data' });
		});
	});

	describe("against its parent's budgets", () => {
		it('counts every request, also at the same moment, and after a restart', async () => {
			const policy = guard({}, { ...ON, maxSessionCalls: 3 });
			const first = await guardedAgent(policy);
			const { session_id } = await first.run([get(web('/')), browse(range(6).map((name) => web(`/${name}`)))]);
			const row = await (
				await guardedAgent(policy, { tables: first.host.tables })
			).run([get(web('/'))], { session_id });
			expect([outcomesOf(row).at(-1), server.requests.length]).to.deep.equal(['maxSessionCalls', 3]);
		});

		it('counts every token', async () => {
			const agent = await guardedAgent(guard({}, ON), { settings: { maxSessionTokens: 100 } });
			const row = await agent.run([browse(range(20).map((name) => web(`/${name}`)))]);
			expect(row.lastError).to.include('maxSessionTokens');
			expect(answersOf(row).at(-1).error).to.include('maxSessionTokens');
			expect(agent.sideRequests.length).to.be.within(9, 12);
		});
	});

	describe('while its side conversations are under way', () => {
		async function underWay(policy = guard({}, ON)) {
			const agent = await guardedAgent(policy);
			agent.replies.push(browse(range(9).map((name) => web(`/hang${name}`))));
			const session_id = await agent.client.prompt('Go.');
			await soon('four requests', () => hanging.length === 4);
			const sidesIn = async ({ client }) => (await client.call('list_agent_sessions', { parent: session_id })).sessions;
			return { agent, session_id, sidesIn };
		}

		it('runs four at a time', async () => {
			await underWay();
			await sleep(50);
			expect(paths().sort()).to.deep.equal(range(4).map((name) => `/hang${name}`));
			hanging[0].end();
			await soon('the fifth', () => paths().at(-1) === '/hang04');
		});

		it('does not let a confidential server decide when the next starts', async () => {
			const agent = await guardedAgent(guard({}, ON));
			agent.replies.push(
				browse([...range(4).map((name) => server.at('a.inside.test', `/hang${name}`)), web('/', 'z')])
			);
			const session_id = await agent.client.prompt('Go.');
			await soon('the request to the web', () => paths().includes('/'));
			await agent.client.call('cancel_agent_run', { session_id });
		});

		for (const [name, operation, fields] of [
			['a cancel', 'cancel_agent_run', (session_id) => ({ session_id })],
			['the stop', 'set_agent_config', () => ({ enabled: false })],
		]) {
			it(`ends them all with ${name}`, async () => {
				const { agent, session_id, sidesIn } = await underWay();
				agent.host.beforeWrite = (_, { parent }) => parent && sleep(20);
				await agent.client.call(operation, fields(session_id));
				expect((await sidesIn(agent)).map(({ status }) => status)).to.deep.equal(Array(4).fill('aborted'));
				await soon('the connections to close', () => hanging.every(({ closed }) => closed));
				expect(server.requests).to.have.length(4);
			});
		}

		it('ends them after a kill, and still counts what they spent', async () => {
			const policy = guard({}, { ...ON, maxSessionCalls: 4 });
			const { agent: killed, session_id, sidesIn } = await underWay(policy);
			killed.host.beforeWrite = () => new Promise(() => {});
			const agent = await guardedAgent(policy, { tables: killed.host.tables });
			expect((await sidesIn(agent)).map(({ status }) => status)).to.deep.equal(Array(4).fill('error'));
			expect(outcomesOf(await agent.run([get(web('/'))], { session_id }))).to.deep.equal([
				'interrupted',
				'maxSessionCalls',
			]);
		});

		it('keeps the answers that were finished before a kill', async () => {
			const { agent: killed, session_id } = await underWay();
			hanging.find(({ req }) => req.url === '/hang01').end('found');
			await soon('the fifth', () => hanging.length === 5);
			killed.host.beforeWrite = () => new Promise(() => {});
			const agent = await guardedAgent(guard({}, ON), { tables: killed.host.tables });
			const answers = answersOf(await agent.client.session(session_id));
			expect(answers.map(({ answer }) => answer)).to.deep.equal(
				range(9).map((name) => (name === '01' ? 'found' : undefined))
			);
		});

		it('spends the free uses of a call that is cut off', async () => {
			const agent = await guardedAgent(guard({}, ON));
			const { session_id } = await agent.run([READ], { message: web('/hang') });
			for (let count = 1; count <= 3; count++) {
				agent.replies.push(browse([web('/hang')]));
				await agent.client.prompt('Again.', session_id);
				await soon('the request', () => hanging.length === count);
				await agent.client.call('cancel_agent_run', { session_id });
			}
			expect(outcomesOf(await agent.run([get(web('/hang'))], { session_id })).at(-1)).to.equal('dataGuard');
		});
	});

	it('takes no operation on a side conversation, and deletes it with its parent', async () => {
		const agent = await guardedAgent(guard({}, ON));
		const row = await agent.run([browse([web('/private')])]);
		const [{ session_id }] = answersOf(row);
		const attempts = [['agent_prompt', { message: 'Hi' }], ['cancel_agent_run'], ['delete_agent_session']];
		for (const [operation, fields] of attempts) {
			expect((await agent.client.attempt(operation, { session_id, ...fields })).status, operation).to.equal(409);
		}
		agent.host.beforeWrite = (_, item) => (item.status === 'deleting' ? undefined : Promise.reject(new Error('full')));
		await agent.client.attempt('delete_agent_session', { session_id: row.session_id });
		expect((await agent.client.attempt('get_agent_session', { session_id })).status).to.equal(404);

		await guardedAgent(guard({}, ON), { tables: agent.host.tables });
		const conversations = [...agent.host.tables].filter(([name]) => name.includes('session'));
		await soon('the rows to go', () => conversations.every(([, { rows }]) => rows.size === 0));
	});
});
