import type { UsageGroup, UsageReport } from '../../../operations/replies.ts';
import { tokensIn } from '../../../usage/totals.ts';
import { poll } from '../poll.ts';
import { addressOf, type Context, type Screen } from '../screen.ts';
import { tabs } from '../ui/controls.ts';
import { fill, h, outside, refill, type Child } from '../ui/dom.ts';
import { compact, count, dollars, number } from '../ui/format.ts';
import { bar, barTable, card, empty, failure, hint, loading, tiles, titleBar } from '../ui/widgets.ts';
import { dayChart } from './dayChart.ts';

const PERIODS = ['7', '30', '90'];
const GROUPS: Record<UsageGroup, string> = { user: 'User', job: 'Job', model: 'Model', day: 'Day' };
const USAGE_POLL_MS = 15_000;

function totalsOf({ total, node, since }: UsageReport): Child {
	const { replies, costUsd, cachedTokens, estimatedTokens, unpricedReplies } = total;
	const tokens = tokensIn(total);
	return [
		tiles([
			['Tokens', number(tokens)],
			['Cached', `${Math.round((100 * cachedTokens) / (tokens || 1))}%`],
			['Model replies', number(replies)],
			['Cost', costUsd === undefined ? 'Not known' : dollars(costUsd)],
		]),
		hint(
			['On ', outside(node), ' since ', outside(since), ', by days in UTC.'],
			estimatedTokens > 0 &&
				` ${number(estimatedTokens)} of the tokens are estimates, since the model’s server gave no count.`,
			unpricedReplies > 0 &&
				` The cost leaves out ${costUsd === undefined ? 'every reply' : `${number(unpricedReplies)} of the replies`}, whose model has no price.`
		),
	];
}

function groupsOf({ groups, total, omitted }: UsageReport, heading: string): Child {
	const most = Math.max(...groups.map(tokensIn));
	const priced = total.costUsd !== undefined;
	const rows = groups.map((group) => ({
		name: group.key === null ? 'Outside any job' : outside(group.key),
		bar: bar({ tokens: tokensIn(group) }, most),
		cells: [
			compact(tokensIn(group)),
			number(group.replies),
			priced && (group.costUsd === undefined ? '–' : dollars(group.costUsd)),
		],
	}));
	return [
		barTable([heading, 'Tokens', 'Replies', priced && 'Cost'], rows),
		omitted !== undefined && hint(`Not shown: ${count(omitted, 'smaller one')}, which the totals include.`),
	];
}

export function usageScreen({ api }: Context): Screen {
	const [periods, groupings, totals, chart, table] = [
		h('div'),
		h('div'),
		h('div', { class: 'stack close' }),
		h('div'),
		h('div', { class: 'stack' }),
	];
	const trouble = h('div', {}, loading());
	const breakdown = h(
		'section',
		{ class: 'card' },
		h('div', { class: 'title-bar' }, h('h2', {}, 'Where they went'), groupings),
		table
	);
	const figures = h('div', { class: 'stack', hidden: true }, totals, card('Tokens for each day', chart), breakdown);
	const nothing = empty('usage', 'No usage in this period', 'Each reply of a model is counted here.');
	nothing.hidden = true;

	return {
		element: h('div', { class: 'stack' }, titleBar('Usage', periods), trouble, figures, nothing),
		show({ query }, signal) {
			const [days, by] = [query.get('days') ?? '30', query.get('by') ?? 'user'];
			const at = (change: object): string => addressOf('usage', undefined, { days, by, ...change });
			refill(periods, at({}), () =>
				tabs(
					'Period',
					PERIODS.map((each) => [`${each} days`, at({ days: each })]),
					at({})
				)
			);
			refill(groupings, at({}), () =>
				tabs(
					'Grouped by',
					Object.entries(GROUPS).map(([each, words]) => [words, at({ by: each })]),
					at({})
				)
			);
			figures.ariaBusy = 'true';
			if (!PERIODS.includes(days)) {
				figures.hidden = nothing.hidden = true;
				return fill(trouble, failure('This link cannot be used', `days must be one of ${PERIODS.join(', ')}`));
			}

			async function round(): Promise<number> {
				const read = (groupBy: string) =>
					api<UsageReport>('get_agent_usage', { since: `${Number(days) - 1}d`, groupBy }, signal);
				const [daily, grouped] = await Promise.all([read('day'), read(by)]);
				refill(totals, daily, () => totalsOf(daily));
				refill(chart, daily, () => dayChart(daily, Number(days)));
				refill(table, grouped, () => groupsOf(grouped, GROUPS[grouped.groupBy]));
				[figures.hidden, nothing.hidden] = [daily.groups.length === 0, daily.groups.length > 0];
				figures.ariaBusy = null;
				return USAGE_POLL_MS;
			}
			poll({ signal, round, trouble, failed: 'The usage cannot be read' });
		},
	};
}
