import { ELEMENTS, END, names } from './elements.ts';
import { PIECE_LENGTH } from './limits.ts';
import { escapeText } from './markdownSyntax.ts';
import type { PartList, Range } from './partList.ts';
import type { Attributes } from './tokenize.ts';
import { tidy } from './whitespace.ts';

const TEX_IMAGE = /(?:^|\s)(?:mwe-math-fallback-image\S*|(?:la)?tex|math|equation_image)(?:\s|$)/;
const WRAPPED = /^\{\\(?:display|text)style (.*)\}$/s;
/** MathJax 2 puts these before the script that holds the TeX. */
const RENDERED = /(?:^|\s)MathJax(?:_\w+)?(?:\s|$)/;
const DRAWINGS = names('span img svg nobr mjx-math');

/** Writes each formula once, as TeX. Pages give most of them twice: as a source, and as a drawing beside it. */
export class Formulas {
	readonly #list: PartList;
	#lastEnd?: number;
	/** What the next source replaces, if it follows at once. */
	#drawing?: Range;
	#rendered?: Range;

	constructor(list: PartList) {
		this.#list = list;
	}

	/** Whether this is the drawing of the formula that has just been written. */
	repeats(name: string, attributes: Attributes): boolean {
		if (this.#lastEnd === undefined || !isDrawing(name, attributes)) return false;
		const repeats = this.#list.follows(this.#lastEnd);
		this.#lastEnd = undefined;
		return repeats;
	}

	/** For an element that may be the drawing of a formula still to come, what to do at its end. */
	watch(name: string, attributes: Attributes, className: string): ((from: number) => void) | undefined {
		const list = this.#list;
		if (className.includes('MathJax') && RENDERED.test(className)) {
			const start = list.follows(this.#rendered?.to) ? this.#rendered : undefined;
			return (from) => {
				// A preview and then the formula itself, unless a tag of another element lies between them.
				const joins = start && list.parts.slice(start.to, from).every((part) => typeof part === 'string');
				this.#rendered = { from: joins ? start.from : from, to: list.position() };
			};
		}
		if (name !== 'mjx-math' && name !== 'nobr') return undefined;
		return isDrawing(name, attributes) ? (from) => (this.#drawing = { from, to: list.position() }) : undefined;
	}

	/** False for an image that is not a formula. */
	writeImage(attributes: Attributes): boolean {
		const description = attributes.get('alt');
		if (!description || !(WRAPPED.test(description) || TEX_IMAGE.test(attributes.get('class') ?? ''))) return false;
		this.#write(description);
		return true;
	}

	writeMath(tex: string): void {
		this.#write(tex, this.#drawing);
		this.#lastEnd = this.#list.position();
	}

	writeScript(tex: string): void {
		this.#write(tex, this.#rendered);
		this.#rendered = undefined;
	}

	#write(source: string, replaced?: Range): void {
		const list = this.#list;
		if (replaced && list.follows(replaced.to)) list.erase(replaced.from, replaced.to);
		this.#drawing = this.#lastEnd = undefined;
		const written = source.length > PIECE_LENGTH ? source : tidy(source.replaceAll('\0', ''));
		const tex = WRAPPED.exec(written)?.[1]?.trim() ?? written;
		// Markdown's escapes would be taken for TeX's, and code needs none.
		const asCode = tex.length <= PIECE_LENGTH && escapeText(tex) !== tex;
		list.spaceAfterWord();
		if (asCode) list.add(ELEMENTS.get('code')!);
		list.text(tex);
		if (asCode) list.add(END);
		list.spaceBeforeWord();
	}
}

function isDrawing(name: string, attributes: Attributes): boolean {
	return attributes.get('aria-hidden') === 'true' && DRAWINGS.has(name);
}
