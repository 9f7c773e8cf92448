import { CodeCleanup } from './codeCleanup.ts';
import { unwrapCodeTable } from './codeTable.ts';
import { ELEMENTS, END, names, type Element } from './elements.ts';
import { Formulas } from './formulas.ts';
import { MAX_LABEL_LENGTH, MAX_WATCHED } from './limits.ts';
import type { OpenElements } from './openElements.ts';
import type { PartList } from './partList.ts';
import type { Attributes } from './tokenize.ts';
import { tidy } from './whitespace.ts';

type Action = (from: number) => void;

const PERMALINK_CLASS = /headerlink|anchor|permalink|hash-?link/i;
const PERMALINK_TEXT =
	/^[\s\u200b¶§#🔗⚓∞\ue000-\uf8ff]*(?:$|permalink|(?:direct )?link to |section titled|anchor\s*$)/iu;
const ONLY_A_SIGN = /^[\s\u200b¶§#🔗⚓∞\ue000-\uf8ff]*$/u;
const ICONS = names('svg i span');

/** Rewrites markup that draws something other than it says. Most rules decide at the element's end. */
export class RewriteRules {
	readonly formulas: Formulas;
	readonly #list: PartList;
	readonly #open: OpenElements;
	readonly #code: CodeCleanup;
	#watched = 0;
	#icon?: { title: string };
	/** Only a table that holds code and no other table is searched, so no part is searched twice. */
	#lastTable?: number;
	#codeInTable = false;

	constructor(list: PartList, open: OpenElements) {
		this.#list = list;
		this.#open = open;
		this.#code = new CodeCleanup(list);
		this.formulas = new Formulas(list);
	}

	get inCode(): boolean {
		return this.#code.inCode;
	}

	/** Called before a shown element is written. Gives what to do after its end has been. */
	watch(name: string, attributes: Attributes, element: Element | undefined): (() => void) | undefined {
		if (element?.kind === 'preformatted') {
			this.#codeInTable = true;
			this.#code.startCode();
			return () => this.#code.endCode();
		}
		if (element?.holds === 'code') this.#codeInTable = true;
		if (name === 'table') return this.#table();
		if (this.#watched >= MAX_WATCHED || (attributes.size === 0 && name !== 'button' && name !== 'svg'))
			return undefined;

		const className = attributes.get('class') ?? '';
		if (name === 'a' && !this.#code.inCode) return this.#atEnd(this.#permalink(attributes, className));
		const action =
			this.#code.watch(name, attributes, className) ??
			this.formulas.watch(name, attributes, className) ??
			this.#iconWithMeaning(name, attributes);
		return this.#atEnd(action);
	}

	#atEnd(action: Action | undefined): (() => void) | undefined {
		if (!action) return undefined;
		const from = this.#list.position();
		this.#watched++;
		return () => {
			this.#watched--;
			action(from);
		};
	}

	iconTitle(text: string): void {
		if (this.#icon) this.#icon.title += text;
	}

	#table(): () => void {
		const from = this.#list.position();
		this.#codeInTable = false;
		this.#lastTable = from;
		return () => {
			if (this.#codeInTable && this.#lastTable === from) unwrapCodeTable(this.#list, from);
		};
	}

	/** A link from a heading to itself. */
	#permalink(attributes: Attributes, className: string): Action | undefined {
		if (!attributes.get('href')?.includes('#')) return undefined;
		const named = className !== '' && PERMALINK_CLASS.test(className);
		if (!named && !this.#open.has('h1')) return undefined;
		return (from) => {
			const text = this.#list.textFrom(from);
			// A heading that is all one link keeps its words, whatever they are.
			const titled = named && PERMALINK_TEXT.test(text) && !this.#list.startsBlock(from);
			if (titled || ONLY_A_SIGN.test(text)) this.#list.erase(from);
		};
	}

	/** An icon is content when the page calls it an image, or when it stands in a cell. */
	#iconWithMeaning(name: string, attributes: Attributes): Action | undefined {
		const label = attributes.get('aria-label') ?? attributes.get('title');
		if (label === undefined ? name !== 'svg' : name === 'img') return undefined;
		if (attributes.get('aria-hidden') === 'true') return undefined;
		if (attributes.get('role') !== 'img' && !(ICONS.has(name) && this.#open.has('td'))) return undefined;
		const icon = (this.#icon = { title: '' });
		return (from) => {
			this.#icon = undefined;
			const words = label || icon.title;
			if (words.length > MAX_LABEL_LENGTH || /\S/.test(this.#list.textFrom(from))) return;
			this.#list.add({ ...ELEMENTS.get('img')!, label: tidy(words) });
			this.#list.add(END);
		};
	}
}
