import { DAY_MS } from '../../utility/config/time.ts';
import { messageOf } from '../../utility/values.ts';
import type { Runs } from '../conversation/runs.ts';
import type { SessionStore } from '../conversation/session.ts';
import { OperationError, type Log } from '../host.ts';

interface Parts {
	runs: Runs;
	sessions: SessionStore;
	log: Log;
}

const MIN_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 3_600_000;

/** A conversation that is busy, or that someone has just deleted, is no failure. */
function skipIfRefused(error: unknown): void {
	if (!(error instanceof OperationError)) throw error;
}

async function sweep({ runs, sessions }: Parts, days: number | undefined): Promise<void> {
	for (const id of await sessions.idsWithStatus('deleting')) await sessions.erase(id);
	if (days === undefined) return;
	const idleSince = Date.now() - days * DAY_MS;
	const ids: string[] = [];
	for await (const header of sessions.headers({ attribute: 'updatedAt', from: 0, to: idleSince })) {
		ids.push(header.session_id);
	}
	for (const id of ids) await runs.delete(id, { by: 'agent.sessionDays', idleSince }).catch(skipIfRefused);
}

/** Now and from time to time, finishes the deletions that were cut short, and deletes what `sessionDays` says to. */
export function startRetention(parts: Parts, days: number | undefined): void {
	const pauseMs = Math.min(MAX_PAUSE_MS, Math.max(MIN_PAUSE_MS, ((days ?? Infinity) * DAY_MS) / 10));
	const again = (): void =>
		void sweep(parts, days)
			.catch((error) => parts.log.error(`conversations could not be deleted: ${messageOf(error)}`))
			.finally(() => setTimeout(again, pauseMs).unref());
	again();
}
