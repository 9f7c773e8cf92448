import type { FetchSummary } from '../../../operations/replies.ts';
import { logAddress } from '../screen.ts';
import { code, h, type Child } from '../ui/dom.ts';
import { count, number } from '../ui/format.ts';
import { bar, barTable, hint, legend } from '../ui/widgets.ts';
import type { Filters } from './filters.ts';

type Host = FetchSummary['hosts'][number];

const BUSIEST = 8;
/** Besides the busiest. A few objections must not be lost under much honest traffic. */
const MOST_REFUSED = 4;

const objections = ({ refused, waived = 0 }: Host): number => refused + waived;

/** @param hosts The busiest first. */
export function hostChart(hosts: Host[], filters: Filters, scope: string): Child {
	const refusing = hosts
		.slice(BUSIEST)
		.filter(objections)
		.sort((a, b) => objections(b) - objections(a));
	const shown = [...hosts.slice(0, BUSIEST), ...refusing.slice(0, MOST_REFUSED)];
	const longest = Math.max(...shown.map(({ allowed, refused }) => allowed + refused));
	const anyWaived = shown.some(({ waived }) => waived);
	const rows = shown.map(({ host, allowed, refused, waived = 0 }) => ({
		name: h('a', { href: logAddress({ ...filters, host }) }, code(host)),
		bar: bar({ allowed: allowed - waived, waived, refused }, longest),
		cells: [number(allowed - waived), anyWaived && number(waived), number(refused)],
	}));
	const headings = [
		'Host',
		legend('allowed', 'Allowed'),
		anyWaived && legend('waived', 'Waived'),
		legend('refused', 'Refused'),
	];
	const rest = hosts.length - shown.length;
	return [
		barTable(headings, rows),
		hint(
			`Each request of ${scope}, redirects included.`,
			anyWaived && ' A waived one was sent only because the policy reports and does not enforce.',
			rest > 0 && ` Not shown: ${count(rest, 'quieter host')}.`
		),
	];
}
