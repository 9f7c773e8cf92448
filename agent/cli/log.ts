import type { FetchLogRecord } from '../operations/fetchLog.ts';
import { findEndpoint, type EndpointOptions } from './endpoint.ts';
import { FINE, type ExitCode } from './exit.ts';
import { operationsClient } from './operationsClient.ts';
import { stderr, stdout, type Span } from './output.ts';
import { alignColumns } from './table.ts';

export interface LogOptions extends EndpointOptions {
	session?: string;
	host?: string;
	decision?: string;
	since?: number;
	limit: number;
	json?: boolean;
}

const HEADINGS = ['TIME', 'SESSION', 'USER', 'DECISION', 'RESULT', 'RULE', 'SENT', 'RECEIVED', 'MS', 'REQUEST'];

function outcome({ decision, reason, error, offset, hops }: FetchLogRecord): string {
	if (decision === 'refused') return reason ?? '-';
	return error ?? (offset === undefined ? String(hops.at(-1)?.status ?? '-') : `page at ${offset}`);
}

function rowOf(record: FetchLogRecord): Span[] {
	const { time, session_id, user, decision, rule, bytesSent, bytesReceived, durationMs, hops } = record;
	return [
		new Date(time).toISOString().replace(/\.\d+/, ''),
		session_id || '-',
		user || '-',
		[decision === 'allowed' ? 'green' : 'red', decision],
		outcome(record),
		rule ?? '-',
		...[bytesSent, bytesReceived, Math.round(durationMs)].map(String),
		hops.map(({ method, url }) => `${method} ${url}`).join(' -> ') || '-',
	];
}

export async function log(options: LogOptions): Promise<ExitCode> {
	const { session, host, decision, since, limit } = options;
	const operate = operationsClient(findEndpoint(options, process.env));
	const filters = { session_id: session, host, decision, since, limit };
	const { fetches } = await operate<{ fetches: FetchLogRecord[] }>('list_agent_fetches', filters, 'fetches');

	if (options.json) stdout.json({ fetches });
	else if (fetches.length === 0) stderr.line('no fetch matches');
	else {
		const headings = HEADINGS.map((heading): Span => ['bold', heading]);
		for (const line of alignColumns([headings, ...fetches.map(rowOf)])) stdout.line(...line);
		if (fetches.length === limit) stderr.line(`these are the latest ${limit}, and there may be more; see --limit`);
	}
	return FINE;
}
