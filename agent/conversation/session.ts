import { randomUUID } from 'node:crypto';
import { yieldToEventLoop } from '../../utility/yielding.ts';
import { OperationError, type Host, type Range } from '../host.ts';
import type { Approval, Message, SessionStatus, ToolCall } from '../types.ts';
import {
	allEntries,
	entryId,
	FORMAT_VERSION,
	openSessionTables,
	totalsOf,
	type Entry,
	type Header,
	type List,
	type SessionTables,
	type StoredStatus,
} from './sessionTables.ts';

const MAX_ID_LENGTH = 200;
const DELETED_AT_ONCE = 100;

/** One conversation. A change is in the tables when its promise settles. */
export class Session {
	readonly messages: Message[];
	readonly approvals: Approval[];
	readonly #tables: SessionTables;
	#header: Header;

	constructor(tables: SessionTables, header: Header) {
		this.#tables = tables;
		this.#header = header;
		this.messages = [...(header.messages ?? [])];
		this.approvals = [...(header.pendingApprovals ?? [])];
	}

	get id(): string {
		return this.#header.session_id;
	}

	get status(): SessionStatus {
		return this.#header.status;
	}

	get promptedBy(): string {
		return this.#header.promptedBy ?? this.#header.user;
	}

	/** The latest reply's calls that have no result yet. They count by position, since a model may repeat an id. */
	get openCalls(): ToolCall[] {
		const reply = this.messages.findLastIndex(({ role }) => role !== 'tool');
		return this.messages[reply]?.toolCalls?.slice(this.messages.length - reply - 1) ?? [];
	}

	update(changes: Partial<Pick<Header, 'status' | 'lastError' | 'model' | 'promptedBy'>> = {}): Promise<void> {
		return this.#storeHeader({ ...changes, totals: totalsOf(this.messages) });
	}

	async append(parts: Omit<Message, 'createdAt'>): Promise<void> {
		const message = { ...parts, createdAt: Date.now() };
		const writes = [
			this.#storeEntry('messages', this.messages.length, message).then(() => this.messages.push(message)),
			this.#storeHeader({ totals: totalsOf([...this.messages, message]) }),
		];
		// When only one write fails, whoever ends the run must still see the messages that the store has.
		await Promise.allSettled(writes);
		await Promise.all(writes);
		// One commit settles the writes of many runs. If all went on at once, a stop would wait behind their next steps.
		await yieldToEventLoop();
	}

	async saveApproval(approval: Approval): Promise<void> {
		const known = this.approvals.findIndex(({ id }) => id === approval.id);
		const position = known === -1 ? this.approvals.length : known;
		await this.#storeEntry('pendingApprovals', position, approval);
		this.approvals[position] = approval;
	}

	#storeHeader(changes: Partial<Header>): Promise<void> {
		this.#header = { ...this.#header, ...changes, version: FORMAT_VERSION, updatedAt: Date.now() };
		return this.#tables.headers.put(this.#header);
	}

	#storeEntry(list: List, position: number, item: Message | Approval): Promise<void> {
		return this.#tables.entries.put({
			id: entryId(this.id, list, position),
			list,
			position,
			json: JSON.stringify(item),
		});
	}
}

export function noSuchSession(): never {
	throw new OperationError(404, 'there is no conversation with that session_id on this node');
}

export class SessionStore {
	readonly #tables: SessionTables;

	constructor(host: Pick<Host, 'table'>) {
		this.#tables = openSessionTables(host);
	}

	/** It is stored by its first update. */
	create(user: string, model: string): Session {
		const now = Date.now();
		const session_id = randomUUID();
		return new Session(this.#tables, { session_id, user, status: 'idle', model, createdAt: now, updatedAt: now });
	}

	async header(id: string): Promise<Header | undefined> {
		const row = id.length <= MAX_ID_LENGTH ? await this.#tables.headers.get(id) : undefined;
		return row?.status === 'deleting' ? undefined : row;
	}

	async load(id: string): Promise<Session | undefined> {
		const header = await this.header(id);
		return header && this.open(header);
	}

	async open(header: Header): Promise<Session> {
		const session = new Session(this.#tables, header);
		const lists = { messages: session.messages, pendingApprovals: session.approvals };
		for await (const { list, position, json } of this.entries(allEntries(session.id))) {
			lists[list][position] = JSON.parse(json);
		}
		return session;
	}

	entries(range: Range): AsyncIterable<Entry> {
		return this.#tables.entries.scan(range);
	}

	/** A row that changes during the scan can turn up twice. */
	async *headers(range: Range): AsyncIterable<Header> {
		for await (const row of this.#tables.headers.scan(range)) if (row.status !== 'deleting') yield row;
	}

	async idsWithStatus(status: StoredStatus): Promise<string[]> {
		const ids = new Set<string>();
		for await (const row of this.#tables.headers.scan({ attribute: 'status', from: status, to: status })) {
			if (row.status === status) ids.add(row.session_id);
		}
		return [...ids];
	}

	/** The one write that deletes a conversation for every reader. Until it is erased, its status is `deleting`. */
	hide(id: string): Promise<void> {
		return this.#tables.headers.put({ session_id: id, status: 'deleting' });
	}

	async erase(id: string): Promise<void> {
		const { headers, entries } = this.#tables;
		const keys: string[] = [];
		for await (const entry of entries.scan(allEntries(id))) keys.push(entry.id);
		while (keys.length > 0) await Promise.all(keys.splice(-DELETED_AT_ONCE).map((key) => entries.delete(key)));
		await headers.delete(id);
	}
}
