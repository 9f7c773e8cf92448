import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { OPT_IN_REGISTRY } from '../agent/tools/registryOptIn.ts';
import { serveOnLoopback } from '../examples/loopback.ts';
import { CHECKOUT, waitFor } from '../examples/scratchHarper.ts';
import { agentClient, resultsOf } from '../unitTests/agent/support/agentClient.js';
import { call, fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { questionsAboutTables, TWINS } from './registry/questions.js';
import { describeWithHarper } from './support/harper.js';

const SCHEMA = `
type Secret @table(database: "shop") { id: ID @primaryKey, pin: String }
type Product @table(database: "shop") @sealed {
	id: Int @primaryKey
	price: Int @indexed
	sold: Date
	fresh: Boolean
	secretId: ID @indexed
	secret: Secret @relationship(from: secretId)
	pin: String @computed(from: "secret?.pin")
}
${TWINS}`;
const PRODUCTS = { database: 'shop', table: 'Product' };
const DOGS = { database: 'data', table: 'dog' };

describeWithHarper("Harper's operations as tools", (world) => {
	const { client } = world;
	const clerk = agentClient((request) => world.harper.operate(request, `Basic ${btoa('clerk:clerk')}`));
	const results = async (calls, by = client) => resultsOf(await by.converse(script(calls)));
	async function result(name, args) {
		const [content] = await results([call(name, args)]);
		expect(content.ok, JSON.stringify(content)).to.equal(true);
		return content.result;
	}
	let site;

	function addComponent(name, files) {
		const folder = join(world.harper.root, 'components', name);
		mkdirSync(folder, { recursive: true });
		for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
	}

	before(async () => {
		site = await serveOnLoopback((request, response) => response.writeHead(request.url === '/' ? 200 : 403).end());
		addComponent('shop', { 'config.yaml': 'graphqlSchema: { files: schema.graphql }', 'schema.graphql': SCHEMA });
		addComponent('faulty', { 'config.yaml': 'jsResource: { files: a.js }', 'a.js': 'throw new Error("hunter2")' });
		await world.boot(
			{
				allowDestructive: true,
				autoApprove: true,
				prompters: ['clerk', 'analyst'],
				toolModules: [join(CHECKOUT, 'integrationTests/support/logTools.js')],
				httpFetch: {
					allow: [site.host],
					dataGuard: { action: 'refuse', publicTables: ['shop.Product'], public: [site.host] },
				},
			},
			{
				blocks: {
					mcp: { operations: { allow: ['*', ...Object.keys(OPT_IN_REGISTRY)] } },
					'analytics.aggregatePeriod': 1,
				},
			}
		);
		await client.call('create_table', { ...DOGS, primary_key: 'id' });
		await client.call('insert', { ...DOGS, records: [{ id: 0, name: 'Rex', owner: 'Ada' }] });
		await client.call('insert', { database: 'shop', table: 'Secret', records: [{ id: 's', pin: '4711' }] });
		await client.call('insert', { ...PRODUCTS, records: [{ id: 1, price: 5, secretId: 's' }] });
		const rights = { read: true, insert: true, update: false };
		const dog = { ...rights, delete: false, attribute_permissions: [{ attribute_name: 'name', ...rights }] };
		await client.call('add_role', { role: 'clerk', permission: { super_user: false, data: { tables: { dog } } } });
		await client.call('add_user', { username: 'clerk', password: 'clerk', role: 'clerk', active: true });
	});
	after(() => site.close());

	it("keep whatever the model wrote in a failed call out of Harper's log", async () => {
		const ROW = 'ROWTEXT';
		const where = (table, attribute, value, comparator = 'equals') =>
			call('search_by_conditions', { ...table, conditions: [{ attribute, comparator, value }] });
		const failing = [
			call('describe_database', { database: ROW }),
			call('describe_table', { ...DOGS, table: ROW }),
			call('search_by_id', { database: ROW, table: 'dog', ids: [1] }),
			call('search_by_id', { ...DOGS, ids: [1], get_attributes: ['name', ROW] }),
			call('search_by_value', { ...DOGS, attribute: ROW, value: 1 }),
			where(DOGS, ROW, 1),
			call('search_by_conditions', { ...DOGS, sort: { attribute: ROW } }),
			call('aggregate', { ...DOGS, table: ROW, metrics: [{ op: 'count' }] }),
			call('aggregate', { ...DOGS, groupBy: [ROW], metrics: [{ op: 'sum', attribute: ROW }] }),
			...['id', 'price', 'sold'].flatMap((attribute) => [
				call('search_by_value', { ...PRODUCTS, attribute, value: ROW }),
				call('search_by_value', { ...PRODUCTS, attribute, value: `*${ROW}*` }),
				where(PRODUCTS, attribute, [1, ROW], 'between'),
			]),
			...['id', 'price', 'fresh', ROW].map((name) =>
				call('upsert', { ...PRODUCTS, records: [{ id: 2 }, { id: 3, [name]: ROW }] })
			),
			call('insert', { ...DOGS, records: [{ id: 2, [ROW.repeat(40)]: 1 }] }),
			call('update', { ...DOGS, records: [{ name: ROW }] }),
			call('update', { ...DOGS, records: [{ id: { length: 0 }, name: ROW }] }),
			call('upsert', { ...DOGS, records: [{ id: 'null', name: ROW }] }),
			call('delete', { ...DOGS, table: ROW, ids: [1] }),
			call('read_log', { from: ROW }),
			call('read_audit_log', { ...DOGS, table: ROW }),
			call('read_audit_log', { ...DOGS, search_values: [ROW] }),
			call('search_jobs_by_start_date', { from_date: ROW, to_date: ROW }),
		];
		const odd = [
			where(PRODUCTS, 'fresh', ROW),
			call('upsert', { ...PRODUCTS, records: [{ id: 3, sold: ROW }] }),
			where(PRODUCTS, 'secret', ROW),
			where(PRODUCTS, 'pin', [ROW], 'contains'),
			where(DOGS, 'name', ROW, 'between'),
			where(DOGS, 'name', ROW.repeat(900), 'starts_with'),
			where(DOGS, '__createdtime__', ROW, 'greater_than'),
			call('search_by_id', { ...PRODUCTS, ids: [ROW, ROW.repeat(900)] }),
			call('delete', { ...PRODUCTS, ids: [ROW] }),
			call('delete', { ...DOGS, ids: [ROW.repeat(900)] }),
			call('insert', { ...DOGS, records: [{ id: ROW.repeat(900) }] }),
			call('insert', { ...DOGS, records: [{ id: [{ [ROW]: 1 }] }] }),
			call('insert', { ...DOGS, records: [{ id: 2, [`${ROW}/`]: 1 }] }),
			call('get_job', { id: ROW }),
			call('get_analytics', { metric: ROW }),
			call('describe_metric', { metric: ROW }),
		];
		for (const by of [client, clerk]) {
			// After a read the guard would hold the writes, so each call has a conversation of its own.
			const contents = await Promise.all([...failing, ...odd].map(async (one) => (await results([one], by))[0]));
			for (const [index, one] of failing.entries()) expect(contents[index]?.ok, JSON.stringify(one)).to.equal(false);
		}
		await results([call('insert', { ...DOGS, records: [{ id: 2, [ROW]: 1 }] })], clerk);
		await result('fill_log', { lines: 1 });
		const log = await world.logWith('line 1 of 1');
		expect(log.split('\n').filter((line) => line.includes(ROW))).to.deep.equal([]);
	});

	it('say the same of what a role may not see as of what is not there', async () => {
		const read = (table, name) => call('search_by_id', { ...table, ids: [0], get_attributes: [name] });
		const calls = [
			read(DOGS, 'name'),
			read(DOGS, 'owner'),
			read(DOGS, 'other'),
			read(PRODUCTS, 'id'),
			call('read_log'),
		];
		const [seen, hidden, missing, closed, log] = await results(calls, clerk);
		expect(seen.result).to.deep.equal([{ name: 'Rex' }]);
		expect(hidden.error.replace('owner', 'other')).to.equal(missing.error);
		expect(closed.error).to.include("database 'shop' does not exist, or");
		expect(log.error).to.include('not authorized');
	});

	it("count a public table's relationships and computed attributes as confidential", async () => {
		const mayFetchAfter = async (name, args) =>
			(await results([call(name, { ...PRODUCTS, ...args }), fetchOf(site.url, { headers: { a: '1' } })]))[1].ok;
		expect([
			await mayFetchAfter('search_by_id', { ids: [1] }),
			await mayFetchAfter('search_by_id', { ids: [1], get_attributes: ['secret'] }),
			await mayFetchAfter('search_by_value', { attribute: 'pin', value: '4*', get_attributes: ['id'] }),
			await mayFetchAfter('search_by_conditions', {
				conditions: [{ attribute: 'pin', comparator: 'equals', value: '1' }],
			}),
		]).to.deep.equal([true, false, false, false]);
		const metrics = [{ op: 'count' }];
		expect([
			await mayFetchAfter('aggregate', { metrics, groupBy: ['price'] }),
			await mayFetchAfter('aggregate', { metrics, groupBy: 'pin' }),
			await mayFetchAfter('aggregate', { metrics, groupBy: ['day(pin)'] }),
			await mayFetchAfter('aggregate', { metrics: [{ op: 'max', attribute: 'pin' }] }),
			await mayFetchAfter('aggregate', { metrics, conditions: [{ attribute: 'pin', comparator: 'equals', value: 1 }] }),
			await mayFetchAfter('aggregate', { metrics, table: 'Secret' }),
			await mayFetchAfter('search_by_conditions', { sort: { attribute: 'pin' }, get_attributes: ['id'] }),
		]).to.deep.equal([true, false, false, false, false, false, false]);
	});

	it('give a long search page by page, with every row once', async () => {
		const table = { database: 'data', table: 'many' };
		const ids = Array.from({ length: 500 }, (_, id) => id);
		await client.call('create_table', { ...table, primary_key: 'id' });
		await client.call('insert', { ...table, records: ids.map((id) => ({ id, text: 'x'.repeat(300) })) });
		for (const [name, args] of [
			['search_by_value', { attribute: 'id', value: '*' }],
			['search_by_conditions', { conditions: [{ attribute: 'text', comparator: 'contains', value: 'x' }] }],
			['search_by_id', { ids }],
			['read_audit_log', {}],
		]) {
			const pages = [await result(name, { ...table, ...args })];
			for (let offset; (offset = pages.at(-1).nextOffset);)
				pages.push(await result(name, { ...table, ...args, offset }));
			expect(pages.length, name).to.be.above(2);
			expect(
				pages.flatMap((page) => page.records ?? page).map(({ id }) => id),
				name
			).to.deep.equal(ids);
		}
	});

	questionsAboutTables(world, { results, result });

	it('give the latest entries of the log', async () => {
		await result('fill_log', { lines: 3000 });
		await world.logWith('line 3000 of 3000');
		const messages = (await result('read_log', { level: 'error' })).map(({ message }) => message);
		expect(messages).to.deep.equal(Array.from({ length: 100 }, (_, back) => `line ${3000 - back} of 3000`));
	});

	it('mask the secrets in the log, and leave the file as it is', async () => {
		await result('fill_log', { lines: 1, text: ': postgres://ada:hunter3@db/shop {"apiKey":"hunter3"}' });
		await world.logWith('hunter3');
		const [{ message }] = await result('read_log', { level: 'error', limit: 1 });
		expect(message).to.equal('line 1 of 1: postgres://ada:(redacted)@db/shop {"apiKey":"(redacted)"}');
	});

	it('show users, roles and status without a secret, source code or the system database', async () => {
		await client.call('create_authentication_tokens', { username: 'clerk', password: 'clerk' });
		expect(await result('list_users')).to.deep.include({ username: 'clerk', active: true, role: 'clerk' });
		const roles = await result('list_roles');
		expect(roles.find(({ role }) => role === 'clerk').permission).to.have.nested.property('data.tables.dog.read', true);
		const status = await result('get_status');
		expect(status.componentStatus).to.deep.include({
			name: 'faulty.jsResource',
			status: 'error',
		});
		expect(JSON.stringify([roles, status])).not.to.match(/hunter2|hdb_|a\.js/);
	});

	it('show a job without its request, or the URL in its error', async () => {
		const { job_id: id } = await client.call('csv_url_load', {
			...DOGS,
			csv_url: `${site.url}/hunter2.csv?sig=hunter2`,
		});
		await waitFor('the job', async () => (await client.call('get_job', { id }))[0].status === 'ERROR');
		const jobs = await result('get_job', { id });
		expect(jobs[0]).to.include({ id, type: 'csv_url_load', status: 'ERROR' });
		expect(jobs[0].message).to.include('[URL]').and.not.include('hunter2');
		expect(await result('search_jobs_by_start_date', { from_date: '2020-01-01', to_date: '2999-01-01' })).to.deep.equal(
			jobs
		);
	});

	it("read a table's changes by time, key or user, and none of the system database", async () => {
		await client.call('update', { ...DOGS, records: [{ id: 0, name: 'Max' }] });
		const names = async (args) =>
			(await result('read_audit_log', { ...DOGS, ...args })).map(({ record }) => record.name);
		expect(await names({ search_type: 'hash_value', search_values: [0] })).to.deep.equal(['Rex', 'Max']);
		expect(await names({ search_type: 'username', search_values: ['admin'] })).to.include('Max');
		expect(await names({ search_type: 'username', search_values: ['nobody'] })).to.deep.equal([]);
		expect(await names({ search_type: 'timestamp', search_values: [Date.now() + 1000] })).to.deep.equal([]);
		const [refused] = await results([call('read_audit_log', { database: 'system', table: 'hdb_user' })]);
		expect(refused.error).to.include('system database is closed');
	});

	it('give metrics, and none about the system database', async () => {
		const metric = 'table-size';
		const harpers = async () => JSON.stringify(await client.call('get_analytics', { metric }));
		await waitFor('the metrics', async () => (await harpers()).includes('"system"'));
		expect(await result('list_metrics')).to.include(metric);
		expect(await result('describe_metric', { metric })).to.have.property('attributes');
		expect(JSON.stringify(await result('get_analytics', { metric })))
			.to.include('"shop"')
			.and.not.match(/"system"|hdb_/);
	});
});
