import type { FetchSummary } from '../../../operations/replies.ts';
import { code, h, type Child } from '../ui/dom.ts';
import { count, number } from '../ui/format.ts';
import { button, hint } from '../ui/widgets.ts';

type Host = FetchSummary['hosts'][number];

const BUSIEST = 8;
/** Besides the busiest. A few refusals must not be lost under much honest traffic. */
const MOST_REFUSED = 4;

function bar(kind: 'allowed' | 'refused', value: number, longest: number): Child {
	const element = h('i', { class: kind });
	element.style.width = `${(100 * value) / longest}%`;
	return value > 0 && element;
}

/** A table with a bar in each row, so that it reads without sight or colour too. `hosts` has the busiest first. */
export function hostChart(hosts: Host[], scope: string, onChoose: (host: string) => void): Child {
	const refusing = hosts.slice(BUSIEST).filter(({ refused }) => refused > 0);
	const shown = [...hosts.slice(0, BUSIEST), ...refusing.sort((a, b) => b.refused - a.refused).slice(0, MOST_REFUSED)];
	const longest = Math.max(...shown.map(({ allowed, refused }) => allowed + refused));
	const rows = shown.map(({ host, allowed, refused }) =>
		h(
			'tr',
			{},
			h(
				'th',
				{ scope: 'row' },
				button(code(host), 'plain', () => onChoose(host)),
				h('div', { class: 'bar' }, bar('allowed', allowed, longest), bar('refused', refused, longest))
			),
			h('td', {}, number(allowed)),
			h('td', {}, number(refused))
		)
	);
	const heading = (label: string, kind?: string) => h('th', { scope: 'col' }, kind && h('i', { class: kind }), label);
	const head = h('tr', {}, heading('Host'), heading('Allowed', 'allowed'), heading('Refused', 'refused'));
	const rest = hosts.length - shown.length;
	return [
		h('table', { class: 'chart' }, h('thead', {}, head), h('tbody', {}, rows)),
		hint(`Each hop of ${scope}.`, rest > 0 && ` Not shown: ${count(rest, 'quieter host')}.`),
	];
}
