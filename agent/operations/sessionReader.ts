import { shorten } from '../../utility/text.ts';
import { yieldToEventLoop } from '../../utility/yielding.ts';
import type { Runs } from '../conversation/runs.ts';
import type { SessionStore } from '../conversation/session.ts';
import { allEntries, entriesFrom, entryId, totalsOf, type Header, type Totals } from '../conversation/sessionTables.ts';
import type { Approval } from '../tools/approval.ts';
import type { Message } from '../conversation/rows.ts';
import { addUsage } from '../usage/totals.ts';
import { maySee, type Principal } from './access.ts';
import { cursorAt, MAX_PAGE_BYTES, Page } from './page.ts';
import type { SessionList, SessionReply, SessionSummary } from './replies.ts';
import { latestHeaders, type SessionFilter } from './sessionSearch.ts';

export interface SessionQuery extends SessionFilter {
	summary?: boolean;
	titles?: boolean;
	/** Words that must all be in the first prompt, the user's name or the id. */
	search?: string;
}

const MAX_TITLE_LENGTH = 200;
/** What one page of a search reads at most. No index serves it. */
const MAX_SEARCHED_ROWS = 1000;
const MAX_SEARCHED_CHARS = 20_000_000;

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
	async get(caller: Principal, id: string, after: number): Promise<SessionReply | undefined> {
		const header = await this.#visible(caller, id);
		return header && this.#read(caller, header, after);
	}

	/** The latest to change first. */
	async list(caller: Principal, query: SessionQuery): Promise<SessionList> {
		const { status, prefix = '', user = caller.superUser ? undefined : caller.user } = query;
		const matches = (header: Header): boolean =>
			maySee(caller, header) &&
			header.session_id.startsWith(prefix) &&
			(user === undefined || header.user === user) &&
			(status === undefined || this.#endingOf(header).status === status);
		const words = [...new Set(query.search?.toLowerCase().match(/\S+/g))];
		const most = words.length > 0 ? MAX_SEARCHED_ROWS : query.limit;
		// A prompter's search reads their own rows, so not even its time says how many another has.
		const filter = { ...query, user: caller.superUser ? user : caller.user, limit: most + 1 };
		const headers = await latestHeaders(this.#store.tables, filter, matches);
		const page = new Page<SessionSummary>(query.limit);
		let searched = 0;
		for (const [index, header] of headers.entries()) {
			const cut = (): SessionList => ({ sessions: page.rows, next: cursorAt(headers[index - 1]!) });
			if (index === most || page.isFull || searched > MAX_SEARCHED_CHARS) return cut();
			await yieldToEventLoop();
			const prompt = query.titles || words.length > 0 ? await this.#firstPrompt(header) : '';
			if (words.length > 0) {
				const text = `${header.session_id} ${header.user} ${prompt}`.toLowerCase();
				searched += text.length;
				if (!words.every((word) => text.includes(word))) continue;
			}
			const row = await this.#rowOf(caller, header, query.summary);
			// A copy, since a slice would keep the whole prompt in memory.
			if (row && query.titles) row.title = structuredClone(shorten(prompt, MAX_TITLE_LENGTH));
			if (row && !page.add(row)) return cut();
		}
		return { sessions: page.rows };
	}

	async #rowOf(caller: Principal, header: Header, summary = false): Promise<SessionSummary | undefined> {
		const whole = !summary && (await this.#fitsAPage(header));
		const reply = await this.#read(caller, header, whole ? 0 : Infinity);
		if (!reply || whole) return reply;
		if (!summary) return { ...reply, messagesCut: true };
		const { messages: _messages, ...row } = reply;
		return row;
	}

	async #fitsAPage({ session_id }: Header): Promise<boolean> {
		let bytes = 0;
		for await (const { json } of this.#store.entries(allEntries(session_id))) {
			if ((bytes += Buffer.byteLength(json)) > MAX_PAGE_BYTES) return false;
		}
		return true;
	}

	async #firstPrompt({ session_id, messages }: Header): Promise<string> {
		const entry = await this.#store.tables.entries.get(entryId(session_id, 'messages', 0));
		const first: Message | undefined = messages?.[0] ?? (entry && JSON.parse(entry.json));
		return first?.content ?? '';
	}

	async #visible(caller: Principal, id: string): Promise<Header | undefined> {
		const header = await this.#store.header(id);
		return header && maySee(caller, header) ? header : undefined;
	}

	#endingOf(header: Header): Pick<Header, 'status' | 'lastError' | 'errorCode'> {
		return this.#runs.unstoredEnding(header.session_id) ?? header;
	}

	async #read(caller: Principal, header: Header, after: number): Promise<SessionReply | undefined> {
		const {
			version: _version,
			promptedBy: _by,
			spent: _spent,
			prompters: _all,
			noteAuthors: _authors,
			lastError: _error,
			errorCode: _code,
			totals,
			sides,
			...row
		} = header;
		const { status, lastError, errorCode } = this.#endingOf(header);
		const inParts = after > 0 && totals && !header.messages;
		const lists = await (inParts ? this.#tail(header.session_id, totals, after) : this.#whole(header, after));
		// A deletion that began meanwhile may have taken some of the entries, and a super user's prompt may have added some.
		if (!(await this.#visible(caller, header.session_id))) return undefined;
		const runInFlight = status === 'running';
		const waitingFor = runInFlight ? this.#runs.waitingFor(header.session_id) : undefined;
		const state = {
			status,
			runInFlight,
			...(lastError && { lastError }),
			...(errorCode && { errorCode }),
			...(waitingFor && { waitingFor }),
		};
		return { ...row, ...state, ...lists, usage: addUsage(lists.usage, sides?.usage) };
	}

	async #whole(header: Header, after: number): Promise<Lists> {
		const { messages, pendingApprovals: approvals } = await this.#store.lists(header);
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
