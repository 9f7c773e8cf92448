import type { SessionList, SessionReply } from '../operations/replies.ts';
import type { SessionStatus } from '../conversation/rows.ts';
import type { Operate } from './operationsClient.ts';
import { collectPages } from './pages.ts';

/** Well within the client's patience. */
const WAIT_MS = 20_000;

export interface LongPoll {
	/** The status that the reader knows. */
	status: SessionStatus;
	signal: AbortSignal;
}

/** A conversation without its first `after` messages. A `poll` waits for a change. */
export function readSession(
	operate: Operate,
	session_id: string,
	after?: number,
	poll?: LongPoll
): Promise<SessionReply> {
	const fields = { session_id, after, ...(poll && { waitMs: WAIT_MS, status: poll.status }) };
	return operate<SessionReply>('get_agent_session', fields, 'messages', poll?.signal);
}

/** A conversation's status, length and open approval, without its messages. */
export function readState(operate: Operate, session_id: string): Promise<SessionReply> {
	return readSession(operate, session_id, Number.MAX_SAFE_INTEGER);
}

export function listSessions(operate: Operate, filters: object, limit: number): Promise<SessionList> {
	return collectPages(operate, 'sessions', { ...filters, summary: true }, limit);
}
