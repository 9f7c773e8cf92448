import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import fc from 'fast-check';
import { MAX_GROUPS } from '../../../agent/tools/query/aggregate.ts';
import { meets, typed } from '../../../agent/tools/query/conditions.ts';
import { Turns } from '../../../agent/tools/query/turns.ts';
import { buildRegistryTools } from '../../../agent/tools/registryTools.ts';
import { rejection } from '../../support/network.js';

const of = (op, attribute = 'n') => ({ op, attribute });
const COUNT = { op: 'count' };
const withN = (...values) => values.map((n) => ({ n }));

function aggregate(rows, args, ctx = {}) {
	const [tool] = buildRegistryTools({ host: { runAs: async () => rows }, globs: { allow: ['aggregate'] } });
	return tool.handler({ database: 'data', table: 'sale', ...args }, ctx);
}
const linesOf = async (...call) => (await aggregate(...call)).groups.map(Object.values);

describe('aggregate', () => {
	it('gives what a plain count of each group gives', async () => {
		const row = fc.record({ key: fc.constantFrom('a', '1', 1, null), n: fc.integer({ min: -99, max: 99 }) });
		const metrics = [COUNT, ...['sum', 'avg', 'min', 'max'].map((op) => of(op))];
		const property = fc.asyncProperty(fc.array(row, { maxLength: 40, size: 'max' }), async (rows) => {
			const lines = await linesOf(rows, { groupBy: ['key'], metrics });
			expect(lines.map(([key]) => key)).to.have.members([...new Set(rows.map(({ key }) => key))]);
			for (const [key, count, sum, avg, min, max] of lines) {
				const values = rows.filter((one) => one.key === key).map(({ n }) => n);
				const total = values.reduce((a, b) => a + b);
				expect([count, sum, min, max]).to.deep.equal([values.length, total, Math.min(...values), Math.max(...values)]);
				expect(avg).to.be.closeTo(total / count, 1e-12);
			}
		});
		await fc.assert(property, { seed: 1, numRuns: 50 });
	});

	it('says how many values were not numbers, and counts no null among them', async () => {
		const rows = withN(1, 3, '12', 'n/a', true, [1], NaN, null, undefined);
		expect(await aggregate(rows, { metrics: [COUNT, of('count'), of('avg'), of('max')] })).to.deep.equal({
			groups: [{ 'count(*)': 9, 'count(n)': 7, 'avg(n)': 2, 'max(n)': 3 }],
			records: 9,
			leftOutAsNotNumbers: { n: 5 },
		});
	});

	for (const [title, rows, op, expected] of [
		['adds cents without drift', withN(...Array(10_000).fill(19.99)), 'sum', 199_900],
		['keeps a small value between large ones', withN(1e17, 1, -1e17), 'sum', 1],
		['adds 64-bit integers exactly', withN(2n ** 60n, 1n, 2), 'sum', 2n ** 60n + 3n],
		['has no sum of nothing', [], 'sum', null],
		['counts nothing as 0', [], 'count', 0],
		['finds the latest ISO date', withN('2026-02-01', null, '2025-12-31'), 'max', '2026-02-01'],
		['finds the earliest date', withN(new Date(5), new Date(2)), 'min', new Date(2)],
	]) {
		it(title, async () => expect(await linesOf(rows, { metrics: [of(op)] })).to.deep.equal([[expected]]));
	}

	it('groups dates, ISO text and milliseconds by their period in UTC', async () => {
		const rows = withN(
			new Date('2026-01-31T23:59Z'),
			'2026-02-01T00:30+01:00',
			'2026-01-31 23:59',
			Date.UTC(2026, 1),
			'May 5'
		);
		const by = (period) =>
			linesOf(rows, { groupBy: `${period}(n)`, metrics: [COUNT] }).then((lines) => lines.join(' '));
		expect(await Promise.all(['day', 'month', 'year'].map(by))).to.deep.equal([
			'2026-01-31,3 2026-02-01,1 ,1',
			'2026-01,3 2026-02,1 ,1',
			'2026,4 ,1',
		]);
	});

	it('ranks every group, and says when it shows only some', async () => {
		const rows = Array.from({ length: 3000 }, (_, id) => ({ id, n: id === 7 ? null : (id * 7) % 3000 }));
		const args = { groupBy: ['id'], metrics: [of('sum')], sort: { attribute: 'sum(n)', descending: true } };
		const top = await aggregate(rows, { ...args, limit: 2 });
		expect([top.groups.map((group) => group['sum(n)']), top.totalGroups]).to.deep.equal([[2999, 2998], 3000]);
		const fitted = await aggregate(rows, args, { maxResultBytes: 1000 });
		expect(JSON.stringify(fitted).length).to.be.within(950, 1000);
		expect([fitted.groups[0], fitted.totalGroups]).to.deep.equal([top.groups[0], 3000]);
	});

	function* overLimit(keyOf) {
		for (let id = 0; id <= MAX_GROUPS; id++) yield { n: keyOf(id) };
	}
	for (const [title, rows, args, message] of [
		['too many groups', overLimit((id) => id), { groupBy: ['n'] }, String(MAX_GROUPS)],
		['groups that are too large', withN('x'.repeat(6e6), 'y'.repeat(6e6)), { groupBy: ['n'] }, 'characters'],
		['a sum of no attribute', [], { metrics: [{ op: 'sum' }] }, 'attribute'],
		['a sum that overflows', withN(1e308, 1e308), { metrics: [of('sum')] }, 'too large'],
		['a sort by no column', [], { sort: { attribute: 'n' } }, 'count(*)'],
		['the system database', [], { database: 'system' }, 'system'],
	]) {
		it(`refuses ${title}`, async () => {
			expect((await rejection(aggregate(rows, Object.assign({ metrics: [COUNT] }, args)))).message).to.include(message);
		});
	}
});

describe('a condition', () => {
	for (const [comparator, value, met] of [
		['equals', 1, [1, [1, 'ab']]],
		['equals', null, [null, undefined]],
		['not_equal', 1, [10, '1', 'ab', null, undefined]],
		['greater_than', 1, [10]],
		['less_than', 'b', ['1', 'ab']],
		['between', [1, 10], [1, 10]],
		['contains', 'b', ['ab', [1, 'ab']]],
		['ends_with', 'l', []],
		['starts_with', '1', ['1']],
	]) {
		it(`${comparator} ${JSON.stringify(value)} is met by ${JSON.stringify(met)}`, () => {
			const values = [1, 10, '1', 'ab', [1, 'ab'], null, undefined];
			expect(values.filter((n) => meets({ n }, [{ attribute: 'n', comparator, value }]))).to.deep.equal(met);
		});
	}

	for (const [comparator, value, type] of [
		['between', 1],
		['equals', [1, 2]],
		['less_than', null],
		['equals', 'many', 'Int'],
		['equals', 'yes', 'Boolean'],
		['less_than', '1/2/2026', 'Date'],
		['starts_with', '2026', 'Date'],
	]) {
		it(`${comparator} ${JSON.stringify(value)} is refused for the type ${type}`, () => {
			expect(() => typed({ attribute: 'sold', comparator, value }, type)).to.throw('sold');
		});
	}
});

describe('a long loop', () => {
	it('lets other work in, and ends when that aborts it', async () => {
		const [stop, turns] = [new AbortController(), new Turns()];
		void nextTurn().then(() => stop.abort(new Error('stopped')));
		async function loop() {
			for (let step = 0; step < 1e7; step++) if (turns.isOver) await turns.next(stop.signal);
		}
		expect((await rejection(loop())).message).to.equal('stopped');
	});
});
