import { listSome } from '../../utility/text.ts';
import { TASK_PREFIX } from '../conversation/sessionTables.ts';
import { UsageError } from './exit.ts';
import { unlessStatus, type Operate } from './operationsClient.ts';
import { MAX_LIMIT } from './optionValues.ts';
import { collectPages } from './pages.ts';
import { listSessions } from './readSession.ts';

/** Less than a whole UUID, which a task's id has after a word. */
const PREFIX = /^(?:task-)?[\da-f][\da-f-]{0,34}$/;
const MAX_NAMED = 10;

export function isWholeId(id: string): boolean {
	return !PREFIX.test(id);
}

/** An empty one, as from a variable that is not set, would be the start of every id. */
export function normalizeId(given: string): string {
	const id = given.trim();
	if (id === '') throw new UsageError('an id cannot be empty');
	return /^[\da-f.-]+$/i.test(id) ? id.toLowerCase() : id;
}

export function ambiguous(prefix: string, names: readonly string[]): UsageError {
	return new UsageError(`${prefix} is the start of more than one id; give more of it: ${listSome(names, MAX_NAMED)}`);
}

function only(prefix: string, ids: readonly string[]): string | undefined {
	const matches = [...new Set(ids.filter((id) => id.startsWith(prefix)))];
	if (matches.length > 1) throw ambiguous(prefix, matches);
	return matches[0];
}

async function storedIds(operate: Operate, filter: object): Promise<string[]> {
	return (await listSessions(operate, filter, MAX_LIMIT)).sessions.map(({ session_id }) => session_id);
}

function startingWith(prefix: string): object {
	return { prefix, ...(prefix.startsWith(TASK_PREFIX) && { side: true }) };
}

/** A side conversation's id is `PARENT.N.M`, where the start of `PARENT` will do. */
async function expand(given: string, candidates: (prefix: string) => Promise<string[]>, hint = ''): Promise<string> {
	const id = normalizeId(given);
	const [prefix = ''] = id.split('.');
	if (isWholeId(prefix)) return id;
	const whole = only(prefix, await candidates(prefix));
	if (!whole) throw new Error(`no conversation has an id that starts with ${prefix}${hint}`);
	return whole + id.slice(prefix.length);
}

/** The whole id of one of the caller's conversations. */
export async function sessionId(operate: Operate, given: string): Promise<string> {
	const id = await expand(given, (prefix) => storedIds(operate, startingWith(prefix)));
	const parent = /^([^.]+)\.\d*\.?$/.exec(id)?.[1];
	return (parent && only(id, await storedIds(operate, { parent }))) || id;
}

/** An auditor can list no conversation, and the log also has those of other nodes and those that were deleted. */
export function loggedSessionId(operate: Operate, given: string, filters: object): Promise<string> {
	async function candidates(prefix: string): Promise<string[]> {
		const stored = (await unlessStatus(storedIds(operate, startingWith(prefix)), 403)) ?? [];
		const { fetches } = await collectPages(operate, 'fetches', filters, MAX_LIMIT);
		return [...stored, ...fetches.map(({ parent, session_id }) => parent ?? session_id)];
	}
	return expand(given, candidates, ` in the latest ${MAX_LIMIT} records that match; give the whole id, or --until`);
}
