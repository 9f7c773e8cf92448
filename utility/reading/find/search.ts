import { characterStart } from '../paging.ts';
import { TimeSlice } from '../../timeSlice.ts';

export interface Span {
	start: number;
	end: number;
}

export const MAX_FIND_CHARS = 500;
/** Counting stops here. */
export const MAX_COUNTED_MATCHES = 1000;
/** A run of white space that one space in the search stands for. */
const MAX_SPACES = 32;
/** The most work for one piece is this times `MAX_FIND_CHARS`, which takes a few milliseconds. */
const PIECE_CHARS = 4096;

/** How the text was laid out, where that puts characters inside a phrase. */
export interface Layout {
	/** Markdown writes `\[` for `[`. */
	escapes?: boolean;
	/** A PDF breaks words at the end of a line. */
	hyphens?: boolean;
}

const WORD_BREAK = '(?:-\\n)?';
/** The pairs of upper and lower case that differ in length, which a regular expression does not fold. */
const FOLDS: readonly [RegExp, string][] = [
	[/^(?:ss|ß)$/iu, '(?:ss|ß)'],
	[/^(?:i\u0307?|İ)$/iu, '(?:i\u0307?|İ)'],
];

/** Each character of the text can meet the pattern in one way only, so a search never backtracks far. */
function patternFor(find: string, { escapes, hyphens }: Layout): RegExp {
	const tokens = find.match(/\s+|ss|i\u0307|./gisu) ?? [];
	const source = tokens.map((token, index) => {
		if (token.trim() === '') return index === 0 ? '\\s' : `\\s{1,${Math.max(MAX_SPACES, token.length)}}`;
		if (/^[!-/:-@[-`{-~]$/.test(token)) {
			const literal = `\\x${token.charCodeAt(0).toString(16)}`;
			if (token === '-' && hyphens) return `${literal}(?:\\n(?=\\S))?`;
			return escapes && index > 0 && !find.includes('\\') ? `\\\\?${literal}` : literal;
		}
		const letters = FOLDS.find(([letter]) => letter.test(token))?.[1] ?? token;
		if (!hyphens) return letters;
		const broken = letters.replace('ss', `s${WORD_BREAK}s`);
		return /\p{L}/u.test(tokens[index - 1] ?? '') ? WORD_BREAK + broken : broken;
	});
	return new RegExp(source.join(''), 'giu');
}

/** Where `find` occurs from `from` on, whatever its case. Nothing is folded in place, so the positions are the text's own. */
export async function search(text: string, find: string, from: number, layout: Layout = {}): Promise<Span[]> {
	const pattern = patternFor(find, layout);
	const longestMatch = find.length * 4 + (find.match(/\s+/g)?.length ?? 0) * MAX_SPACES;
	const found: Span[] = [];
	const slice = new TimeSlice();
	for (let start = characterStart(text, from); start < text.length;) {
		let next = characterStart(text, start + PIECE_CHARS);
		for (const match of text.slice(start, next + longestMatch).matchAll(pattern)) {
			const at = start + match.index;
			if (at >= start + PIECE_CHARS) break;
			if (found.push({ start: at, end: at + match[0].length }) > MAX_COUNTED_MATCHES) return found;
			next = Math.max(next, at + match[0].length);
		}
		start = next;
		if (slice.expired) await slice.yield();
	}
	return found;
}
