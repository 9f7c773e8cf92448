import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { errorWithCode } from '../../support/network.js';
import { redirect, reply, routes, serve, stopServers } from '../../support/servers.js';
import { openApproval } from '../support/agentClient.js';
import { asking, browse, get, guard, guardedAgent, labelsOf, outcomesOf, READ } from '../support/guardedAgent.js';

const tool = (name, rest) => ({ def: { name }, handler: () => 'text', ...rest });

describe('the data guard, in a conversation', () => {
	let server, web, inside;
	const paths = () => server.requests.map(({ url }) => url);
	const to = (url) => `/to?${url}`;

	beforeEach(async () => {
		const pages = routes({
			'/to': (request, response) => redirect(request.url.slice(4), 307)(request, response),
			'/long': reply('a'.repeat(100)),
			'/slow': (request, response) => setTimeout(reply('a'.repeat(100)), 30, request, response),
			'/hang': () => {},
		});
		server = await serve(pages);
		web = (path, name = 'a') => server.at(`${name}.web.test`, path);
		inside = (path) => server.at('inside.test', path);
	});
	afterEach(stopServers);

	it('lets the model read the web, and holds everything back once it has read a row, before any lookup', async () => {
		const agent = await guardedAgent(guard());
		const leaks = [
			get(web('/?ssn=078')),
			get(web('/078')),
			get(web('/'), { headers: { a: '078' } }),
			get(web('/', 'ssn-078')),
			get(web('/'), { method: 'POST', body: '078' }),
		];
		const row = await agent.run([get(web('/one'), { method: 'PUT', body: 'a' }), get(web('/two')), READ, ...leaks]);
		expect(outcomesOf(row)).to.deep.equal(['ok', 'ok', 'ok', ...leaks.map(() => 'dataGuard')]);
		expect([paths(), agent.lookups]).to.deep.equal([['/one', '/two'], ['a.web.test']]);
		expect(labelsOf(row)).to.deep.equal([false, false, true, ...leaks.map(() => false)]);
	});

	it('judges a request by the results of its own reply that came before it', async () => {
		const agent = await guardedAgent(guard());
		const row = await agent.run([[get(web('/1')), READ, get(web('/2')), READ, get(web('/3'))]]);
		expect([outcomesOf(row), paths()]).to.deep.equal([['ok', 'ok', 'dataGuard', 'ok', 'dataGuard'], ['/1']]);
	});

	it('holds across later prompts and a restart, and counts what was stored while it was off', async () => {
		const before = await guardedAgent(true);
		const stored = await before.run([get(web('/'))]);
		expect(stored.messages.filter((message) => 'confidential' in message)).to.deep.equal([]);
		const agent = await guardedAgent(guard(), { tables: before.host.tables });
		const row = await agent.run([get(web('/'))], { session_id: stored.session_id });
		expect(outcomesOf(row)).to.deep.equal(['ok', 'dataGuard']);
		expect(outcomesOf(await agent.run([get(web('/'))]))).to.deep.equal(['ok']);
	});

	it('keeps a host that is longer than any name from the parser, whose time is quadratic', async () => {
		const host = '\u4e00'.repeat(400);
		const urls = [`http://${host}/`, `http:${host}`, `http:\\\t/${host}`, `http://${encodeURIComponent(host)}`];
		const agent = await guardedAgent(asking({ storedUrls: ['hr.people.site'] }, { browse: true }));
		const search = { ...READ, arguments: { ...READ.arguments, ids: urls } };
		const [parse, lengths] = [URL.parse.bind(URL), []];
		URL.parse = (text, base) => (lengths.push(text.length), parse(text, base));
		const calls = [search, browse(urls), ...urls.map((url) => get(url))];
		const row = await agent.run([calls], { message: urls.join(' ') }).finally(() => (URL.parse = parse));
		expect(outcomesOf(row).filter((outcome) => outcome.includes('neither a name'))).to.have.length(4);
		expect(lengths.filter((length) => length > 400)).to.deep.equal([]);
	});

	it('counts a prompt that is marked confidential', async () => {
		const agent = await guardedAgent(guard());
		expect(outcomesOf(await agent.run([get(web('/'))], { confidential: true }))).to.deep.equal(['dataGuard']);
	});

	it("counts another tool's result and its error, unless the tool says that they are harmless", async () => {
		const fails = tool('fails', { handler: () => Promise.reject(new Error('no row 078')) });
		const extraTools = [tool('plain'), fails, tool('clock', { confidential: false })];
		const agent = await guardedAgent(guard(), { extraTools });
		const row = await agent.run([['plain', 'fails', 'clock', 'unknown'].map((name) => ({ name, arguments: {} }))]);
		expect(labelsOf(row)).to.deep.equal([true, true, false, false]);
	});

	it('labels a fetch by each hop, also when it fails, and gives a later page the label of the first', async () => {
		const credentials = [{ host: 'key.web.test', type: 'bearer', token: 'a-long-token', insecureHttp: true }];
		const policy = guard(
			{ confidential: ['crm.web.test'], sendTo: ['board.web.test'] },
			{ credentials, deny: ['10.0.0.9'] }
		);
		const names = { 'closed.test': ['10.0.0.1'], 'denied.test': ['10.0.0.9'], 'open.test': ['8.8.8.8'] };
		const cases = [
			[get(web('/')), false],
			[get(web('/', 'board')), false],
			[get('http://open.test/'), false],
			[get('http://denied.test/'), false],
			[get(inside('/')), true],
			[get(web('/', 'key')), true],
			[get(web('/', 'crm')), true],
			[get(web(to(inside('/')))), true],
			[get('http://closed.test/'), true],
			[[get(inside('/long'), { maxChars: 10 }), get(inside('/long'), { offset: 10 })], true],
			[[get(web('/long'), { maxChars: 10 }), get(web('/long'), { offset: 10 })], false],
		];
		const agent = await guardedAgent(policy, { names });
		for (const [calls, label] of cases) {
			expect(labelsOf(await agent.run([calls])), JSON.stringify(calls)).to.deep.equal([calls].flat().map(() => label));
		}
	});

	it('counts what a sendTo host answers, unless it is in public', async () => {
		const agent = await guardedAgent(guard({ sendTo: ['open.test'] }), { names: { 'open.test': ['8.8.8.8'] } });
		expect(labelsOf(await agent.run([get('http://open.test/')]))).to.deep.equal([true]);
	});

	it('frees sendTo hosts, and not a redirect away from one, even for a typed URL', async () => {
		const agent = await guardedAgent(guard({ sendTo: ['board.web.test'] }));
		const away = web(to(web('/out')), 'board');
		const calls = [READ, get(web(to('/in?078'), 'board')), get(away)];
		const row = await agent.run([...calls, get(web(to(away)))], { message: `${away} ${web(to(away))}` });
		expect(outcomesOf(row)).to.deep.equal(['ok', 'ok', 'dataGuard', 'dataGuard']);
		expect(paths()).not.to.include('/out');
	});

	it("guards a confidential hop's redirect to another origin, and not to its own", async () => {
		const agent = await guardedAgent(guard());
		const away = inside(to(web('/token', 'other')));
		const row = await agent.run([[get(inside(to('/own'))), get(away)], get(away)], { message: away });
		expect(outcomesOf(row)).to.deep.equal(['ok', 'dataGuard', 'dataGuard']);
		expect(agent.lookups).not.to.include('other.web.test');
	});

	describe('a URL typed in a prompt', () => {
		it('is free three times, with its redirects, also across a restart', async () => {
			const url = web(to(web('/end', 'b')));
			const first = await guardedAgent(guard());
			const { session_id } = await first.run([READ, [get(url), get(`${url}#078`)]], { message: `See (${url}).` });
			const agent = await guardedAgent(guard(), { tables: first.host.tables });
			const row = await agent.run([[get(url, { method: 'HEAD' }), get(url)]], { session_id, message: url });
			expect(outcomesOf(row)).to.deep.equal(['ok', 'ok', 'ok', 'ok', 'dataGuard']);
			expect(paths().filter((path) => path === '/end')).to.have.length(3);
		});

		it('may start with www, and is then free by http and https three times together', async () => {
			const agent = await guardedAgent(guard());
			const [plain, secure] = ['http', 'https'].map((scheme) => get(`${scheme}://www.a.web.test:${server.port}/page`));
			const message = `See www.a.web.test:${server.port}/page.`;
			const row = await agent.run([READ, plain, secure, plain, plain, secure], { message });
			expect(outcomesOf(row).map((outcome) => outcome === 'dataGuard')).to.deep.equal([0, 0, 0, 0, 1, 1].map(Boolean));
			expect(paths()).to.deep.equal(['/page', '/page']);
		});

		it('is free 30 times in all', async () => {
			const urls = Array.from({ length: 31 }, (_, index) => web(`/${index}`));
			const row = await (
				await guardedAgent(guard())
			).run([READ, urls.map((url) => get(url))], { message: urls.join(' ') });
			expect(outcomesOf(row).slice(-2)).to.deep.equal(['ok', 'dataGuard']);
			expect(server.requests).to.have.length(30);
		});

		it('is free only when the model adds nothing, and refusals use none of it up', async () => {
			const url = web('/page');
			const added = [
				get(url, { headers: { accept: 'a' } }),
				get(url, { auth: { type: 'bearer', token: '078' } }),
				get(url, { method: 'POST' }),
				get(`${url}?1`),
				get(web('/')),
			];
			const row = await (await guardedAgent(guard())).run([READ, added, get(url)], { message: url });
			expect(outcomesOf(row)).to.deep.equal(['ok', ...added.map(() => 'dataGuard'), 'ok']);
		});

		it('is not used up while its host has no budget left', async () => {
			const [url, policy] = [web('/page'), guard({}, { maxHostCallsPerMinute: 1 })];
			const first = await guardedAgent(policy);
			const { session_id } = await first.run([get(web('/')), READ, Array(3).fill(get(url))], { message: url });
			const row = await (await guardedAgent(policy, { tables: first.host.tables })).run([get(url)], { session_id });
			expect(outcomesOf(row).slice(-2)).to.deep.equal(['maxHostCallsPerMinute', 'ok']);
		});

		it("ignores the model's limits, and looks the same on the wire whatever it asks of the result", async () => {
			const url = web('/slow');
			const calls = [{ timeoutMs: 1, maxBytes: 1 }, { format: 'raw' }, { format: 'links' }].map((rest) =>
				get(url, rest)
			);
			const row = await (await guardedAgent(guard())).run([READ, ...calls], { message: url });
			expect(JSON.parse(row.messages[4].content).result).to.include({ truncated: false, totalChars: 100 });
			expect(new Set(server.requests.map((request) => JSON.stringify(request))).size).to.equal(1);
		});

		it('does not include one that only a page or the model wrote', async () => {
			const page = await serve(reply(`See ${web('/link')}`));
			const agent = await guardedAgent(guard());
			const row = await agent.run([get(page.at('b.web.test')), READ, get(web('/link'))]);
			expect([outcomesOf(row).at(-1), server.connections]).to.deep.equal(['dataGuard', 0]);
		});

		for (const [how, call] of Object.entries({ http_fetch: get, browse: (url) => browse([url]) })) {
			it(`is stored as used before ${how} looks its name up, so that a kill gives no use back`, async () => {
				const [message, policy] = [web('/page'), guard({}, { browse: true })];
				let tables;
				const kill = () => {
					tables ??= new Map([...first.host.tables].map(([name, table]) => [name, table.copy()]));
					return ['127.0.0.1'];
				};
				const first = await guardedAgent(policy, { names: { 'a.web.test': kill } });
				first.host.beforeWrite = (_, row) => (row.spent && !tables ? sleep(30) : undefined);
				const { session_id } = await first.run([READ, call(message)], { message });
				const agent = await guardedAgent(policy, { tables });
				const row = await agent.run([Array(3).fill(get(message))], { session_id });
				expect(outcomesOf(row)).to.deep.equal(['ok', 'interrupted', 'ok', 'ok', 'dataGuard']);
			});
		}

		it('is not fetched when its use cannot be stored', async () => {
			const agent = await guardedAgent(guard());
			agent.host.beforeWrite = (_, row) => {
				if (!row.spent) return;
				agent.host.beforeWrite = () => {};
				throw new Error('the disk is full');
			};
			await agent.run([READ, get(web('/page'))], { message: web('/page') });
			expect(agent.lookups).to.deep.equal([]);
		});

		it('is used up by a call that is cancelled on its way', async () => {
			const agent = await guardedAgent(guard());
			const message = web('/hang');
			const { session_id } = await agent.run([READ]);
			for (let count = 1; count <= 3; count++) {
				agent.replies.push(get(message));
				await agent.client.prompt(message, session_id);
				while (server.requests.length < count) await sleep(1);
				await agent.client.call('cancel_agent_run', { session_id });
			}
			expect(outcomesOf(await agent.run([get(message)], { session_id })).at(-1)).to.equal('dataGuard');
		});
	});

	describe('an approval', () => {
		it('says what was read, shows the request, comes before any lookup, and covers one call', async () => {
			const agent = await guardedAgent(asking(), { settings: { autoApprove: true } });
			const leak = get(web(to('/end')), { method: 'POST', body: '078' });
			const waiting = await agent.run([READ, leak, leak]);
			expect(openApproval(waiting)).to.deep.include({ arguments: leak.arguments, host: `a.web.test:${server.port}` });
			expect(openApproval(waiting).reason).to.match(/^POST to http:\/\/a.web.test.*search_by_id \(hr\.people\)$/);
			expect(agent.lookups).to.deep.equal([]);

			const again = await agent.answer(waiting);
			expect([again.status, paths()]).to.deep.equal(['awaiting_approval', [to('/end'), '/end']]);
			expect(outcomesOf(await agent.answer(again, { approved: false })).at(-1)).to.equal('denied_by_operator');
			const [approved, denied] = await agent.records();
			expect(approved).to.include({ decision: 'allowed', approvedBy: 'admin' });
			expect(denied).to.include({ decision: 'refused', reason: 'denied_by_operator', rule: 'dataGuard' });
		});

		it('with trust_host covers that host and port, in that conversation', async () => {
			const other = await serve();
			const agent = await guardedAgent(asking());
			const waiting = await agent.run([READ, get(web('/1')), get(web('/2')), get(other.at('a.web.test'))]);
			const row = await agent.answer(waiting, { trust_host: true });
			expect([row.status, paths(), other.connections]).to.deep.equal(['awaiting_approval', ['/1', '/2'], 0]);
			expect((await agent.run([READ, get(web('/3'))])).status).to.equal('awaiting_approval');
		});

		it('that was given under approve frees nothing once the action is refuse', async () => {
			const first = await guardedAgent(asking());
			const { session_id } = await first.answer(await first.run([READ, get(web('/'))]), { trust_host: true });
			const agent = await guardedAgent(guard(), { tables: first.host.tables });
			expect(outcomesOf(await agent.run([get(web('/'))], { session_id })).at(-1)).to.equal('dataGuard');
		});

		it('is not asked for a redirect, which becomes the result', async () => {
			const agent = await guardedAgent(asking());
			const away = to(web('/out', 'b'));
			const row = await agent.answer(await agent.run([get(inside(away)), get(web(away))]));
			expect([row.status, outcomesOf(row), paths()]).to.deep.equal(['completed', [307, 307], [away, away]]);
			expect(agent.lookups).not.to.include('b.web.test');
		});

		it('is asked once for a call that several settings hold, and never for one that is refused', async () => {
			const agent = await guardedAgent(asking({}, { approve: ['POST'], deny: ['b.web.test'] }));
			const waiting = await agent.run([READ, get(web('/', 'b')), get(web('/'), { method: 'POST' })]);
			expect(openApproval(waiting).reason).to.include('agent.httpFetch.dataGuard, agent.httpFetch.approve');
			const row = await agent.answer(waiting);
			expect([row.pendingApprovals.length, paths()]).to.deep.equal([1, ['/']]);
		});

		it('is still waited for when the lookup fails once', async () => {
			const answers = [() => Promise.reject(errorWithCode('EAI_AGAIN'))];
			const names = { 'a.test': () => answers.pop()?.() ?? ['127.0.0.1'] };
			const agent = await guardedAgent({ publicOnly: false, approve: ['POST'] }, { names });
			const waiting = await agent.run([get(server.at('a.test'), { method: 'POST' })]);
			expect(openApproval(waiting).reason).to.include('needs approval (agent.httpFetch.approve)');
			expect([waiting.status, server.connections]).to.deep.equal(['awaiting_approval', 0]);
			expect(outcomesOf(await agent.answer(waiting))).to.deep.equal(['ok']);
		});

		it('is waited for when a tool cannot tell whether it needs one', async () => {
			const extraTools = [tool('pay', { approvalReason: () => Promise.reject(new Error('offline')) })];
			const row = await (await guardedAgent(true, { extraTools })).run([{ name: 'pay', arguments: {} }]);
			expect(openApproval(row).reason).to.include('offline');
		});
	});

	it('keeps paths, query names and argument names out of the log after a confidential read', async () => {
		const agent = await guardedAgent(guard({ sendTo: ['board.web.test'] }));
		const secrets = [
			get(web('/s3cret?s3cret=1')),
			get(web('/s3cret', 'board')),
			get(web('/s3cret'), { s3cret: 1 }),
			get(web('/s3cret'), { offset: 780_511_200_780 }),
		];
		await agent.run([[get(web('/open')), get(inside(to('/s3cret')))], ...secrets]);
		const [open, redirected, ...later] = await agent.records();
		expect([open.confidential, open.hops[0].url]).to.deep.equal([undefined, web('/open')]);
		expect(redirected.hops.map(({ url }) => url)).to.deep.equal([inside('/to?***'), inside('')]);
		expect(later.map(({ confidential }) => confidential)).to.deep.equal([true, true, true, true]);
		expect(JSON.stringify([redirected, later, agent.host.lines])).not.to.match(/s3cret|780511200780/);
	});

	it("leaves the operator's own fetch alone", async () => {
		const { client } = await guardedAgent(guard());
		expect((await client.call('agent_http_fetch', { url: inside(to(web('/'))) })).status).to.equal(200);
	});

	it('counts maxSessionCalls from stored messages, refusals included and later pages not', async () => {
		const policy = { publicOnly: false, deny: ['b.web.test'], maxSessionCalls: 3 };
		const first = await guardedAgent(policy);
		const pages = [get(web('/long'), { maxChars: 10 }), get(web('/long'), { offset: 10 })];
		const { session_id } = await first.run([get(web('/', 'b')), READ, pages]);
		const agent = await guardedAgent(policy, { tables: first.host.tables });
		const row = await agent.run([[get(web('/')), get(web('/'))]], { session_id });
		expect(outcomesOf(row).slice(-4)).to.deep.equal(['ok', 'ok', 'ok', 'maxSessionCalls']);
		expect(row.messages.at(-2).content).to.include('waiting does not help');
		expect(outcomesOf(await agent.run([get(web('/'))]))).to.deep.equal(['ok']);
	});
});
