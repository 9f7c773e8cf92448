import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { serveOnLoopback } from '../examples/loopback.ts';
import { CHECKOUT, waitFor } from '../examples/scratchHarper.ts';
import { openApproval, resultsOf } from '../unitTests/agent/support/agentClient.js';
import { call, fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { serveProxy } from '../unitTests/support/proxy.js';
import { reply, serve } from '../unitTests/support/servers.js';
import { describeWithHarper } from './support/harper.js';

const dogs = { database: 'kennel', table: 'dog' };
const PARAGRAPHS = 20_000;
const paragraph = (index) => `Paragraph ${index} of the long page, with a tree 🌲`;

describeWithHarper('the agent in a real Harper', (world) => {
	const { client } = world;
	const seen = [];
	let site, settings, proxy, behindProxy;
	const results = async (...calls) => resultsOf(await client.converse(script(calls)));

	before(async () => {
		const page = Array.from({ length: PARAGRAPHS }, (_, index) => `<p>${paragraph(index)}</p>`).join('');
		site = await serveOnLoopback(({ url }, response) => {
			seen.push(url);
			if (url === '/long') response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page);
			else if (!url.startsWith('/hang')) response.end('Fine');
		});
		const closed = await serveOnLoopback();
		await closed.close();
		[proxy, behindProxy] = [await serveProxy(), await serve(reply('Tunnelled'))];
		settings = {
			toolModules: [fileURLToPath(new URL('support/extraTools.js', import.meta.url))],
			httpFetch: {
				allow: [site.host, behindProxy.host],
				approve: ['POST'],
				proxy: { url: proxy.url(''), bypass: [site.host] },
			},
		};
		const { settings: scripted } = world.model;
		const generative = {
			default: scripted,
			impatient: { ...scripted, requestTimeoutMs: 200 },
			down: { ...scripted, baseUrl: closed.url },
		};
		await world.boot(settings, {
			blocks: { models: { generative }, mcp: { operations: { allow: ['*'], deny: ['upsert'] } } },
		});
		await client.call('create_table', { ...dogs, primary_key: 'id' });
		await client.call('insert', { ...dogs, records: [1, 2, 3].map((id) => ({ id, name: `Rex ${id}`, age: id * 2 })) });
	});
	after(() => Promise.all([site.close(), proxy.stop(), behindProxy.stop()]));

	it("fetches through a proxy's tunnel, and reads the response again by its ref", async () => {
		const { ref, body } = await client.call('agent_http_fetch', { url: behindProxy.url(), timeoutMs: 10_000 });
		const again = await client.call('agent_http_fetch', { ref, offset: 6 });
		expect([body, again.body, behindProxy.requests.length]).to.deep.equal(['Tunnelled', 'led', 1]);
		expect(proxy.requests.map(({ method }) => method)).to.deep.equal(['CONNECT']);
	});

	it("describes and searches tables, and reads the log and the machine's facts", async () => {
		const older = { attribute: 'age', comparator: 'greater_than', value: 3 };
		const [all, database, table, byId, byValue, byConditions, log, system] = (
			await results(
				call('describe_all'),
				call('describe_database', { database: 'kennel' }),
				call('describe_table', dogs),
				call('search_by_id', { ...dogs, ids: [2] }),
				call('search_by_value', { ...dogs, attribute: 'name', value: 'Rex*', limit: 2, get_attributes: ['id'] }),
				call('search_by_conditions', { ...dogs, conditions: [older] }),
				call('read_log', { level: 'notify' }),
				call('system_information', { attributes: ['memory'] })
			)
		).map((content) => content.result ?? content);
		expect(all).to.have.keys('kennel');
		expect(database).to.have.keys('dog');
		expect(table).to.include({ record_count: 3 });
		expect(byId[0]).to.include({ id: 2, name: 'Rex 2' });
		expect(byValue).to.deep.include({ records: [{ id: 1 }, { id: 2 }], nextOffset: 2 });
		expect(byConditions.map(({ id }) => id)).to.deep.equal([2, 3]);
		expect(JSON.stringify(log)).to.include('Agent initialized');
		expect(system.memory.total).to.be.above(0);
	});

	it('cannot read the system database, or reach an operation outside the table', async () => {
		const users = { database: 'system', table: 'hdb_user', attribute: 'username', value: '*' };
		const contents = await results(call('search_by_value', users), call('set_configuration'), call('upsert'));
		expect(contents.map(({ error }) => error)).to.deep.equal([
			'the system database is closed to the agent',
			'unknown_tool',
			'unknown_tool',
		]);
	});

	it('changes data only when allowed, and then only when approved', async () => {
		const ids = async () =>
			(await client.call('search_by_id', { ...dogs, ids: [4], get_attributes: ['*'] })).map(({ age }) => age);
		const insert = call('insert', { ...dogs, records: [{ id: 4, age: 1 }] });
		expect(await results(insert)).to.deep.equal([{ error: 'unknown_tool', name: 'insert' }]);
		await client.call('set_agent_config', { allowDestructive: true });

		const update = call('update', { ...dogs, records: [{ id: 4, age: 2 }] });
		const remove = call('delete', { ...dogs, ids: [4] });
		let row = await client.converse(script([insert, remove, update, remove]));
		for (const [approved, after] of [
			[true, [1]],
			[false, [1]],
			[true, [2]],
			[true, []],
		]) {
			expect(row.status).to.equal('awaiting_approval');
			row = await client.decide(row, approved);
			expect(await ids()).to.deep.equal(after);
		}
		expect(row.status).to.equal('completed');
	});

	it('keeps its own http_fetch, with the boot policy, beside the extra tools', async () => {
		const [echo, fetched, refused] = await results(call('echo', { a: 1 }), fetchOf(site.url), fetchOf(world.model.url));
		expect([echo.result, fetched.result.body, refused.code]).to.deep.equal([{ a: 1 }, 'Fine', 'url_forbidden']);
		expect(world.harper.log).to.match(/\[error\].*the name http_fetch is taken/);
	});

	it('reads a 1 MB page to its end, page by page, with one download', async () => {
		world.model.decide = ({ messages }) => {
			const last = messages.at(-1);
			const offset = last.role === 'tool' ? JSON.parse(last.content).result.nextOffset : 0;
			return offset === undefined ? 'Read it all.' : [fetchOf(`${site.url}/long`, { offset })];
		};
		const row = await client
			.converse('Read the long page')
			.finally(() => (world.model.decide = world.model.followScript));
		const pages = resultsOf(row).map(({ result }) => result.body);
		expect(pages.length).to.be.above(14);
		expect(pages.join('').trim().split('\n\n')).to.deep.equal(
			Array.from({ length: PARAGRAPHS }, (_, index) => paragraph(index))
		);
		expect(seen.filter((url) => url === '/long')).to.have.length(1);
	});

	for (const [model, message, cause] of [
		['missing', 'Hello', /no model is configured at models.generative.missing/],
		['down', 'Hello', /connection refused/],
		['impatient', script({ hang: true }), /timed out after 200ms/],
		['default', script({ raw: '<html>', type: 'text/html' }), /not a chat completion/],
	]) {
		it(`names the cause when the model is ${model === 'default' ? 'talking nonsense' : model}`, async () => {
			await client.call('set_agent_config', { model });
			const row = await client.converse(message);
			expect(row.status).to.equal('error');
			expect(row.lastError).to.match(cause);
		});
	}

	it('stops runs and fetches at once when it is disabled', async () => {
		const id = await client.prompt(script([fetchOf(`${site.url}/hang-run`)]));
		const direct = client.attempt('agent_http_fetch', { url: `${site.url}/hang-direct` });
		await waitFor('both requests', () => seen.includes('/hang-run') && seen.includes('/hang-direct'));
		await client.call('set_agent_config', { enabled: false });
		expect(await client.session(id)).to.include({ status: 'aborted' });
		expect((await direct).status).to.equal(409);
		await client.call('set_agent_config', { enabled: true });
	});

	it('lists conversations latest first', async () => {
		const first = await client.converse('One');
		const second = await client.converse('Two');
		await client.converse('Three', first.session_id);
		const { sessions } = await client.call('list_agent_sessions', { limit: 2 });
		expect(sessions.map(({ session_id }) => session_id)).to.deep.equal([first.session_id, second.session_id]);
		expect(sessions[0].messages).to.have.length(4);
	});

	describe('after kill -9', () => {
		let running, waiting, marks;
		before(async () => {
			marks = join(world.harper.home, 'marks');
			const permission = {
				super_user: false,
				kennel: {
					tables: { dog: { read: false, insert: false, update: false, delete: false, attribute_permissions: [] } },
				},
			};
			await client.call('add_role', { role: 'limited', permission });
			await client.call('add_user', { username: 'limited', password: 'limited', role: 'limited', active: true });
			await client.call('set_agent_config', { autoApprove: true });
			const mark = (line) => call('mark', { file: marks, line });
			waiting = await client.converse(script([fetchOf(`${site.url}/approved`, { method: 'POST', body: 'x' })]));
			running = await client.prompt(script([mark('before'), fetchOf(`${site.url}/hang-kill`), mark('after')]));
			await waitFor('the request', () => seen.includes('/hang-kill'));
			await world.boot({ ...settings, user: 'limited' });
		});

		it('has the whole conversation, says that it was interrupted, and goes on without running a call twice', async () => {
			const row = await client.session(running);
			expect(row.status).to.equal('error');
			expect(row.lastError).to.include('interrupted');
			expect(resultsOf(row).map(({ ok, error }) => ok || error)).to.deep.equal([true, 'interrupted', 'not_run']);
			expect(await client.converse('Go on', running))
				.to.include({ status: 'completed' })
				.and.not.have.property('lastError');
			expect(fs.readFileSync(marks, 'utf8')).to.equal('before\n');
			expect(seen.filter((url) => url === '/hang-kill')).to.have.length(1);
		});

		it('has a record of the request that was under way', async () => {
			const { fetches } = await client.call('list_agent_fetches', { session_id: running });
			expect(fetches.map(({ error, hops }) => [error, hops[0].url])).to.deep.equal([['unfinished', site.url]]);
		});

		it('still waits for an approval, and sends the request once it has one', async () => {
			const row = await client.session(waiting.session_id);
			expect(openApproval(row).arguments).to.deep.equal({ url: `${site.url}/approved`, method: 'POST', body: 'x' });
			expect(seen).not.to.include('/approved');
			expect(resultsOf(await client.decide(row, true))[0].result.status).to.equal(200);
			expect(seen).to.include('/approved');
		});

		it("bounds Harper's operations by the role of agent.user, and runs none for a user who is inactive or gone", async () => {
			const search = call('search_by_id', { ...dogs, ids: [1] });
			const [forbidden, log] = await results(search, call('read_log'));
			expect([forbidden.ok, log.ok]).to.deep.equal([false, false]);
			expect(log.error).to.match(/super_user/);
			await client.call('alter_user', { username: 'limited', active: false });
			expect((await results(search))[0].error).to.include('User is inactive');
			await client.call('drop_user', { username: 'limited' });
			expect((await results(search))[0].error).to.include('no user named limited');
		});
	});

	describe('with a malformed agent.user, and mounted under another key', () => {
		let config;
		before(async () => {
			await world.harper.stop('SIGKILL');
			fs.rmSync(join(world.harper.root, 'components', 'agent'), { force: true });
			await world.boot(
				{ user: ['limited'], package: undefined },
				{ blocks: { helper: { package: `file:${CHECKOUT}` } } }
			);
			config = await client.call('get_agent_config');
		});

		it("offers none of Harper's operations", () => {
			expect(config.tools).to.deep.equal([]);
		});

		it('removes http_fetch, whose policy may stand under that key', () => {
			expect(config.tools).not.to.include('http_fetch');
			expect(config.problems.join()).to.include('is mounted under another');
		});
	});
});
