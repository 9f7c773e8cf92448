import { ELEMENTS, names, type Element } from './elements.ts';
import type { Visibility } from './visibility.ts';

/** What the page's reader knows about an element that it opens. */
export interface Opened {
	readonly name: string;
	readonly visibility: Visibility;
	readonly className?: string;
	/** How many starts were written for it, each of which needs an end. */
	written: number;
	/** Bits of `Style`. */
	style: number;
	/** Takes the text of an element that is not shown. */
	onText?: (text: string) => void;
	/** Text that follows its content. */
	suffix?: string;
	/** These two run before and after its ends are written. */
	beforeEnd?: () => void;
	onEnd?: () => void;
}

interface Frame {
	readonly opened: Opened;
	readonly key: string;
	readonly outerNamesake?: Frame;
	/** True when its children are SVG or MathML. */
	readonly foreign: boolean;
	readonly depth: number;
	// The depths of the innermost elements that stop a search, kept here so that no tag walks the stack.
	readonly scope: number;
	readonly block: number;
	readonly itemScope: number;
	endTagSeen: boolean;
}

const SCOPES = names('table td th caption template object marquee');
const ENDS_LIKE_A_BLOCK = names('button select noscript object marquee template');
const OPEN_TO_ITEMS = names('address div p');
const HOLDS_HTML = names('foreignobject desc title mi mo mn ms mtext annotation-xml');
const TABLE_PARTS = names('table caption colgroup thead tbody tfoot tr td th');
const RUBY_PARTS = names('rb rp rt rtc');
const ROOT: Frame = {
	opened: { name: '', visibility: 'shown', written: 0, style: 0 },
	key: '',
	foreign: false,
	depth: 0,
	scope: 0,
	block: 0,
	itemScope: 0,
	endTagSeen: false,
};

/**
 * The part of https://html.spec.whatwg.org/#tree-construction that says where an element ends, and so what a hidden one
 * hides. Where it simplifies, it ends a hidden element early rather than late.
 */
export class OpenElements {
	readonly #frames: Frame[] = [ROOT];
	readonly #innermost = new Map<string, Frame | undefined>();
	readonly #onEnd: (opened: Opened) => void;
	#top = ROOT;

	constructor(onEnd: (opened: Opened) => void) {
		this.#onEnd = onEnd;
	}

	get current(): Opened {
		return this.#top.opened;
	}

	get depth(): number {
		return this.#top.depth;
	}

	get foreign(): boolean {
		return this.#top.foreign;
	}

	get grandparent(): Opened | undefined {
		return this.#frames.at(-2)?.opened;
	}

	has(name: string): boolean {
		return this.#depthOf(name) > 0;
	}

	push(opened: Opened, element?: Element): void {
		const { name } = opened;
		const parent = this.#top;
		const depth = parent.depth + 1;
		const key = element?.kind === 'heading' ? 'h1' : name;
		const block = element?.block || ENDS_LIKE_A_BLOCK.has(name);
		this.#top = {
			opened,
			key,
			outerNamesake: this.#innermost.get(key),
			foreign: parent.foreign ? !HOLDS_HTML.has(name) : name === 'svg' || name === 'math',
			depth,
			scope: block && SCOPES.has(name) ? depth : parent.scope,
			block: block ? depth : parent.block,
			itemScope: block && !OPEN_TO_ITEMS.has(name) ? depth : parent.itemScope,
			endTagSeen: false,
		};
		this.#frames.push(this.#top);
		this.#innermost.set(key, this.#top);
	}

	/** Ends whatever this start tag ends by implication. */
	makeRoomFor(name: string, element?: Element): void {
		if (this.foreign && (element ? name !== 'a' : name === 'span')) while (this.foreign) this.#pop();
		if (name === 'a' || name === 'button') this.end(name);
		else if (name === 'option' || name === 'optgroup') this.#endInScope('option', this.#depthOf('select'));
		else if (RUBY_PARTS.has(name) && RUBY_PARTS.has(this.#top.key)) this.#pop();
		else if (element?.block && name !== 'textarea') this.#makeRoomForBlock(name, element);
		if (name === 'optgroup') this.#endInScope(name, this.#depthOf('select'));
	}

	/** Acts on an end tag. False when it matched nothing. */
	end(name: string): boolean {
		const key = name !== this.#top.key && ELEMENTS.get(name)?.kind === 'heading' ? 'h1' : name;
		const frame = this.#innermost.get(key);
		if (!frame) return false;
		if (frame === this.#top || name === 'template') return this.#endInScope(key, 0);
		if (TABLE_PARTS.has(name)) return this.#endInScope(key, this.#depthOf('table'));
		if (frame.depth < this.#top.scope) return false;

		const inlineAroundBlock = frame.block !== frame.depth && frame.depth < this.#top.block;
		const conceals = frame.opened.visibility !== 'shown';
		if (inlineAroundBlock && !conceals && name !== 'a') frame.endTagSeen = true;
		else this.endDownTo(frame.depth - 1);
		return true;
	}

	endDownTo(depth: number): void {
		while (this.#top.depth > depth || this.#top.endTagSeen) this.#pop();
	}

	#makeRoomForBlock(name: string, { kind }: Element): void {
		if (kind === 'table') {
			if (this.#frames[this.#top.scope]?.key === 'table') this.end('table');
		} else if (TABLE_PARTS.has(name)) {
			let parent = Math.max(this.#depthOf('table'), this.#depthOf('template'));
			if (parent === 0) return;
			if (kind === 'row' || kind === 'cell') {
				parent = Math.max(parent, this.#depthOf('thead'), this.#depthOf('tbody'), this.#depthOf('tfoot'));
			}
			this.endDownTo(kind === 'cell' ? Math.max(parent, this.#depthOf('tr')) : parent);
		} else if (name === 'li') {
			this.#endInScope('li', this.#top.itemScope);
		} else if (name === 'dd' || name === 'dt') {
			if (!this.#endInScope('dd', this.#top.itemScope)) this.#endInScope('dt', this.#top.itemScope);
		}
		this.#endInScope('p', Math.max(this.#top.scope, this.#depthOf('button')));
		if (kind === 'heading' && this.#top.key === 'h1') this.#pop();
	}

	#endInScope(key: string, scope: number): boolean {
		const depth = this.#depthOf(key);
		if (depth === 0 || depth < scope) return false;
		this.endDownTo(depth - 1);
		return true;
	}

	#depthOf(key: string): number {
		return this.#innermost.get(key)?.depth ?? 0;
	}

	#pop(): void {
		const { key, outerNamesake, opened } = this.#top;
		this.#frames.pop();
		this.#top = this.#frames.at(-1) ?? ROOT;
		this.#innermost.set(key, outerNamesake);
		this.#onEnd(opened);
	}
}
