import { DAY_MS } from '../../utility/config/time.ts';
import { messageOf } from '../../utility/values.ts';
import type { AgentSettings } from '../config/settings.ts';
import type { Runs } from '../conversation/runs.ts';
import type { SessionStore } from '../conversation/session.ts';
import { parentOf } from '../conversation/sessionTables.ts';
import { OperationError, type Log } from '../host.ts';

interface Parts {
	runs: Runs;
	sessions: SessionStore;
	log: Log;
}

type Days = Pick<AgentSettings, 'sessionDays' | 'taskDays'>;

const MIN_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 3_600_000;

/** A conversation that is busy, or that someone has just deleted, is no failure. */
function skipIfRefused(error: unknown): void {
	if (!(error instanceof OperationError)) throw error;
}

async function sweep({ runs, sessions }: Parts, days: Days): Promise<void> {
	for (const id of await sessions.idsWithStatus('deleting')) await sessions.erase(id);
	const { mainHeaders, sideHeaders } = sessions.tables;
	for (const key of ['sessionDays', 'taskDays'] as const) {
		if (days[key] === undefined) continue;
		const idleSince = Date.now() - days[key] * DAY_MS;
		const ids: string[] = [];
		const headers = key === 'taskDays' ? sideHeaders : mainHeaders;
		for await (const { session_id: id } of headers.scan({ attribute: 'updatedAt', from: 0, to: idleSince })) {
			// A side conversation goes with its parent.
			if (!parentOf(id)) ids.push(id);
		}
		// A job leaves thousands of tasks, so these are not logged one by one.
		const by = key === 'taskDays' ? undefined : `agent.${key}`;
		for (const id of ids) await runs.delete(id, { by, idleSince }).catch(skipIfRefused);
	}
}

/** Now and from time to time, finishes the deletions that were cut short, and deletes what has had its days. */
export function startRetention(parts: Parts, { sessionDays, taskDays }: Days): void {
	const days = { sessionDays, taskDays: Math.min(taskDays, sessionDays ?? Infinity) };
	const pauseMs = Math.min(MAX_PAUSE_MS, Math.max(MIN_PAUSE_MS, (days.taskDays * DAY_MS) / 10));
	const again = (): void =>
		void sweep(parts, days)
			.catch((error) => parts.log.error(`conversations could not be deleted: ${messageOf(error)}`))
			.finally(() => setTimeout(again, pauseMs).unref());
	again();
}
