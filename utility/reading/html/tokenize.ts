import { Tokenizer } from 'htmlparser2';
import { names } from './elements.ts';

export type Attributes = ReadonlyMap<string, string>;

export interface TokenHandler {
	start(name: string, attributes: Attributes, selfClosing: boolean): void;
	end(name: string): void;
	text(text: string): void;
	/** True inside SVG and MathML, where `<style>` and `<title>` hold markup and CDATA is text. */
	inForeignContent(): boolean;
}

const NO_ATTRIBUTES: Attributes = new Map();
const READ_ATTRIBUTES = names(
	'alt aria-label class colspan data-lang data-language hidden href open placeholder role rowspan shadowrootmode ' +
		'src start style title type value'
);

/** Uses htmlparser2's tokenizer alone: its parser is quadratic in depth, and ends fewer elements than a browser does. */
export function tokenize(html: string, selfClosingTags: boolean, handler: TokenHandler): void {
	let tagName = '';
	let attributes: Map<string, string> | undefined;
	let attributeName: string | undefined;
	let attributeValue = '';
	const ignore = (): void => {};
	const text = (start: number, end: number): void => {
		// A page that stops inside a tag can report that tag's tail as text from -1.
		if (start >= 0) handler.text(html.slice(start, end));
	};

	const tokenizer = new Tokenizer(
		{ recognizeSelfClosing: selfClosingTags },
		{
			onopentagname(start, end) {
				tagName = html.slice(start, end).toLowerCase();
				attributes = undefined;
			},
			onattribname(start, end) {
				const name = html.slice(start, end).toLowerCase();
				attributeName = READ_ATTRIBUTES.has(name) && !attributes?.has(name) ? name : undefined;
				attributeValue = '';
			},
			onattribdata(start, end) {
				if (attributeName) attributeValue += html.slice(start, end);
			},
			onattribentity(codePoint) {
				if (attributeName) attributeValue += String.fromCodePoint(codePoint);
			},
			onattribend() {
				if (attributeName) (attributes ??= new Map()).set(attributeName, attributeValue);
			},
			onopentagend: () => handler.start(tagName, attributes ?? NO_ATTRIBUTES, false),
			onselfclosingtag: () =>
				handler.start(
					tagName,
					attributes ?? NO_ATTRIBUTES,
					selfClosingTags || handler.inForeignContent() || tagName === 'svg' || tagName === 'math'
				),
			onclosetag: (start, end) => handler.end(html.slice(start, end).toLowerCase()),
			ontext: text,
			ontextentity: (codePoint) => handler.text(String.fromCodePoint(codePoint)),
			oncdata(start, end, offset) {
				if (handler.inForeignContent()) text(start, end - offset);
			},
			isInForeignContext: () => handler.inForeignContent(),
			oncomment: ignore,
			ondeclaration: ignore,
			onprocessinginstruction: ignore,
			onend: ignore,
		}
	);
	tokenizer.write(html);
	tokenizer.end();
}
