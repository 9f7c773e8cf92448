import { shorten } from '../../utility/text.ts';
import type { JobList, JobReply, JobRow, JobRowPage, JobRowStatus } from '../jobs/replies.ts';
import { tokensIn } from '../usage/totals.ts';
import { FINE, type ExitCode } from './exit.ts';
import { operationsClient, type HarperOptions, type Operate } from './operationsClient.ts';
import type { Span } from './output.ts';
import type { Shell } from './shell.ts';
import { tableOn, timeCell } from './table.ts';

interface RowOptions extends HarperOptions {
	status?: JobRowStatus;
	limit: number;
}

const MAX_CELL = 300;

export function figure(count: number): string {
	return count.toLocaleString('en-US');
}

function jobCells({ job, table = '-', problem, run, nextRunAt, usage, ...counts }: JobReply): Span[] {
	const figures = [counts.done, counts.failed, counts.pending, counts.skipped, tokensIn(usage)].map(figure);
	const state: Span = problem ? ['red', 'off'] : (run?.status ?? 'not run');
	return [job, table, state, ...figures, nextRunAt ? timeCell(nextRunAt) : '-'];
}

function rowCells({ key, status, value, error }: JobRow): Span[] {
	const outcome = shorten(error ? `${error.code}: ${error.message}` : JSON.stringify(value), MAX_CELL);
	return [typeof key === 'string' ? key : JSON.stringify(key), status, error ? ['red', outcome] : outcome];
}

export async function printRows(shell: Shell, operate: Operate, job: string, options: RowOptions): Promise<void> {
	const { status, limit, json } = options;
	const rows: JobRow[] = [];
	let cursor: string | undefined;
	do {
		const query = { job, status, cursor, limit: limit - rows.length };
		const page = await operate<JobRowPage>('list_agent_job_rows', query, 'rows');
		rows.push(...page.rows);
		cursor = page.next;
	} while (cursor !== undefined && rows.length < limit);
	if (json) return shell.stdout.json({ rows, next: cursor });
	tableOn(shell.stdout, ['KEY', 'STATUS', 'ANSWER'])(rows.map(rowCells));
	if (rows.length === 0) shell.stderr.line('no rows');
	if (cursor !== undefined) shell.stderr.line(`these are the first ${rows.length} rows`);
}

export async function jobs(shell: Shell, options: RowOptions, job?: string): Promise<ExitCode> {
	const { stdout, stderr } = shell;
	const operate = operationsClient(shell, options);
	if (job !== undefined) return printRows(shell, operate, job, options).then(() => FINE);
	const list = await operate<JobList>('list_agent_jobs', {}, 'jobs');
	if (options.json) {
		stdout.json(list);
		return FINE;
	}
	const headings = ['JOB', 'TABLE', 'RUN', 'DONE', 'FAILED', 'PENDING', 'SKIPPED', 'TOKENS', 'NEXT RUN'];
	tableOn(stdout, headings)(list.jobs.map(jobCells));
	if (list.jobs.length === 0) stderr.line('no jobs; they are set in agent.jobs');
	for (const { job: name, problem, run } of list.jobs) {
		if (problem ?? run?.reason) stderr.warn(`${name}: ${problem ?? run?.reason}`);
	}
	return FINE;
}
