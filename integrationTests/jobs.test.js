import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { serveOnLoopback } from '../examples/loopback.ts';
import { waitFor } from '../examples/scratchHarper.ts';
import { answer, jobClient, markedIn } from '../unitTests/agent/support/jobClient.js';
import { describeWithHarper } from './support/harper.js';

const TEXT = { type: 'string' };
const range = (count) => Array.from({ length: count }, (_, index) => index);
const sorting = (table, rest) => ({
	table,
	user: 'admin',
	instructions: 'Sort it.',
	input: ['body'],
	output: { topic: TEXT },
	...rest,
});

describeWithHarper('jobs', (world) => {
	const { client } = world;
	const job = (name) => jobClient(() => client, name);
	const on = (name, operation, fields) =>
		client.call(operation, { database: name.split('.')[0], table: name.split('.')[1], ...fields });
	const read = (name) => on(name, 'search_by_value', { attribute: 'id', value: '*', get_attributes: ['*'] });
	async function create(name, records) {
		if (!name.startsWith('post.')) await on(name, 'create_table', { primary_key: 'id' });
		await on(name, 'insert', { records });
	}
	async function inApp(resource, name, fields) {
		const [database, table] = name.split('.');
		const response = await fetch(`${world.harper.httpUrl}/${resource}/`, {
			method: 'POST',
			headers: { 'content-type': 'application/json', authorization: world.harper.authorization },
			body: JSON.stringify({ database, table, ...fields }),
		});
		expect(response.status, await response.text()).to.equal(200);
	}
	const tickets = (count) => range(count).map((id) => ({ id, body: `«${id}»` }));
	const sorted = (request) => answer({ topic: `topic ${markedIn(request)}` });
	let site, other, agent;

	before(async () => {
		site = await serveOnLoopback((request, response) => {
			site.seen.push([request.url, request.headers.authorization]);
			response.writeHead(request.url === '/dead' ? 500 : 200).end('We began in 1987.');
		});
		other = await serveOnLoopback((_, response) => response.end());
		const founded = { table: 'crm.company', user: 'admin', instructions: 'When?', publicInput: ['name'] };
		const parcels = { table: 'post.Parcel', input: ['label'] };
		const jobs = {
			enrich: { ...founded, url: '{website}', output: { founded: { type: 'integer' } } },
			track: { ...founded, url: `${site.url}/track/{name}`, output: { since: { type: 'integer' } } },
			limited: sorting('support.limited', { user: 'sorter' }),
			big: sorting('post.Account', { input: ['body', 'balance'], output: { topic: { type: 'object' } } }),
			raced: sorting('support.raced'),
			unlogged: sorting('post.Unlogged'),
			held: sorting('support.held'),
			heldUnlogged: sorting('post.HeldUnlogged'),
			widened: sorting('support.widened'),
			killed: sorting('support.killed', { concurrency: 2 }),
			typed: sorting('', { ...parcels, where: { state: 'sent' }, output: { due: TEXT, weight: { type: 'number' } } }),
			joined: sorting('', { ...parcels, input: ['sender'], output: { state: TEXT } }),
			undeclared: sorting('', { ...parcels, output: { wieght: TEXT } }),
			unfit: sorting('', { ...parcels, output: { weight: TEXT } }),
			keyed: sorting('', { ...parcels, output: { id: TEXT } }),
			mistyped: sorting('', { ...parcels, input: ['lable'], output: { state: TEXT } }),
			tableless: sorting('no.such'),
			userless: sorting('post.Unlogged', { user: 'nobody' }),
		};
		const credentials = [{ host: site.host, type: 'bearer', token: 'the-operators-token', insecureHttp: true }];
		agent = { jobs, httpFetch: { allow: [site.host], credentials } };
		cpSync(new URL('support/jobsApp', import.meta.url), join(world.harper.root, 'components', 'app'), {
			recursive: true,
		});
		await world.boot(agent, { blocks: { 'threads.count': 2 } });
	});
	beforeEach(() => {
		Object.assign(world.model, { decide: sorted, received: [] });
		site.seen = [];
	});
	after(() => Promise.all([site.close(), other.close()]));

	it("fill a new attribute from each row's site, with its source, and record why a row failed", async () => {
		const websites = [`${site.url}/a`, `${site.url}/dead`, other.url, null];
		await create(
			'crm.company',
			websites.map((website, id) => ({ id, name: id ? '..' : 'a/b', website }))
		);
		const sources = [{ field: 'founded', url: websites[0], quote: 'began in 1987' }];
		world.model.decide = () => answer({ founded: 1987 }, sources);
		expect(await job('enrich').run()).to.include({ done: 1, failed: 3, pending: 0 });

		const [done, ...failed] = await job('enrich').rows();
		expect(done).to.deep.include({ key: 0, value: { founded: 1987 }, sources });
		expect(failed.map(({ error }) => error.code)).to.deep.equal(['fetch_failed', 'fetch_failed', 'invalid_url']);
		const found = await on('crm.company', 'search_by_value', {
			attribute: 'founded',
			value: 1987,
			get_attributes: ['id'],
		});
		expect([found, world.model.received.length, other.connections]).to.deep.equal([[{ id: 0 }], 1, 0]);
		expect(site.seen).to.have.deep.members([
			['/a', undefined],
			['/dead', undefined],
		]);
	});

	it('sign in only where the template fixes the host', async () => {
		world.model.decide = () => answer({ since: null }, []);
		expect(await job('track').run()).to.include({ done: 1, failed: 3 });
		expect(site.seen).to.deep.equal([['/track/a%2Fb', 'Bearer the-operators-token']]);
	});

	it('read and write with the rights that their user has at the time', async () => {
		await create('support.limited', [{ id: 1, body: '«1»', topic: null, card: '4111' }]);
		const rightsOf = (attribute_name, rights) => ({
			attribute_name,
			read: rights.includes('r'),
			insert: false,
			update: rights.includes('u'),
		});
		const permissionOf = (body, topic, update = true) => {
			const attribute_permissions = [rightsOf('body', body), rightsOf('topic', topic), rightsOf('card', '')];
			const limited = { read: true, insert: false, update, delete: false, attribute_permissions };
			return { super_user: false, support: { tables: { limited } } };
		};
		const { id } = await client.call('add_role', { role: 'sorters', permission: permissionOf('r', 'r', false) });
		await client.call('add_user', { username: 'sorter', password: 'a password', role: 'sorters', active: true });
		const grant = (...rights) =>
			client.call('alter_role', { id, role: 'sorters', permission: permissionOf(...rights) });
		await job('limited').until(({ problem }) => problem.endsWith('update support.limited'));
		for (const [body, topic, lacking] of [
			['', 'ru', /read .*body/],
			['r', 'u', /read .*topic/],
			['r', 'r', /update .*topic/],
		]) {
			await grant(body, topic);
			await job('limited').until(({ problem }) => lacking.test(problem));
			expect((await client.attempt('run_agent_job', { job: 'limited' })).body.code).to.equal('job_off');
		}
		expect(world.model.received).to.deep.equal([]);

		await grant('r', 'ru');
		await job('limited').until(({ problem }) => !problem);
		expect(await job('limited').run()).to.include({ done: 1 });
		expect((await read('support.limited'))[0]).to.include({ body: '«1»', topic: 'topic 1', card: '4111' });
		const log = await on('support.limited', 'read_audit_log', {
			schema: 'support',
			search_type: 'hash_value',
			search_values: [1],
		});
		expect(log[1].map(({ user_name }) => user_name)).to.include('sorter');
	});

	it("keep to a schema's types, and know a converted value as their own", async () => {
		await create(
			'post.Parcel',
			['1', '1.5', '2'].map((id) => ({ id, label: `«${id}»`, state: id === '2' ? 'lost' : 'sent' }))
		);
		world.model.decide = (request) =>
			answer({ due: `2031-05-0${markedIn(request)[0]}`, weight: Number(markedIn(request)) });
		expect(await job('typed').run()).to.include({ done: 1, failed: 1, pending: 0 });
		expect((await job('typed').rows('failed'))[0].error.code).to.equal('write_failed');
		await on('post.Parcel', 'update', { records: [{ id: '1', label: '«7»' }] });
		await job('typed').run();
		const rows = (await read('post.Parcel')).map(({ due = null, weight = null }) => [due, weight]);
		expect(rows).to.deep.equal([
			['2031-05-07T00:00:00.000Z', 7],
			[null, null],
			[null, null],
		]);
	});

	it('take big integers, and write no answer that Harper would carry out as an order', async () => {
		const [id, balance] = ['9007199254740993', '12345678901234567890'];
		await create('post.Account', [
			{ id, body: '«plain»', balance },
			{ id: '2', body: '«order»' },
		]);
		const answers = { plain: { tags: ['a'] }, order: { __op__: 'add', value: 1 } };
		world.model.decide = (request) => answer({ topic: answers[markedIn(request)] });
		expect(await job('big').run()).to.include({ done: 1, failed: 1 });
		expect(JSON.stringify(world.model.received)).to.include(balance);
		expect((await job('big').rows('done'))[0]).to.deep.include({ key: id, value: { topic: answers.plain } });
	});

	it('say why they cannot run', async () => {
		const { jobs } = await client.call('list_agent_jobs');
		const problems = Object.fromEntries(jobs.map(({ job: name, problem }) => [name, problem]));
		const causes = {
			joined: 'sender',
			undeclared: 'weight',
			unfit: 'integer',
			keyed: '.id',
			mistyped: 'lable',
			tableless: 'no.such',
			userless: 'nobody',
		};
		for (const [name, cause] of Object.entries(causes)) expect(problems[name], name).to.include(cause);
	});

	for (const [name, table] of Object.entries({ raced: 'support.raced', unlogged: 'post.Unlogged' })) {
		it(`lose no change that races their write, and bring no row back, in ${table}`, async () => {
			const count = Number(process.env.TEST_RACES ?? 150);
			// Harper can crash when its own operations add two attributes at once, so both are there from the start.
			await create(
				table,
				tickets(count).map((ticket) => ({ ...ticket, seen: false, topic: null }))
			);
			// Harper itself can lose an update that closely follows a row's making.
			await sleep(200);
			const acts = [
				(id) => on(table, 'update', { records: [{ id, seen: true }] }),
				(id) => on(table, 'update', { records: [{ id, topic: 'theirs' }] }),
				(id) => on(table, 'delete', { ids: [id] }),
			];
			const racing = [];
			world.model.decide = (request) => {
				const id = Number(markedIn(request));
				racing.push(sleep((id * 7) % 40).then(() => acts[id % 3](id)));
				return sorted(request);
			};
			await job(name).run();
			await Promise.all(racing);

			const rows = await read(table);
			expect(rows.map(({ id }) => id)).to.deep.equal(range(count).filter((id) => id % 3 < 2));
			expect(rows.filter(({ id, seen, topic }) => (id % 3 === 0 ? !seen : topic !== 'theirs'))).to.deep.equal([]);
			expect(rows.filter(({ id, topic }) => id % 3 === 0 && topic !== `topic ${id}`)).to.deep.equal([]);
		});
	}

	for (const [name, table] of Object.entries({ held: 'support.held', heldUnlogged: 'post.HeldUnlogged' })) {
		it(`give way to a change that commits just before their write, whatever the key, in ${table}`, async () => {
			if (name === 'held') await create(table, [{ id: 0, body: '', seen: false }]);
			const changes = [
				[{ seen: true }, { seen: true, topic: 'ours' }],
				[{ topic: 'theirs' }, { seen: false, topic: 'theirs' }],
				[undefined, undefined],
			];
			// Harper's own check of a row's version leaves out the key 0.
			for (const id of [0, 1]) {
				for (const [round, [values, expected]] of changes.entries()) {
					await on(table, 'upsert', { records: [{ id, body: `round ${round}`, seen: false, topic: null }] });
					// Nor does it wait for that row to be stored.
					await waitFor('the row', async () => (await read(table))[0]?.body === `round ${round}`);
					world.model.decide = () => inApp('SlowChange', table, { id, values }).then(() => answer({ topic: 'ours' }));
					await job(name).run();
					const rows = (await read(table)).map(({ seen, topic }) => ({ seen, topic }));
					expect(rows, `row ${id}, round ${round}`).to.deep.equal(expected ? [expected] : []);
				}
			}
			expect(world.model.received).to.have.length(6);
		});
	}

	it('keep an attribute that another thread adds to the table while they add their own', async () => {
		await create('support.widened', tickets(1));
		world.model.decide = (request) =>
			inApp('UntoldAttribute', 'support.widened', { name: 'seen' }).then(() => sorted(request));
		expect(await job('widened').run()).to.include({ done: 1 });
		const { attributes } = await on('support.widened', 'describe_table');
		expect(attributes.map(({ attribute }) => attribute)).to.include.members(['body', 'seen', 'topic']);
	});

	it('go on after a kill, and repeat only the rows that were under way', async () => {
		await create('support.killed', tickets(20));
		world.model.decide = (request) => (world.model.received.length > 10 ? { hang: true } : sorted(request));
		const { run } = await job('killed').start();
		await waitFor('two rows under way', () => world.model.received.length === 12);
		await world.harper.stop('SIGKILL');
		world.model.decide = sorted;
		await world.harper.start();
		expect((await job('killed').ended()).run).to.include({ id: run.id, status: 'completed', done: 20 });
		expect(world.model.received).to.have.length(22);
		expect((await read('support.killed')).map(({ topic }) => topic)).to.deep.equal(
			range(20).map((id) => `topic ${id}`)
		);
	});
});
