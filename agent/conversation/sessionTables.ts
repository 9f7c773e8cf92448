import type { Spent } from '../../utility/gate/guard/step.ts';
import type { Host, Range, Table } from '../host.ts';
import type { Usage } from '../usage/types.ts';
import type { Message, SessionRow, SessionStatus } from './rows.ts';
import { addUsage } from '../usage/totals.ts';

export type List = 'messages' | 'pendingApprovals';

/** What can be said of the messages without reading them. */
export interface Totals {
	messageCount: number;
	usage: Usage;
}

/** What the side conversations of one conversation have used. */
export interface SideTotals {
	usage: Usage;
	/** With an estimate for the replies that their server did not count. */
	tokens: number;
}

/** A row without `version` is one of Harper's built-in agent, which keeps both lists inline. They stay there. */
export interface Header extends Omit<SessionRow, List>, Partial<Pick<SessionRow, List>> {
	version?: number;
	/** Who sent the latest prompt. */
	promptedBy?: string;
	/** Everyone who has sent one. Absent from older rows, which know only `user` and `promptedBy`. */
	prompters?: string[];
	/** Everyone whose note on a denial reached the model. They count as prompters for `selfApproval` alone. */
	noteAuthors?: string[];
	/** Absent from older rows, until their next change. */
	totals?: Totals;
	sides?: SideTotals;
	/** Stored before a request leaves, for the result that will stand at `position`. */
	spent?: { position: number; uses: Spent };
}

/** What takes a header's place until the last of its entries is gone. */
export interface Tombstone {
	session_id: string;
	status: 'deleting';
}

export type StoredStatus = SessionStatus | Tombstone['status'];

/** One item of a list has a row of its own, so that storing it costs the same however long the list is. */
export interface Entry {
	id: string;
	/** Absent from version 1. */
	version?: number;
	list: List;
	position: number;
	/** As text, so that the model's data comes back exactly as it was. */
	json: string;
}

/** Where the prompt with an idempotency key is stored. `id` is a digest of the user and the key. */
export interface PromptKey {
	id: string;
	version: number;
	session_id: string;
	position: number;
}

type Headers = Table<Header | Tombstone>;

export interface SessionTables {
	/** Both tables of headers as one. A scan gives the rows of one, and then of the other. */
	headers: Headers;
	mainHeaders: Headers;
	/** Apart, since one `browse` call makes dozens, and a listing would have to read past them. */
	sideHeaders: Headers;
	entries: Table<Entry>;
	promptKeys: Table<PromptKey>;
	/** The conversation of each approval, since a link names only the approval, and whose run asked for it. */
	approvalKeys: Table<{ id: string; session_id: string; user: string }>;
}

export const FORMAT_VERSION = 1;
export const TASK_PREFIX = 'task-';
const POSITION_DIGITS = 9;
const PROMPT_KEY_SECONDS = 24 * 3600;

/** A side conversation's id is its parent's, the position of the result that it is part of, and its number in that. */
export function parentOf(id: string): string | undefined {
	return /^(.+)\.\d+\.\d+$/.exec(id)?.[1];
}

export function isSide(id: string): boolean {
	return id.startsWith(TASK_PREFIX) || parentOf(id) !== undefined;
}

export function openSessionTables(host: Pick<Host, 'table'>): SessionTables {
	const spec = { primaryKey: 'session_id', indexed: ['updatedAt', 'status', 'user'], replicate: false };
	const mainHeaders: Headers = host.table({ name: 'hdb_agent_session', ...spec });
	const sideHeaders: Headers = host.table({ name: 'hdb_agent_side_session', ...spec });
	const tableOf = (id: string): Headers => (isSide(id) ? sideHeaders : mainHeaders);
	return {
		mainHeaders,
		sideHeaders,
		headers: {
			get: (id) => tableOf(id).get(id),
			put: (row) => tableOf(row.session_id).put(row),
			delete: (id) => tableOf(id).delete(id),
			async *scan(range) {
				yield* mainHeaders.scan(range);
				yield* sideHeaders.scan(range);
			},
		},
		entries: host.table({ name: 'hdb_agent_session_entry', primaryKey: 'id', replicate: false }),
		approvalKeys: host.table({ name: 'hdb_agent_approval_key', primaryKey: 'id', replicate: false }),
		promptKeys: host.table({
			name: 'hdb_agent_prompt_key',
			primaryKey: 'id',
			replicate: false,
			expirationSeconds: PROMPT_KEY_SECONDS,
		}),
	};
}

export function entryId(sessionId: string, list: List, position: number): string {
	const digits = String(Math.min(position, 10 ** POSITION_DIGITS - 1)).padStart(POSITION_DIGITS, '0');
	return `${sessionId}/${list}/${digits}`;
}

export function allEntries(sessionId: string): Range {
	return { attribute: 'id', from: `${sessionId}/`, to: `${sessionId}/~` };
}

export function entriesFrom(sessionId: string, list: List, position: number): Range {
	return { attribute: 'id', from: entryId(sessionId, list, position), to: `${sessionId}/${list}/~` };
}

export function totalsOf(messages: readonly Message[]): Totals {
	const usage = messages.reduce((sum, message) => addUsage(sum, message.usage), addUsage());
	return { messageCount: messages.length, usage };
}
