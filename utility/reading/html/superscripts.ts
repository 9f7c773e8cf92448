import { END, type Element, type Part } from './elements.ts';

/** How far from its start tag a superscript or a subscript is read, in parts. */
const REACH = 12;
const MAX_LENGTH = 40;
const ORDINAL_OR_MARK = /^(?:st|nd|rd|th|er|re|nde?|[eè]me|TM|SM|[ºª])$/;
const PLAIN = /^[+−-]?[\p{L}\p{N}.,]*[+−-]?$/u;
const NONE = ['', ''] as const;

export const isRaised = ({ kind }: Element): boolean => kind === 'superscript' || kind === 'subscript';

/** What to write before and after the `<sup>` or `<sub>` at `index`, so that 10 to the power of 3 is not read as 103. */
export function marksAround(parts: readonly Part[], index: number): readonly [string, string] {
	const before = nearestText(parts, index, -1).slice(-2);
	let text = '';
	let linked = false;
	let end = index;
	for (let depth = 1; depth > 0 && end < index + REACH;) {
		const part = parts[++end] ?? END;
		if (typeof part === 'string') text += part.slice(0, MAX_LENGTH);
		else depth += part === END ? -1 : 1;
		linked ||= typeof part !== 'string' && part?.kind === 'link';
	}
	text = text.trim();
	if (!/^[\p{L}\p{N}(+−-]/u.test(text) || ORDINAL_OR_MARK.test(text)) return NONE;
	const after = nearestText(parts, end, 1).charAt(0);
	const afterNumber = /\d$/.test(before) || (/^\d/.test(text) && /\d[^/⁄]$/.test(before));
	// A footnote's link stands apart by itself, unless it would lengthen a number.
	const afterWord = !linked && /[\p{L}\p{N})\]]$/u.test(before);
	if (!afterNumber && !afterWord && !(/\d$/.test(text) && /\d/.test(after))) return NONE;

	const sign = (parts[index] as Element).kind === 'superscript' ? '^' : '_';
	if (!PLAIN.test(text) && !/^\(.*\)$/.test(text)) return [`${sign}(`, ')'];
	const runsOn = /^(?:\p{N}\p{N}|\p{L}[\p{L}\p{N}])$/u.test(text.slice(-1) + after);
	return [sign, runsOn ? ' ' : ''];
}

/** Empty at the edge of a line, and at the start of another superscript, which has its own marks. */
function nearestText(parts: readonly Part[], from: number, step: 1 | -1): string {
	for (let distance = 1; distance <= REACH; distance++) {
		const part = parts[from + distance * step];
		if (typeof part === 'string') {
			if (part !== '') return part;
		} else if (part && (part.block || part.kind === 'break' || isRaised(part))) break;
	}
	return '';
}
