import type { FetchLogRecord } from './replies.ts';

type Cell = string | number | boolean | undefined;

const PLAIN = [
	'id',
	'node',
	'user',
	'session_id',
	'decision',
	'reason',
	'rule',
	'basis',
	'error',
	'approval_id',
	'approvedBy',
	'deniedBy',
	'trustedBy',
	'confidential',
	'bytesSent',
	'bytesReceived',
	'durationMs',
	'method',
] as const;

const COLUMNS: [name: string, cell: (record: FetchLogRecord) => Cell][] = [
	['time', ({ time }) => new Date(time).toISOString()],
	...PLAIN.map((key): (typeof COLUMNS)[number] => [key, (record) => record[key]]),
	['urls', ({ hops }) => hops.map(({ url }) => url).join(' ')],
	['status', ({ hops }) => hops.at(-1)?.status],
	['waived', ({ wouldRefuse }) => wouldRefuse?.reason],
];

/**
 * A spreadsheet takes a cell that starts with one of these signs for a formula, even in quotes. One that is set to
 * split at semicolons starts a cell after each, so an apostrophe goes there too.
 */
const FORMULA = /(?<=^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;

function quoted(cell: Cell): string {
	return typeof cell === 'string' ? `"${cell.replace(FORMULA, "'").replaceAll('"', '""')}"` : String(cell ?? '');
}

export const CSV_HEADER = COLUMNS.map(([name]) => name).join(',');

export function csvRow(record: FetchLogRecord): string {
	return COLUMNS.map(([, cell]) => quoted(cell(record))).join(',');
}
