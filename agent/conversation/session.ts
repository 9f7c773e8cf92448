import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Spent } from '../../utility/gate/guard/step.ts';
import { yieldToEventLoop } from '../../utility/yielding.ts';
import { OperationError, type Host, type Range } from '../host.ts';
import type { Usage } from '../usage/types.ts';
import type { Approval } from '../tools/approval.ts';
import type { Message, RunErrorCode, SessionRow, SessionStatus } from './rows.ts';
import type { ToolCall } from '../model/message.ts';
import { addUsage, tokensIn } from '../usage/totals.ts';
import type { UsageTotals } from '../usage/types.ts';
import {
	allEntries,
	entryId,
	FORMAT_VERSION,
	isSide,
	openSessionTables,
	parentOf,
	totalsOf,
	TASK_PREFIX,
	type Entry,
	type Header,
	type List,
	type SessionTables,
	type StoredStatus,
	type Totals,
} from './sessionTables.ts';
import { ENTRY_VERSION, upgradeRow } from './upgradeRow.ts';

type Changeable = 'status' | 'lastError' | 'errorCode' | 'model' | 'promptedBy' | 'prompters';

type Lists = Pick<SessionRow, List>;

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
	/** For a side conversation that this process started. */
	#parent: Session | undefined;

	constructor(store: SessionStore, header: Header, lists: Lists = { messages: [], pendingApprovals: [] }) {
		this.#store = store;
		this.#header = header;
		this.messages = lists.messages;
		this.approvals = lists.pendingApprovals;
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

	/** Whether it is a side conversation or a task, which nobody prompts. */
	get isSide(): boolean {
		return isSide(this.id);
	}

	get job(): string | undefined {
		return this.#header.job;
	}

	get errorCode(): RunErrorCode | undefined {
		return this.#header.errorCode;
	}

	/** How its latest run ended, unless that went well. */
	get failure(): Message['previousEnding'] {
		const { status, errorCode, lastError, updatedAt } = this.#header;
		return lastError === undefined ? undefined : { status, errorCode, lastError, endedAt: updatedAt };
	}

	/** The conversation whose budgets this one draws on. */
	get root(): Session {
		return this.#parent ?? this;
	}

	/** With that of its side conversations. */
	get usage(): Usage {
		return addUsage(this.#currentTotals().usage, this.#header.sides?.usage);
	}

	/** Rows of 0.3.0 have the count only in the results of `browse`. */
	get sideTokens(): number {
		return this.#header.sides?.tokens ?? this.messages.reduce((sum, { side }) => sum + (side?.tokens ?? 0), 0);
	}

	/** The latest reply's calls that have no result yet. They count by position, since a model may repeat an id. */
	get openCalls(): ToolCall[] {
		const reply = this.messages.findLastIndex(({ role }) => role !== 'tool');
		return this.messages[reply]?.toolCalls?.slice(this.messages.length - reply - 1) ?? [];
	}

	/** A side conversation of the first open call. It is stored by its first update. */
	createSide(index: number): Session {
		const session_id = `${this.id}.${this.messages.length}.${index}`;
		const ids = { session_id, parent: this.id, ...(this.job && { job: this.job }) };
		const side = this.#store.create(this.promptedBy, this.#header.model, ids);
		side.#parent = this;
		return side;
	}

	/** Adds a side conversation's reply to its parent's totals at once, so that neither a cancel nor a kill loses it. */
	async chargeParent(usage: Usage | undefined, used: UsageTotals): Promise<void> {
		const parent = this.#parent;
		if (!parent) return;
		const before = parent.#header.sides;
		const sides = { usage: addUsage(before?.usage, usage), tokens: parent.sideTokens + tokensIn(used) };
		await parent.#storeHeader({ sides });
	}

	/** The free uses that the first open call has taken. Its result stores them for good. */
	get spent(): Spent | undefined {
		const { spent } = this.#header;
		return spent?.position === this.messages.length ? spent.uses : undefined;
	}

	storeSpent(uses: Spent): Promise<void> {
		return this.#storeHeader({ spent: { position: this.messages.length, uses } });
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
		this.wakeReaders();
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
		this.wakeReaders();
		// One commit settles the writes of many runs. If all went on at once, a stop would wait behind their next steps.
		await yieldToEventLoop();
	}

	addNoteAuthor(user: string): Promise<void> {
		return this.#storeHeader({ noteAuthors: [...new Set(this.#header.noteAuthors).add(user)] });
	}

	async saveApproval(approval: Approval): Promise<void> {
		await this.#store.tables.approvalKeys.put({ id: approval.id, session_id: this.id, user: this.promptedBy });
		const known = this.approvals.findLastIndex(({ id }) => id === approval.id);
		const position = known === -1 ? this.approvals.length : known;
		await this.#storeEntry('pendingApprovals', position, approval);
		this.approvals[position] = approval;
		this.wakeReaders();
	}

	wakeReaders(): void {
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
			version: ENTRY_VERSION,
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
	create(user: string, model: string, ids: Partial<Pick<Header, 'session_id' | 'parent' | 'job'>> = {}): Session {
		const now = Date.now();
		return new Session(this, {
			session_id: randomUUID(),
			...ids,
			user,
			status: 'idle',
			model,
			createdAt: now,
			updatedAt: now,
		});
	}

	createTask(user: string, model: string, job?: string): Session {
		return this.create(user, model, { session_id: TASK_PREFIX + randomUUID(), ...(job && { job }) });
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
		return new Session(this, header, await this.lists(header, upgradeRow));
	}

	/** As they were stored, unless `upgrade` is given. */
	async lists(header: Header, upgrade: typeof upgradeRow = (row) => row): Promise<Lists> {
		const { session_id, messages = [], pendingApprovals = [] } = header;
		const lists = {
			messages: messages.map((row) => upgrade(row)),
			pendingApprovals: pendingApprovals.map((row) => upgrade(row)),
		};
		for await (const { list, position, json, version } of this.entries(allEntries(session_id))) {
			lists[list][position] = upgrade(JSON.parse(json), version);
		}
		return lists;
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
		const { headers, entries, approvalKeys } = this.tables;
		for (const side of await this.idsStartingWith(`${id}.`)) if (parentOf(side) === id) await this.erase(side);
		const keys: string[] = [];
		const approvals: string[] = [];
		for await (const entry of entries.scan(allEntries(id))) {
			keys.push(entry.id);
			if (entry.list === 'pendingApprovals') approvals.push(JSON.parse(entry.json).id);
		}
		await Promise.all(approvals.map((key) => approvalKeys.delete(key)));
		while (keys.length > 0) await Promise.all(keys.splice(-DELETED_AT_ONCE).map((key) => entries.delete(key)));
		await headers.delete(id);
	}
}
