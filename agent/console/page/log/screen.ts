import type { FetchPage, FetchSummary } from '../../../operations/replies.ts';
import { add, fill, h } from '../ui/dom.ts';
import { BASIS_WORDS, recordOf } from './record.ts';
import { number } from '../ui/format.ts';
import { hostChart } from './hostChart.ts';
import { logAddress, type Context, type Screen } from '../screen.ts';
import { action, button, card, empty, failure, field, form, loading, select, textInput } from '../ui/widgets.ts';

const PAGE_SIZE = 50;
/** Without a `since`, the chart counts this many of the latest calls, and not a log of any length. */
const MAX_CHARTED = 1000;

type Filters = Record<string, string>;

async function showRecords(place: HTMLElement, filters: Filters, context: Context): Promise<void> {
	const list = h('div', { class: 'records' });
	const outcome = h('div');
	const older = button('Show older calls', '', () => action(outcome, 'Older calls cannot be read', readPage));
	let cursor: string | undefined;

	async function readPage(): Promise<void> {
		const fields = { ...filters, cursor, limit: PAGE_SIZE };
		const { fetches, next } = await context.api<FetchPage>('list_agent_fetches', fields, context.signal);
		add(
			list,
			fetches.map((record) => recordOf(record, context))
		);
		cursor = next;
		older.hidden = !next;
	}

	await readPage();
	const none =
		Object.keys(filters).length > 0
			? empty('log', 'No call matches', 'Widen or clear the filters.')
			: empty('log', 'Nothing has been fetched yet', 'Every call, sent or refused, will have a record here.');
	fill(place, list.hasChildNodes() ? card('Calls', list, older, outcome) : none);
}

async function showChart(place: HTMLElement, filters: Filters, { api, signal }: Context): Promise<void> {
	const limit = filters.since ? undefined : MAX_CHARTED;
	const { hosts } = await api<FetchSummary>('summarize_agent_fetches', { ...filters, limit }, signal);
	const scope = limit ? `up to the latest ${number(limit)} matching calls` : 'all matching calls';
	const narrow = (host: string): void => void (location.hash = logAddress({ ...filters, host }));
	fill(place, hosts.length > 0 && card('Requests by host', hostChart(hosts, scope, narrow)));
}

export function fetchLogScreen(context: Context): Screen {
	const usual = {
		Host: textInput({ name: 'host', placeholder: 'example.com' }),
		Decision: select('decision', ['allowed', 'refused'], 'Any'),
		Since: textInput({ name: 'since', placeholder: '7d or a date' }),
	};
	const further = {
		Until: textInput({ name: 'until', placeholder: '7d or a date' }),
		User: textInput({ name: 'user' }),
		Reason: textInput({ name: 'reason', placeholder: 'not_allowed' }),
		Basis: select('basis', Object.keys(BASIS_WORDS), 'Any'),
		Conversation: textInput({ name: 'session_id' }),
	};
	const controls = Object.values({ ...usual, ...further });
	const fieldsOf = (group: Record<string, HTMLElement>) => Object.entries(group).map((entry) => field(...entry));
	const filtersOf = (): Filters =>
		Object.fromEntries(controls.map(({ name, value }) => [name, value.trim()]).filter(([, value]) => value));
	const more = h('details', {}, h('summary', {}, 'More filters'), h('div', { class: 'fields' }, fieldsOf(further)));
	const results = h('div', { class: 'stack' });

	function load(signal: AbortSignal): void {
		const [chart, records, filters] = [h('div'), h('div', {}, loading()), filtersOf()];
		fill(results, chart, records);
		showRecords(records, filters, { ...context, signal }).then(
			() => showChart(chart, filters, { ...context, signal }).catch((error) => fill(chart, failure('No chart', error))),
			(error) => fill(records, failure('The log cannot be read', error))
		);
	}

	function apply(): void {
		const address = logAddress(filtersOf());
		if (location.hash === address) load(context.signal);
		else location.hash = address;
	}

	const clear = button('Clear', 'quiet', () => (filterForm.reset(), apply()));
	const buttons = h('div', { class: 'buttons' }, clear, h('button', { class: 'primary' }, 'Search'));
	const filterForm = form('card filters', apply, h('div', { class: 'fields' }, fieldsOf(usual), buttons), more);
	return {
		element: h('div', { class: 'stack' }, h('h1', { tabindex: '-1' }, 'Fetch log'), filterForm, results),
		show({ query }, left) {
			for (const control of controls) control.value = query.get(control.name) ?? '';
			more.open ||= Object.values(further).some(({ value }) => value);
			load(left);
		},
	};
}
