import { fill, h, type Child } from './dom.ts';
import { icon } from './icons.ts';
import { failure } from './widgets.ts';

/** A click that comes this soon after a control appears was meant for whatever stood there before. */
const ARM_AFTER_MS = 1000;
const COPIED_MS = 1500;

const arming = new WeakMap<HTMLElement, ReturnType<typeof setTimeout>>();

export function field(label: Child, control: HTMLElement): HTMLElement {
	return h('label', { class: 'field' }, h('span', {}, label), control);
}

export function textInput(attributes: Record<string, string | boolean>): HTMLInputElement {
	return h('input', { autocomplete: 'off', autocapitalize: 'none', spellcheck: 'false', ...attributes });
}

/** @param options Each value, and its words. */
export function select(name: string, options: Record<string, string>): HTMLSelectElement {
	const choices = Object.entries(options).map(([value, words]) => h('option', { value }, words));
	return h('select', { name }, choices);
}

export function checkbox(...label: Child[]): { element: HTMLElement; input: HTMLInputElement } {
	const input = h('input', { type: 'checkbox' });
	return { element: h('label', { class: 'check' }, input, h('span', {}, label)), input };
}

export function button(label: Child, style: string, onClick: (self: HTMLButtonElement) => unknown): HTMLButtonElement {
	const element = h('button', { type: 'button', class: style }, label);
	element.addEventListener('click', () => onClick(element));
	return element;
}

export function form(style: string, onSubmit: () => unknown, ...children: Child[]): HTMLFormElement {
	const element = h('form', { class: style }, children);
	element.addEventListener('submit', (event) => {
		event.preventDefault();
		onSubmit();
	});
	return element;
}

/** Links, of which one is the current choice. */
export function tabs(label: string, choices: [words: Child, href: string][], current: string): HTMLElement {
	const links = choices.map(([words, href]) => h('a', { href, 'aria-current': href === current && 'true' }, words));
	return h('div', { class: 'tabs', role: 'group', 'aria-label': label }, links);
}

/** Loads a further page of a list, and hides once `read` says that there is no other. */
export function moreButton(label: string, read: () => Promise<boolean>): HTMLElement {
	const outcome = h('div');
	const more = button(label, '', (pressed) =>
		act({ pressed, pending: 'Loading…', outcome, failed: 'No more could be read' }, async () => {
			element.hidden = !(await read());
		})
	);
	const element = h('div', { class: 'stack' }, more, outcome);
	return element;
}

/** For a control that appears where a finger may be: it takes no click in its first second. */
export function armLater<Control extends HTMLElement>(control: Control): Control {
	control.inert = true;
	clearTimeout(arming.get(control));
	arming.set(
		control,
		setTimeout(() => (control.inert = false), ARM_AFTER_MS)
	);
	return control;
}

export interface Action {
	/** The button that was pressed, and what it says meanwhile. */
	pressed: HTMLButtonElement;
	pending: string;
	/** What is disabled meanwhile, if that is more than the button. */
	locks?: HTMLFieldSetElement;
	/** Gets a failure, and loses it at the next try. */
	outcome: HTMLElement;
	failed: string | ((error: unknown) => Child);
}

/** Runs what a button asks for, and shows that it is under way. What was typed stays. */
export async function act({ pressed, pending, locks, outcome, failed }: Action, work: () => Promise<unknown>) {
	const lock = locks ?? pressed;
	if (lock.disabled) return;
	const [label, focused] = [[...pressed.childNodes], lock.querySelector(':focus') ?? pressed];
	[lock.disabled, pressed.ariaBusy] = [true, 'true'];
	fill(pressed, pending);
	fill(outcome);
	await work().catch((error) => {
		fill(outcome, typeof failed === 'string' ? failure(failed, error) : failed(error));
		outcome.scrollIntoView({ block: 'nearest' });
	});
	[lock.disabled, pressed.ariaBusy] = [false, null];
	fill(pressed, label);
	// A control loses the focus when it is disabled.
	if (document.activeElement === document.body && focused instanceof HTMLElement)
		focused.focus({ preventScroll: true });
}

async function copy(text: string): Promise<void> {
	if (isSecureContext) return navigator.clipboard.writeText(text);
	// A page that came over plain HTTP has no clipboard object.
	const supply = (event: ClipboardEvent): void => {
		event.clipboardData?.setData('text/plain', text);
		event.preventDefault();
	};
	document.addEventListener('copy', supply);
	const copied = document.execCommand('copy');
	document.removeEventListener('copy', supply);
	if (!copied) throw new Error('the browser did not copy');
}

export function copyButton(label: string, text: () => string): HTMLButtonElement {
	return button([icon('copy'), label], 'quiet small', async (self) => {
		await copy(text()).then(
			() => fill(self, icon('done'), 'Copied'),
			() => fill(self, icon('warning'), 'Not copied')
		);
		setTimeout(() => fill(self, icon('copy'), label), COPIED_MS);
	});
}

interface Accept {
	words: string;
	style: string;
}

/** Asks before a step that is hard to undo. Escape and the first button both decline. */
export function confirm(title: string, body: Child, decline: string, accept: Accept): Promise<boolean> {
	const buttons = [button(decline, '', () => box.close()), button(accept.words, accept.style, () => box.close('yes'))];
	const content = h('div', { class: 'stack' }, h('h2', {}, title), body, h('div', { class: 'buttons' }, buttons));
	const box: HTMLDialogElement = h('dialog', { 'aria-label': title }, content);
	document.body.appendChild(box).showModal();
	buttons[0]?.focus();
	// On a phone it can open right under the finger that asked for it.
	box.addEventListener('click', (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
	return new Promise((resolve) =>
		box.addEventListener('close', () => {
			box.remove();
			resolve(box.returnValue === 'yes');
		})
	);
}
