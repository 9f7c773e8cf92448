// Which rows a job takes, and which attributes it may write. Nothing here does I/O.
import { inputsOf, type JobSettings } from '../config/jobSettings.ts';
import type { UserRow } from '../host.ts';
import type { JobCounts } from './replies.ts';
import { digest, type RowState } from './rowStates.ts';

const HOUR_MS = 3_600_000;
const MAX_RETRY_HOURS = 7 * 24;

export function isEmpty(value: unknown): boolean {
	return value === undefined || value === null || value === '';
}

export function pick(values: Record<string, unknown>, names: readonly string[]): Record<string, unknown> {
	return Object.fromEntries(names.map((name) => [name, values[name] ?? null]));
}

/** A digest of what the row's task is given. The order of the settings' lists is no part of it, nor is the model. */
export function givenTo(job: JobSettings, { values }: UserRow): string {
	const outputs = pick(job.output, Object.keys(job.output).sort());
	return digest(job.instructions, job.url, outputs, pick(values, inputsOf(job).sort()));
}

/** A row that was made anew under the same key owes nothing to the one before it. */
export function stateFor<State extends Pick<RowState, 'createdAt'>>(row: UserRow, state?: State): State | undefined {
	return row.createdAt && state?.createdAt && row.createdAt !== state.createdAt ? undefined : state;
}

/** The outputs that are empty, or hold what the job wrote. */
export function writable(job: JobSettings, { values }: UserRow, own: readonly string[] = []): string[] {
	return Object.keys(job.output).filter((name) => isEmpty(values[name]) || own.includes(digest(name, values[name])));
}

export function holdsOwn(job: JobSettings, row: UserRow, { own }: RowState): boolean {
	return writable(job, row, own).some((name) => !isEmpty(row.values[name]));
}

export function standingOf(job: JobSettings, row: UserRow, state: RowState | undefined): keyof JobCounts {
	const isOpen = writable(job, row, state?.own).length > 0;
	if (!state || state.unwritten || state.given !== givenTo(job, row)) return isOpen ? 'pending' : 'skipped';
	if (state.retryAt === undefined) return 'done';
	return isOpen ? 'failed' : 'skipped';
}

/** @param retryBy A failed row is due when its time has come by then. */
export function isDue(job: JobSettings, row: UserRow, state: RowState | undefined, retryBy: number): boolean {
	const standing = standingOf(job, row, state);
	return standing === 'pending' || (standing === 'failed' && state!.retryAt! <= retryBy);
}

/** An hour after the first failure, twice as long after each further one, and a week at most. */
export function retryDelayMs(tries: number): number {
	return Math.min(2 ** (tries - 1), MAX_RETRY_HOURS) * HOUR_MS;
}

/** The node that works on a row. Each node finds the same one, whatever the order of its list. */
export function nodeFor(key: unknown, nodes: readonly string[]): string {
	return nodes.reduce((best, node) => (digest(node, key) > digest(best, key) ? node : best));
}
