import { inputText, withAttributes } from './attributes.ts';
import { BOXED, ELEMENTS, END, names, VOID, type Element, type Part } from './elements.ts';
import { MAX_DEPTH, MAX_LABEL_LENGTH, MAX_PARTS, PIECE_LENGTH, type Budget } from './limits.ts';
import { OpenElements, type Opened } from './openElements.ts';
import { tokenize, type Attributes, type TokenHandler } from './tokenize.ts';
import { visibilityOf } from './visibility.ts';
import { tidy } from './whitespace.ts';

export interface Page {
	/** Only what is visible and allowed, with an `END` for every start. */
	parts: Part[];
	title?: string;
	base?: string;
}

/** Their attributes are ignored too: a page that hides its whole body does so only until its script has run. */
const IGNORED = names('html head body');

export function readPage(html: string, budget: Budget): Page {
	const reader = new PageReader(budget);
	const xhtml = html.startsWith('<?xml');
	tokenize(html, xhtml, reader);
	return reader.finish();
}

class PageReader implements TokenHandler {
	readonly #parts: Part[] = [];
	readonly #open = new OpenElements((opened) => this.#ended(opened));
	readonly #budget: Budget;
	#text = '';
	#title?: string;
	#readingTitle = false;
	#base?: string;

	constructor(budget: Budget) {
		this.#budget = budget;
	}

	inForeignContent(): boolean {
		return this.#open.foreign;
	}

	start(name: string, attributes: Attributes, selfClosing: boolean): void {
		if (IGNORED.has(name) || this.#isFull()) return;
		const open = this.#open;
		const element = ELEMENTS.get(name);
		open.makeRoomFor(name, element);
		if (name === 'title' || name === 'base') this.#readMetadata(name, attributes);

		const inherited = open.current.visibility;
		const visibility = visibilityOf(name, attributes, inherited, open.foreign);
		const shown = visibility === 'shown';
		const empty = selfClosing || VOID.has(name);
		// Past the cap, the element that starts hiding still opens, or a script's source would become text.
		const conceals = visibility === 'removed' ? inherited !== 'removed' : !shown && inherited === 'shown';
		if (!empty && open.depth >= MAX_DEPTH && !conceals) {
			if (element?.block || BOXED.has(name)) this.text(' ');
			if (inherited !== 'removed') this.#budget.lossy = true;
			return;
		}

		let written = false;
		if (element && (shown || (element.block && visibility === 'invisible'))) {
			written = this.#writeStart(element, attributes);
		} else if (shown && name === 'input') this.#addText(` ${inputText(attributes)} `);
		else if (shown && BOXED.has(name)) this.#addText(' ');

		const opened: Opened = { name, visibility, className: attributes.get('class'), written };
		if (empty) this.#ended(opened);
		else open.push(opened, element);
	}

	end(name: string): void {
		const flattened = this.#open.depth >= MAX_DEPTH;
		if (this.#open.end(name)) return;
		// https://html.spec.whatwg.org/#parsing-main-inbody makes an element of these two stray end tags.
		if (name === 'br' || name === 'p') this.start(name, new Map(), true);
		else if (flattened && ELEMENTS.get(name)?.block) this.text(' ');
	}

	text(text: string): void {
		if (this.#readingTitle) this.#title += text;
		else if (this.#open.current.visibility === 'shown') this.#addText(text);
	}

	finish(): Page {
		this.#open.endDownTo(0);
		this.#flushText();
		const written = this.#title ?? '';
		const title = written.length > PIECE_LENGTH ? written : tidy(written);
		const tooLong = title.length > MAX_LABEL_LENGTH;
		if (tooLong) this.#budget.lossy = true;
		return { parts: this.#parts, title: tooLong || !title ? undefined : title, base: this.#base };
	}

	#readMetadata(name: 'title' | 'base', attributes: Attributes): void {
		if (this.#open.has('svg') || this.#open.has('math') || this.#open.has('template')) return;
		if (name === 'base') this.#base ??= attributes.get('href');
		else if (this.#title === undefined) {
			this.#title = '';
			this.#readingTitle = true;
		}
	}

	#writeStart(element: Element, attributes: Attributes): boolean {
		const description = element.kind === 'image' ? (attributes.get('alt') ?? '') : '';
		if (description.length > MAX_LABEL_LENGTH) {
			this.#addText(` ${description} `);
			return false;
		}
		const wrapperClass = element.kind === 'preformatted' ? this.#wrapperClass() : undefined;
		this.#flushText();
		this.#parts.push(attributes.size > 0 || wrapperClass ? withAttributes(element, attributes, wrapperClass) : element);
		return true;
	}

	/** Highlighters name the language one or two elements above the `<pre>`. */
	#wrapperClass(): string {
		// One wrapper can hold many blocks, and each would search its class again.
		const short = (opened?: Opened): string =>
			opened?.className && opened.className.length < 200 ? opened.className : '';
		return `${short(this.#open.current)} ${short(this.#open.grandparent)}`;
	}

	#ended({ name, written, visibility }: Opened): void {
		this.#readingTitle = false;
		if (written) {
			this.#flushText();
			this.#parts.push(END);
		} else if (visibility === 'shown' && BOXED.has(name)) this.#addText(' ');
	}

	#addText(text: string): void {
		if (this.#isFull()) return;
		this.#text += text;
		if (this.#text.length >= PIECE_LENGTH) this.#flushText();
	}

	#flushText(): void {
		const text = this.#text;
		this.#text = '';
		for (let start = 0; start < text.length;) {
			const end = start + PIECE_LENGTH + (text[start + PIECE_LENGTH - 1] === '\r' ? 1 : 0);
			const piece = text.slice(start, end);
			this.#parts.push(/[\r\0]/.test(piece) ? piece.replace(/\r\n?/g, '\n').replaceAll('\0', '') : piece);
			start = end;
		}
	}

	#isFull(): boolean {
		if (this.#parts.length < MAX_PARTS) return false;
		this.#budget.lossy = true;
		return true;
	}
}
