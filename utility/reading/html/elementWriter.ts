import { checkboxOf, frameLink, inputText, isSelected, withAttributes } from './attributes.ts';
import { BOXED, END, names, TABLE_KINDS, VOID, WRAPPER, type Element } from './elements.ts';
import { Images } from './images.ts';
import { MAX_LABEL_LENGTH } from './limits.ts';
import type { Opened, OpenElements } from './openElements.ts';
import type { PartList } from './partList.ts';
import type { RewriteRules } from './rewriteRules.ts';
import { Style, Styles, tablePartOf } from './styles.ts';
import { isRaised } from './superscripts.ts';
import type { Attributes } from './tokenize.ts';

/** Gives an element's `hints`. An element that is not on the allow-list is kept, as a wrapper, if it has any. */
export type HintReader = (name: string, attributes: Attributes) => number;

/** A role makes a part of a table out of these. Around any other element it puts one. */
const CONTAINERS = names('block line list item');

/** Adds the parts that an element which is shown stands for. */
export class ElementWriter {
	readonly styles: Styles;
	readonly #images = new Images();
	readonly #list: PartList;
	readonly #open: OpenElements;
	readonly #rules: RewriteRules;
	readonly #hintsOf?: HintReader;

	constructor(list: PartList, open: OpenElements, rules: RewriteRules, hintsOf?: HintReader) {
		this.styles = new Styles(list);
		this.#list = list;
		this.#open = open;
		this.#rules = rules;
		this.#hintsOf = hintsOf;
	}

	start(opened: Opened, attributes: Attributes, allowed: Element | undefined): void {
		const { name } = opened;
		const list = this.#list;
		let element = this.#elementOf(name, attributes, allowed);
		opened.onEnd = this.#rules.watch(name, attributes, element);
		let style = VOID.has(name) || this.#rules.inCode || this.#open.foreign ? 0 : this.styles.of(name, attributes);
		if (this.#open.current.style & Style.flex) style |= Style.block;
		opened.style = style;

		const tablePart = tablePartOf(style, attributes);
		if (tablePart && (!element || CONTAINERS.has(element.kind))) element = withAttributes(tablePart, attributes);
		else if (tablePart && !TABLE_KINDS.has(element!.kind)) this.write(opened, withAttributes(tablePart, attributes));
		const hints = this.#hintsOf?.(name, attributes);
		if (hints) element = { ...(element ?? WRAPPER), hints };
		if (element) this.write(opened, element);

		if (style) opened.beforeEnd = this.styles.start(style, element);
		if (style & Style.block && !opened.beforeEnd && !(element && isRaised(element))) list.separateWords();
		if (isSelected(name, attributes)) opened.suffix = ' (selected)';
		if (allowed) return;
		if (name === 'rt') {
			list.text('(');
			opened.suffix = ')';
		} else if (name === 'input') list.text(` ${inputText(attributes)} `);
		else if (BOXED.has(name)) list.text(' ');
	}

	end({ written, style, suffix, beforeEnd, onEnd }: Opened): void {
		if (suffix) this.#list.text(suffix);
		beforeEnd?.();
		if (style & Style.block) this.#list.separateWords();
		for (let count = 0; count < written; count++) this.#list.add(END);
		onEnd?.();
	}

	write(opened: Opened, element: Element): void {
		this.#list.add(element);
		opened.written++;
	}

	/** Its address, as a link on a line of its own. */
	frame(attributes: Attributes): void {
		const link = frameLink(attributes);
		if (!link) return;
		const line: Element = { name: 'div', kind: 'line', block: true, hints: this.#hintsOf?.('iframe', attributes) };
		for (const part of [line, link, END, END]) this.#list.add(part);
	}

	#elementOf(name: string, attributes: Attributes, allowed: Element | undefined): Element | undefined {
		if (allowed?.kind === 'preformatted') return withAttributes(allowed, attributes, this.#wrapperClass());
		if (attributes.size === 0) return allowed;
		if (name === 'img') return this.#image(attributes);
		if (name === 'source') this.#images.offer(attributes, this.#open.current);
		return allowed ? withAttributes(allowed, attributes) : checkboxOf(name, attributes);
	}

	#image(attributes: Attributes): Element | undefined {
		if (this.#rules.formulas.writeImage(attributes)) return undefined;
		const description = attributes.get('alt') ?? '';
		if (description.length <= MAX_LABEL_LENGTH) return this.#images.read(attributes, this.#open);
		this.#list.text(` ${description} `);
		return undefined;
	}

	/** Highlighters name the language one or two elements above the `<pre>`. */
	#wrapperClass(): string {
		// One wrapper can hold many blocks, and each would search its class again.
		const short = (opened?: Opened): string =>
			opened?.className && opened.className.length < 200 ? opened.className : '';
		return `${short(this.#open.current)} ${short(this.#open.grandparent)}`;
	}
}
