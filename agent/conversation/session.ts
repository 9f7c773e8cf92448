import { randomUUID } from 'node:crypto';
import type { Host, Table } from '../host.ts';
import type { Approval, Message, SessionRow, SessionStatus, ToolCall } from '../types.ts';

/** A row without `version` is one of Harper's built-in agent, which keeps both lists inline. They stay there. */
interface Header extends Omit<SessionRow, List>, Partial<Pick<SessionRow, List>> {
	version?: number;
	/** Who sent the latest prompt. */
	promptedBy?: string;
}

type List = 'messages' | 'pendingApprovals';

/** One item of a list has a row of its own, so that storing it costs the same however long the list is. */
interface Entry {
	id: string;
	list: List;
	position: number;
	/** As text, so that the model's data comes back exactly as it was. */
	json: string;
}

interface Tables {
	headers: Table<Header>;
	entries: Table<Entry>;
}

const FORMAT_VERSION = 1;
const MAX_ID_LENGTH = 200;

/** One conversation. A change is in the tables when its promise settles. */
export class Session {
	readonly messages: Message[];
	readonly approvals: Approval[];
	readonly #tables: Tables;
	#header: Header;

	constructor(tables: Tables, header: Header, entries: readonly Entry[] = []) {
		this.#tables = tables;
		this.#header = header;
		const lists = { messages: [...(header.messages ?? [])], pendingApprovals: [...(header.pendingApprovals ?? [])] };
		for (const { list, position, json } of entries) lists[list][position] = JSON.parse(json);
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

	/** The latest reply's calls that have no result yet. They count by position, since a model may repeat an id. */
	get openCalls(): ToolCall[] {
		const reply = this.messages.findLastIndex(({ role }) => role !== 'tool');
		return this.messages[reply]?.toolCalls?.slice(this.messages.length - reply - 1) ?? [];
	}

	toRow(): SessionRow {
		const { version: _version, promptedBy: _promptedBy, lastError, ...row } = this.#header;
		return { ...row, messages: this.messages, pendingApprovals: this.approvals, ...(lastError && { lastError }) };
	}

	update(changes: Partial<Pick<Header, 'status' | 'lastError' | 'model' | 'promptedBy'>> = {}): Promise<void> {
		this.#header = { ...this.#header, ...changes, version: FORMAT_VERSION, updatedAt: Date.now() };
		return this.#tables.headers.put(this.#header);
	}

	async append(parts: Omit<Message, 'createdAt'>): Promise<void> {
		const message = { ...parts, createdAt: Date.now() };
		await Promise.all([this.#store('messages', this.messages.length, message), this.update()]);
		this.messages.push(message);
	}

	async saveApproval(approval: Approval): Promise<void> {
		const known = this.approvals.findIndex(({ id }) => id === approval.id);
		const position = known === -1 ? this.approvals.length : known;
		await this.#store('pendingApprovals', position, approval);
		this.approvals[position] = approval;
	}

	#store(list: List, position: number, item: Message | Approval): Promise<void> {
		const id = `${this.id}/${list}/${String(position).padStart(9, '0')}`;
		return this.#tables.entries.put({ id, list, position, json: JSON.stringify(item) });
	}
}

export class SessionStore {
	readonly #tables: Tables;

	constructor(host: Pick<Host, 'table'>) {
		this.#tables = {
			headers: host.table({
				name: 'hdb_agent_session',
				primaryKey: 'session_id',
				indexed: ['updatedAt', 'status'],
				replicate: false,
			}),
			entries: host.table({ name: 'hdb_agent_session_entry', primaryKey: 'id', replicate: false }),
		};
	}

	/** It is stored by its first update. */
	create(user: string, model: string): Session {
		const now = Date.now();
		const session_id = randomUUID();
		return new Session(this.#tables, { session_id, user, status: 'idle', model, createdAt: now, updatedAt: now });
	}

	async load(id: string): Promise<Session | undefined> {
		const header = id.length <= MAX_ID_LENGTH ? await this.#tables.headers.get(id) : undefined;
		return header && this.#open(header);
	}

	async latest(limit: number): Promise<Session[]> {
		const range = { attribute: 'updatedAt', from: 0, to: Number.MAX_SAFE_INTEGER, descending: true };
		// A row that changes during the scan can turn up twice.
		const sessions = new Map<string, Session>();
		for await (const header of this.#tables.headers.scan(range)) {
			if (sessions.set(header.session_id, await this.#open(header)).size === limit) break;
		}
		return [...sessions.values()];
	}

	async withStatus(status: SessionStatus): Promise<Session[]> {
		const sessions: Session[] = [];
		for await (const header of this.#tables.headers.scan({ attribute: 'status', from: status, to: status })) {
			sessions.push(await this.#open(header));
		}
		return sessions;
	}

	async #open(header: Header): Promise<Session> {
		const id = header.session_id;
		const entries: Entry[] = [];
		for await (const entry of this.#tables.entries.scan({ attribute: 'id', from: `${id}/`, to: `${id}/~` })) {
			entries.push(entry);
		}
		return new Session(this.#tables, header, entries);
	}
}
