import { names } from './elements.ts';
import type { PartList, Range } from './partList.ts';
import type { Attributes } from './tokenize.ts';

/** What highlighters call the column of line numbers, or one number in it. */
export const GUTTER =
	/(?:^|[\s_-])(?:gutters?|line-?(?:no|num|number)s?|linenodiv|ln[rt]?|lntd|nums?|ln-numbers|line_?numbers?)(?:-(?:rows|wrapper))?(?:\s|$)/i;
export const NUMBERS = /^[\s\d.:|]*$/;
const LINE = /(?:^|\s)(?:(?:token|code|ec|cm|view|highlight|hljs|shiki)[-_]*)?line(?:\s|$)/i;
const UNSELECTABLE = /user-select:\s*none/;
const COPY_CLASS = /copy|clipboard/i;
const BUTTON_LABEL = /^\s*(?:(?:[ck]op[iy]\w{0,5}|复制|コピー|📋|run|edit)(?: code| to clipboard)?!?\s*){1,3}$/i;
const SHORT = /^.{1,40}$/s;
const NEVER_A_GUTTER = names('pre code td th tr table');

/** Leaves of a code block only its code, a line a line: no line numbers, and no buttons. */
export class CodeCleanup {
	readonly #list: PartList;
	#depth = 0;
	#codeEnd?: number;
	#lineEnd?: number;
	/** What is boilerplate if a code block comes next. */
	#before?: Range;

	constructor(list: PartList) {
		this.#list = list;
	}

	get inCode(): boolean {
		return this.#depth > 0;
	}

	startCode(): void {
		if (this.#before && this.#list.follows(this.#before.to)) this.#list.erase(this.#before.from, this.#before.to);
		this.#before = this.#lineEnd = undefined;
		this.#depth++;
	}

	endCode(): void {
		this.#depth--;
		this.#codeEnd = this.#list.position();
	}

	/** For an element that may be a line or boilerplate, what to do at its end. */
	watch(name: string, attributes: Attributes, className: string): ((from: number) => void) | undefined {
		if (!this.inCode) {
			if (name === 'button') return this.#beside(BUTTON_LABEL);
			// A loose test spares most elements the exact one.
			const numbered = className !== '' && /gutter|line-?n/i.test(className) && GUTTER.test(className);
			return numbered && !NEVER_A_GUTTER.has(name) ? this.#beside(NUMBERS) : undefined;
		}
		if (name === 'span' && (attributes.has('data-line') || LINE.test(className))) return this.#line();
		if (name === 'button') return (from) => this.#eraseIf(className ? SHORT : BUTTON_LABEL, from);
		if (NEVER_A_GUTTER.has(name)) return undefined;
		if (COPY_CLASS.test(className)) return (from) => this.#eraseIf(BUTTON_LABEL, from);
		// Some highlighters call a number in the code itself `num`.
		const gutter =
			(GUTTER.test(className) && !/\bnums?\b/.test(className)) || UNSELECTABLE.test(attributes.get('style') ?? '');
		return gutter ? (from) => this.#eraseIf(NUMBERS, from) : undefined;
	}

	#eraseIf(pattern: RegExp, from: number): void {
		const text = this.#list.textFrom(from).trim();
		if (text !== '' && pattern.test(text)) this.#list.erase(from);
	}

	#beside(pattern: RegExp): (from: number) => void {
		const list = this.#list;
		const codeEnd = this.#codeEnd;
		const afterCode = list.follows(codeEnd);
		return (from) => {
			const text = list.textFrom(from);
			if (!pattern.test(text)) return;
			// Around a code block, such a class says that it has numbers, and not that it is them.
			if (this.#codeEnd !== codeEnd && !countsUp(text)) return;
			if (afterCode) list.erase(from);
			else this.#before = { from, to: list.position() };
		};
	}

	#line(): (from: number) => void {
		const list = this.#list;
		if (this.#lineEnd !== undefined && !list.textFrom(this.#lineEnd).includes('\n')) list.text('\n');
		this.#lineEnd = undefined;
		return (from) => (this.#lineEnd = list.textFrom(from).includes('\n') ? undefined : list.position());
	}
}

/** Whether the text is two or more numbers, each one more than the last. */
export function countsUp(text: string): boolean {
	const numbers = text.match(/\d+/g) ?? [];
	return numbers.length > 1 && numbers.every((number, index) => Number(number) === Number(numbers[0]) + index);
}
