import { setTimeout as sleep } from 'node:timers/promises';
import type { JobProgress, JobReply, JobRun, JobRunReply } from '../jobs/replies.ts';
import { addUsage, NO_USAGE, tokensIn } from '../usage/totals.ts';
import { FAILED, FINE, type ExitCode } from './exit.ts';
import { figure, printRows } from './jobs.ts';
import { operationsClient, type HarperOptions, type Operate } from './operationsClient.ts';
import type { Shell } from './shell.ts';

interface RunOptions extends HarperOptions {
	limit?: number;
	dryRun?: boolean;
	retryFailed?: boolean;
	detach?: boolean;
}

const POLL_MS = 250;
const BAR_WIDTH = 20;
const SHOWN_ROWS = 20;
/** How long the other nodes have to take up the run, after it has ended here. */
const JOIN_MS = 3000;

function sumOf(runs: JobRun[], key: 'done' | 'failed' | 'total'): number {
	return runs.reduce((sum, run) => sum + (run[key] ?? 0), 0);
}

function progressOf(runs: JobRun[]): { bar: string; words: string } {
	const [done, failed, total] = [sumOf(runs, 'done'), sumOf(runs, 'failed'), sumOf(runs, 'total')];
	const filled = total > 0 ? Math.floor((BAR_WIDTH * (done + failed)) / total) : 0;
	const usage = runs.reduce((sum, run) => addUsage(sum, run.usage), NO_USAGE);
	const cost = usage.costUsd === undefined ? '' : `, $${usage.costUsd.toFixed(2)}`;
	const rows = `${figure(done + failed)} of ${figure(total)} rows, ${figure(failed)} failed`;
	return {
		bar: `[${'#'.repeat(filled).padEnd(BAR_WIDTH, '-')}]`,
		words: `${rows}, ${figure(tokensIn(usage))} tokens${cost}`,
	};
}

/** Gives the run on each node that took part, once it has ended. Undefined after a Ctrl-C. */
async function follow(shell: Shell, operate: Operate, { job, run }: JobRunReply): Promise<JobRun[] | undefined> {
	const interrupt = shell.catchInterrupt();
	const seen = new Map<string, JobRun>([['', run]]);
	let [shownBar, shownReason, joinBy] = ['', '', Infinity];
	while (!interrupt.aborted) {
		const reply = await operate<JobProgress>('get_agent_job', { job, counts: false }, 'job');
		for (const { node, run: latest } of [{ node: '', run: reply.run! }, ...(reply.otherRuns ?? [])]) {
			if (latest.id === run.id) seen.set(node, latest);
			// A later run has taken its place.
			else if (seen.has(node)) seen.get(node)!.endedAt ??= latest.startedAt;
		}
		const runs = [...seen.values()];
		const { bar, words } = progressOf(runs);
		const reason = runs.find(({ status }) => status === 'paused')?.reason ?? '';
		if (reason && reason !== shownReason) shell.stderr.warn(`the run is paused, and goes on by itself: ${reason}`);
		if (shell.stderr.isTerminal) shell.stderr.status(`${bar} ${words}`);
		else if (bar !== shownBar) shell.stderr.line(`${bar} ${words}`);
		[shownBar, shownReason] = [bar, reason];

		if (runs.every(({ endedAt }) => endedAt !== undefined)) {
			const missing = run.dryRun ? 0 : (reply.nodes?.length ?? 1) - runs.length;
			joinBy = Math.min(joinBy, Date.now() + JOIN_MS);
			if (missing > 0 && Date.now() >= joinBy) shell.stderr.warn(`${missing} of the job's nodes have not begun yet`);
			if (missing <= 0 || Date.now() >= joinBy) return runs;
		}
		await sleep(POLL_MS, undefined, { signal: interrupt }).catch(() => {});
	}
	return undefined;
}

export async function runJob(shell: Shell, options: RunOptions, job: string): Promise<ExitCode> {
	const { stdout, stderr } = shell;
	const { limit, dryRun, retryFailed, json, detach } = options;
	const operate = operationsClient(shell, options);
	const started = await operate<JobRunReply>('run_agent_job', { job, limit, dryRun, retryFailed }, 'run');
	const runs = detach ? undefined : await follow(shell, operate, started);
	if (!runs) {
		if (json) stdout.json(started);
		stderr.line(`the run goes on in Harper; to end it: cancel-job ${job}`);
		return detach ? FINE : FAILED;
	}

	const short = runs.find(({ status }) => status === 'capped' || status === 'cancelled');
	const failed = sumOf(runs, 'failed');
	stderr.status('');
	if (json) stdout.json({ job, runs });
	else {
		const status = dryRun ? 'dry_run' : 'failed';
		if (dryRun || failed > 0) await printRows(shell, operate, job, { status, limit: SHOWN_ROWS });
		stdout.line(`${short?.status ?? 'completed'}: ${progressOf(runs).words}${dryRun ? '; nothing was written' : ''}`);
	}
	if (sumOf(runs, 'total') === 0 && !short) {
		const { failed: waiting } = await operate<JobReply>('get_agent_job', { job }, 'job');
		if (waiting > 0)
			stderr.warn(`failed rows wait for their next try (${figure(waiting)}); --retry-failed takes them now`);
	}
	if (short?.reason) stderr.warn(short.reason);
	const metOwnLimit = limit !== undefined && short?.cap === 'rows';
	return failed > 0 || (short && !metOwnLimit) ? FAILED : FINE;
}

export async function cancelJob(shell: Shell, options: HarperOptions, job: string): Promise<ExitCode> {
	const reply = await operationsClient(shell, options)<JobRunReply>('cancel_agent_job', { job }, 'run');
	if (options.json) shell.stdout.json(reply);
	else shell.stdout.line(`${reply.run.status}: ${progressOf([reply.run]).words}`);
	return FINE;
}
