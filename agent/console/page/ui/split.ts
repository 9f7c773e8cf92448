import { addressOf } from '../screen.ts';
import { fill, h, refill, type Child } from './dom.ts';
import { icon } from './icons.ts';
import { focusHeading, markCurrent } from './widgets.ts';

/** A list beside the item that is open. A narrow window shows one or the other. */
export class Split {
	readonly element: HTMLElement;
	readonly rows = h('ul', { class: 'rows' });
	readonly #links = new Map<string, HTMLElement>();
	readonly #screen: string;
	readonly #back: HTMLElement;
	readonly #detail = h('div', { class: 'detail' });
	#openId: string | undefined;

	constructor(screen: string, backLabel: string, above: Child, below: Child) {
		this.#screen = screen;
		const list = h('div', { class: 'list' }, above, this.rows, below);
		this.#back = h('a', { class: 'back', href: addressOf(screen) }, icon('back'), backLabel);
		this.element = h('div', { class: 'split' }, list, this.#detail);
	}

	get ids(): string[] {
		return [...this.#links.keys()];
	}

	has(id: string): boolean {
		return this.#links.has(id);
	}

	/** Redraws a row where it stands, or adds it at the end, so that no row moves under a finger. */
	put(id: string, state: unknown, draw: () => Child): void {
		let link = this.#links.get(id);
		if (!link) {
			link = h('a', { href: addressOf(this.#screen, id), 'aria-current': id === this.#openId && 'page' });
			this.#links.set(id, link);
			this.rows.append(h('li', {}, link));
		}
		refill(link, state, draw);
	}

	greyOut(isGone: (id: string) => boolean): void {
		for (const [id, link] of this.#links) link.classList.toggle('gone', isGone(id));
	}

	remove(ids: string[]): void {
		for (const id of ids) {
			this.#links.get(id)?.parentElement?.remove();
			this.#links.delete(id);
		}
	}

	/** Shows `content` beside the list. Without an id, a narrow window shows the list. */
	open(id: string | undefined, content: HTMLElement, current = id): void {
		this.#openId = current;
		this.element.classList.toggle('open', id !== undefined);
		markCurrent(this.rows, addressOf(this.#screen, current));
		fill(this.#detail, this.#back, content);
		if (id !== undefined) focusHeading(content);
	}
}
