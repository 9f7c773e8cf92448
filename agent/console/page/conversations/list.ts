import type { SessionList, SessionSummary } from '../../../operations/replies.ts';
import { poll } from '../poll.ts';
import { addressOf, type Context } from '../screen.ts';
import { button, form, moreButton, select, textInput } from '../ui/controls.ts';
import { excerpt, fill, h, outside, type Child } from '../ui/dom.ts';
import { relativeTime } from '../ui/format.ts';
import { icon } from '../ui/icons.ts';
import { Split } from '../ui/split.ts';
import { badge, empty, loading, meta, titleBar } from '../ui/widgets.ts';
import { statusBadge } from './status.ts';

export const NEW = 'new';
const PAGE_SIZE = 30;
const TYPING_PAUSE_MS = 300;
/** A search reads many conversations, so it is repeated less often. */
const SEARCH_POLL_MS = 15_000;

const STATUSES = { '': 'Any status', running: 'Running', awaiting_approval: 'Needs approval', error: 'Failed' };
const AGES = {
	'': 'Any time',
	'since 1d': 'Last 24 hours',
	'since 7d': 'Last 7 days',
	'until 7d': 'Over 7 days old',
	'until 30d': 'Over 30 days old',
};

function rowOf(session: SessionSummary, state = statusBadge(session)): Child {
	const { session_id, title, user, updatedAt } = session;
	return [h('b', {}, excerpt(title || session_id)), meta(state, outside(user), relativeTime(updatedAt))];
}

/** The conversations, the latest first. A row changes where it stands, and new ones wait until they are asked for. */
export class ConversationList {
	readonly split: Split;
	readonly #search = textInput({
		type: 'search',
		name: 'search',
		placeholder: 'Search',
		'aria-label': 'Search',
		maxlength: '200',
	});
	readonly #status = select('status', STATUSES);
	readonly #age = select('age', AGES);
	readonly #newer = button('Show newer', 'link', () => this.restart());
	readonly #footer = h('div', { class: 'stack' });
	readonly #trouble = h('div', {}, loading());
	readonly #context: Context;
	readonly #rows = new Map<string, SessionSummary>();
	#filters: Record<string, string | undefined> = {};
	/** Whether the next page to come replaces the rows. */
	#fresh = true;
	#left = AbortSignal.abort();
	#reading = new AbortController();
	refresh = (): void => {};

	constructor(context: Context) {
		this.#context = context;
		[this.#status.ariaLabel, this.#age.ariaLabel, this.#newer.hidden] = ['Status', 'Last changed', true];
		const start = h(
			'a',
			{ class: 'button primary', href: addressOf('conversations', NEW), 'aria-label': 'New conversation' },
			icon('plus'),
			'New'
		);
		const filters = form('search', () => this.restart(), this.#search, this.#status, this.#age);
		let typing: ReturnType<typeof setTimeout> | undefined;
		filters.addEventListener('input', () => {
			clearTimeout(typing);
			typing = setTimeout(() => this.restart(), TYPING_PAUSE_MS);
		});
		const order = h('p', { class: 'caption' }, 'Latest first', this.#newer);
		const above = [titleBar('Conversations', start), filters, order];
		this.split = new Split('conversations', 'All conversations', above, [this.#footer, this.#trouble]);
	}

	follow(left: AbortSignal): void {
		this.#left = left;
		this.#reading.abort();
		this.#reading = new AbortController();
		const signal = AbortSignal.any([left, this.#reading.signal]);
		const round = async (): Promise<number | undefined> => {
			this.#showFirst(await this.#read(undefined, signal));
			return this.#filters.search ? SEARCH_POLL_MS : undefined;
		};
		this.refresh = poll({ signal, round, trouble: this.#trouble, failed: 'The conversations cannot be listed' });
	}

	restart(): void {
		const [bound, age] = this.#age.value.split(' ');
		const [search, status] = [this.#search.value.trim() || undefined, this.#status.value || undefined];
		this.#filters = { search, status, ...(bound && { [bound]: age }) };
		[this.#fresh, this.split.rows.ariaBusy] = [true, 'true'];
		this.follow(this.#left);
	}

	/** A search may give a page with nothing in it. */
	async #read(cursor: string | undefined, signal?: AbortSignal): Promise<SessionList> {
		const fields = { ...this.#filters, summary: true, titles: true, limit: PAGE_SIZE, cursor };
		const page = await this.#context.api<SessionList>('list_agent_sessions', fields, signal);
		return page.sessions.length === 0 && page.next ? this.#read(page.next, signal) : page;
	}

	#put(sessions: SessionSummary[]): void {
		for (const row of sessions) {
			this.#rows.set(row.session_id, row);
			this.split.put(row.session_id, [row.status, row.updatedAt], () => rowOf(row));
		}
	}

	#showFirst({ sessions, next }: SessionList): void {
		if (this.#fresh || (this.split.ids.length === 0 && sessions.length > 0)) {
			[this.#fresh, this.split.rows.ariaBusy] = [false, null];
			this.split.remove(this.split.ids);
			this.#rows.clear();
			this.#put(sessions);
			fill(this.#footer, next ? this.#olderButton(next) : sessions.length === 0 && this.#nothing());
		}
		const listed = sessions.filter(({ session_id }) => this.split.has(session_id));
		this.#put(listed);
		this.#newer.hidden = listed.length === sessions.length;
		// One that this page should hold, and does not, was deleted or no longer matches. Its old status would be false.
		const oldest = next ? (sessions.at(-1)?.updatedAt ?? Infinity) : 0;
		for (const [id, row] of this.#rows) {
			if (row.updatedAt <= oldest || listed.includes(row)) continue;
			this.split.put(id, 'gone', () => rowOf(row, badge('plain', 'No longer listed')));
		}
	}

	#olderButton(first: string): HTMLElement {
		let cursor: string | undefined = first;
		const element = moreButton('Show older conversations', async () => {
			const page = await this.#read(cursor);
			if (element.parentElement) this.#put(page.sessions);
			return (cursor = page.next) !== undefined;
		});
		return element;
	}

	#nothing(): HTMLElement {
		return Object.values(this.#filters).some(Boolean)
			? empty('conversations', 'No conversation matches', 'A search looks in the first prompt, the user and the id.')
			: empty('conversations', 'No conversations yet', 'Ask the agent something to begin.');
	}
}
