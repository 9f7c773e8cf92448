import { spellOut } from '../../../../utility/text.ts';

export type Child = Node | string | false | undefined | readonly Child[];
type Attributes = Record<string, string | boolean | undefined>;

/** Past this, spelled-out characters are not highlighted too, which takes an element for each run of them. */
const MAX_MARKED_LENGTH = 100_000;
const SPELLED_OUT = /((?:\\u\{[\dA-F]+\})+)/;

const shown = new WeakMap<HTMLElement, string>();

function nodesOf(child: Child): (Node | string)[] {
	if (!child) return [];
	return typeof child === 'string' || child instanceof Node ? [child] : child.flatMap(nodesOf);
}

export function fill(parent: Element, ...children: Child[]): void {
	parent.replaceChildren();
	add(parent, children);
}

export function add(parent: Element, ...children: Child[]): void {
	for (const node of nodesOf(children)) parent.append(node);
}

/** An element. A string among its children is our own wording: all other text goes through `outside`. */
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

/** Text that we did not write: as text nodes, with hidden characters spelled out, and unable to reorder its neighbours. */
export function outside(text: string, { keepLines = false } = {}): HTMLElement {
	const spelled = spellOut(text, { keepLines });
	const parts = spelled.length > MAX_MARKED_LENGTH ? [spelled] : spelled.split(SPELLED_OUT);
	return h(
		'bdi',
		{},
		parts.map((part, index) => (index % 2 ? h('mark', { title: 'Hidden characters, spelled out' }, part) : part))
	);
}

/** Outside text that is drawn strictly left to right, in the order in which it is sent. */
export function code(text: string): HTMLElement {
	return h('code', {}, outside(text));
}

export function codeBlock(text: string): HTMLElement {
	return h('pre', {}, outside(text, { keepLines: true }));
}

export function jsonBlock(value: unknown): HTMLElement {
	return codeBlock(JSON.stringify(value ?? null, undefined, 2));
}

/** Fills an element only when `state` differs from the last time, so that a poll leaves focus and selection alone. */
export function refill(element: HTMLElement, state: unknown, children: () => Child): void {
	const key = JSON.stringify([state]);
	if (shown.get(element) === key) return;
	shown.set(element, key);
	const focused = element.querySelector<HTMLAnchorElement>('a:focus')?.href;
	fill(element, children());
	for (const link of element.querySelectorAll('a')) if (link.href === focused) link.focus({ preventScroll: true });
}
