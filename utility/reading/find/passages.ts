import { shorten } from '../../text.ts';
import { characterStart, jsonBytes, textPageEnd, type Room } from '../paging.ts';
import { linesAround, type Line } from './outline.ts';
import type { Span } from './search.ts';
import { ANY_TEXT } from './syntax.ts';

export const MAX_SHOWN_MATCHES = 50;
/** What an entry of `matches` can take as JSON. */
export const MATCH_BYTES = jsonBytes({ offset: 99_999_999 }) + 1;
/** Characters on each side of a match. */
const CONTEXT = 200;
/** For a row, which needs its neighbours less than a sentence does. */
const SHORT_CONTEXT = 60;
const MAX_HEADING_CHARS = 200;
/** Longer column names are given once for a run of passages from their table. */
const MAX_REPEATED_NAMES_CHARS = 200;
/** A longer row of a page's table is most likely its layout. */
const MAX_PAGE_ROW_CHARS = 2000;

interface Style {
	context: number;
	/** The longest row that is given whole. */
	rowChars: number;
}

/** The match with whole words around it, inside its own section. */
function around(text: string, match: Span, context: number, sectionStart: number): Span {
	const from = characterStart(text, Math.min(match.start, Math.max(sectionStart, match.start - context)));
	const to = characterStart(text, Math.min(text.length, match.end + context));
	const before = text.slice(from, match.start);
	const after = text.slice(match.end, to);
	const lead = from > sectionStart ? before.replace(/^\S{0,30}\s/, '') : before;
	const nextSection = after.search(/\n#{1,6} /);
	const tail =
		nextSection >= 0 ? after.slice(0, nextSection) : to < text.length ? after.replace(/\s\S{0,30}$/, '') : after;
	return { start: match.start - lead.trimStart().length, end: match.end + tail.trimEnd().length };
}

/** Where reading from a match starts. Never 0, which would send the request again. */
export function offsetOf({ start }: Span): number {
	return Math.max(1, start);
}

/** A passage that starts and ends in no row, and has none from a table above the match, whose names it would lack. */
function withWholeRows(passage: Span, match: Span, rows: readonly Line[], own: Line | undefined): Span {
	let { start, end } = passage;
	for (const row of rows) {
		if (row.end <= match.start) {
			if (row.start < start || row.names !== own?.names) start = Math.max(start, Math.min(row.end + 1, match.start));
		} else if (row.start < match.end) [start, end] = [Math.min(start, row.start), Math.max(end, row.end)];
		else if (row.end > end) end = Math.min(end, Math.max(match.end, row.start - 1));
	}
	return { start, end };
}

function write(
	text: string,
	matches: readonly Span[],
	lines: readonly Line[][],
	{ context, rowChars }: Style,
	room: Room
): { body: string; shown: number } {
	let body = '';
	let bytes = 0;
	let shown = 0;
	let last: { end: number; heading?: Span; names?: Span } | undefined;
	for (const match of matches) {
		const line = lines[shown]!.findLast(({ start }) => start <= match.start);
		const heading = line?.heading;
		const inHeading = heading !== undefined && match.start < heading.end;
		const row = line?.names && line.end - line.start <= rowChars ? line : undefined;
		const names = row?.names;
		const partOfRow = line?.names !== undefined && !row;
		let passage = around(
			text,
			match,
			row ? Math.min(context, SHORT_CONTEXT) : context,
			inHeading ? heading.start : (heading?.end ?? 0)
		);
		const rows = lines[shown]!.filter((other) => other.names);
		if (!partOfRow) passage = withWholeRows(passage, match, rows, row);

		let piece =
			last && last.heading === heading && passage.start <= last.end ? text.slice(last.end, passage.end) : undefined;
		if (piece === undefined) {
			const parts = [`${last ? '\n\n' : ''}[offset ${offsetOf(match)}${partOfRow ? ', part of a row' : ''}]`];
			if (heading && !inHeading) parts.push(shorten(text.slice(heading.start, heading.end), MAX_HEADING_CHARS));
			if (
				names &&
				passage.start > names.start &&
				(names !== last?.names || names.end - names.start <= MAX_REPEATED_NAMES_CHARS)
			)
				parts.push(text.slice(names.start, Math.min(names.end, passage.start)).replace(/\r?\n$/, ''));
			piece = [...parts, text.slice(passage.start, passage.end).replace(/^[\r\n]+/, '')].join('\n');
		}
		bytes += jsonBytes(piece) + MATCH_BYTES;
		if (body.length + piece.length > room.chars || bytes > room.bytes) break;
		body += piece;
		last = { end: Math.max(last?.end ?? 0, passage.end), heading, names };
		shown++;
	}
	return { body, shown };
}

/**
 * The text around the first matches, each passage under its offset, heading and column names. It shows at least one, if
 * there is one.
 */
export async function passagesOf(
	text: string,
	all: readonly Span[],
	room: Room,
	layout = ANY_TEXT
): Promise<{ body: string; shown: number }> {
	const matches = all.slice(0, MAX_SHOWN_MATCHES);
	if (!matches[0]) return { body: '', shown: 0 };
	const lines = await linesAround(text, matches, layout, CONTEXT);
	// Less and less, for a result with little room.
	for (const rowChars of [layout.table ? Infinity : MAX_PAGE_ROW_CHARS, 0]) {
		for (const context of [CONTEXT, SHORT_CONTEXT, 0]) {
			const written = write(text, matches, lines, { context, rowChars }, room);
			if (written.shown > 0) return written;
		}
	}
	const { start } = matches[0];
	return { body: text.slice(start, textPageEnd(text, start, { ...room, bytes: room.bytes - MATCH_BYTES })), shown: 1 };
}
