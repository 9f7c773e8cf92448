import { messageOf } from '../../../../utility/values.ts';
import type { JobRow, JobRowPage, JobRowStatus } from '../../../jobs/replies.ts';
import { load } from '../poll.ts';
import { addressOf, type Context } from '../screen.ts';
import { button, moreButton, select } from '../ui/controls.ts';
import { add, code, excerpt, fill, h, prose, type Child } from '../ui/dom.ts';
import { count, relativeTime, sentence } from '../ui/format.ts';
import { badge, detail, facts, hint, loading, meta, type Tone } from '../ui/widgets.ts';

const PAGE_SIZE = 50;

const STATUSES: Record<JobRowStatus, [Tone, string]> = {
	done: ['good', 'Done'],
	failed: ['bad', 'Failed'],
	dry_run: ['plain', 'Dry run'],
};

/** A source's URL is the model's, so it is text and no link. */
function outputsOf({ value = {}, sources = [], kept = [] }: JobRow): Child {
	const outputs = Object.entries(value).map(([name, item]): [Child, Child] => [
		code(name),
		[
			item === null ? h('span', { class: 'hint' }, 'Not found') : h('b', {}, prose(messageOf(item))),
			kept.includes(name) && hint('Not written, since the row holds someone else’s value.'),
			sources
				.filter(({ field }) => field === name)
				.map(({ quote, url }) => h('blockquote', {}, prose(quote), hint(code(url)))),
		],
	]);
	return facts(outputs);
}

function rowOf(row: JobRow): HTMLElement {
	const { key, status, value = {}, error, tries, retryAt, session_id, updatedAt } = row;
	const [tone, words] = STATUSES[status];
	const values = Object.entries(value).map(
		([name, item]) => `${name}: ${item === null ? 'not found' : messageOf(item)}`
	);
	const summary = h(
		'summary',
		{},
		h('span', {}, badge(error ? 'bad' : tone, words)),
		excerpt(error ? sentence(error.message) : values.join(' · ')),
		meta(['Row ', code(messageOf(key))], relativeTime(updatedAt))
	);
	const inside = [
		error ? h('div', {}, prose(sentence(error.message)), detail('Code:', error.code)) : outputsOf(row),
		meta(
			tries !== undefined && `Failed ${count(tries, 'time')}`,
			retryAt !== undefined && ['Due again ', retryAt > Date.now() ? relativeTime(retryAt, 'future') : 'now'],
			session_id && h('a', { href: addressOf('conversations', session_id) }, 'Open its task')
		),
	];
	return h('details', { class: 'record' }, summary, h('div', {}, inside));
}

/** What became of a job's rows. A list that is being read stays as it is until the reader asks for the latest. */
export function jobRows(job: string, { api }: Context) {
	const status = select('status', { '': 'All rows', done: 'Done', failed: 'Failed', dry_run: 'Dry run' });
	const [place, trouble] = [h('div', { class: 'stack' }), h('div', {}, loading())];
	const latest = button('Show the latest', 'link', () => reload());
	let [left, reading] = [AbortSignal.abort(), new AbortController()];
	let loaded = false;

	function reload(): void {
		reading.abort();
		reading = new AbortController();
		[loaded, latest.hidden, place.ariaBusy] = [false, true, 'true'];
		const signal = AbortSignal.any([left, reading.signal]);
		const [list, fields] = [
			h('div', { class: 'records' }),
			{ job, status: status.value || undefined, limit: PAGE_SIZE },
		];
		let cursor: string | undefined;
		async function readPage(until?: AbortSignal): Promise<boolean> {
			const { rows, next } = await api<JobRowPage>('list_agent_job_rows', { ...fields, cursor }, until);
			add(list, rows.map(rowOf));
			return (cursor = next) !== undefined;
		}
		load({ signal, trouble, failed: 'The rows cannot be listed' }, async () => {
			const more = (await readPage(signal)) && moreButton('Show more rows', readPage);
			fill(place, list.hasChildNodes() ? [list, more] : hint('None so far.'));
			[loaded, place.ariaBusy] = [true, null];
		});
	}

	[status.ariaLabel, latest.hidden] = ['Rows to show', true];
	status.addEventListener('change', reload);
	return {
		element: h(
			'section',
			{ class: 'card' },
			h('div', { class: 'title-bar' }, h('h2', {}, 'Results'), latest, status),
			place,
			trouble
		),
		follow(signal: AbortSignal): void {
			left = signal;
			if (!loaded) reload();
		},
		/** Told that a run has finished further rows. */
		changed(): void {
			if (place.querySelector('.record')) latest.hidden = false;
			else reload();
		},
	};
}
