import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer } from 'htmlparser2';
import { ELEMENTS, names } from './elements.ts';
import { createNameReader } from './nameTable.ts';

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
/** The tokenizer reads these as text to their end tag, and `&amp;` in them is five characters. */
const VERBATIM = names('script style xmp plaintext iframe noembed noframes');

const nameAt = createNameReader([
	...names('span class href id title src alt style rel role type width height svg path script meta link'),
	...ELEMENTS.keys(),
]);

/** Uses htmlparser2's tokenizer alone: its parser is quadratic in depth, and ends fewer elements than a browser does. */
export function tokenize(html: string, xhtml: boolean, wanted: ReadonlySet<string>, handler: TokenHandler): void {
	let tagName = '';
	let tagStart = 0;
	let verbatim = false;
	let attributes: Map<string, string> | undefined;
	let attributeName: string | undefined;
	let attributeValue = '';
	const ignore = (): void => {};
	const endStartTag = (end: number, selfClosing: boolean): void => {
		verbatim = !selfClosing && VERBATIM.has(tagName) && !handler.inForeignContent();
		handler.start(tagName, attributes ?? NO_ATTRIBUTES, selfClosing, tagStart, end + 1);
	};

	// With entities left to us, the tokenizer skips through text and values instead of looking at each character.
	const tokenizer = new Tokenizer(
		{ recognizeSelfClosing: xhtml, decodeEntities: false },
		{
			onopentagname(start, end) {
				tagName = nameAt(html, start, end);
				tagStart = start - 1;
				attributes = undefined;
			},
			onattribname(start, end) {
				const name = nameAt(html, start, end);
				attributeName = wanted.has(name) && !attributes?.has(name) ? name : undefined;
				attributeValue = '';
			},
			onattribdata(start, end) {
				if (attributeName) attributeValue += html.slice(start, end);
			},
			onattribend() {
				if (!attributeName) return;
				const value = attributeValue.includes('&') ? decodeHTMLAttribute(attributeValue) : attributeValue;
				(attributes ??= new Map()).set(attributeName, value);
			},
			onopentagend: (end) => endStartTag(end, false),
			onselfclosingtag: (end) =>
				endStartTag(end, xhtml || handler.inForeignContent() || tagName === 'svg' || tagName === 'math'),
			onclosetag(start, end) {
				verbatim = false;
				handler.end(nameAt(html, start, end), start - 2);
			},
			ontext(start, end) {
				// A page that stops inside a tag can report that tag's tail as text from -1.
				if (start < 0) return;
				const text = html.slice(start, end);
				handler.text(verbatim || !text.includes('&') ? text : decodeHTML(text));
			},
			oncdata(start, end, offset) {
				if (xhtml || handler.inForeignContent()) handler.text(html.slice(start, end - offset));
			},
			oncomment: (start, end, offset) => handler.comment?.(html.slice(start, end - offset), start - 4),
			isInForeignContext: () => handler.inForeignContent(),
			onattribentity: ignore,
			ontextentity: ignore,
			ondeclaration: ignore,
			onprocessinginstruction: ignore,
			onend: ignore,
		}
	);
	tokenizer.write(html);
	tokenizer.end();
}
