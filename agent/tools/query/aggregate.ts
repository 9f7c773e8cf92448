import type { OperationBody } from '../../host.ts';
import type { ToolContext } from '../tool.ts';
import { toJson } from '../toolResult.ts';
import type { Row } from './conditions.ts';
import { compare, firstOf, timeOf, type Sort } from './order.ts';
import { Tally, type Op } from './tally.ts';
import { Turns } from './turns.ts';

export const MAX_GROUPS = 100_000;
/** Of the values that name the groups, together. */
const MAX_KEY_CHARS = 10_000_000;
const MAX_SHOWN_GROUPS = 1000;

/** How much of an ISO date each period leaves off. */
const PERIODS: Record<string, number> = { day: 0, month: 3, year: 6 };

interface Metric {
	op: Op;
	attribute?: string;
}

interface Arguments {
	groupBy?: string[];
	metrics: Metric[];
	sort?: Sort;
	limit?: number;
}

interface Key {
	attribute: string;
	period?: string;
}

interface Group {
	key: unknown[];
	records: number;
	/** One for each metric that has an attribute. */
	tallies: (Tally | undefined)[];
}

function parseKey(text: string): Key {
	const [, period, attribute = text] = /^(day|month|year)\((.+)\)$/.exec(text) ?? [];
	return { attribute, period };
}

function parse(args: OperationBody): Arguments & { keys: Key[]; columns: string[] } {
	const { groupBy = [], metrics: given, sort, limit } = args as unknown as Arguments;
	const metrics = given.map(({ op, attribute }) => ({ op, attribute: attribute === '*' ? undefined : attribute }));
	const columns = [...groupBy, ...metrics.map(({ op, attribute = '*' }) => `${op}(${attribute})`)];
	return { keys: groupBy.map(parseKey), metrics, sort, limit, columns };
}

/** The search whose records an `aggregate` call reads. */
export function searchFor(args: OperationBody): OperationBody {
	const { database, table, conditions, operator } = args;
	const { keys, metrics } = parse(args);
	const get_attributes = [...new Set([...keys, ...metrics].flatMap(({ attribute }) => attribute ?? []))];
	return { operation: 'search_by_conditions', database, table, conditions, operator, get_attributes };
}

function keyOf(row: Row, { attribute, period }: Key): unknown {
	if (!period) return row[attribute] ?? null;
	const time = timeOf(row[attribute]);
	return Number.isNaN(time) ? null : new Date(time).toISOString().slice(0, -14 - PERIODS[period]!);
}

/** Tells 1 from '1'. */
function idOf(value: unknown): string {
	if (typeof value === 'object') return toJson(value);
	return typeof value === 'string' ? JSON.stringify(value) : String(value as number);
}

/** Gives the groups, and a tally of each metric over all of them. */
async function collect(rows: AsyncIterable<Row>, keys: Key[], metrics: Metric[]) {
	const newGroup = (key: unknown[]): Group => ({
		key,
		records: 0,
		tallies: metrics.map(({ attribute }) => (attribute === undefined ? undefined : new Tally())),
	});
	const add = (group: Group, row: Row): void => {
		group.records++;
		group.tallies.forEach((tally, index) => tally?.add(row[metrics[index]!.attribute!]));
	};
	const [groups, all] = [new Map<string, Group>(), newGroup([])];
	let keyChars = 0;
	for await (const row of rows) {
		add(all, row);
		if (keys.length === 0) continue;
		const key = keys.map((one) => keyOf(row, one));
		const id = key.map(idOf).join();
		if (!groups.has(id)) {
			if (groups.size === MAX_GROUPS || (keyChars += id.length) > MAX_KEY_CHARS) {
				const limit = `${MAX_GROUPS} groups, whose values have ${MAX_KEY_CHARS} characters in all`;
				throw new Error(`the limit is ${limit}; group by less, or add conditions`);
			}
			groups.set(id, newGroup(key));
		}
		add(groups.get(id)!, row);
	}
	return { groups: keys.length === 0 ? [all] : [...groups.values()], all };
}

function ordersTexts({ op }: Metric, all: Tally | undefined): boolean {
	return (op === 'min' || op === 'max') && all?.numbers === 0;
}

/** For each attribute, how many values a metric could not use. Nulls are no values. */
function notNumbers(metrics: Metric[], all: Group): Record<string, number> {
	const counts = metrics.flatMap((metric, index): [string, number][] => {
		const tally = all.tallies[index];
		if (!tally || metric.op === 'count') return [];
		return [[metric.attribute!, tally.values - (ordersTexts(metric, tally) ? tally.texts : tally.numbers)]];
	});
	return Object.fromEntries(counts.filter(([, count]) => count > 0).sort(([, a], [, b]) => a - b));
}

/** @param search Runs `searchFor(args)`. */
export async function aggregate(
	args: OperationBody,
	search: () => Promise<unknown>,
	{ maxResultBytes = Infinity, signal }: ToolContext
): Promise<object> {
	const { keys, metrics, columns, sort, limit = Infinity } = parse(args);
	const bare = metrics.find(({ op, attribute }) => op !== 'count' && attribute === undefined);
	if (bare) throw new Error(`${bare.op} needs an attribute`);
	const sortBy = sort ? columns.indexOf(sort.attribute) : 0;
	if (sortBy === -1) throw new Error(`sort.attribute must be one of ${columns.join(', ')}`);

	const { groups, all } = await collect((await search()) as AsyncIterable<Row>, keys, metrics);
	async function* lines(): AsyncIterable<unknown[]> {
		const turns = new Turns();
		for (const { key, records, tallies } of groups) {
			if (turns.isOver) await turns.next(signal);
			const results = metrics.map((metric, index) => {
				const tally = tallies[index];
				return tally ? tally.result(metric.op, ordersTexts(metric, all.tallies[index])) : records;
			});
			yield [...key, ...results];
		}
	}
	const order = (a: unknown[], b: unknown[]): number =>
		keys.reduce((found, _, at) => found || compare(a[at], b[at]), compare(a[sortBy], b[sortBy], sort?.descending));
	const first = await firstOf(lines(), Math.min(limit, MAX_SHOWN_GROUPS), order);

	const leftOut = notNumbers(metrics, all);
	const facts = { records: all.records, ...(Object.keys(leftOut).length > 0 && { leftOutAsNotNumbers: leftOut }) };
	const cut = { totalGroups: groups.length, note: 'There are more groups. To see others, use sort or conditions.' };
	let bytes = Buffer.byteLength(toJson({ groups: [], ...facts, ...cut }));
	const shown = first
		.map((line) => Object.fromEntries(columns.map((column, at) => [column, line[at]])))
		.filter((group) => (bytes += Buffer.byteLength(toJson(group)) + 1) <= maxResultBytes);
	return { groups: shown, ...facts, ...(shown.length < groups.length && cut) };
}
