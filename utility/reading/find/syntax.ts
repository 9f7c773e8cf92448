import { decodeHTML } from 'entities/decode';
import { isHtml, isJson } from '../mediaType.ts';
import { foldText } from './fold.ts';

/** How the text was written, where that puts characters inside a phrase. */
export interface Layout {
	/** Emphasis, code, links, cells, list markers and backslashes. */
	markdown?: boolean;
	/** Words are broken at the end of a line, as in a PDF. */
	hyphens?: boolean;
	/** Strings have escapes, and a space after a colon is optional. */
	json?: boolean;
	/** The tags and entities of HTML or XML. */
	tags?: boolean;
	/** How a file of data writes its rows. Text of `unknown` form may turn out to be CSV. */
	table?: 'markdown' | 'tabs' | 'csv' | 'unknown';
}

/** Servers call markdown and JSON plain text too. */
export const ANY_TEXT: Layout = { markdown: true, hyphens: true, json: true };

/** For a body that comes back as it was sent. */
export function layoutOf(essence: string | null, calledCsv = false): Layout {
	if (isJson(essence)) return { json: true, tags: true };
	if (isHtml(essence) || essence?.endsWith('xml')) return { tags: true };
	return { ...ANY_TEXT, table: calledCsv ? 'csv' : 'unknown' };
}

/**
 * The characters that start a piece of syntax, its sticky pattern, and what a reader sees in its place. Each pattern
 * is bounded, and a long one stops where the next could start, which keeps a search linear.
 */
type Rule = [starts: string, pattern: RegExp, meaning: string | ((match: RegExpExecArray) => string)];

const RAISED: Rule = ['^_', /(?<=[\p{L})])[_^](?=[\p{N}+−-])|(?<=[\p{L}.,])\^/uy, ''];
const INLINE_TAG = /^(?:a|abbr|b|code|del|em|font|i|ins|kbd|mark|s|small|span|strong|sub|sup|u|wbr)$/i;
const ENTITY: Rule = ['&', /&#?\w{1,32};/y, ([entity]) => decodeHTML(entity)];

const MARKDOWN: Rule[] = [
	['\\', /\\([!-/:-@[-`{-~])/y, (match) => match[1]!],
	[']', /\]\((?:[^\n()]|\([^\n()]{0,999}\)){0,9000}\)/y, ''],
	['![', /!?\[/y, ''],
	['*', /\*{2,3}|(?<![ \d])\*|(?<! )\*(?!\d)|(?<!\d)\*(?! )/y, ''],
	['~', /~~/y, ''],
	RAISED,
	['_', /(?<![\p{L}\p{N}_])_{1,3}|_{1,3}(?![\p{L}\p{N}_])/uy, ''],
	['\n', /\n(?:[ >]|[*+-] |\d{1,9}\. |#{1,6} ){1,99}/y, ' '],
	['<', /<br>/y, ' '],
	// The reading of ruby.
	['(', /(?<=\p{sc=Han})\([^()\p{sc=Han}]{1,40}\)/uy, ''],
];
const CELLS: Rule = ['|', /\|(?: ?:?-{3,99}:? ?(?=\|))?/y, ' '];
const JSON_ESCAPES: Rule = [
	'\\',
	/(?:\\u[\da-fA-F]{4}){1,2}(?<!\\u[dD][89abAB]..)|\\["\\/bfnrt]/y,
	([escape]) => JSON.parse(`"${escape}"`) as string,
];
const TAGS: Rule[] = [
	['<', /<\\?\/?([a-z][\w:-]{0,99})(?![\w:-])[^<>]{0,9000}>/iy, (match) => (INLINE_TAG.test(match[1]!) ? '' : ' ')],
	ENTITY,
];
const BACKTICKS = /`{1,999}(?:(?<=```)([\w+#.-]{0,32})(?=\r?\n))?/y;

export interface Token {
	meaning: string;
	length: number;
}

/** Reads the syntax of one text, from its start on. */
export class SyntaxReader {
	/** By the code of their first character. */
	readonly #rules: (Rule[] | undefined)[] = Array.from({ length: 256 }, () => undefined);
	readonly #markdown: boolean;
	/** The backticks that opened the code which is being read, and whether that is a block. */
	#code?: { fence: string; block: boolean };

	/** `needle` is the folded search, which decides what a hyphen at the end of a line and a pipe stand for. */
	constructor({ markdown, hyphens, json, tags }: Layout, needle: string) {
		this.#markdown = Boolean(markdown);
		const rules: Rule[] = [];
		if (json) rules.push(JSON_ESCAPES);
		if (tags) rules.push(...TAGS);
		if (hyphens) {
			const hyphen = ([, before, after]: RegExpExecArray): string =>
				needle.includes(foldText(`${before}-${after}`)) ? '-' : '';
			rules.push(RAISED, ['-\u00ad', /(?<=(\S{1,2}))[\u00ad-]\r?\n[ \t]{0,99}(?=(\S))/uy, hyphen]);
		}
		if (this.#markdown) rules.push(...MARKDOWN, ...(needle.includes('|') ? [] : [CELLS]));
		for (const rule of rules) for (const start of rule[0]) (this.#rules[start.charCodeAt(0)] ??= []).push(rule);
	}

	/** Undefined where the character at `at`, whose code is given, stands for itself. */
	read(text: string, at: number, code: number): Token | undefined {
		if (code === 0x60 && this.#markdown) return this.#backticks(text, at);
		if (code === 0x0a && !this.#code?.block) this.#code = undefined;
		if (this.#code) return text.startsWith('\\|', at) ? { meaning: '|', length: 2 } : undefined;
		const rules = code < 256 ? this.#rules[code] : undefined;
		if (!rules) return undefined;
		for (const [, pattern, meaning] of rules) {
			pattern.lastIndex = at;
			const match = pattern.exec(text);
			if (match) return { meaning: typeof meaning === 'string' ? meaning : meaning(match), length: match[0].length };
		}
		return undefined;
	}

	#backticks(text: string, at: number): Token {
		BACKTICKS.lastIndex = at;
		const [written, language] = BACKTICKS.exec(text)!;
		const fence = written.slice(0, written.length - (language?.length ?? 0));
		if (this.#code && this.#code.fence !== fence) return { meaning: written, length: written.length };
		const block = language !== undefined && /(?:^|\n)[ >\d.-]*$/.test(text.slice(Math.max(0, at - 99), at));
		this.#code = this.#code ? undefined : { fence, block };
		return { meaning: '', length: block ? written.length : fence.length };
	}
}
