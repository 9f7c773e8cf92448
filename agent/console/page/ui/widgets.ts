import { messageOf } from '../../../../utility/values.ts';
import { code, h, prose, type Child } from './dom.ts';
import { sentence } from './format.ts';
import { icon, type IconName } from './icons.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

export function badge(tone: Tone, ...children: Child[]): HTMLElement {
	return h('span', { class: `badge ${tone}` }, children);
}

/** A title, and a paragraph for each further child that there is. */
export function notice(tone: Tone, title: Child, ...paragraphs: Child[]): HTMLElement {
	const mark = tone === 'good' ? icon('done') : (tone === 'bad' || tone === 'warn') && icon('warning');
	const body = paragraphs.map((paragraph) => paragraph && h('div', {}, paragraph));
	return h('div', { class: `notice ${tone}` }, mark, h('div', {}, title && h('strong', {}, title), body));
}

/** @param what Our words for what failed. Harper's may quote outside text. */
export function failure(what: string, error: unknown, advice?: string): HTMLElement {
	const element = notice('bad', what, prose(sentence(messageOf(error))), advice);
	element.role = 'alert';
	return element;
}

/** What only an operator needs, such as a setting's name or an error's code. It follows the plain words. */
export function detail(label: string, ...names: (string | false | undefined)[]): Child {
	const given = names.filter((name) => typeof name === 'string');
	return (
		given.length > 0 &&
		h(
			'small',
			{ class: 'aside' },
			label,
			given.map((name) => [' ', code(name)])
		)
	);
}

export function loading(): HTMLElement {
	return h('div', { class: 'loading', role: 'status', 'aria-label': 'Loading' }, h('i'), h('i'), h('i'));
}

export function empty(name: IconName, title: string, ...advice: Child[]): HTMLElement {
	return h('div', { class: 'empty' }, icon(name), h('h2', { tabindex: '-1' }, title), h('p', {}, advice));
}

export function section(title: Child, ...children: Child[]): HTMLElement {
	return h('section', {}, h('h3', {}, title), children);
}

export function card(title: Child, ...children: Child[]): HTMLElement {
	return h('section', { class: 'card' }, h('h2', {}, title), children);
}

/** A screen's heading, with its controls beside it. */
export function titleBar(title: string, ...controls: Child[]): HTMLElement {
	return h('div', { class: 'title-bar' }, h('h1', { tabindex: '-1' }, title), controls);
}

export function hint(...children: Child[]): HTMLElement {
	return h('p', { class: 'hint' }, children);
}

/** Short facts on one line. */
export function meta(...items: Child[]): HTMLElement {
	const spans = items.map((item) => item && h('span', {}, item));
	return h('p', { class: 'meta' }, spans);
}

/** Names and values. One without a value is left out. */
export function facts(rows: [name: Child, value: Child][]): HTMLElement {
	const pairs = rows.map(([name, value]) => value && h('div', {}, h('dt', {}, name), h('dd', {}, value)));
	return h('dl', {}, pairs);
}

/** The same, for a few figures that are read at a glance. */
export function tiles(rows: [name: Child, value: Child][]): HTMLElement {
	const items = rows.map(([name, value]) => value && h('li', {}, h('span', {}, name), h('strong', {}, value)));
	return h('ul', { class: 'tiles' }, items);
}

export function chips(items: Child[]): HTMLElement {
	const children = items.map((item) => h('li', {}, item));
	return h('ul', { class: 'chips' }, children);
}

/** Parts of a whole, side by side. It repeats figures that stand beside it, so a screen reader skips it. */
export function bar(parts: Record<string, number>, whole: number): HTMLElement {
	const segments = Object.entries(parts).map(([kind, value]) => {
		const segment = h('i', { class: kind });
		segment.style.setProperty('--share', `${(100 * value) / whole}%`);
		return value > 0 && segment;
	});
	return h('span', { class: 'bar', 'aria-hidden': 'true' }, segments);
}

/** The colour of a bar's part, before its name. */
export function legend(kind: string, label: string): Child {
	return [h('i', { class: `key ${kind}` }), label];
}

/** A table whose first column has a name and a bar, so that it reads without sight or colour too. */
export function barTable(headings: Child[], rows: { name: Child; bar: HTMLElement; cells: Child[] }[]): HTMLElement {
	const head = headings.map((heading) => heading && h('th', { scope: 'col' }, heading));
	const body = rows.map((row) => {
		const cells = row.cells.map((cell) => cell && h('td', {}, cell));
		return h('tr', {}, h('th', { scope: 'row' }, h('span', {}, row.name), row.bar), cells);
	});
	return h('table', { class: 'chart' }, h('thead', {}, h('tr', {}, head)), h('tbody', {}, body));
}

/** Tells a keyboard and a screen reader that a new address has been shown. */
export function focusHeading(within: Element): void {
	within.querySelector<HTMLElement>('[tabindex="-1"]')?.focus({ preventScroll: true });
}

export function markCurrent(within: Element, href: string): void {
	for (const link of within.querySelectorAll('a')) {
		link.ariaCurrent = link.getAttribute('href') === href ? 'page' : null;
	}
}
