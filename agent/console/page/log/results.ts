import type { FetchPage, FetchSummary } from '../../../operations/replies.ts';
import { poll } from '../poll.ts';
import { fullAddress, logAddress, type Context, type View } from '../screen.ts';
import { button, copyButton, moreButton } from '../ui/controls.ts';
import { add, fill, h, type Child } from '../ui/dom.ts';
import { number } from '../ui/format.ts';
import { card, empty, loading, tiles } from '../ui/widgets.ts';
import { exportButton } from './download.ts';
import { fieldsOf, type Filters } from './filters.ts';
import { hostChart } from './hostChart.ts';
import { recordOf } from './record.ts';

const PAGE_SIZE = 50;
/** The first figures count this many of the latest calls, so that they come quickly from a log of any length. */
const QUICK_COUNT = 1000;
const NEWER_POLL_MS = 10_000;

function totalsOf({ total, sent, allowed, refused }: FetchSummary['calls'], filters: Filters, partial: boolean): Child {
	const figure = (value: number): string => number(value) + (partial ? '+' : '');
	const link = (value: number, more: Filters): Child =>
		h('a', { href: logAddress({ ...filters, ...more }) }, figure(value));
	return tiles([
		['Calls', figure(total)],
		['Sent something', link(sent, { sent: 'true' })],
		['Allowed', link(allowed, { decision: 'allowed' })],
		['Refused', link(refused, { decision: 'refused' })],
	]);
}

/** The calls that matched at one moment. Its pages, totals, link and export are all of those same calls. */
export class Results implements View {
	readonly #body = h('div', { class: 'stack' });
	readonly #trouble = h('div', {}, loading());
	readonly element = h('div', { class: 'stack' }, this.#body, this.#trouble);
	readonly #newer = button('Show newer', 'link', () => this.reload());
	readonly #filters: Filters;
	readonly #context: Context;
	/** The id of the first record that is shown. */
	#newest: string | undefined;
	#stale = true;
	#wake = (): void => {};

	constructor(filters: Filters, context: Context) {
		[this.#filters, this.#context] = [filters, context];
	}

	reload(): void {
		this.#stale = true;
		this.#wake();
	}

	follow(signal: AbortSignal): void {
		const round = async (): Promise<number> => {
			const whole = this.#stale || this.#newest === undefined;
			const page = await this.#read(this.#filters, { limit: whole ? PAGE_SIZE : 1 }, signal);
			if (whole) await this.#draw(page, signal);
			else this.#newer.hidden = page.fetches[0]?.id === this.#newest;
			return NEWER_POLL_MS;
		};
		this.#wake = poll({ signal, round, trouble: this.#trouble, failed: 'The log cannot be read' });
	}

	#read(filters: Filters, paging: object, signal?: AbortSignal): Promise<FetchPage> {
		return this.#context.api<FetchPage>('list_agent_fetches', { ...fieldsOf(filters), ...paging }, signal);
	}

	async #draw(page: FetchPage, signal: AbortSignal): Promise<void> {
		const { since, until, fetches } = page;
		const filters: Filters = {
			...this.#filters,
			...(since !== undefined && { since: String(since) }),
			...(until !== undefined && { until: String(until) }),
		};
		// An age or a date becomes the moment that Harper took it for, so the address cannot drift.
		if (logAddress(filters) !== logAddress(this.#filters)) return location.replace(logAddress(filters));
		const [first] = fetches;
		const exact = { ...filters, ...(first && { until: String(Math.min(until ?? Infinity, first.time + 1)) }) };
		const summary = first && !filters.id && (await this.#summary(exact, signal));
		[this.#stale, this.#newest, this.#newer.hidden] = [false, first?.id, true];
		fill(this.#body, summary, first ? this.#calls(page, exact) : this.#nothing());
	}

	async #summary(exact: Filters, signal: AbortSignal): Promise<Child> {
		const summarize = (limit?: number, until?: AbortSignal) =>
			this.#context.api<FetchSummary>('summarize_agent_fetches', { ...fieldsOf(exact), limit }, until);
		const limit = exact.since ? undefined : QUICK_COUNT;
		const { calls, hosts } = await summarize(limit, signal);
		const partial = calls.total === limit;
		const totals = h('div', {}, totalsOf(calls, this.#filters, partial));
		// It is tried once, since it may be long work. Without it the figures still say that there are more.
		if (partial)
			summarize().then(
				(all) => fill(totals, totalsOf(all.calls, this.#filters, false)),
				() => {}
			);
		const scope = partial ? `the latest ${number(QUICK_COUNT)} matching calls` : 'the matching calls';
		return [totals, hosts.length > 0 && card('Requests by host', hostChart(hosts, this.#filters, scope))];
	}

	#calls(first: FetchPage, exact: Filters): HTMLElement {
		const [list, outcome] = [h('div', { class: 'records' }), h('div')];
		let cursor: string | undefined;
		const append = ({ fetches, next }: FetchPage): boolean => {
			add(
				list,
				fetches.map((record) => recordOf(record, this.#context, record.id === exact.id))
			);
			return (cursor = next) !== undefined;
		};
		const older =
			append(first) &&
			moreButton('Show older calls', () => this.#read(exact, { limit: PAGE_SIZE, cursor }).then(append));
		const link = copyButton('Copy link', () => fullAddress(logAddress(exact)));
		const tools = h('div', { class: 'buttons' }, link, exportButton(this.#context.api, fieldsOf(exact), outcome));
		const title = h('div', { class: 'title-bar' }, h('h2', {}, 'Calls'), tools);
		return h(
			'section',
			{ class: 'card' },
			title,
			outcome,
			h('div', {}, h('p', { class: 'caption' }, 'Latest first', this.#newer), list),
			older
		);
	}

	#nothing(): HTMLElement {
		return Object.keys(this.#filters).length > 0
			? empty('log', 'No call matches', 'Widen or clear the filters.')
			: empty('log', 'Nothing has been fetched yet', 'Every call, sent or refused, will have a record here.');
	}
}
