import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { yieldToEventLoop } from '../../utility/yielding.ts';
import { OperationError, type Host, type Range } from '../host.ts';
import type { Approval, Message, SessionStatus, ToolCall } from '../types.ts';
import {
	allEntries,
	entryId,
	FORMAT_VERSION,
	openSessionTables,
	parentOf,
	totalsOf,
	type Entry,
	type Header,
	type List,
	type SessionTables,
	type StoredStatus,
	type Totals,
} from './sessionTables.ts';

type Changeable = 'status' | 'lastError' | 'model' | 'promptedBy' | 'prompters';

const MAX_ID_LENGTH = 200;
const DELETED_AT_ONCE = 100;

function withMessage({ messageCount, usage }: Totals, message: Message): Totals {
	const counted = [{ ...message, usage }, message];
	return { ...totalsOf(counted), messageCount: messageCount + 1 };
}

/** One conversation. A change is in the tables when its promise settles. */
export class Session {
	readonly messages: Message[];
	readonly approvals: Approval[];
	readonly #store: SessionStore;
	#header: Header;
	#totals: Totals | undefined;

	constructor(store: SessionStore, header: Header) {
		this.#store = store;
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

	get prompters(): readonly string[] {
		return this.#header.prompters ?? [this.#header.user, this.promptedBy];
	}

	get parent(): string | undefined {
		return this.#header.parent;
	}

	/** The latest reply's calls that have no result yet. They count by position, since a model may repeat an id. */
	get openCalls(): ToolCall[] {
		const reply = this.messages.findLastIndex(({ role }) => role !== 'tool');
		return this.messages[reply]?.toolCalls?.slice(this.messages.length - reply - 1) ?? [];
	}

	/** A side conversation of the first open call. It is stored by its first update. */
	createSide(index: number): Session {
		const session_id = `${this.id}.${this.messages.length}.${index}`;
		return this.#store.create(this.promptedBy, this.#header.model, { session_id, parent: this.id });
	}

	async sidesOfOpenCall(): Promise<Session[]> {
		const sides: Session[] = [];
		for (const id of await this.#store.idsStartingWith(`${this.id}.${this.messages.length}.`)) {
			sides.push((await this.#store.load(id)) ?? noSuchSession());
		}
		return sides;
	}

	async update(changes: Partial<Pick<Header, Changeable>> = {}): Promise<void> {
		await this.#storeHeader({ ...changes, totals: this.#currentTotals() });
		this.#store.changes.emit(this.id);
	}

	async append(parts: Omit<Message, 'createdAt'>): Promise<void> {
		const message = { ...parts, createdAt: Date.now() };
		const totals = withMessage(this.#currentTotals(), message);
		const writes = [
			this.#storeEntry('messages', this.messages.length, message).then(() => this.messages.push(message)),
			this.#storeHeader({ totals }),
		];
		// When only one write fails, whoever ends the run must still see the messages that the store has.
		await Promise.allSettled(writes);
		await Promise.all(writes);
		this.#totals = totals;
		this.#store.changes.emit(this.id);
		// One commit settles the writes of many runs. If all went on at once, a stop would wait behind their next steps.
		await yieldToEventLoop();
	}

	async saveApproval(approval: Approval): Promise<void> {
		const known = this.approvals.findLastIndex(({ id }) => id === approval.id);
		const position = known === -1 ? this.approvals.length : known;
		await this.#storeEntry('pendingApprovals', position, approval);
		this.approvals[position] = approval;
		this.#store.changes.emit(this.id);
	}

	#currentTotals(): Totals {
		if (this.#totals?.messageCount !== this.messages.length) this.#totals = totalsOf(this.messages);
		return this.#totals;
	}

	#storeHeader(changes: Partial<Header>): Promise<void> {
		this.#header = { ...this.#header, ...changes, version: FORMAT_VERSION, updatedAt: Date.now() };
		return this.#store.tables.headers.put(this.#header);
	}

	#storeEntry(list: List, position: number, item: Message | Approval): Promise<void> {
		return this.#store.tables.entries.put({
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
	/** Emits a conversation's id after each change to it. */
	readonly changes = new EventEmitter().setMaxListeners(0);
	readonly tables: SessionTables;

	constructor(host: Pick<Host, 'table'>) {
		this.tables = openSessionTables(host);
	}

	/** It is stored by its first update. */
	create(
		user: string,
		model: string,
		ids: Pick<Header, 'session_id' | 'parent'> = { session_id: randomUUID() }
	): Session {
		const now = Date.now();
		return new Session(this, { ...ids, user, status: 'idle', model, createdAt: now, updatedAt: now });
	}

	async header(id: string): Promise<Header | undefined> {
		const row = id.length <= MAX_ID_LENGTH ? await this.tables.headers.get(id) : undefined;
		if (!row || row.status === 'deleting') return undefined;
		return row.parent === undefined || (await this.header(row.parent)) ? row : undefined;
	}

	async load(id: string): Promise<Session | undefined> {
		const header = await this.header(id);
		return header && this.open(header);
	}

	async open(header: Header): Promise<Session> {
		const session = new Session(this, header);
		const lists = { messages: session.messages, pendingApprovals: session.approvals };
		for await (const { list, position, json } of this.entries(allEntries(session.id))) {
			lists[list][position] = JSON.parse(json);
		}
		return session;
	}

	entries(range: Range): AsyncIterable<Entry> {
		return this.tables.entries.scan(range);
	}

	/** A row that changes during the scan can turn up twice. */
	async *headers(range: Range): AsyncIterable<Header> {
		for await (const row of this.tables.headers.scan(range)) if (row.status !== 'deleting') yield row;
	}

	async idsWithStatus(status: StoredStatus): Promise<string[]> {
		const ids = new Set<string>();
		for await (const row of this.tables.headers.scan({ attribute: 'status', from: status, to: status })) {
			if (row.status === status) ids.add(row.session_id);
		}
		return [...ids];
	}

	async idsStartingWith(prefix: string): Promise<string[]> {
		const ids = new Set<string>();
		const range = { attribute: 'session_id', from: prefix, to: `${prefix}~` };
		for await (const { session_id } of this.tables.headers.scan(range)) ids.add(session_id);
		return [...ids];
	}

	/** The one write that deletes a conversation and its side ones for every reader. Until it is erased, it is `deleting`. */
	async hide(id: string): Promise<void> {
		await this.tables.headers.put({ session_id: id, status: 'deleting' });
		this.changes.emit(id);
	}

	async erase(id: string): Promise<void> {
		const { headers, entries } = this.tables;
		for (const side of await this.idsStartingWith(`${id}.`)) if (parentOf(side) === id) await this.erase(side);
		const keys: string[] = [];
		for await (const entry of entries.scan(allEntries(id))) keys.push(entry.id);
		while (keys.length > 0) await Promise.all(keys.splice(-DELETED_AT_ONCE).map((key) => entries.delete(key)));
		await headers.delete(id);
	}
}
