import { inBatches, inBatchesOfIds, rowsOf, type RowSource } from './registryPaging.ts';

export interface RegistryEntry {
	description: string;
	required?: Record<string, object>;
	optional?: Record<string, object>;
	/** Used for an optional argument that the model leaves out. */
	defaults?: Record<string, unknown>;
	destructive?: true;
	/** Its rows hold free text, in which a secret may stand. */
	masked?: true;
	/** For an operation that gives a list, which is read a page at a time. */
	rows?: RowSource;
	/** For any other, what the model sees of its result. */
	show?(this: void, result: unknown): unknown;
}

export const name = { type: 'string', minLength: 1, maxLength: 250 };
const text = { type: 'string' };
export const list = (items: object): object => ({ type: 'array', items, minItems: 1, maxItems: 1000 });
export const oneOf = (...values: string[]): object => ({ type: 'string', enum: values });

const scalar = { anyOf: [text, { type: 'number' }, { type: 'boolean' }] };
export const ids = list({ anyOf: [text, { type: 'number' }] });
export const inTable = { database: name, table: name };
const attributes = { get_attributes: { ...list(name), description: 'Default: all.' } };
export const offset = { type: 'integer', minimum: 0 };
const paging = { limit: { type: 'integer', minimum: 1 }, offset };
const allAttributes = { get_attributes: ['*'] };

const condition = {
	type: 'object',
	properties: {
		attribute: name,
		comparator: oneOf(
			'equals',
			'contains',
			'starts_with',
			'ends_with',
			'greater_than',
			'greater_than_equal',
			'less_than',
			'less_than_equal',
			'between'
		),
		value: { anyOf: [...scalar.anyOf, list(scalar)], description: 'A list of two for between.' },
	},
	required: ['attribute', 'comparator', 'value'],
	additionalProperties: false,
};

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
	describe_all: { description: 'List every database, with its tables and their attributes.' },
	describe_database: { description: "List one database's tables and their attributes.", required: { database: name } },
	describe_table: { description: "Show one table's attributes and record count.", required: inTable },
	search_by_id: {
		description: 'Read records by primary key.',
		required: { ...inTable, ids },
		optional: { ...attributes, offset },
		defaults: allAttributes,
		rows: inBatchesOfIds,
	},
	search_by_value: {
		description: 'Find the records whose attribute has a value. In text, a leading or trailing * matches anything.',
		required: { ...inTable, attribute: name, value: scalar },
		optional: { ...attributes, ...paging },
		defaults: allAttributes,
		rows: inBatches,
	},
	search_by_conditions: {
		description: 'Find the records that meet all of the conditions, or any of them with operator "or".',
		required: { ...inTable, conditions: list(condition) },
		optional: { operator: oneOf('and', 'or'), ...attributes, ...paging },
		defaults: allAttributes,
		rows: inBatches,
	},
	read_log: {
		description: "Read Harper's log. By default, the latest 100 entries. from and until are ISO times.",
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
		description: 'Show facts about the machine that Harper runs on.',
		optional: { attributes: list(oneOf(...SYSTEM_ATTRIBUTES)) },
		defaults: { attributes: SYSTEM_ATTRIBUTES },
	},
	insert: write('Add records. One whose primary key exists is skipped.'),
	update: write('Change the given attributes of records, each named by its primary key.'),
	upsert: write('Add records, or change those whose primary key exists.'),
	delete: { description: 'Delete records by primary key.', required: { ...inTable, ids }, destructive: true },
};
