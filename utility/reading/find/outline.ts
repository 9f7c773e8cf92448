// What stands around each match: its heading, and the rows of a table.
import { TimeSlice } from '../../timeSlice.ts';
import { csvOf, recordsOf, type Csv } from './csv.ts';
import type { Span } from './matcher.ts';
import type { Layout } from './syntax.ts';

export interface Line extends Span {
	/** The last markdown heading that starts at or before it. */
	heading?: Span;
	/** Of a table's row: the column names. The rows of one table share the object. */
	names?: Span;
}

const HEADING_OR_FENCE = /#{1,6} |`{3,}|~{3,}/y;
/** The line under a markdown table's column names. */
const RULE = /[ >]{0,99}(?:\| ?:?-+:? ?\||:?-{3,}:? ?\|)[-:| ]*(?=\r?\n|$)/y;
/** A cell that starts with a number other than a year. */
const FIGURE = /(?:^|[,;\t|])[ "'(+\p{Sc}-]{0,9}(?!(?:19|20)\d\d[ "]?(?:$|[,;\t|]))\d/u;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
	pattern.lastIndex = at;
	return pattern.exec(text)?.[0];
}

/** A `#` or a `|` in a code block starts nothing. */
function* textLines(text: string, { markdown, table }: Layout): Generator<Line> {
	let heading: Span | undefined;
	let names: Span | undefined;
	let fence: string | undefined;
	for (let start = 0, end = 0; start < text.length; start = end + 1) {
		const lineBreak = text.indexOf('\n', start);
		end = lineBreak === -1 ? text.length : lineBreak;
		const line = text.slice(start, end);
		if (table === 'tabs') {
			if (line === '') names = undefined;
			else if (line.includes('\t')) names ??= { start, end };
		} else {
			const mark = matchAt(HEADING_OR_FENCE, text, start);
			if (fence !== undefined) fence = mark?.startsWith(fence) ? undefined : fence;
			else if (mark?.startsWith('#')) heading = { start, end };
			else fence = mark;
			if (!markdown || mark || fence || !line.includes('|')) names = undefined;
			else if (!names) {
				const rule = matchAt(RULE, text, end + 1);
				if (rule) names = { start, end: (end += 1 + rule.length) };
			}
		}
		yield { start, end, heading, names };
	}
}

function* csvLines(text: string, { delimiter, names }: Csv): Generator<Line> {
	for (const { start, end } of recordsOf(text, delimiter, names.start)) yield { start, end, names };
}

/** Names can take a second row, for units or under a name that spans columns. It has no figures, and the next has. */
function* withSecondNames(text: string, lines: Iterable<Line>): Generator<Line> {
	const hasFigures = ({ start, end }: Span): boolean => FIGURE.test(text.slice(start, end));
	let previous: Line | undefined;
	let rows = 0;
	for (const line of lines) {
		rows = line.names === previous?.names ? rows + 1 : 1;
		if (line.names && rows === 3 && !hasFigures(previous!) && hasFigures(line)) line.names.end = previous!.end;
		yield (previous = line);
	}
}

/** For each match, the lines that it or the `reach` characters on each side of it touch. A CSV's record is one line. */
export async function linesAround(
	text: string,
	matches: readonly Span[],
	layout: Layout,
	reach: number
): Promise<Line[][]> {
	const csv = layout.table === 'csv' || layout.table === 'unknown' ? csvOf(text, layout.table === 'csv') : undefined;
	const found = matches.map((): Line[] => []);
	const slice = new TimeSlice();
	let first = 0;
	let count = 0;
	for (const line of withSecondNames(text, csv ? csvLines(text, csv) : textLines(text, layout))) {
		while (first < matches.length && matches[first]!.end + reach < line.start) first++;
		if (first === matches.length) break;
		for (let index = first; (matches[index]?.start ?? Infinity) - reach <= line.end; index++) found[index]!.push(line);
		if (++count % 256 === 0 && slice.expired) await slice.yield();
	}
	return found;
}
