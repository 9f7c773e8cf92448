import { messageOf } from '../../utility/values.ts';
import type { JobSettings } from '../config/jobSettings.ts';
import type { UserRow, UserRows } from '../host.ts';
import { givenTo, isEmpty, pick, stateFor, writable } from './due.ts';
import { digest, type RowState } from './rowStates.ts';

/** An answer that the table refuses, or that others' changes keep displacing. */
export class WriteError extends Error {}

export interface Write {
	job: JobSettings;
	rows: UserRows;
	/** The row that the task was given, and the values in it that are the job's. */
	state: Pick<RowState, 'key' | 'createdAt' | 'given' | 'own'>;
	answer: Record<string, unknown>;
	/** Stores that these values are the job's. It comes first, or after a crash they would pass for a person's. */
	claim(this: void, own: string[]): Promise<void>;
	signal: AbortSignal;
	/** Called once all that is left is to wait and read back. */
	release(this: void): void;
}

export interface Written {
	own: string[];
	/** The outputs that hold someone else's value. */
	kept: string[];
}

const MAX_TRIES = 5;

function refused(error: unknown): never {
	throw new WriteError(`the table refuses the answer: ${messageOf(error)}`);
}

function converted({ rows, job, answer }: Write): Record<string, unknown> {
	try {
		return rows.convert(pick(answer, Object.keys(job.output)));
	} catch (error) {
		return refused(error);
	}
}

/**
 * Fills the outputs that are still the job's to fill. A patch loses to any change that it meets, and says nothing, so
 * the row is read back. Gives undefined, with nothing written, when the row is no longer the one that was asked about.
 */
export async function writeAnswer(write: Write): Promise<Written | undefined> {
	const { job, rows, state, claim, signal } = write;
	const values = converted(write);
	const outputs = Object.keys(values);
	const markOf = (name: string, from = values): string => digest(name, from[name]);
	const isAsked = (row: UserRow): boolean => row.matches && givenTo(job, row) === state.given;
	let { own } = state;

	for (let tries = 0; ; tries++) {
		const row = await rows.get(state.key);
		if (!row || !stateFor(row, state) || (tries === 0 && !isAsked(row))) return undefined;
		const open = writable(job, row, own);
		const differs = (name: string): boolean =>
			isEmpty(values[name]) ? !isEmpty(row.values[name]) : markOf(name) !== markOf(name, row.values);
		const changes = open.filter(differs);
		if (changes.length === 0) {
			const filled = open.filter((name) => !isEmpty(values[name]));
			return { own: filled.map((name) => markOf(name)), kept: outputs.filter((name) => !open.includes(name)) };
		}
		if (!isAsked(row)) return undefined;
		if (tries === MAX_TRIES) throw new WriteError(`the row was changed during each of ${MAX_TRIES} tries to write it`);

		own = [...new Set([...own, ...changes.map((name) => markOf(name))])];
		await claim(own);
		signal.throwIfAborted();
		await rows.patch(row, pick(values, changes)).catch(refused);
		write.release();
		await rows.settled();
	}
}
