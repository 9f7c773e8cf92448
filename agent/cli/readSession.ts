import type { SessionReply } from '../operations/replies.ts';
import type { Operate } from './operationsClient.ts';

/** A conversation without its first `after` messages. */
export async function readSession(operate: Operate, session_id: string, after?: number): Promise<SessionReply> {
	const row = await operate<SessionReply>('get_agent_session', { session_id, after }, 'messages');
	if (row.messageCount !== undefined) return row;
	// A node that has not been upgraded ignores `after`.
	return { ...row, messageCount: row.messages.length, messages: row.messages.slice(after) };
}

/** A conversation's status, length and open approval, without its messages. */
export function readState(operate: Operate, session_id: string): Promise<SessionReply> {
	return readSession(operate, session_id, Number.MAX_SAFE_INTEGER);
}
