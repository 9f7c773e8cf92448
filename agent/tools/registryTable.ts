import type { OperationBody } from '../host.ts';
import type { ToolContext } from './tool.ts';
import { aggregate, searchFor } from './query/aggregate.ts';
import { COMPARATORS } from './query/conditions.ts';
import { OPS } from './query/tally.ts';
import { asRead, inBatches, inBatchesOfIds, rowsOf, type RowSource } from './registryPaging.ts';

export interface RegistryEntry {
	description: string;
	required?: Record<string, object>;
	optional?: Record<string, object>;
	/** Used for an optional argument that the model leaves out. */
	defaults?: Record<string, unknown>;
	/** Mends what a model commonly writes, before the arguments are checked. */
	tidy?(this: void, args: OperationBody): OperationBody;
	destructive?: true;
	/** Its rows hold free text, in which a secret may stand. */
	masked?: true;
	/** For an operation that gives a list, which is read a page at a time. */
	rows?: RowSource;
	/** For any other, what the model sees of its result. */
	show?(this: void, result: unknown): unknown;
	/** For a tool of ours: the search that it reads, and its result from that. */
	over?: {
		request(this: void, args: OperationBody): OperationBody;
		result(this: void, args: OperationBody, search: () => Promise<unknown>, ctx: ToolContext): Promise<unknown>;
	};
}

export const name = { type: 'string', minLength: 1, maxLength: 250 };
const text = { type: 'string' };
export const list = (items: object, minItems = 1, maxItems = 1000): object => ({
	type: 'array',
	items,
	minItems,
	maxItems,
});
export const oneOf = (...values: string[]): object => ({ type: 'string', enum: values });

const SCALARS = ['string', 'number', 'boolean'];
const scalar = { type: SCALARS };
export const ids = list({ type: ['string', 'number'] });
export const inTable = { database: name, table: name };
const attributes = { get_attributes: list(name) };
export const offset = { type: 'integer', minimum: 0 };
const paging = { limit: { type: 'integer', minimum: 1 }, offset };
const allAttributes = { get_attributes: ['*'] };

function record(properties: Record<string, object>, ...required: string[]): object {
	return { type: 'object', properties, required, additionalProperties: false };
}

const value = { type: [...SCALARS, 'null', 'array'], items: scalar };
const condition = record(
	{ attribute: name, comparator: oneOf(...COMPARATORS), value },
	'attribute',
	'comparator',
	'value'
);
const query = {
	conditions: list(condition, 0),
	operator: oneOf('and', 'or'),
	sort: record({ attribute: name, descending: { type: 'boolean' } }, 'attribute'),
};
/** A sort holds its page in memory, beside the records that it skips. */
const MAX_SORTED_PAGE = 500;

/** Not the processes, whose command lines can hold secrets, or the network, which lists every connection. */
const SYSTEM_ATTRIBUTES = ['system', 'time', 'cpu', 'memory', 'disk'];

function write(description: string): RegistryEntry {
	return { description, required: { ...inTable, records: list({ type: 'object' }) }, destructive: true };
}

/**
 * With `OPT_IN_REGISTRY`, every one of Harper's operations that the model can be offered. Nothing that configures,
 * deploys, restarts, changes users or sends data out belongs in either, nor does `sql`, which can name any database.
 */
export const REGISTRY: Readonly<Record<string, RegistryEntry>> = {
	describe_all: { description: 'List all databases, tables and attributes.' },
	describe_database: { description: "List a database's tables and attributes.", required: { database: name } },
	describe_table: { description: "Show a table's attributes and size.", required: inTable },
	search_by_id: {
		description: 'Read records by primary key.',
		required: { ...inTable, ids },
		optional: { ...attributes, offset },
		defaults: allAttributes,
		rows: inBatchesOfIds,
	},
	search_by_value: {
		description: 'Find records by one value. A * at either end matches anything.',
		required: { ...inTable, attribute: name, value: scalar },
		optional: { ...attributes, ...paging },
		defaults: allAttributes,
		rows: inBatches,
	},
	search_by_conditions: {
		description: 'Find or list records. between takes [from, to].',
		required: inTable,
		optional: { ...query, ...attributes, ...paging },
		defaults: allAttributes,
		tidy: (args) => (args.sort && !(Number(args.limit) < MAX_SORTED_PAGE) ? { ...args, limit: MAX_SORTED_PAGE } : args),
		rows: asRead,
	},
	aggregate: {
		description:
			'Count or total a table of any size. groupBy takes a, day(a), month(a) or year(a); sort also sum(a) or count(*).',
		required: { ...inTable, metrics: list(record({ op: oneOf(...OPS), attribute: name }, 'op'), 1, 20) },
		optional: { groupBy: list(name, 0, 10), ...query, limit: paging.limit },
		tidy: (args) => (typeof args.groupBy === 'string' ? { ...args, groupBy: [args.groupBy] } : args),
		over: { request: searchFor, result: aggregate },
	},
	read_log: {
		description: "Read Harper's log, latest first. Times are ISO.",
		optional: {
			level: oneOf('notify', 'fatal', 'error', 'warn', 'info', 'debug', 'trace'),
			from: text,
			until: text,
			order: oneOf('asc', 'desc'),
			start: offset,
			limit: { ...paging.limit, maximum: 1000 },
		},
		defaults: { order: 'desc', limit: 100 },
		masked: true,
		async *rows(run, args) {
			yield* rowsOf(await run(args));
		},
	},
	system_information: {
		description: 'Show facts about this machine.',
		optional: { attributes: list(oneOf(...SYSTEM_ATTRIBUTES)) },
		defaults: { attributes: SYSTEM_ATTRIBUTES },
	},
	insert: write('Add records. One whose primary key exists is skipped.'),
	update: write('Change the given attributes of records, each named by its primary key.'),
	upsert: write('Add records, or change those whose primary key exists.'),
	delete: { description: 'Delete records by primary key.', required: { ...inTable, ids }, destructive: true },
};
