import { spellOut } from '../../../../utility/text.ts';
import { piecesOf, type Style } from './hiddenText.ts';

export type Child = Node | string | false | undefined | readonly Child[];
type Attributes = Record<string, string | boolean | undefined>;

/** Of each kind, in one text, since each takes an element. Those that follow are still spelled out. */
const MAX_MARKS = 2000;

const shown = new WeakMap<Element, string>();

function nodesOf(child: Child): (Node | string)[] {
	if (!child) return [];
	return typeof child === 'string' || child instanceof Node ? [child] : child.flatMap(nodesOf);
}

export function fill(parent: Element, ...children: Child[]): void {
	shown.delete(parent);
	parent.replaceChildren();
	add(parent, children);
}

export function add(parent: Element, ...children: Child[]): void {
	for (const node of nodesOf(children)) parent.append(node);
}

/** Fills an element only when `state` differs from the last time, so that a poll leaves focus and selection alone. */
export function refill(element: Element, state: unknown, children: () => Child): void {
	const key = JSON.stringify([state]);
	if (shown.get(element) === key) return;
	const focused = element.querySelector<HTMLAnchorElement>('a:focus')?.href;
	fill(element, children());
	shown.set(element, key);
	for (const link of element.querySelectorAll('a')) if (link.href === focused) link.focus({ preventScroll: true });
}

/** An element. A string among its children is our own wording: all other text goes through `outside` or `prose`. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
	tag: Tag,
	attributes: Attributes = {},
	...children: Child[]
): HTMLElementTagNameMap[Tag] {
	const element = document.createElement(tag);
	for (const [name, value] of Object.entries(attributes)) {
		if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : value);
	}
	add(element, children);
	return element;
}

/** Text nodes, with what is not plainly visible marked. They belong inside a `bdi`. */
export function marked(text: string, style: Style): Child {
	const nodes: (Node | string)[] = [];
	const marks = { usual: 0, hidden: 0 };
	let unmarked = '';
	for (const { kind, text: part } of piecesOf(text, style)) {
		if (kind === 'plain' || ++marks[kind] > MAX_MARKS) {
			unmarked += kind === 'usual' ? spellOut(part) : part;
			continue;
		}
		nodes.push(unmarked, kind === 'hidden' ? h('mark', {}, part) : h('span', { class: 'usual' }, part));
		unmarked = '';
	}
	return [nodes, unmarked];
}

/** Text that we did not write, on one line. It cannot reorder its neighbours. */
export function outside(text: string): HTMLElement {
	return h('bdi', {}, marked(text, 'line'));
}

/** The same for what a person or the model wrote to be read. */
export function prose(text: string): HTMLElement {
	return h('bdi', {}, marked(text, 'prose'));
}

/** Prose whose lines are run together, for a row or a heading. */
export function excerpt(text: string): HTMLElement {
	return h('span', { class: 'excerpt' }, prose(text.replace(/\s+/g, ' ').trim()));
}

/** Outside text that is drawn strictly left to right, in the order in which it is sent. */
export function code(text: string): HTMLElement {
	return h('code', {}, outside(text));
}

export function codeBlock(text: string, style: Style = 'lines'): HTMLElement {
	return h('pre', {}, h('bdi', {}, marked(text, style)));
}

export function jsonBlock(value: unknown, style?: Style): HTMLElement {
	return codeBlock(JSON.stringify(value ?? null, undefined, 2), style);
}
