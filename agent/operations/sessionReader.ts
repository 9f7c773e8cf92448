import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Runs } from '../conversation/runs.ts';
import type { SessionStore } from '../conversation/session.ts';
import { entriesFrom, totalsOf, type Header, type Totals } from '../conversation/sessionTables.ts';
import type { Approval, Message, SessionStatus } from '../types.ts';
import type { SessionReply, SessionSummary } from './replies.ts';

export interface SessionQuery {
	status?: SessionStatus;
	summary: boolean;
	limit: number;
}

type Lists = Totals & Pick<SessionReply, 'messages' | 'pendingApprovals'>;

/** An approval is news to a reader until it has a message from after the answer. */
function isNews({ resolved, resolvedAt = 0 }: Approval, lastRead: Message | undefined): boolean {
	return !resolved || resolvedAt >= (lastRead?.createdAt ?? Infinity);
}

/** Conversations as the operations show them. A part of one costs that part, however long the rest is. */
export class SessionReader {
	readonly #store: SessionStore;
	readonly #runs: Runs;

	constructor(store: SessionStore, runs: Runs) {
		this.#store = store;
		this.#runs = runs;
	}

	/** @param after How many messages the reader has already. */
	async get(id: string, after = 0): Promise<SessionReply | undefined> {
		const header = await this.#store.header(id);
		return header && this.#read(header, after);
	}

	/** The latest to change first. */
	async list(query: SessionQuery): Promise<(SessionReply | SessionSummary)[]> {
		const rows: (SessionReply | SessionSummary)[] = [];
		for (const header of await this.#latest(query)) {
			const reply = await this.#read(header, query.summary ? Infinity : 0);
			if (!reply) continue;
			const { messages: _messages, ...summary } = reply;
			rows.push(query.summary ? summary : reply);
			if (!query.summary || !header.totals) await nextTurn();
		}
		return rows;
	}

	async #latest({ status, limit }: SessionQuery): Promise<Header[]> {
		// Most conversations are completed. Those of another status are few, and may be old.
		const byTime = status === undefined || status === 'completed';
		const range = byTime
			? { attribute: 'updatedAt', from: 0, to: Number.MAX_SAFE_INTEGER, descending: true }
			: { attribute: 'status', from: status, to: status };
		const found = new Map<string, Header>();
		for await (const header of this.#store.headers(range)) {
			if (status === undefined || this.#endingOf(header).status === status) found.set(header.session_id, header);
			if (byTime && found.size === limit) break;
		}
		return [...found.values()].sort((a, b) => b.updatedAt - a.updatedAt).slice(0, limit);
	}

	#endingOf(header: Header): Pick<Header, 'status' | 'lastError'> {
		return this.#runs.unstoredEnding(header.session_id) ?? header;
	}

	async #read(header: Header, after: number): Promise<SessionReply | undefined> {
		const { version: _version, promptedBy: _promptedBy, lastError: _lastError, totals, ...row } = header;
		const { status, lastError } = this.#endingOf(header);
		const inParts = after > 0 && totals && !header.messages;
		const lists = await (inParts ? this.#tail(header.session_id, totals, after) : this.#whole(header, after));
		// A deletion that began meanwhile may have taken some of the entries.
		if (!(await this.#store.header(header.session_id))) return undefined;
		return { ...row, status, ...(lastError && { lastError }), ...lists, runInFlight: status === 'running' };
	}

	async #whole(header: Header, after: number): Promise<Lists> {
		const { messages, approvals } = await this.#store.open(header);
		const pendingApprovals = approvals.filter((approval) => after === 0 || isNews(approval, messages[after - 1]));
		return { ...totalsOf(messages), messages: messages.slice(after), pendingApprovals };
	}

	async #tail(id: string, { usage, messageCount }: Totals, after: number): Promise<Lists> {
		const messages: Message[] = [];
		if (after !== Infinity) {
			for await (const { json } of this.#store.entries(entriesFrom(id, 'messages', after - 1))) {
				messages.push(JSON.parse(json));
			}
		}
		const lastRead = messages.shift();
		const pendingApprovals: Approval[] = [];
		for await (const { json } of this.#store.entries({ ...entriesFrom(id, 'pendingApprovals', 0), descending: true })) {
			const approval: Approval = JSON.parse(json);
			if (!isNews(approval, lastRead)) break;
			pendingApprovals.unshift(approval);
		}
		// While a message is being stored, the header may count it already.
		return { messageCount: lastRead ? after + messages.length : messageCount, usage, messages, pendingApprovals };
	}
}
