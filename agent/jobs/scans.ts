import { toJson } from '../tools/toolResult.ts';
import { holdsOwn, isDue, nodeFor, standingOf, stateFor } from './due.ts';
import { retryTimeOf, type Work } from './fillRow.ts';
import type { JobCounts, JobRow, JobRowStatus, JobRun } from './replies.ts';
import type { Outcome } from './rowStates.ts';

export const NO_COUNTS: Readonly<JobCounts> = { done: 0, failed: 0, pending: 0, skipped: 0 };

function isOurs({ job }: Work, key: unknown, node: string): boolean {
	return !job.nodes || nodeFor(key, job.nodes) === node;
}

export async function countRows({ job, rows, states }: Work): Promise<JobCounts> {
	const counts = { ...NO_COUNTS };
	for await (const row of rows.scan()) counts[standingOf(job, row, stateFor(row, await states.get(row.key)))]++;
	return counts;
}

/**
 * The keys of the rows that a run has yet to take, up to one past its limit, so that memory does not grow with the
 * table. A dry run is one node's, and takes the others' rows too.
 */
export async function dueKeys(work: Work, run: JobRun, node: string, signal: AbortSignal): Promise<unknown[]> {
	const { job, rows, states } = work;
	const keys: unknown[] = [];
	for await (const row of rows.scan()) {
		signal.throwIfAborted();
		if (!run.dryRun && !isOurs(work, row.key, node)) continue;
		const state = stateFor(row, await states.get(row.key));
		if (!isDue(job, row, state, retryTimeOf(run))) continue;
		const last = run.dryRun ? await states.get(row.key, 'dry') : state;
		if (last?.run === run.id && !last.unwritten) continue;
		if (keys.push(row.key) > run.limit - run.done - run.failed) break;
	}
	return keys;
}

/** The rows that a run has finished on this node. */
export async function takenBy(work: Work, run: JobRun, node: string): Promise<Pick<JobRun, 'done' | 'failed'>> {
	const taken = { done: 0, failed: 0 };
	for await (const { state } of work.states.scan()) {
		if (state.run !== run.id || state.unwritten || !(run.dryRun || isOurs(work, state.key, node))) continue;
		taken[(JSON.parse(state.outcome) as Outcome).error ? 'failed' : 'done']++;
	}
	return taken;
}

/** Forgets the rows that are gone, whose answers must not outlive them, and the failures that a person has made good. */
export async function prune(work: Work, node: string): Promise<void> {
	const { job, rows, states } = work;
	for await (const { state, kind } of states.scan()) {
		if (!isOurs(work, state.key, node)) continue;
		const row = await rows.get(state.key);
		const isMended = row && state.retryAt !== undefined && standingOf(job, row, state) === 'skipped';
		if (!row || isMended) await states.delete(state.key, kind);
		// A crash came just after a write that took the row out of `where`, so no run comes back to it.
		else if (state.unwritten && !row.matches && holdsOwn(job, row, state))
			await states.put({ ...state, unwritten: false });
	}
}

/** Each comes with the cursor that starts at it. */
export async function* listRows(
	{ states }: Work,
	query: { status?: JobRowStatus; cursor?: string }
): AsyncIterable<[JobRow, string]> {
	for await (const { state, kind, cursor } of states.scan(query.cursor)) {
		const { key, retryAt, updatedAt } = state;
		const status = kind === 'dry' ? 'dry_run' : retryAt === undefined ? 'done' : 'failed';
		if (state.unwritten || status !== (query.status ?? status)) continue;
		const outcome: Outcome = JSON.parse(state.outcome);
		yield [{ key: JSON.parse(toJson(key)), status, ...outcome, retryAt, updatedAt }, cursor];
	}
}
