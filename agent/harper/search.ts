// Harper's search_by_conditions holds its thread until it has the whole result. Its sort drops the records that lack
// the attribute, and takes one that the role may not read. So we read the table as a stream, and test and sort here.
import { valueAt } from '../../utility/values.ts';
import type { OperationBody } from '../host.ts';
import { meets, typed, type Condition, type Row } from '../tools/query/conditions.ts';
import { comparable, compare, firstOf, type Sort } from '../tools/query/order.ts';
import { Turns } from '../tools/query/turns.ts';
import { rowsOf, skip } from '../tools/registryPaging.ts';
import { isSuperUser, type HarperServer, type HarperUser, type UserTable } from './harperApi.ts';
import { preflight } from './preflight.ts';

declare const databases: Record<string, Record<string, UserTable>>;

const DEADLINE_MS = 30_000;
const TOO_SLOW = `reading the table took over ${DEADLINE_MS / 1000} s; add a condition on an indexed attribute`;
const MAX_SORTED = 10_000;
/** Harper cuts a longer text in an index. */
const MAX_INDEXED_TEXT = 200;
const NEED_SCAN = ['not_equal', 'contains', 'ends_with'];
const TIMESTAMPS = ['__createdtime__', '__updatedtime__'];

interface Search {
	database: string;
	table: string;
	conditions?: Condition[];
	operator?: string;
	sort?: Sort;
	get_attributes: string[];
	offset?: number;
	/** Bounds the memory of a sort. Any other search ends when its reader does. */
	limit?: number;
}

/** Undefined where the role lists no attributes, and so may read them all. */
function readableBy(user: HarperUser, { database, table }: Search, primaryKey: string): string[] | undefined {
	const listed = valueAt(user.role?.permission, [database, 'tables', table, 'attribute_permissions']);
	if (isSuperUser(user) || !Array.isArray(listed) || listed.length === 0) return undefined;
	return [primaryKey, ...listed.filter(({ read }) => read === true).map(({ attribute_name }) => attribute_name)];
}

export function typeOf({ attributes }: UserTable, attribute: string): string | undefined {
	return TIMESTAMPS.includes(attribute) ? 'Date' : attributes.find(({ name }) => name === attribute)?.type;
}

function fitsIndex({ comparator, value }: Condition, type = ''): boolean {
	function isKey(one: unknown): boolean {
		if (typeof one === 'string') return one !== '' && one.length <= MAX_INDEXED_TEXT;
		if (one === null || comparator === 'starts_with') return false;
		if (typeof one === 'boolean') return comparator === 'equals';
		return typeof one !== 'number' || Number.isInteger(one) || !/Int|Long/.test(type);
	}
	return !NEED_SCAN.includes(comparator) && [value].flat().every(isKey);
}

/** What Harper can answer from indexes alone. It may find more records than meet the conditions, and never fewer. */
export function indexQuery({ attributes, primaryKey }: UserTable, conditions: Condition[], operator?: string): object {
	// Harper does not find a date in a primary key that was written as text.
	const indexed = attributes.filter((one) =>
		one.name === primaryKey ? one.type !== 'Date' : one.indexed && !one.relationship
	);
	const usable = conditions
		.filter((one) => indexed.some(({ name, type }) => name === one.attribute && fitsIndex(one, type)))
		.map(({ value, ...rest }) => ({
			...rest,
			value: Array.isArray(value) ? value.map(comparable) : comparable(value),
		}));
	if (operator === 'or' && usable.length < conditions.length) return {};
	if (operator === 'or' && usable.length > 1) return { conditions: usable, operator };
	const best = usable.find(({ comparator }) => comparator === 'equals') ?? usable[0];
	return best ? { conditions: [best] } : {};
}

/** The records that a `search_by_conditions` request finds, as that user may see them. */
export async function search(
	server: HarperServer,
	user: HarperUser,
	body: OperationBody,
	signal?: AbortSignal
): Promise<unknown> {
	const request = body as unknown as Search;
	const { database, conditions: given = [], operator, sort, get_attributes: wanted, offset = 0, limit = 0 } = request;
	const tested = [...given, ...(sort ? [sort] : [])].map(({ attribute }) => attribute);
	const named = [...tested, ...wanted.filter((name) => name !== '*')];
	const place = { operation: body.operation, database, table: request.table };
	await preflight({ ...place, get_attributes: named }, user);
	const table = databases[database]![request.table]!;
	const { primaryKey, attributes } = table;
	// Harper has the last word on the operation and the table.
	const byKey = [{ attribute: primaryKey, comparator: 'equals', value: 0 }];
	const probe = { ...place, conditions: byKey, get_attributes: [primaryKey], limit: 1 };
	// Its transaction stays open until the result has been read.
	for await (const _ of rowsOf(await server.operation(probe, { user }, true)));

	const readable = readableBy(user, request, primaryKey);
	const closed = named.find((name) => !(readable ?? attributes.map((one) => one.name)).includes(name));
	if (closed !== undefined) throw new Error(`this user is not authorized to read the attribute '${closed}'`);
	if (sort && offset > MAX_SORTED) {
		throw new Error(`a sorted search skips ${MAX_SORTED} records at most; go on with a condition on the attribute`);
	}
	const conditions = given.map((condition) => typed(condition, typeOf(table, condition.attribute)));

	const select = [primaryKey, ...tested, ...wanted.flatMap((name) => (name === '*' && readable) || name)];
	const query = { ...indexQuery(table, conditions, operator), select: [...new Set(select)] };
	const shown = (row: Row): Row =>
		wanted.includes('*') ? row : Object.fromEntries(wanted.map((name) => [name, row[name] ?? null]));
	async function* found(show: (row: Row) => Row): AsyncIterable<Row> {
		const [turns, deadline] = [new Turns(), performance.now() + DEADLINE_MS];
		for await (const row of table.search(query, { user, authorize: true }) as AsyncIterable<Row>) {
			if (meets(row, conditions, operator)) yield show(row);
			if (!turns.isOver) continue;
			await turns.next(signal);
			if (performance.now() > deadline) throw new Error(TOO_SLOW);
		}
	}

	if (!sort) return offset > 0 ? skip(found(shown), offset) : found(shown);
	const order = (a: Row, b: Row): number => compare(a[sort.attribute], b[sort.attribute], sort.descending);
	const whole = found((row) => row);
	return (await firstOf(whole, offset + limit, order)).slice(offset).map(shown);
}
