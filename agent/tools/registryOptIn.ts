import { shorten } from '../../utility/text.ts';
import { valueAt } from '../../utility/values.ts';
import type { OperationBody } from '../host.ts';
import { rowsOf, skip, type RowSource, type Run } from './registryPaging.ts';
import { ids, inTable, list, name, offset, oneOf, type RegistryEntry } from './registryTable.ts';
import { toJson } from './toolResult.ts';

type Row = Record<string, unknown>;

const JOB_FIELDS = ['id', 'type', 'status', 'user', 'created_datetime', 'start_datetime', 'end_datetime'];
const MAX_JOB_MESSAGE = 500;
const epochMs = { type: 'number', minimum: 0, description: 'Milliseconds since 1970.' };

/** Fields are named, so that one that a later Harper adds is not shown. */
function pick(row: unknown, fields: readonly string[]): Row {
	return Object.fromEntries(fields.map((field) => [field, Reflect.get(Object(row), field)]));
}

/** An operation's rows as `show` gives them, which may be none or several for each. */
function shown(show: (row: Row, args: OperationBody) => unknown[], request = (args: OperationBody) => args): RowSource {
	async function* all(run: Run, args: OperationBody): AsyncIterable<unknown> {
		for await (const row of rowsOf(await run(request(args)))) yield* show(JSON.parse(toJson(row)), args);
	}
	return (run, { offset: skipped, ...args }) => skip(all(run, args), skipped);
}

/** The message of a failed load quotes its URL, which may be signed or hold a password. */
function showJob(job: Row): Row[] {
	const words = typeof job.message === 'string' ? shorten(job.message, MAX_JOB_MESSAGE).split(' ') : undefined;
	const message = words?.map((word) => (/:\/\/|[?@]./.test(word) ? '[URL]' : word)).join(' ');
	return [{ ...pick(job, JOB_FIELDS), message }];
}

/** Harper logs a date that it cannot read. */
function isoDates(args: OperationBody): OperationBody {
	const dates = Object.entries(args).map(([key, text]) => [key, new Date(String(text)).toJSON()]);
	if (dates.some(([, date]) => !date)) throw new Error('from_date and to_date must be ISO dates or times');
	return Object.fromEntries(dates);
}

function isAboutSystem(row: Row): boolean {
	return Object.values(row).some((value) => typeof value === 'string' && /^(?:system(?:$|[./])|hdb_)/.test(value));
}

/** Harper groups a transaction's changes, and only its search by time is read as it goes. */
function auditRequest({ database, table, search_type = 'timestamp', search_values }: OperationBody): OperationBody {
	const byTime = search_type === 'timestamp' && Array.isArray(search_values);
	if (byTime && !search_values.every(Number.isFinite)) throw new Error('a timestamp is milliseconds since 1970');
	return { database, schema: database, table, ...(byTime && { search_type, search_values }) };
}

function showChanges(entry: Row, { search_type, search_values = [] }: OperationBody): Row[] {
	const admits = (type: string, value: unknown): boolean =>
		search_type !== type || (search_values as unknown[]).includes(value);
	if (!admits('username', entry.user_name)) return [];
	const transaction = pick(entry, ['operation', 'user_name', 'timestamp']);
	return ((entry.hash_values ?? entry.ids) as unknown[]).flatMap((id, index) =>
		admits('hash_value', id) ? { ...transaction, id, record: valueAt(entry.records, [index]) } : []
	);
}

/** A component's own message is left out, since one that failed to load quotes its source. */
function showStatus(result: unknown): Row {
	const each = (key: string, fields: string[]): Row[] =>
		((valueAt(result, [key]) ?? []) as unknown[]).map((row) => pick(row, fields));
	return {
		systemStatus: each('systemStatus', ['id', 'status']),
		componentStatus: each('componentStatus', ['name', 'status']),
		restartRequired: valueAt(result, ['restartRequired']),
	};
}

/** Read-only operations that are offered only when `mcp.operations.allow` names them without a `*`. */
export const OPT_IN_REGISTRY: Readonly<Record<string, RegistryEntry>> = {
	get_job: {
		description: "Show one of Harper's background jobs, such as a load or an export.",
		required: { id: name },
		rows: shown(showJob),
	},
	search_jobs_by_start_date: {
		description: 'List the background jobs that started between two ISO dates or times.',
		required: { from_date: name, to_date: name },
		optional: { offset },
		rows: shown(showJob, isoDates),
	},
	list_metrics: {
		description: 'List the metrics that get_analytics has.',
		optional: { metric_types: list(oneOf('builtin', 'custom')) },
		defaults: { metric_types: ['builtin', 'custom'] },
	},
	describe_metric: { description: "Show a metric's attributes.", required: { metric: name } },
	get_analytics: {
		description: "Read a metric's values, oldest first.",
		required: { metric: name },
		optional: { start_time: epochMs, end_time: epochMs, offset },
		rows: shown((row) => (isAboutSystem(row) ? [] : [row])),
	},
	get_status: { description: 'Show the status of this node and of its components.', show: showStatus },
	read_audit_log: {
		description:
			"Read the changes to a table's records, oldest first. search_values holds primary keys for hash_value, names for username, and a start and an end in milliseconds since 1970 for timestamp.",
		required: inTable,
		optional: { search_type: oneOf('timestamp', 'hash_value', 'username'), search_values: ids, offset },
		rows: shown(showChanges, auditRequest),
	},
	list_users: {
		description: "List Harper's users, with their roles.",
		optional: { offset },
		rows: shown((user) => [{ ...pick(user, ['username', 'active']), role: valueAt(user, ['role', 'role']) }]),
	},
	list_roles: {
		description: "List Harper's roles, with their permissions.",
		optional: { offset },
		rows: shown(({ role, permission }) => [{ role, permission: { ...(permission as Row), system: undefined } }]),
	},
};
