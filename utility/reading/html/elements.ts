const INLINE_KINDS = [
	'link',
	'image',
	'strong',
	'emphasis',
	'strike',
	'code',
	'superscript',
	'subscript',
	'checkbox',
	'wrapper',
	'inline',
	'break',
] as const;

export type Kind =
	| (typeof INLINE_KINDS)[number]
	| 'block'
	| 'line'
	| 'heading'
	| 'quote'
	| 'list'
	| 'item'
	| 'preformatted'
	| 'rule'
	| 'table'
	| 'rowGroup'
	| 'row'
	| 'cell';

/** An element that passed the allow-list, with the only attributes that any format writes. */
export interface Element {
	/** Its name in sanitized HTML. */
	readonly name: string;
	readonly kind: Kind;
	readonly block: boolean;
	/** As the page wrote it: neither resolved nor checked. */
	readonly url?: string;
	/** An image's description, a checkbox's state, or the name of a link that has no text. */
	readonly label?: string;
	readonly language?: string;
	/** A list's `start`, an item's `value`, or the column that a cell names, from 1. */
	readonly number?: number;
	readonly columns?: number;
	readonly rows?: number;
	readonly presentational?: boolean;
	/** What a cell's class says that it holds. */
	readonly holds?: 'numbers' | 'code';
	/** Only for `main`: what the element's name, role, class and id say about it. */
	readonly hints?: number;
}

/** A page is a flat list of these: text, an element's start, or `END` for the innermost open element. */
export type Part = string | Element | typeof END;
export const END = null;

export function names(list: string): ReadonlySet<string> {
	return new Set(list.split(' '));
}

/** `from>to` renames. An element that is not listed gives its content alone. */
const ALLOWED: Record<Exclude<Kind, 'checkbox' | 'wrapper'>, string> = {
	link: 'a',
	image: 'img',
	strong: 'b strong',
	emphasis: 'i em',
	strike: 's del strike>s',
	code: 'code kbd samp tt>code',
	superscript: 'sup',
	subscript: 'sub',
	inline: 'ins mark q u',
	break: 'br',
	block:
		'p div dl address article aside caption details figcaption figure footer header main nav section summary ' +
		'center>div dialog>div fieldset>div form>div hgroup>div legend>div search>div',
	line: 'dt dd option>div optgroup>div',
	heading: 'h1 h2 h3 h4 h5 h6',
	quote: 'blockquote',
	list: 'ul ol menu>ul dir>ul',
	item: 'li',
	preformatted: 'pre listing>pre plaintext>pre textarea>pre xmp>pre',
	rule: 'hr',
	table: 'table',
	rowGroup: 'thead tbody tfoot',
	row: 'tr',
	cell: 'td th',
};

export const ELEMENTS: ReadonlyMap<string, Element> = new Map(
	(Object.keys(ALLOWED) as (keyof typeof ALLOWED)[]).flatMap((kind) =>
		ALLOWED[kind].split(' ').map((entry): [string, Element] => {
			const [source = entry, name = source] = entry.split('>');
			return [source, { name, kind, block: !INLINE_KINDS.some((inline) => inline === kind) }];
		})
	)
);

/** Stands for an element that no format writes, so that `main` can leave out what it holds. */
export const WRAPPER: Element = { name: 'span', kind: 'wrapper', block: false };

export const VOID = names(
	'area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr'
);

export const FRAMES = names('iframe frame embed object');
export const TABLE_KINDS = names('table rowGroup row cell');

/** Drawn as boxes of their own, so their words do not run into their neighbours'. */
export const BOXED = names('button label select svg text foreignobject');
