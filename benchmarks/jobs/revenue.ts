import { Random } from '../random.ts';
import type { Job, Way } from './job.ts';
import { ask, type Script } from './scriptedModel.ts';

const ORDERS = 20_000;
const TABLE = { database: 'shop', table: 'order' };
const COUNTRIES = ['AR', 'BR', 'CA', 'DE', 'ES', 'FR', 'IN', 'JP', 'KE', 'NO', 'PL', 'US'];

type Described = Record<string, Record<string, { attributes: { attribute: string }[] }>>;

/** Learns from the description which table to ask, and what its attributes are called. */
function* byAggregate(): Script {
	const [described] = yield* ask<Described>([['describe_all', {}]]);
	const tables = Object.entries(described!.result).flatMap(([database, inside]) =>
		Object.entries(inside).map(([table, { attributes }]) => ({ database, table, attributes }))
	);
	const { attributes, ...table } = tables.find((one) => one.table.includes('order'))!;
	const named = (words: RegExp): string => attributes.find(({ attribute }) => words.test(attribute))!.attribute;
	const query = {
		...table,
		conditions: [{ attribute: named(/status/), comparator: 'not_equal', value: 'cancelled' }],
		groupBy: [named(/country/)],
		metrics: [{ op: 'sum', attribute: named(/total|amount/) }],
	};
	const [totals] = yield* ask<{ groups: object[] }>([['aggregate', query]]);
	return totals!.result.groups.map((group) => Object.values(group).join(': ')).join('\n');
}

export function revenueWays(): Way[] {
	const random = new Random(1);
	const prices = Array.from({ length: 1000 }, (_, index) => 499 + 37 * index);
	const cents = new Map(COUNTRIES.map((country) => [country, 0]));
	const records = Array.from({ length: ORDERS }, (_, id) => {
		const [country, price] = [random.pick(COUNTRIES), random.pick(prices)];
		const status = random.pick(['paid', 'paid', 'shipped', 'cancelled', undefined]);
		if (status !== 'cancelled') cents.set(country, cents.get(country)! + price);
		return { id, country, status, total: price / 100 };
	});
	const job: Job = {
		name: 'Revenue by country',
		prompt: 'What is our revenue by country, without cancelled orders?',
		sites: [],
		facts: COUNTRIES.length,
		async reset(operate) {
			await operate('create_table', { ...TABLE, primary_key: 'id' });
			await operate('insert', { ...TABLE, records });
		},
		score: async (answer) =>
			[...cents].filter(([country, sum]) => answer.split('\n').includes(`${country}: ${sum / 100}`)).length,
	};
	return [{ job, name: '`aggregate`', policy: {}, script: byAggregate }];
}
