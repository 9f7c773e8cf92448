import { names } from './elements.ts';
import type { Attributes } from './tokenize.ts';

/** These open over the page. They are no part of its text, even when a button controls them. */
const POPUPS = names('dialog alertdialog menu listbox tooltip');
const TARGETS = ['aria-controls', 'data-bs-target', 'data-target', 'href'];

/** Knows the hidden elements that a reader can open: a tab's panel, and the panel of a visible control. */
export class Panels {
	readonly #controlled: Set<string>;
	readonly #passedOver = new Set<string>();
	/** Panels whose control came after them, which takes a second reading. */
	readonly missed = new Set<string>();

	constructor(known: Iterable<string> = []) {
		this.#controlled = new Set(known);
	}

	/** Records an element that is shown. */
	see(attributes: Attributes): void {
		if (!attributes.has('aria-expanded') && attributes.get('role') !== 'tab') return;
		if ((attributes.get('aria-haspopup') ?? 'false') !== 'false' || attributes.get('role') === 'combobox') return;
		for (const name of TARGETS) {
			const value = attributes.get(name) ?? '';
			const ids = name === 'aria-controls' ? value.split(/\s+/) : value.startsWith('#') ? [value.slice(1)] : [];
			for (const id of ids) (this.#passedOver.has(id) ? this.missed : this.#controlled).add(id);
		}
	}

	/** Whether an element that hides itself is a panel. */
	opens(name: string, attributes: Attributes): boolean {
		const role = attributes.get('role') ?? name;
		if (role === 'tabpanel') return true;
		const id = attributes.get('id');
		if (!id || POPUPS.has(role)) return false;
		// An id names one element.
		if (this.#controlled.delete(id)) return true;
		this.#passedOver.add(id);
		return false;
	}
}
