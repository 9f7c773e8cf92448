import { messageOf } from '../../utility/values.ts';
import { answerSchema, type JobSettings } from '../config/jobSettings.ts';
import { expandUrl, isWholeUrl } from '../config/urlTemplate.ts';
import type { SessionStore } from '../conversation/session.ts';
import type { UserRow, UserRows } from '../host.ts';
import { tokensSpent } from '../model/tokens.ts';
import { TaskError, type RunTask } from '../tasks/runTask.ts';
import type { Usage } from '../usage/types.ts';
import { toJson } from '../tools/toolResult.ts';
import { NO_USAGE, tokensIn } from '../usage/totals.ts';
import { givenTo, isDue, pick, retryDelayMs, stateFor } from './due.ts';
import type { JobRun } from './replies.ts';
import type { Outcome, RowState, RowStates } from './rowStates.ts';
import { writeAnswer, WriteError } from './writeAnswer.ts';

/** A job, and all that it works with. */
export interface Work {
	name: string;
	job: JobSettings;
	rows: UserRows;
	states: RowStates;
	runTask: RunTask;
	sessions: Pick<SessionStore, 'load'>;
}

export interface Attempt {
	run: JobRun;
	signal: AbortSignal;
	/** Gives the row's place to the next one, before its end. */
	release(this: void): void;
	/** Told what the task has used, however it ended. */
	spend(this: void, usage: Usage, estimatedTokens: number): void;
	/** Whether this row seems to be the cause of what looks like an outage. */
	isToBlame(this: void): boolean;
}

/** About what a task's system prompt and tools take. */
const FIXED_BYTES = 2500;

/** Gives the tokens that a task used. A server that counts none must not lift the run's cap, so they are estimated. */
async function charge(
	{ sessions }: Work,
	attempt: Attempt,
	used: Pick<TaskError, 'usage' | 'session_id'>
): Promise<number> {
	const { usage = NO_USAGE, session_id } = used;
	const session = session_id && tokensIn(usage) === 0 ? await sessions.load(session_id) : undefined;
	const estimatedTokens = session ? tokensSpent(session.messages, FIXED_BYTES) : 0;
	attempt.spend(usage, estimatedTokens);
	return tokensIn({ ...usage, estimatedTokens });
}

/** Any other row would meet it too, so it is not held against this one. */
function isOutage({ code }: TaskError, tokens: number): boolean {
	// Before the model's first reply, the row has had no part in these.
	if (code === 'budget_exceeded' || code === 'timeout') return tokens === 0;
	return code === 'model_unavailable' || code === 'too_many_tasks' || code === 'stopped';
}

export function retryTimeOf({ retryFailed }: JobRun): number {
	return retryFailed ? Infinity : Date.now();
}

async function ask(work: Work, { values }: UserRow, attempt: Attempt): Promise<Outcome> {
	const { name, job, runTask } = work;
	let url: string | undefined;
	try {
		url = job.url && expandUrl(job.url, values);
	} catch (error) {
		return { error: { code: 'invalid_url', message: messageOf(error) } };
	}
	const dataOf = (names: string[]): unknown => (names.length > 0 ? JSON.parse(toJson(pick(values, names))) : undefined);
	const { instructions, model, user } = job;
	const [input, publicInput] = [dataOf(job.input), dataOf(job.publicInput)];
	const options = { user, job: name, untrustedUrl: isWholeUrl(job.url ?? ''), signal: attempt.signal };
	try {
		const request = { instructions, schema: answerSchema(job), input, publicInput, url, model };
		const { value, sources, usage, session_id } = await runTask(request, options);
		await charge(work, attempt, { usage, session_id });
		return { value: value as Outcome['value'], sources, session_id };
	} catch (error) {
		if (!(error instanceof TaskError)) throw error;
		const { code, message, session_id } = error;
		const tokens = await charge(work, attempt, error);
		if (isOutage(error, tokens) && (code === 'stopped' || !attempt.isToBlame())) throw error;
		return { error: { code, message }, session_id };
	}
}

/**
 * Gives one row its task, and stores what came of it. Gives undefined for a row that is no longer due, or that changed
 * under its task. It throws what is no fault of the row's, which then stays due.
 */
export async function fillRow(work: Work, key: unknown, attempt: Attempt): Promise<'done' | 'failed' | undefined> {
	const { job, rows, states } = work;
	const { run, signal, release } = attempt;
	const row = await rows.get(key);
	const before = row && stateFor(row, await states.get(key));
	if (!row?.matches || !isDue(job, row, before, retryTimeOf(run))) return undefined;

	const given = givenTo(job, row);
	const earlier: Outcome = before?.given === given ? JSON.parse(before.outcome) : {};
	// An answer that a crash kept from its row has been paid for.
	let outcome = before?.unwritten && earlier.value ? earlier : await ask(work, row, attempt);
	const state = { key, createdAt: row.createdAt, given, own: before?.own ?? [], run: run.id };
	const store = (rest: Partial<RowState> = {}): Promise<void> =>
		states.put({ ...state, outcome: JSON.stringify(outcome), ...rest }, run.dryRun ? 'dry' : 'real');
	if (run.dryRun) return store().then(() => (outcome.error ? 'failed' : 'done'));

	if (outcome.value) {
		const claim = (own: string[]): Promise<void> => store({ own: (state.own = own), unwritten: true });
		try {
			const written = await writeAnswer({ job, rows, state, answer: outcome.value, claim, signal, release });
			if (!written) return undefined;
			state.own = written.own;
			if (written.kept.length > 0) outcome.kept = written.kept;
		} catch (error) {
			if (!(error instanceof WriteError)) throw error;
			outcome = { error: { code: 'write_failed', message: error.message }, session_id: outcome.session_id };
		}
	}
	if (outcome.error) outcome.tries = (earlier.tries ?? 0) + 1;
	await states.delete(key, 'dry');
	await store(outcome.tries ? { retryAt: Date.now() + retryDelayMs(outcome.tries) } : {});
	return outcome.error ? 'failed' : 'done';
}
