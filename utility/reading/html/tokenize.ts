import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { names } from './elements.ts';

export type Attributes = ReadonlyMap<string, string>;

/** `from` and `to` are where the tag lies in the page. */
export interface TokenHandler {
	start(name: string, attributes: Attributes, selfClosing: boolean, from: number, to: number): void;
	end(name: string, from: number): void;
	text(text: string): void;
	comment?(text: string, from: number): void;
	/** True inside SVG and MathML, where `<style>` and `<title>` hold markup and CDATA is text. */
	inForeignContent(): boolean;
}

export const NO_ATTRIBUTES: Attributes = new Map();

/** Elements that hold only text, each with the pattern of its end. Nothing ends `<plaintext>`. */
const TEXT_ENDS = new Map(
	[...names('script style xmp iframe noembed noframes title textarea')].map((name) => [
		name,
		new RegExp(`</${name}[\\t\\n\\f\\r />]`, 'gi'),
	])
).set('plaintext', /$/g);
const HAS_ENTITIES = names('title textarea');
const SCRIPT_MARK = /<!(?=--)|-->|<\/?script[\t\n\f\r />]/gi;
const COMMENT_END = /--!?>/g;
const [SLASH, EQUALS, CLOSE] = [47, 61, 62];

const nameAt = (html: string, from: number, to: number): string => html.slice(from, to).toLowerCase();
const isSpace = (code: number): boolean => code === 32 || code === 10 || code === 9 || code === 13 || code === 12;
const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;

/**
 * https://html.spec.whatwg.org/#tokenization, for a page that is all in memory. htmlparser2's tokenizer loses all
 * of a page after a stray `<![CDATA[`, and shows the code of a script that writes a script. Real pages have both.
 */
export function tokenize(html: string, xhtml: boolean, wanted: ReadonlySet<string>, handler: TokenHandler): void {
	const scanner = new Scanner(html, xhtml, wanted, handler);
	let textStart = 0;
	for (let at = html.indexOf('<'); at !== -1; at = html.indexOf('<', at)) {
		const letter = isLetter(html.charCodeAt(at + 1));
		const next = html[at + 1];
		if (!letter && next !== '/' && next !== '!' && next !== '?') {
			at++;
			continue;
		}
		scanner.text(textStart, at, true);
		textStart = at = letter ? scanner.startTag(at) : next === '/' ? scanner.endTag(at) : scanner.declaration(at);
	}
	scanner.text(textStart, html.length, true);
}

/** Each reader takes the position of a `<`, and gives the position after what it read. */
class Scanner {
	readonly #html: string;
	readonly #xhtml: boolean;
	readonly #wanted: ReadonlySet<string>;
	readonly #handler: TokenHandler;
	/** Of the last tag: its attributes, and whether it ended in `/>`. */
	#attributes?: Map<string, string>;
	#slash = false;

	constructor(html: string, xhtml: boolean, wanted: ReadonlySet<string>, handler: TokenHandler) {
		this.#html = html;
		this.#xhtml = xhtml;
		this.#wanted = wanted;
		this.#handler = handler;
	}

	text(from: number, to: number, hasEntities: boolean): void {
		if (from >= to) return;
		const text = this.#html.slice(from, to);
		this.#handler.text(hasEntities && text.includes('&') ? decodeHTML(text) : text);
	}

	startTag(from: number): number {
		const html = this.#html;
		let at = this.#nameEnd(from + 1, CLOSE);
		const name = nameAt(html, from + 1, at);
		at = this.#tagEnd(at);
		// A tag that the page's end cuts short is nothing.
		if (at++ >= html.length) return html.length;

		const foreign = this.#handler.inForeignContent();
		const selfClosing = this.#slash && (this.#xhtml || foreign || name === 'svg' || name === 'math');
		this.#handler.start(name, this.#attributes ?? NO_ATTRIBUTES, selfClosing, from, at);
		const textEnd = foreign || selfClosing ? undefined : TEXT_ENDS.get(name);
		if (!textEnd) return at;
		const end = this.#textEnd(name, textEnd, at);
		this.text(at, end, HAS_ENTITIES.has(name));
		return end;
	}

	endTag(from: number): number {
		const html = this.#html;
		if (!isLetter(html.charCodeAt(from + 2))) return this.#find('>', from) + 1;
		const end = this.#nameEnd(from + 2, CLOSE);
		const close = this.#tagEnd(end);
		if (close < html.length) this.#handler.end(nameAt(html, from + 2, end), from);
		return close + 1;
	}

	declaration(from: number): number {
		const html = this.#html;
		if (html.startsWith('<!--', from)) {
			// `<!-->` and `<!--->` are whole comments.
			const end = /^-?>/.test(html.slice(from + 4, from + 6)) ? from + 4 : this.#search(COMMENT_END, from + 4);
			this.#handler.comment?.(html.slice(from + 4, end), from);
			return this.#find('>', end) + 1;
		}
		if (html.startsWith('<![CDATA[', from) && (this.#xhtml || this.#handler.inForeignContent())) {
			const end = this.#find(']]>', from);
			this.text(from + 9, end, false);
			return end + 3;
		}
		return this.#find('>', from) + 1;
	}

	/** https://html.spec.whatwg.org/#script-data-double-escaped-state: after `<!--`, a `<script>` takes the next end tag. */
	#textEnd(name: string, endTag: RegExp, from: number): number {
		const first = this.#search(endTag, from);
		if (name !== 'script' || !this.#html.slice(from, first).includes('<!--')) return first;
		let escapes = 0;
		for (let at = this.#search(SCRIPT_MARK, from); at < this.#html.length; at = this.#search(SCRIPT_MARK, at + 2)) {
			const second = this.#html[at + 1];
			if (second === '!') escapes ||= 1;
			else if (second === '-') escapes = 0;
			else if (second !== '/') escapes &&= 2;
			else if (escapes < 2) return at;
			else escapes = 1;
		}
		return this.#html.length;
	}

	/** Reads attributes up to the tag's `>`. */
	#tagEnd(from: number): number {
		const html = this.#html;
		let at = from;
		this.#attributes = undefined;
		this.#slash = false;
		while (at < html.length && html.charCodeAt(at) !== CLOSE) {
			this.#slash = html.charCodeAt(at) === SLASH;
			at = this.#slash || isSpace(html.charCodeAt(at)) ? at + 1 : this.#attribute(at);
		}
		return at;
	}

	#attribute(from: number): number {
		const html = this.#html;
		let at = this.#nameEnd(from + 1, EQUALS);
		const name = nameAt(html, from, at);
		while (isSpace(html.charCodeAt(at))) at++;
		let start = at;
		let end = at;
		if (html.charCodeAt(at) === EQUALS) {
			do at++;
			while (isSpace(html.charCodeAt(at)));
			const quote = html[at];
			if (quote === '"' || quote === "'") {
				start = at + 1;
				end = this.#find(quote, start);
				at = end + 1;
			} else {
				start = at;
				while (at < html.length && html.charCodeAt(at) !== CLOSE && !isSpace(html.charCodeAt(at))) at++;
				end = at;
			}
		}
		if (this.#wanted.has(name) && !this.#attributes?.has(name)) {
			const value = html.slice(start, end);
			(this.#attributes ??= new Map()).set(name, value.includes('&') ? decodeHTMLAttribute(value) : value);
		}
		return at;
	}

	#nameEnd(from: number, alsoEndedBy: number): number {
		const html = this.#html;
		let at = from;
		for (; at < html.length; at++) {
			const code = html.charCodeAt(at);
			if (code <= CLOSE && (code === CLOSE || code === SLASH || code === alsoEndedBy || isSpace(code))) break;
		}
		return at;
	}

	/** These two give the page's end when there is no match. */
	#find(text: string, from: number): number {
		const at = this.#html.indexOf(text, from);
		return at === -1 ? this.#html.length : at;
	}

	#search(pattern: RegExp, from: number): number {
		pattern.lastIndex = from;
		return pattern.exec(this.#html)?.index ?? this.#html.length;
	}
}
