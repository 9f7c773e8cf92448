import { expect } from 'chai';
import fc from 'fast-check';
import { meets } from '../../agent/tools/query/conditions.ts';
import { agentClient } from '../../unitTests/agent/support/agentClient.js';
import { call } from '../../unitTests/agent/support/scriptedModel.js';

/** A table with no index. `data.sale` has the same records, with an index on every attribute and no types. */
export const TWINS = `
type Sale @table(database: "shop") { id: ID @primaryKey, country: String, amount: Float, cost: Int, sold: Date }
type Typed @table(database: "shop") {
	id: Date @primaryKey
	whole: Int @indexed
	big: BigInt @indexed
	flag: Boolean @indexed
	seen: Date @indexed
	tags: [String] @indexed
}`;
const [PLAIN, INDEXED, TYPED, PRODUCTS] = ['shop.Sale', 'data.sale', 'shop.Typed', 'shop.Product'].map((name) => {
	const [database, table] = name.split('.');
	return { database, table };
});
const SALES = [
	{ id: 'a', country: 'NO', amount: 0.1, cost: 3, sold: '2026-01-31T23:30:00Z' },
	{ id: 'b', country: 'NO', amount: 0.2, cost: 2, sold: '2026-02-01T00:30:00+01:00' },
	{ id: 'c', country: 'SE', amount: 7, cost: 1, sold: '2026-02-01T00:00:00Z' },
	{ id: 'd', country: null, amount: null },
	{ id: 'e' },
];
const where = (attribute, comparator, value) => ({ attribute, comparator, value });
const COUNT = { op: 'count' };
const SUM = { op: 'sum', attribute: 'amount' };

/** Part of the registry's suite, whose Harper it shares. */
export function questionsAboutTables(world, { results, result }) {
	describe('for questions about tables', () => {
		const { client } = world;
		const analyst = agentClient((request) => world.harper.operate(request, `Basic ${btoa('analyst:analyst')}`));
		const idsOf = async (table, args) => {
			const page = await result('search_by_conditions', { ...table, get_attributes: ['id'], ...args });
			return (page.records ?? page).map(({ id }) => id).join('');
		};

		before(async () => {
			await client.call('create_table', { ...INDEXED, primary_key: 'id' });
			for (const table of [PLAIN, INDEXED]) await client.call('insert', { ...table, records: SALES });
			const none = { read: false, insert: false, update: false };
			const table = (...attribute_permissions) => ({ ...none, read: true, delete: false, attribute_permissions });
			const Sale = table(
				{ ...none, attribute_name: 'country', read: true },
				{ ...none, attribute_name: 'cost', insert: true }
			);
			const tables = {
				Sale: { ...Sale, insert: true },
				Product: table(),
				Typed: { ...table(), ...none, insert: true },
			};
			await client.call('add_role', { role: 'analyst', permission: { super_user: false, shop: { tables } } });
			await client.call('add_user', { username: 'analyst', password: 'analyst', role: 'analyst', active: true });
		});

		it('describe the types of attributes', async () => {
			const all = await result('describe_all');
			const shop = await result('describe_database', { database: 'shop' });
			for (const { attributes } of [all.shop.Sale, shop.Sale, await result('describe_table', PLAIN)]) {
				const types = Object.fromEntries(attributes.map(({ attribute, type }) => [attribute, type]));
				expect(types).to.deep.equal({ id: 'ID', country: 'String', amount: 'Float', cost: 'Int', sold: 'Date' });
			}
		});

		for (const table of [PLAIN, INDEXED]) {
			it(`find, sort and total the records of ${table.table}`, async () => {
				const meeting = (...condition) => idsOf(table, { conditions: [where(...condition)] });
				expect(await idsOf(table)).to.equal('abcde');
				expect(await meeting('country', 'equals', null)).to.equal('de');
				expect(await meeting('country', 'not_equal', null)).to.equal('abc');
				expect(await meeting('country', 'not_equal', 'NO')).to.equal('cde');
				expect(await meeting('amount', 'less_than', 1)).to.equal('ab');
				expect(await meeting('sold', 'between', ['2026-01-01', '2026-01-31T23:59'])).to.include('a');
				expect(await idsOf(table, { sort: { attribute: 'amount', descending: true } })).to.equal('cbade');
				const page = await result('search_by_conditions', {
					...table,
					sort: { attribute: 'cost' },
					offset: 1,
					limit: 1,
				});
				expect([page.records.length, page.records[0].amount, page.nextOffset]).to.deep.equal([1, 0.2, 2]);
				const { groups } = await result('aggregate', { ...table, groupBy: ['month(sold)'], metrics: [SUM, COUNT] });
				expect(groups.map(Object.values)).to.deep.equal([
					['2026-01', 0.3, 2],
					['2026-02', 7, 1],
					[null, null, 2],
				]);
				expect((await result('aggregate', { ...table, metrics: [COUNT] })).groups).to.deep.equal([{ 'count(*)': 5 }]);
			});
		}

		it('count by an index what a test of every record counts, whatever the values', async () => {
			const table = { database: 'data', table: 'mixed' };
			const scalar = fc.constantFrom(-1, 0, 1.5, 2, '', '1', 'a', 'ab', 'é', true, false, 'a'.repeat(3000));
			const stored = fc.oneof(scalar, scalar, fc.constant(null), fc.array(scalar, { maxLength: 3 }));
			const rows = fc.sample(fc.record({ a: stored, b: stored }, { requiredKeys: [] }), { seed: 1, numRuns: 100 });
			await client.call('create_table', { ...table, primary_key: 'id' });
			await client.call('insert', { ...table, records: rows.map((row, id) => ({ id, ...row })) });
			const name = fc.constantFrom('a', 'b');
			const comparator = fc.constantFrom('equals', 'starts_with', 'greater_than', 'less_than', 'less_than_equal');
			const condition = fc.oneof(
				{ weight: 5, arbitrary: fc.tuple(name, comparator, scalar) },
				fc.tuple(name, fc.constant('between'), fc.tuple(scalar, scalar))
			);
			const conditions = fc.array(
				condition.map((parts) => where(...parts)),
				{ minLength: 1, maxLength: 2 }
			);
			const queries = fc.sample(fc.record({ conditions, operator: fc.constantFrom('and', 'or') }), {
				seed: 1,
				numRuns: 200,
			});
			for (let batch; (batch = queries.splice(0, 40)).length > 0;) {
				const answers = await results(
					batch.map((query) => call('aggregate', { ...table, ...query, metrics: [COUNT] }))
				);
				for (const [index, query] of batch.entries()) {
					const { length } = rows.filter((row) => meets(row, query.conditions, query.operator));
					const shown = JSON.stringify([query, answers[index]]).replace(/a{99,}/g, 'a…');
					expect(answers[index].result?.records, shown).to.equal(length);
				}
			}
		});

		it("take a value in the attribute's type", async () => {
			const records = [
				{ id: '2026-01-01T00:00:00Z', whole: 2, big: 5, flag: true, tags: ['x', 'y'], seen: '2026-01-01' },
				{ id: '2026-03-01T00:00:00Z', whole: 3, big: 6, flag: false, tags: ['z'] },
			];
			await client.call('insert', { ...TYPED, records });
			for (const condition of [
				where('id', 'less_than', '2026-02-01'),
				where('id', 'equals', '2026-01-01'),
				where('seen', 'between', ['2026-01-01', '2026-01-02']),
				where('whole', 'less_than', 2.5),
				where('whole', 'equals', '2'),
				where('big', 'equals', '5'),
				where('big', 'less_than', 6),
				where('flag', 'equals', 'true'),
				where('tags', 'equals', 'y'),
			]) {
				const query = { conditions: [condition], sort: { attribute: 'whole' }, get_attributes: ['whole'] };
				const found = await result('search_by_conditions', { ...TYPED, ...query });
				expect(found, JSON.stringify(condition)).to.deep.equal([{ whole: 2 }]);
			}
			const { groups } = await result('aggregate', {
				...TYPED,
				groupBy: ['big'],
				metrics: [{ op: 'sum', attribute: 'big' }],
			});
			expect(groups[0]).to.deep.equal({ big: '5', 'sum(big)': 5 });
			expect(
				await idsOf(INDEXED, { conditions: [where('__createdtime__', 'greater_than', '2020-01-01')] })
			).to.have.length(5);
		});

		it('neither read, test, group nor sort by an attribute that the role may not read', async () => {
			const uses = (attribute) => [
				call('aggregate', { ...PLAIN, metrics: [{ op: 'max', attribute }] }),
				call('aggregate', { ...PLAIN, metrics: [COUNT], groupBy: [attribute] }),
				call('aggregate', { ...PLAIN, metrics: [COUNT], groupBy: [`day(${attribute})`] }),
				call('aggregate', { ...PLAIN, metrics: [COUNT], conditions: [where(attribute, 'not_equal', null)] }),
				call('search_by_conditions', { ...PLAIN, sort: { attribute } }),
				call('search_by_conditions', { ...PLAIN, get_attributes: [attribute] }),
			];
			for (const attribute of ['country', 'amount', 'cost', '$record']) {
				const outcomes = (await results(uses(attribute), analyst)).map(({ ok }) => ok);
				expect(outcomes, attribute).to.deep.equal(Array(6).fill(attribute === 'country'));
			}
			const [listed, writeOnly, related] = await results(
				[
					call('search_by_conditions', { ...PLAIN, limit: 1 }),
					call('aggregate', { ...TYPED, metrics: [COUNT] }),
					call('aggregate', { ...PRODUCTS, metrics: [COUNT], groupBy: ['secret'] }),
				],
				analyst
			);
			expect(listed.result.records).to.deep.equal([{ id: 'a', country: 'NO' }]);
			expect(writeOnly.ok).to.equal(false);
			expect(JSON.stringify(related)).not.to.include('4711');
		});

		it('read a relationship or a computed attribute that is named', async () => {
			const query = { ...PRODUCTS, conditions: [where('pin', 'equals', '4711')] };
			const [named] = await result('search_by_conditions', { ...query, get_attributes: ['secret', 'pin'] });
			expect(named).to.deep.equal({ secret: { id: 's', pin: '4711' }, pin: '4711' });
			expect((await result('search_by_conditions', query))[0]).to.include({ id: 1, price: 5 });
		});
	});
}
