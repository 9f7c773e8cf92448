import { classRules, parseDeclarations } from './css.ts';
import { ELEMENTS, END, type Element } from './elements.ts';
import type { PartList } from './partList.ts';
import type { Attributes } from './tokenize.ts';

/** The styles that change what a text says, a bit each. */
export const Style = {
	struck: 1,
	superscript: 2,
	subscript: 4,
	/** Small, high or a footnote's link. That makes a superscript only of digits straight after a number. */
	setOff: 8,
	/** Its words are apart from its neighbours'. */
	block: 16,
	/** Each child is such a block. */
	flex: 32,
	table: 64,
	row: 128,
	cell: 256,
} as const;

/** Each is tried on one class. `hover:line-through` and `no-strikethrough` do not match. */
const BY_CLASS: readonly [RegExp, number][] = [
	[
		/^(?!no)[\w-]*(?:line-?through|strike-?(?:through|thru|out)|struck(?:-?out|-?through)?|crossed-?out)(?:[-_]+(?:price|text))?$/i,
		Style.struck,
	],
	[/^(?:[\w-]*[-_])?(?:(?:old|was)[-_]*price|price[-_]*(?:old|was|strike)|text-strike)$/i, Style.struck],
	[/^(?:sup|superscript|align-super)$/i, Style.superscript],
	[/^(?:subscript|align-sub)$/i, Style.subscript],
	[/cents|fraction|decimals?$|foot-?note|noteref|^(?:fn|super|small|align-(?:text-)?top)$/i, Style.setOff],
	[/^(?:d-)?block$/, Style.block],
	[/^(?:d-)?(?:inline-)?(?:flex|grid)$/, Style.flex],
];
const BY_DISPLAY = new Map<string | undefined, number>([
	['block', Style.block],
	['list-item', Style.block],
	['flex', Style.block | Style.flex],
	['grid', Style.block | Style.flex],
	['inline-flex', Style.flex],
	['inline-grid', Style.flex],
	['table', Style.table],
	['table-row', Style.row],
	['table-cell', Style.cell],
]);
const BY_ROLE = new Map<string | undefined, number>([
	['deletion', Style.struck],
	['superscript', Style.superscript],
	['subscript', Style.subscript],
	['doc-noteref', Style.setOff],
	['listitem', Style.block],
	['option', Style.block],
	...['table', 'grid', 'treegrid'].map((role) => [role, Style.table] as const),
	['row', Style.row],
	...['cell', 'gridcell', 'columnheader', 'rowheader'].map((role) => [role, Style.cell] as const),
]);
const MAX_NAME_LENGTH = 100;
/** Loose tests, which spare most elements the exact ones. */
const MAYBE_CLASS =
	/through|stri|struck|crossed|price|su[pb]|cents|fraction|decimal|note|fn|small|-top|block|flex|grid/i;
const MAYBE_CSS = /display|line-through|vertical-|font-[sfv]|(?<!-)(?:top|bottom)/i;
const MAX_CACHED = 10_000;

function styleOfDeclarations(css: string): number {
	const values = parseDeclarations(css);
	const value = (property: string, other = property): string => values.get(property) ?? values.get(other) ?? '';
	let style = BY_DISPLAY.get(value('display')) ?? 0;
	if (value('text-decoration-line', 'text-decoration').includes('line-through')) style |= Style.struck;
	const position = value('vertical-align', 'font-variant-position');
	if (position === 'super' || value('font-feature-settings').includes('sups')) return style | Style.superscript;
	if (position === 'sub') return style | Style.subscript;
	const high = /top|^[0.]*[1-9]/.test(position) || value('top').startsWith('-') || /^[0.]*[1-9]/.test(value('bottom'));
	return high || /^(?:smaller|0?\.\d+em|\d\d%)$/.test(value('font-size')) ? style | Style.setOff : style;
}

/** Reads how an element is drawn from its role, its `style`, its classes and the page's own style sheets. */
export class Styles {
	readonly #list: PartList;
	readonly #rules = new Map<string, number>();
	readonly #cache = new Map<string, number>();

	constructor(list: PartList) {
		this.#list = list;
	}

	addSheet(sheet: string): void {
		let last = { declarations: '', style: 0 };
		for (const [selector, declarations] of classRules(sheet)) {
			if (declarations !== last.declarations) last = { declarations, style: styleOfDeclarations(declarations) };
			this.#rules.set(selector, last.style & (Style.struck | Style.superscript | Style.subscript));
		}
	}

	of(name: string, attributes: Attributes): number {
		let style = name === 'small' || (name === 'a' && /#./.test(attributes.get('href') ?? '')) ? Style.setOff : 0;
		if (attributes.size === 0) return style;
		const css = attributes.get('style');
		const classes = attributes.get('class');
		if (css && MAYBE_CSS.test(css)) style |= styleOfDeclarations(css);
		if (classes && MAYBE_CLASS.test(classes)) style |= this.#byName(classes);
		// In a table of options, `strike` is a column.
		if (classes === 'strike' && name === 'span') style |= Style.struck;
		if (classes && this.#rules.size > 0) {
			for (const one of classes.split(/\s+/))
				style |= this.#rules.get(`${name}.${one}`) ?? this.#rules.get(`.${one}`) ?? 0;
		}
		const role = attributes.get('role');
		return role ? style | (BY_ROLE.get(role.toLowerCase()) ?? 0) : style;
	}

	/** Starts the elements that `style` stands for inside `element`, and gives what ends them. */
	start(style: number, element: Element | undefined): (() => void) | undefined {
		const list = this.#list;
		const struck = style & Style.struck && element?.kind !== 'strike';
		const raised = element?.block || element?.name === 'sup' || element?.name === 'sub' ? 0 : style;
		const certain = raised & (Style.superscript | Style.subscript);
		const shifted = certain || (raised & Style.setOff && !(style & Style.block) && list.endsWith(/\d/));
		if (!struck && !shifted) return undefined;
		if (struck) list.add(ELEMENTS.get('s')!);
		const from = list.position();
		if (shifted) list.add(ELEMENTS.get(raised & Style.subscript ? 'sub' : 'sup')!);
		return () => {
			if (certain || (shifted && list.position() - from < 9 && /^\d{1,3}\s*$/.test(list.textFrom(from)))) list.add(END);
			else if (shifted) list.erase(from, from + 1);
			if (struck) list.add(END);
		};
	}

	#byName(classes: string): number {
		let style = this.#cache.get(classes);
		if (style !== undefined) return style;
		style = 0;
		for (const name of classes.split(/\s+/)) {
			if (name.length > MAX_NAME_LENGTH || !MAYBE_CLASS.test(name)) continue;
			for (const [pattern, bit] of BY_CLASS) if (pattern.test(name)) style |= bit;
		}
		if (this.#cache.size < MAX_CACHED && classes.length < 1000) this.#cache.set(classes, style);
		return style;
	}
}

/** The part of a table that an element which is none by its name stands for. */
export function tablePartOf(style: number, attributes: Attributes): Element | undefined {
	if (style & Style.cell) return ELEMENTS.get(attributes.get('role')?.endsWith('header') ? 'th' : 'td');
	if (style & Style.row) return ELEMENTS.get('tr');
	return style & Style.table ? ELEMENTS.get('table') : undefined;
}
