import type { UsageReport } from '../../../operations/replies.ts';
import { tokensIn } from '../../../usage/totals.ts';
import { h } from '../ui/dom.ts';
import { compact, count } from '../ui/format.ts';

const DAY_MS = 86_400_000;
const DAY = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

/** To a figure whose half is round too. */
function roundUp(value: number): number {
	const unit = 10 ** Math.floor(Math.log10(value));
	return [1, 2, 3, 4, 6, 8, 10].find((step) => step * unit >= value)! * unit;
}

/** A column for each day, also for those without usage. The table by day has the same figures for a screen reader. */
export function dayChart({ since, groups }: UsageReport, days: number): HTMLElement {
	const tokens = new Map(groups.map((group) => [group.key, tokensIn(group)]));
	const most = roundUp(Math.max(2, ...tokens.values()));
	const times = Array.from({ length: days }, (_, index) => Date.parse(since) + index * DAY_MS);
	const columns = times.map((time) => {
		const value = tokens.get(new Date(time).toISOString().slice(0, 10)) ?? 0;
		const column = h('i', { class: value > 0 ? 'tokens' : '' });
		column.style.setProperty('--share', `${(100 * value) / most}%`);
		return h('span', { title: `${DAY.format(time)}: ${count(value, 'token')}` }, column);
	});
	const axis = (kind: string, labels: string[]) =>
		h(
			'div',
			{ class: kind },
			labels.map((label) => h('span', {}, label))
		);
	return h(
		'div',
		{ class: 'days', role: 'img', 'aria-label': 'A chart of the tokens for each day' },
		axis('scale', [most, Math.round(most / 2), 0].map(compact)),
		h('div', { class: 'plot' }, columns),
		axis(
			'dates',
			[0, Math.floor((days - 1) / 2), days - 1].map((index) => DAY.format(times[index]))
		)
	);
}
