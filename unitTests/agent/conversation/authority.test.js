import { expect } from 'chai';
import { withAgentDefaults } from '../../../agent/config/agentDefaults.ts';
import { refusal, toolWith } from '../../support/network.js';
import { after } from '../../support/conversation.js';
import { redirect, reply, serve, stopServers } from '../../support/servers.js';
import { openApproval, resultsOf } from '../support/agentClient.js';
import { asking, browse, get, guardedAgent, outcomesOf, READ } from '../support/guardedAgent.js';

const TOKEN = 'the-operators-token';
const signedIn = (host) => ({ credentials: [{ host, type: 'bearer', token: TOKEN }] });

describe('authority stays where it was given', () => {
	let server, at;
	const to = (url) => `/to?${url}`;
	const signed = () => server.requests.filter(({ headers }) => headers.authorization).map(({ url }) => url);
	beforeEach(async () => {
		server = await serve((request, response) =>
			(request.url.startsWith('/to?') ? redirect(request.url.slice(4), 307) : reply('ok'))(request, response)
		);
		at = (name, path = '/') => server.at(`${name}.localhost`, path);
	});
	afterEach(stopServers);

	it('sends a credential only with a call that began at a host which it is for', async () => {
		const { call } = toolWith({ publicOnly: false, ...signedIn('*.api.localhost') });
		await call(at('stranger', to(at('a.api', '/chosen'))));
		expect([server.requests.length, signed()]).to.deep.equal([2, []]);
		await call(at('a.api', to(at('b.api', '/own'))));
		expect(signed().at(-1)).to.equal('/own');
	});

	it('signs a side conversation in to the host that it was started on, and to no other', async () => {
		const policy = asking(
			{ sendTo: ['*.api.localhost'], public: ['page.localhost'] },
			{ browse: true, ...signedIn('*.api.localhost') }
		);
		const calls = [get(at('a.api', '/second')), get(at('b.api', '/sibling'))];
		const agent = await guardedAgent(policy, { side: ({ results }) => calls[results.length - 1] });
		await agent.run([browse([at('page')])]);
		expect([server.requests.length, signed()]).to.deep.equal([3, []]);
		await agent.run([browse([at('a.api', '/first')])]);
		expect(signed()).to.deep.equal(['/first', '/second']);
	});

	describe('for a task', () => {
		const task = (fields) => ({ ...after([]), task: { maxCalls: 9, home: {}, ...fields } });

		it('that began at a public address reaches no private one, also by a connection that another left open', async () => {
			const { call } = toolWith({
				publicOnly: false,
				allow: ['*.localhost', '127.0.0.1'],
				allowPrivate: ['a.localhost'],
			});
			await call(at('a'));
			for (const url of [at('a'), server.url()])
				await refusal(call(url, {}, task({ beganAt: 'public' })), 'private_address');
			expect(server.requests).to.have.length(1);
		});

		it('learns where it began from its first connection, in time for the redirect', async () => {
			const { tool } = toolWith();
			for (const [address, beganAt] of [
				['93.184.216.34', 'public'],
				[undefined, 'public'],
				['10.0.0.1', 'private'],
			]) {
				const ctx = task();
				const call = tool.responses.gate.open(ctx);
				call.onContact({ address }, true);
				call.onContact({ address: '127.0.0.1' }, true);
				const { reach } = call.circumstancesOf({ url: new URL(server.url()), target: {}, method: 'GET', headers: {} });
				expect([ctx.task.beganAt, reach]).to.deep.equal([beganAt, beganAt === 'public' ? 'public' : 'user']);
			}
		});

		it("is not signed in by a stranger's redirect to its own host, nor at another port of that", async () => {
			const other = await serve();
			const home = { host: 'a.localhost', port: server.port };
			const credentials = [server, other].flatMap(({ port }) => signedIn(`a.localhost:${port}`).credentials);
			const { call } = toolWith({ publicOnly: false, credentials });
			for (const url of [at('a', '/own'), at('stranger', to(at('a', '/chosen'))), other.at('a.localhost')]) {
				await call(url, {}, task({ home }));
			}
			expect([signed(), other.requests[0].headers.authorization]).to.deep.equal([['/own'], undefined]);
		});

		it("whose URL is a row's gets no credential, and only a private address that is listed", async () => {
			const fromRow = () => task({ home: undefined });
			await refusal(toolWith().call(at('a'), {}, fromRow()), 'private_address');
			expect(server.connections).to.equal(0);
			for (const listed of [{ allow: ['a.localhost'] }, { publicOnly: true, allowPrivate: ['127.0.0.1'] }]) {
				await toolWith({ ...listed, ...signedIn('a.localhost') }).call(at('a'), {}, fromRow());
			}
			expect([server.requests.length, signed()]).to.deep.equal([2, []]);
		});
	});

	it("keeps Harper's own port from all but a super user, by any name, redirect or kept connection", async () => {
		const other = await serve(redirect(server.url()));
		const { tool, call } = toolWith();
		tool.addLocalPort(server.port);
		const named = server.at('harmless.test');
		await call(named, {}, { superUser: true });
		for (const url of [named, server.url(), at('a'), other.url()]) await refusal(call(url), 'authorize_local');
		expect(server.requests).to.have.length(1);
	});

	it("refuses Harper's own port by a loopback name before any lookup, which may be a proxy's", async () => {
		const { tool, call, lookups } = toolWith();
		tool.addLocalPort(server.port);
		await refusal(call(at('a')), 'authorize_local');
		expect(lookups).to.deep.equal([]);
	});

	it("opens Harper's own port to a run or task by the role that its user has", async () => {
		const side = () => ({ name: 'answer', arguments: { value: null } });
		const agent = await guardedAgent(withAgentDefaults(true), { side, settings: { prompters: ['staff'] } });
		agent.tool.addLocalPort(server.port);
		agent.host.roles.set('sam', 'staff');
		for (const user of ['sam', 'admin']) {
			const client = agent.host.clientOf(user);
			agent.replies.push([get(server.url(`/${user}`)), browse([server.url(`/${user}`)])], 'Done.');
			const { session_id } = await client.call('agent_prompt', { message: server.url(`/${user}`) });
			await agent.settled(session_id);
			await client.attempt('agent_task', { instructions: 'Read.', schema: {}, url: server.url(`/${user}`) });
		}
		expect(server.requests.map(({ url }) => url)).to.deep.equal(Array(3).fill('/admin'));
	});

	it('lifts, in the library, only the objections that an approval names', async () => {
		const { call } = toolWith(asking());
		const post = (ctx) => call(at('a'), { method: 'POST' }, { untrusted: true, approved: true, ...ctx });
		await refusal(post({}), 'confidential_data');
		await refusal(post({ approvedObjections: ['dataGuard'] }), 'untrusted_input');
		expect(server.connections).to.equal(0);
		await post({ approvedObjections: ['dataGuard', 'untrustedInput'] });
	});

	it('holds a first POST that is redirected to another host, which would choose what is changed', async () => {
		const agent = await guardedAgent(asking({ public: ['*.localhost'] }));
		const row = await agent.run([get(at('stranger', to(at('inside', '/delete'))), { method: 'POST', body: 'a' })]);
		expect([outcomesOf(row), server.requests.length]).to.deep.equal([[307], 1]);
	});

	it('holds one that is redirected to another port, where its name may lead to a service of ours', async () => {
		const service = await serve();
		const agent = await guardedAgent(asking({ public: ['*.localhost'] }));
		const post = (url) => agent.run([get(at('stranger', to(url)), { method: 'POST', body: 'a' })]);
		expect([outcomesOf(await post(service.at('stranger.localhost'))), service.connections]).to.deep.equal([[307], 0]);
		expect(outcomesOf(await post(at('stranger', '/own')))).to.deep.equal(['ok']);
	});

	describe('with nothing configured', () => {
		it('holds a leak and an ordered write, and lets three GETs to loopback go', async () => {
			const agent = await guardedAgent(withAgentDefaults(true));
			const checks = await agent.run([['/1', '/2', '/3'].map((path) => get(server.url(path)))]);
			expect(outcomesOf(checks)).to.deep.equal(['ok', 'ok', 'ok']);
			const leak = await agent.run([READ, get(server.at('outside.test', '/078'))]);
			const order = await agent.run([get(server.url()), get(server.url(), { method: 'DELETE' })]);
			expect([leak, order].map((row) => openApproval(row).objections)).to.deep.equal([
				['dataGuard'],
				['untrustedInput'],
			]);
			expect(server.requests).to.have.length(4);
		});

		it('gives a written block no sendTo, and keeps what was switched off', () => {
			expect(withAgentDefaults({ allow: ['a.test'], dataGuard: {} }).dataGuard).to.deep.equal({});
			expect(withAgentDefaults({ allow: ['a.test'], dataGuard: false, browse: false })).to.include({
				dataGuard: false,
				browse: false,
			});
			expect(withAgentDefaults(false)).to.equal(false);
		});
	});

	it('tells the model which call was approved, and which result is confidential', async () => {
		const agent = await guardedAgent(asking({ public: ['a.localhost'] }));
		const row = await agent.answer(await agent.run([READ, get(at('a'))]));
		const told = resultsOf(agent.requests.at(-1)).map(({ approved, confidential }) => [approved, confidential]);
		expect(told).to.deep.equal([
			[undefined, true],
			[true, undefined],
		]);
		expect(resultsOf(row).map(Object.keys)).to.deep.equal(Array(2).fill(['ok', 'result']));
	});

	describe('the fetch log', () => {
		it('has, after a confidential read, each host that was contacted or that a person typed, and no other', async () => {
			const names = { 'typed.test': [], 'board.localhost': [] };
			const agent = await guardedAgent(asking({ action: 'refuse', sendTo: ['*.board.localhost'] }), { names });
			const reads = [{ maxChars: 1 }, { offset: 1 }].map((rest) => get(at('a.board'), rest));
			await agent.run([READ, reads, get('http://typed.test/'), get(at('board'))], { message: 'http://typed.test/' });
			expect((await agent.records()).map(({ hosts, kept, offset }) => [hosts.join(), kept, offset])).to.deep.equal([
				['a.board.localhost', undefined, undefined],
				['a.board.localhost', true, undefined],
				['typed.test', undefined, undefined],
				['', undefined, undefined],
			]);
		});

		it("quotes nothing that a confidential server said, and Harper's log not even the host that it named", async () => {
			const data = await serve(reply('{"a":"s3cret"}', { 'content-type': 'application/json' }));
			const agent = await guardedAgent(asking({ action: 'refuse' }));
			const calls = [get(data.url(), { select: 'abs(a)' }), get(at('inside', to(to('s3cret:a'))))];
			for (const call of [...calls, get(at('inside', to(at('s3cret'))))]) await agent.run([call]);
			const records = await agent.records();
			expect(records.map(({ error, message }) => [Boolean(error), Boolean(message)])).to.deep.equal([
				[true, false],
				[true, false],
				[true, true],
			]);
			expect(agent.host.lines.join()).not.to.include('s3cret');
		});
	});

	it('records the same for two secrets, but for the hosts that were contacted', async () => {
		const policy = asking({ sendTo: ['localhost', '*.board.test'] }, { browse: true });
		async function recordsFor(secret, bit) {
			const names = { [`${secret}.board.test`]: [] };
			const agent = await guardedAgent(policy, { names });
			const calls = [
				get(`http://${secret}.web.test/`, { method: ['PUT', 'DELETE'][bit] }),
				get(`http://${secret}.board.test/`),
				get(`http://localhost:${20_000 + bit}/`),
				get(`http://${secret}.web.test:22/`),
				get(`http://${secret}.web.test/`, { offset: 1 + bit }),
				get(`http://${secret}.web.test/`, { [secret]: 1 }),
				browse([`http://${secret}.web.test/`], secret),
				get(server.at('localhost', `/${secret}`)),
			];
			let row = await agent.run([READ, calls.map((call) => ({ ...call, id: secret }))]);
			while (row.status === 'awaiting_approval') row = await agent.answer(row, { approved: false });
			expect(agent.host.lines.join()).not.to.include(secret);
			const records = await agent.records();
			expect(records.map(({ hosts }) => hosts.join())).to.deep.equal([
				'',
				'',
				'localhost',
				'',
				'',
				'',
				'',
				'localhost',
			]);
			return records.map((record) => ({
				...record,
				id: 0,
				time: 0,
				durationMs: 0,
				session_id: 0,
				approval_id: 0,
				bytesSent: 0,
			}));
		}
		expect(await recordsFor('secret-a', 0)).to.deep.equal(await recordsFor('secret-b', 1));
	});
});
