import { shorten } from '../../text.ts';
import { characterStart, jsonBytes, textPageEnd, type Room } from '../paging.ts';
import { TimeSlice } from '../../timeSlice.ts';
import type { Span } from './search.ts';

export const MAX_SHOWN_MATCHES = 50;
/** What an entry of `matches` can take as JSON. */
export const MATCH_BYTES = jsonBytes({ offset: 99_999_999 }) + 1;
/** Characters on each side of a match. The smaller are for a result with little room. */
const CONTEXTS = [200, 60, 0];
const MAX_HEADING_CHARS = 200;
const HEADING_OR_FENCE = /#{1,6} |`{3,}|~{3,}/y;

/** For each match, the line of the last markdown heading that starts at or before it. A `#` in a code block is none. */
async function headingsOf(text: string, matches: readonly Span[]): Promise<(Span | undefined)[]> {
	const headings: (Span | undefined)[] = [];
	const slice = new TimeSlice();
	let heading: Span | undefined;
	let fence: string | undefined;
	let start = 0;
	let lines = 0;
	for (const match of matches) {
		while (start <= match.start) {
			const lineBreak = text.indexOf('\n', start);
			const end = lineBreak === -1 ? text.length : lineBreak;
			HEADING_OR_FENCE.lastIndex = start;
			const mark = HEADING_OR_FENCE.exec(text)?.[0];
			if (fence !== undefined) fence = mark?.startsWith(fence) ? undefined : fence;
			else if (mark?.startsWith('#')) heading = { start, end };
			else fence = mark;
			start = end + 1;
			if (++lines % 1024 === 0 && slice.expired) await slice.yield();
		}
		headings.push(heading);
	}
	return headings;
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

function write(
	text: string,
	matches: readonly Span[],
	headings: readonly (Span | undefined)[],
	context: number,
	room: Room
): { body: string; shown: number } {
	let body = '';
	let bytes = 0;
	let shown = 0;
	let end = 0;
	for (const match of matches) {
		const heading = headings[shown];
		const sameSection = shown > 0 && heading === headings[shown - 1];
		const inHeading = heading !== undefined && match.start < heading.end;
		const passage = around(text, match, context, inHeading ? heading.start : (heading?.end ?? 0));
		let piece = text.slice(end, Math.max(end, passage.end));
		if (!sameSection || passage.start > end) {
			const above =
				heading && !inHeading ? `${shorten(text.slice(heading.start, heading.end), MAX_HEADING_CHARS)}\n` : '';
			piece = `${shown > 0 ? '\n\n' : ''}[offset ${offsetOf(match)}]\n${above}${text.slice(passage.start, passage.end)}`;
		}
		bytes += jsonBytes(piece) + MATCH_BYTES;
		if (body.length + piece.length > room.chars || bytes > room.bytes) break;
		body += piece;
		end = Math.max(end, passage.end);
		shown++;
	}
	return { body, shown };
}

/** The text around the first matches, each passage under its offset and heading. It shows at least one, if there is one. */
export async function passagesOf(
	text: string,
	all: readonly Span[],
	room: Room
): Promise<{ body: string; shown: number }> {
	const matches = all.slice(0, MAX_SHOWN_MATCHES);
	if (!matches[0]) return { body: '', shown: 0 };
	const headings = await headingsOf(text, matches);
	for (const context of CONTEXTS) {
		const written = write(text, matches, headings, context, room);
		if (written.shown > 0) return written;
	}
	const { start } = matches[0];
	return { body: text.slice(start, textPageEnd(text, start, { ...room, bytes: room.bytes - MATCH_BYTES })), shown: 1 };
}
