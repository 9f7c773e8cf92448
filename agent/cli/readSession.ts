import type { SessionReply, SessionSummary } from '../operations/replies.ts';
import type { SessionStatus } from '../types.ts';
import type { Operate } from './operationsClient.ts';

/** Well within the client's patience. */
const WAIT_MS = 20_000;

export interface LongPoll {
	/** The status that the reader knows. */
	status: SessionStatus;
	signal: AbortSignal;
}

/** A conversation without its first `after` messages. A `poll` waits for a change, except on a node of 0.2.0. */
export async function readSession(
	operate: Operate,
	session_id: string,
	after?: number,
	poll?: LongPoll
): Promise<SessionReply> {
	const fields = { session_id, after, ...(poll && { waitMs: WAIT_MS, status: poll.status }) };
	const row = await operate<SessionReply>('get_agent_session', fields, 'messages', poll?.signal);
	if (row.messageCount !== undefined) return row;
	// A node of 0.1.0 ignores `after`.
	return { ...row, messageCount: row.messages.length, messages: row.messages.slice(after) };
}

/** A conversation's status, length and open approval, without its messages. */
export function readState(operate: Operate, session_id: string): Promise<SessionReply> {
	return readSession(operate, session_id, Number.MAX_SAFE_INTEGER);
}

export async function listSessions(operate: Operate, filters: object): Promise<SessionSummary[]> {
	const fields = { ...filters, summary: true };
	return (await operate<{ sessions: SessionSummary[] }>('list_agent_sessions', fields, 'sessions')).sessions;
}
