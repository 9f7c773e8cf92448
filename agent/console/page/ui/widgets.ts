import { messageOf } from '../../../../utility/values.ts';
import { fill, h, outside, type Child } from './dom.ts';
import { icon, type IconName } from './icons.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

export function badge(tone: Tone, ...children: Child[]): HTMLElement {
	return h('span', { class: `badge ${tone}` }, children);
}

export function notice(tone: Tone, ...children: Child[]): HTMLElement {
	const mark = tone === 'good' ? icon('done') : (tone === 'bad' || tone === 'warn') && icon('warning');
	return h('div', { class: `notice ${tone}` }, mark, h('div', {}, children));
}

/** @param what Our words for what failed. Harper's may quote outside text. */
export function failure(what: string, error: unknown): HTMLElement {
	const element = notice('bad', h('strong', {}, what), h('p', {}, outside(messageOf(error))));
	element.role = 'alert';
	return element;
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

export function card(title: string, ...children: Child[]): HTMLElement {
	return h('section', { class: 'card' }, h('h2', {}, title), children);
}

export function hint(...children: Child[]): HTMLElement {
	return h('p', { class: 'hint' }, children);
}

/** Short facts on one line. */
export function meta(...items: Child[]): HTMLElement {
	return h(
		'p',
		{ class: 'meta' },
		items.map((item) => item && h('span', {}, item))
	);
}

/** Names and values. One without a value is left out. */
export function facts(rows: [name: Child, value: Child][]): HTMLElement {
	return h(
		'dl',
		{},
		rows.map(([name, value]) => value && h('div', {}, h('dt', {}, name), h('dd', {}, value)))
	);
}

export function chips(items: Child[]): HTMLElement {
	return h(
		'ul',
		{ class: 'chips' },
		items.map((item) => h('li', {}, item))
	);
}

export function field(label: Child, control: HTMLElement): HTMLElement {
	return h('label', { class: 'field' }, h('span', {}, label), control);
}

export function textInput(attributes: Record<string, string | boolean>): HTMLInputElement {
	return h('input', { autocomplete: 'off', autocapitalize: 'none', spellcheck: 'false', ...attributes });
}

export function select(name: string, options: readonly string[], blank?: string): HTMLSelectElement {
	const choices = options.map((value) => h('option', {}, value));
	return h('select', { name }, blank && h('option', { value: '' }, blank), choices);
}

export function checkbox(...label: Child[]): { element: HTMLElement; input: HTMLInputElement } {
	const input = h('input', { type: 'checkbox' });
	return { element: h('label', { class: 'check' }, input, h('span', {}, label)), input };
}

export function button(label: Child, style: string, onClick: () => void): HTMLButtonElement {
	const element = h('button', { type: 'button', class: style }, label);
	element.addEventListener('click', onClick);
	return element;
}

export function form(style: string, onSubmit: () => void, ...children: Child[]): HTMLFormElement {
	const element = h('form', { class: style }, children);
	element.addEventListener('submit', (event) => {
		event.preventDefault();
		onSubmit();
	});
	return element;
}

export function backLink(href: string, label: string): HTMLElement {
	return h('a', { class: 'back', href }, icon('back'), label);
}

/** Runs what a control asks for, one at a time, and shows a failure in `outcome`. What was typed stays. */
export function action(outcome: HTMLElement, what: string, work: () => Promise<unknown>): void {
	if (outcome.ariaBusy) return;
	outcome.ariaBusy = 'true';
	fill(outcome);
	work()
		.catch((error) => fill(outcome, failure(what, error)))
		.finally(() => (outcome.ariaBusy = null));
}

/** Tells a keyboard and a screen reader that a new address has been shown. */
export function focusHeading(within: Element): void {
	within.querySelector<HTMLElement>('[tabindex="-1"]')?.focus({ preventScroll: true });
}

/** A list beside the item that is open. A narrow window shows one or the other. */
export function split(title: string, list: Child, detail: HTMLElement): HTMLElement {
	const heading = h('h1', { tabindex: '-1' }, title);
	return h('div', { class: 'split' }, h('div', { class: 'list' }, heading, list), detail);
}

export function markCurrent(within: Element, href: string): void {
	for (const link of within.querySelectorAll('a'))
		link.ariaCurrent = link.getAttribute('href') === href ? 'page' : null;
}
