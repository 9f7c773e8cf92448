import { names } from './elements.ts';
import type { Range } from './partList.ts';
import { tokenize, type Attributes, type TokenHandler } from './tokenize.ts';

/**
 * React sends a page with placeholders, then each part as a hidden element, and then an order to move it into place:
 * a call in a script, or a template when scripts are barred.
 * https://github.com/facebook/react/tree/main/packages/react-dom-bindings/src/server/fizz-instruction-set
 */
const ORDERS = ['$RC(', '$RR(', '$RS(', 'data-sid'];
const CALL = /\$R([CRS])\(\s*["']([^"']{1,200})["']\s*,\s*["']([^"']{1,200})["']/g;
const ATTRIBUTES = names('id data-bid data-pid data-sid');

/** Ranges here are of the page's source. */
interface Content extends Range {
	/** In the page's order. */
	readonly holes: Hole[];
}

/** A placeholder with its fallback, or a part where it was sent. */
interface Hole extends Range {
	/** Undefined while no order has touched it. */
	filling?: Content;
}

/** The page as it is once those orders have been followed. A hidden part that no order names stays hidden. */
export function withStreamedContent(html: string): string {
	if (!html.includes('S:') || !ORDERS.some((order) => html.includes(order))) return html;
	const stream = new Stream(html);
	tokenize(html, false, ATTRIBUTES, stream);

	const pieces: string[] = [];
	const open = [{ content: stream.page, at: 0, next: 0 }];
	for (let top = open.at(-1); top; top = open.at(-1)) {
		const hole = top.content.holes[top.next++];
		if (!hole) {
			pieces.push(html.slice(top.at, top.content.to));
			open.pop();
		} else if (hole.filling && hole.from >= top.at) {
			pieces.push(html.slice(top.at, hole.from));
			top.at = hole.to;
			open.push({ content: hole.filling, at: hole.filling.from, next: 0 });
		}
	}
	return pieces.join('');
}

class Stream implements TokenHandler {
	readonly page: Content;
	readonly #html: string;
	readonly #placeholders = new Map<string, Hole>();
	readonly #parts = new Map<string, { sent: Hole; content: Content }>();
	/** The part that is being read, and how many elements of its name are open. */
	#part?: { id: string; name: string; depth: number; sent: Hole; content: Content };
	/** For each open pair of `<!--$-->` and `<!--/$-->`, the placeholder whose fallback it holds. */
	#boundaries: (Hole | undefined)[] = [];
	#placeholder?: Hole;
	#inScript = false;

	constructor(html: string) {
		this.#html = html;
		this.page = { from: 0, to: html.length, holes: [] };
	}

	inForeignContent(): boolean {
		return false;
	}

	start(name: string, attributes: Attributes, _selfClosing: boolean, from: number, to: number): void {
		const id = attributes.get('id') ?? '';
		this.#inScript = name === 'script';
		if (name === this.#part?.name) this.#part.depth++;
		if (name === 'template') {
			this.#move(attributes.get('data-sid'), attributes.get('data-bid') ?? attributes.get('data-pid'));
			if (id) this.#addPlaceholder(id, { from, to: from });
		} else if (!this.#part && id.includes('S:')) {
			this.#part = { id, name, depth: 1, sent: { from, to }, content: { from: to, to, holes: [] } };
			this.#boundaries = [];
		}
	}

	end(name: string, from: number): void {
		const part = this.#part;
		this.#inScript = false;
		if (name === 'template' && this.#placeholder) {
			// Until a comment says where the fallback ends, it is the text that follows.
			this.#placeholder.to = Math.max(this.#html.indexOf('<', from + 1), from);
			this.#placeholder = undefined;
		}
		if (name !== part?.name || --part.depth > 0) return;
		part.content.to = from;
		part.sent.to = this.#html.indexOf('>', from) + 1;
		this.page.holes.push(part.sent);
		this.#parts.set(part.id, part);
		this.#part = this.#placeholder = undefined;
		this.#boundaries = [];
	}

	comment(text: string, from: number): void {
		if (text.startsWith('$')) this.#boundaries.push(undefined);
		const placeholder = text === '/$' ? this.#boundaries.pop() : undefined;
		if (placeholder) placeholder.to = from;
	}

	text(text: string): void {
		if (!this.#inScript) return;
		for (const [, kind, first, second] of text.matchAll(CALL)) {
			if (kind === 'S') this.#move(first, second);
			else this.#move(second, first);
		}
	}

	#addPlaceholder(id: string, hole: Hole): void {
		this.#placeholders.set(id, hole);
		(this.#part?.content ?? this.page).holes.push(hole);
		// Only a boundary has a fallback.
		if (!id.includes('B:')) return;
		this.#placeholder = hole;
		if (this.#boundaries.length > 0) this.#boundaries[this.#boundaries.length - 1] ??= hole;
	}

	/** Each part moves once, so the page cannot grow. */
	#move(partId = '', placeholderId = ''): void {
		const part = this.#parts.get(partId);
		const placeholder = this.#placeholders.get(placeholderId);
		if (!part || !placeholder || placeholder.filling) return;
		this.#parts.delete(partId);
		placeholder.filling = part.content;
		part.sent.filling = { from: 0, to: 0, holes: [] };
	}
}
