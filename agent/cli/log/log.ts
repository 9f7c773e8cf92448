import type { FetchLogRecord, FetchSummary } from '../../operations/replies.ts';
import type { EndpointOptions } from '../endpoint.ts';
import { FINE, UsageError, type ExitCode } from '../exit.ts';
import { loggedSessionId } from '../ids.ts';
import { operationsClient } from '../operationsClient.ts';
import type { Output, Span } from '../output.ts';
import type { Shell } from '../shell.ts';
import { tableOn, timeCell } from '../table.ts';
import { follow } from './follow.ts';
import { pages, type Filters } from './pages.ts';
import { printSuggestions, printSummary, type Printing } from './summary.ts';

export interface LogOptions extends EndpointOptions, Printing, Omit<Filters, 'session_id'> {
	session?: string;
	limit: number;
	all?: boolean;
	follow?: boolean;
	summary?: boolean;
	suggest?: boolean;
}

const HEADINGS = ['TIME', 'SESSION', 'USER', 'DECISION', 'RESULT', 'RULE', 'SENT', 'RECEIVED', 'MS', 'NODE', 'REQUEST'];

function outcome(record: FetchLogRecord): string {
	const { decision, reason, error, offset, hops, wouldRefuse, basis, approvedBy, trustedBy } = record;
	if (decision === 'refused') return reason ?? '-';
	const result = error ?? (offset === undefined ? String(hops.at(-1)?.status ?? '-') : `page at ${offset}`);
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
		hops.map(({ method, url }) => `${method} ${url}`).join(' -> ') || '-',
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

function printerFor(stdout: Output, { json, jsonl, follow: following }: LogOptions): Printer {
	if (jsonl || (json && following)) return { print: (records) => records.forEach((record) => stdout.jsonLine(record)) };
	if (json) return jsonPrinter(stdout);
	const table = tableOn(stdout, HEADINGS);
	return { print: (records) => table(records.map(rowOf)) };
}

export async function log(shell: Shell, options: LogOptions): Promise<ExitCode> {
	const { stdout, stderr } = shell;
	const { session, host, user, decision, reason, basis, since, until } = options;
	if (options.json && options.jsonl) throw new UsageError('give --json or --jsonl, and not both');
	const operate = operationsClient(shell, options);
	const filters: Filters = { host, user, decision, reason, basis, since, until };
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
		: pages(operate, filters, limit)) {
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
