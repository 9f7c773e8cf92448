import { CSV_HEADER, csvRow } from '../../operations/fetchCsv.ts';
import type { FetchLogRecord, FetchSummary } from '../../operations/replies.ts';
import type { EndpointOptions } from '../endpoint.ts';
import { FINE, UsageError, type ExitCode } from '../exit.ts';
import { loggedSessionId } from '../ids.ts';
import { operationsClient, type Operate } from '../operationsClient.ts';
import type { Output, Span } from '../output.ts';
import { pages } from '../pages.ts';
import type { Shell } from '../shell.ts';
import { tableOn, timeCell } from '../table.ts';
import type { Filters } from './filters.ts';
import { follow } from './follow.ts';
import { printSuggestions, printSummary, type Printing } from './summary.ts';

export interface LogOptions extends EndpointOptions, Printing, Omit<Filters, 'session_id'> {
	session?: string;
	limit: number;
	all?: boolean;
	csv?: boolean;
	follow?: boolean;
	summary?: boolean;
	suggest?: boolean;
}

const HEADINGS = ['TIME', 'SESSION', 'USER', 'DECISION', 'RESULT', 'RULE', 'SENT', 'RECEIVED', 'MS', 'NODE', 'REQUEST'];

function outcome(record: FetchLogRecord): string {
	const { decision, reason, error, offset, hops, wouldRefuse, basis, approvedBy, deniedBy, trustedBy } = record;
	if (decision === 'refused') return deniedBy ? `${reason}, denied by ${deniedBy}` : (reason ?? '-');
	const status = record.kept ? 'from the cache' : String(hops.at(-1)?.status ?? '-');
	const result = error ?? (offset === undefined ? status : `page at ${offset}`);
	return [
		result,
		wouldRefuse && `waived ${wouldRefuse.reason}`,
		basis && `basis ${basis}`,
		approvedBy && `approved by ${approvedBy}`,
		trustedBy && `trusted by ${trustedBy}`,
	]
		.filter(Boolean)
		.join(', ');
}

function rowOf(record: FetchLogRecord): Span[] {
	const { time, session_id, user, decision, rule, bytesSent, bytesReceived, durationMs, node, hops } = record;
	return [
		timeCell(time),
		session_id || '-',
		user || '-',
		[decision === 'allowed' ? 'green' : 'red', decision],
		outcome(record),
		rule ?? '-',
		...[bytesSent, bytesReceived, Math.round(durationMs)].map(String),
		node || '-',
		hops.map(({ method, url }) => (method ? `${method} ${url}` : url)).join(' -> ') || '-',
	];
}

/** Prints records as they come, so that no form holds more than a page. */
interface Printer {
	print(records: FetchLogRecord[]): void;
	end?(): void;
}

/** `{ fetches: [...] }`, with a record on each line. */
function jsonPrinter(stdout: Output): Printer {
	let before = '';
	return {
		print(records) {
			for (const record of records) {
				stdout.line(before || '{"fetches":[');
				stdout.write(JSON.stringify(record));
				before = ',';
			}
		},
		end: () => stdout.line(before ? ']}' : '{"fetches":[]}'),
	};
}

function printerFor(stdout: Output, { json, jsonl, csv, follow: following }: LogOptions): Printer {
	if (csv) {
		stdout.line(CSV_HEADER);
		return { print: (records) => records.forEach((record) => stdout.line(csvRow(record))) };
	}
	if (jsonl || (json && following)) return { print: (records) => records.forEach((record) => stdout.jsonLine(record)) };
	if (json) return jsonPrinter(stdout);
	const table = tableOn(stdout, HEADINGS);
	return { print: (records) => table(records.map(rowOf)) };
}

async function* latest(operate: Operate, filters: Filters, limit?: number): AsyncGenerator<FetchLogRecord[]> {
	for await (const { fetches } of pages(operate, 'fetches', filters, limit)) yield fetches;
}

export async function log(shell: Shell, options: LogOptions): Promise<ExitCode> {
	const { stdout, stderr } = shell;
	const { session, host, user, decision, reason, basis, method, sent, approved, approver, since, until } = options;
	if ([options.json, options.jsonl, options.csv].filter(Boolean).length > 1) {
		throw new UsageError('give only one of --json, --jsonl and --csv');
	}
	const operate = operationsClient(shell, options);
	const filters: Filters = { host, user, decision, reason, basis, method, sent, approved, approver, since, until };
	if (session !== undefined) filters.session_id = await loggedSessionId(operate, session, filters);

	if (options.summary || options.suggest) {
		const summary = await operate<FetchSummary>('summarize_agent_fetches', filters, 'hosts');
		(options.suggest ? printSuggestions : printSummary)(shell, summary, options);
		if (summary.overflow)
			stderr.warn(`${summary.overflow} requests are not counted, as there are too many hosts; narrow the filters`);
		return FINE;
	}

	const limit = options.all ? undefined : options.limit;
	const printer = printerFor(stdout, options);
	let count = 0;
	for await (const records of options.follow
		? follow(shell, operate, filters, limit)
		: latest(operate, filters, limit)) {
		printer.print(records);
		count += records.length;
		if (!(await stdout.flushed())) return FINE;
	}
	printer.end?.();
	if (options.json || options.follow) return FINE;
	if (count === 0) stderr.line('no fetch matches');
	if (count === limit) stderr.line(`these are the latest ${limit}, and there may be more; see --limit and --all`);
	return FINE;
}
