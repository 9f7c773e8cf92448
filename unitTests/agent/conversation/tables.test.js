import { expect } from 'chai';
import { History } from '../../../agent/conversation/guard/history.ts';
import { resolveHttpFetchConfig } from '../../../agent/index.ts';
import { reply, serve, stopServers } from '../../support/servers.js';
import { openApproval } from '../support/agentClient.js';
import { asking, browse, get, guard, guardedAgent, labelsOf, outcomesOf, READ } from '../support/guardedAgent.js';

const WRITES = { allowDestructive: true, autoApprove: true };
const STORED = { storedUrls: ['crm.company.website'] };

function on(name, where, rest) {
	const [database, table] = where.split('.');
	return { name, arguments: { database, table, ...rest } };
}
const search = (where, value = '*') => on('search_by_value', where, { attribute: 'id', value });
const write = (name, where, record) => on(name, where, name === 'delete' ? { ids: [1] } : { records: [record] });

describe("the data guard's settings for tables", () => {
	let server, web, rows;
	const paths = () => server.requests.map(({ url }) => url);
	beforeEach(async () => {
		server = await serve(reply('ok'));
		web = (path) => server.at('a.web.test', path);
		rows = {
			'shop.product': [{ id: 1 }],
			'crm.company': [
				{ id: 1, website: ` ${web('/Inc.')} `, note: web('/note') },
				{ id: 2, website: `See ${web('/a')}, or (${web('/b')}).` },
				{ id: 3, website: [web('/c')] },
				{ id: 4, website: null },
			],
			'crm.lead': [{ website: web('/lead') }],
		};
	});
	afterEach(stopServers);

	for (const [key, entry] of [
		['publicTables', 'product'],
		['publicTables', 'shop.*'],
		['publicTables', 'shop. product'],
		['publicTables', 'shop.product.name'],
		['storedUrls', 'crm.company'],
		['storedUrls', 'crm..website'],
	]) {
		it(`refuse ${key}: [${entry}]`, () => {
			expect(() => resolveHttpFetchConfig(guard({ [key]: [entry] }))).to.throw(`dataGuard.${key}: "${entry}" is not`);
		});
	}

	it('make the results of a public table and a public schema harmless, and no others', async () => {
		const describes = [{ name: 'describe_all', arguments: {} }, on('describe_table', 'hr.people')];
		const calls = [
			search('shop.product'),
			on('describe_table', 'shop.product'),
			...describes,
			search('Shop.product'),
			READ,
		];
		const labelsUnder = async (keys) =>
			labelsOf(await (await guardedAgent(guard(keys), { rows })).run([calls])).map(Number);
		expect(await labelsUnder({})).to.deep.equal([1, 1, 1, 1, 1, 1]);
		expect(await labelsUnder({ publicTables: ['shop.product'] })).to.deep.equal([0, 0, 1, 1, 1, 1]);
		expect(await labelsUnder({ publicSchema: true })).to.deep.equal([1, 0, 0, 0, 1, 1]);
	});

	describe('for a public table with a relationship or a computed attribute', () => {
		const labelOf = async (call, product) => {
			const options = { rows: { 'shop.product': product && [product] }, derived: { product: ['owner'] } };
			return labelsOf(await (await guardedAgent(guard({ publicTables: ['shop.product'] }), options)).run([call]))[0];
		};
		const where = (attribute) =>
			on('search_by_conditions', 'shop.product', { conditions: [{ attribute, comparator: 'equals', value: '078' }] });
		for (const [when, call, product, confidential] of [
			['a row shows it unasked', search('shop.product'), { id: 1, owner: { ssn: '078' } }, true],
			['a row that is cut shows it', search('shop.product'), { owner: '078', id: 'a'.repeat(200_000) }, true],
			['a condition tests it', where('owner'), { id: 1 }, true],
			['a condition tests a path through it', where('owner.ssn'), { id: 1 }, true],
			['the search fails', search('shop.product'), undefined, true],
			['it is neither returned nor tested', where('id'), { id: 1, ownership: 'none' }, false],
		]) {
			it(`label a search as ${confidential ? 'confidential' : 'harmless'} when ${when}`, async () => {
				expect(await labelOf(call, product)).to.equal(confidential);
			});
		}
	});

	it('keep the guard up after a search whose arguments are too large to look for URLs in', async () => {
		const agent = await guardedAgent(guard(STORED, { browse: true }), { rows });
		const row = await agent.run([search('hr.people', web(`/${'a'.repeat(12e6)}`)), browse([web('/078')])]);
		expect([outcomesOf(row), server.connections]).to.deep.equal([['ok', 'dataGuard'], 0]);
	});

	it("lose no label when a stored call's arguments are nested without end", () => {
		let deep = [];
		for (let depth = 0; depth < 100_000; depth++) deep = [deep];
		const messages = [
			{ role: 'assistant', toolCalls: [search('hr.people', deep)] },
			{ role: 'tool', content: '{"ok":true,"result":[{"ssn":"078', confidential: true },
		];
		const history = new History({ messages, approvals: [] }, STORED);
		expect([history.state.confidential, history.read()]).to.deep.equal([true, ['search_by_value (hr.people)']]);
	});

	describe('a stored URL', () => {
		it('is free once, alone or in text, as a plain request, also across a restart', async () => {
			const first = await guardedAgent(guard(STORED), { rows });
			const calls = [get(web('/Inc.')), get(web('/a'), { headers: { a: '1' } }), get(web('/a?1')), get(web('/a'))];
			const { session_id } = await first.run([search('crm.company'), calls]);
			const agent = await guardedAgent(guard(STORED, { browse: true }), { tables: first.host.tables });
			const later = [get(web('/a')), browse([web('/b'), web('/c')]), get(web('/c'))];
			const row = await agent.run([later], { session_id });
			expect(outcomesOf(row).join()).to.equal('ok,ok,dataGuard,dataGuard,ok,dataGuard,ok,dataGuard');
			expect(paths().sort()).to.deep.equal(['/Inc.', '/a', '/b', '/c']);
			const sent = (await agent.records()).filter(({ decision }) => decision === 'allowed');
			expect(sent.map(({ basis }) => basis)).to.deep.equal(Array(4).fill('stored_url'));
		});

		it('is free up to maxStoredUrls, for browse too', async () => {
			const agent = await guardedAgent(guard({ ...STORED, maxStoredUrls: 2 }, { browse: true }), { rows });
			const calls = [get(web('/a')), browse([web('/b'), web('/c')]), get(web('/b')), get(web('/c'))];
			expect(outcomesOf(await agent.run([search('crm.company'), calls])).join()).to.equal(
				'ok,ok,ok,dataGuard,dataGuard'
			);
			expect(paths()).to.deep.equal(['/a', '/b']);
		});

		it('is none in another attribute or table, in a row that was not read, or once the key is gone', async () => {
			const first = await guardedAgent(guard(STORED), { rows });
			const row = await first.run([
				search('crm.lead'),
				get(web('/lead')),
				get(web('/a')),
				search('crm.company'),
				get(web('/note')),
			]);
			expect(outcomesOf(row).join()).to.equal('ok,dataGuard,dataGuard,ok,dataGuard');
			const agent = await guardedAgent(guard(), { tables: first.host.tables });
			await agent.run([get(web('/a'))], { session_id: row.session_id });
			expect(server.connections).to.equal(0);
		});

		it('is none that the model wrote after a text of any length', async () => {
			const agent = await guardedAgent(guard(STORED, { browse: true }), { rows, settings: WRITES });
			const records = [{ note: web(`/${'a'.repeat(12e6)}`) }, { website: web('/planted') }];
			const later = on('search_by_value', 'crm.company', { attribute: 'id', value: '*', offset: 5 });
			const row = await agent.run([on('insert', 'crm.company', { records }), later, browse([web('/planted')])]);
			expect([outcomesOf(row), server.connections]).to.deep.equal([['ok', 'ok', 'dataGuard'], 0]);
		});

		it('is none that the model wrote, into the row, an error, or a tool that echoes', async () => {
			const extraTools = [{ def: { name: 'echo' }, handler: ({ parts }) => [{ website: parts.join('') }] }];
			const agent = await guardedAgent(guard(STORED), { rows, extraTools, settings: WRITES });
			const planted = write('insert', 'crm.company', { website: `At ${web('/planted')}` });
			const echoed = on('echo', 'crm.company', { parts: [...web('/echoed')] });
			const failing = on('search_by_value', 'crm.company', { [web('/error')]: 1 });
			const fetches = ['/planted', '/echoed', '/error', '/a'].map((path) => get(web(path)));
			await agent.run([planted, echoed, failing, search('crm.company'), fetches]);
			expect([agent.written, paths()]).to.deep.equal([['insert'], ['/a']]);
		});
	});

	describe('a write, after a confidential read and under autoApprove,', () => {
		const PUBLIC = { publicTables: ['shop.product'] };
		const SCHEMA = { publicSchema: true };
		for (const [keys, call, held] of [
			[PUBLIC, write('update', 'shop.product', { id: 1 }), true],
			[PUBLIC, write('delete', 'shop.product'), true],
			[PUBLIC, write('insert', 'crm.company', { id: 9 }), false],
			[STORED, write('upsert', 'crm.company', { id: 1, website: '078' }), true],
			[STORED, write('delete', 'crm.company'), true],
			[STORED, write('update', 'crm.company', { id: 1, note: '078' }), true],
			[STORED, write('insert', 'crm.lead', { website: '078' }), false],
			[SCHEMA, write('update', 'crm.company', { id: 1, '078': 1 }), true],
			[SCHEMA, write('update', 'crm.none', { id: 1 }), true],
			[SCHEMA, write('insert', 'crm.company', { id: 9 }), true],
			[SCHEMA, write('update', 'crm.company', { id: 1, note: '078' }), false],
		]) {
			const [key] = Object.keys(keys);
			it(`${held ? 'is' : 'is not'} refused under ${key}: ${call.name} ${JSON.stringify(call.arguments)}`, async () => {
				const agent = await guardedAgent(guard(keys), { rows, settings: WRITES });
				const row = await agent.run([READ, call]);
				expect([outcomesOf(row)[1], agent.written]).to.deep.equal(held ? ['dataGuard', []] : ['ok', [call.name]]);
			});
		}

		it('waits after a harmless page too, which may have ordered it, unless its table is not declared', async () => {
			const agent = await guardedAgent(asking({ ...PUBLIC, ...STORED, ...SCHEMA }), { rows, settings: WRITES });
			for (const table of ['shop.product', 'crm.company']) {
				const row = await agent.run([get(web('/')), write('insert', table, { website: web('/planted') })]);
				expect([openApproval(row).objections, agent.written]).to.deep.equal([['untrustedInput'], []]);
			}
			await agent.run([get(web('/')), write('insert', 'crm.lead', { id: 1 })]);
			expect(agent.written).to.deep.equal(['insert']);
		});

		it('waits for an approver, and did not before the read', async () => {
			const agent = await guardedAgent(asking(PUBLIC), { rows, settings: WRITES });
			const call = write('insert', 'shop.product', { id: 2 });
			const waiting = await agent.run([call, READ, call]);
			expect(openApproval(waiting).reason).to.include('dataGuard.publicTables').and.include('hr.people');
			expect(agent.written).to.have.length(1);
			await agent.answer(waiting);
			expect(agent.written).to.have.length(2);
		});
	});
});
