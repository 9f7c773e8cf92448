import { unescape } from 'node:querystring';
import { TimeSlice } from '../../timeSlice.ts';
import { characterStart, linkChars } from '../paging.ts';
import type { Link } from '../types.ts';
import { Folder, foldText } from './fold.ts';
import { Matcher, type Span } from './matcher.ts';
import { ANY_TEXT, SyntaxReader, type Layout } from './syntax.ts';

export { layoutOf, type Layout } from './syntax.ts';
export type { Span } from './matcher.ts';

export const MAX_FIND_CHARS = 500;
/** Counting stops here. */
export const MAX_COUNTED_MATCHES = 1000;
/** Read between two looks at the clock. */
const PIECE_CHARS = 8192;

/** One pass over the text: as it is written or, with a `layout`, as a reader sees it. */
async function scan(text: string, find: string, from: number, slice: TimeSlice, layout?: Layout): Promise<Span[]> {
	const unspacedAfter = layout?.json ? ':' : undefined;
	const needle = foldText(find, unspacedAfter);
	const matcher = new Matcher(needle || find);
	const folder = new Folder(unspacedAfter);
	// A search for nothing but what folding removes, such as a soft hyphen, is for that very thing.
	const fold = (code: number): string => (needle ? folder.fold(code) : String.fromCodePoint(code));
	const syntax = layout && new SyntaxReader(layout, needle);

	const readPiece = (start: number): number => {
		const end = Math.min(text.length, start + PIECE_CHARS);
		let at = start;
		while (at < end) {
			const code = text.codePointAt(at)!;
			const token = syntax?.read(text, at, code);
			const next = at + (token?.length ?? (code > 0xffff ? 2 : 1));
			if (at >= from) {
				if (!token) matcher.add(fold(code), at, next);
				else for (const character of token.meaning) matcher.add(fold(character.codePointAt(0)!), at, next);
			}
			at = next;
		}
		return at;
	};
	// Syntax is read from the start, since what a character means depends on whether code is open.
	for (let at = syntax ? 0 : from; at < text.length && matcher.found.length <= MAX_COUNTED_MATCHES;) {
		at = readPiece(at);
		if (slice.expired) await slice.yield();
	}
	return matcher.found;
}

/** Where `find` occurs from `from` on, in the text as written or as read. The positions are the text's own. */
export async function search(text: string, find: string, from: number, layout = ANY_TEXT): Promise<Span[]> {
	const slice = new TimeSlice();
	const start = characterStart(text, from);
	const written = await scan(text, find, start, slice);
	const read = await scan(text, find, start, slice, layout);
	const found: Span[] = [];
	for (const span of [...written, ...read].sort((a, b) => a.start - b.start)) {
		if (span.start >= (found.at(-1)?.end ?? 0)) found.push(span);
	}
	return found.slice(0, MAX_COUNTED_MATCHES + 1);
}

export interface LinkMatch extends Span {
	link: Link;
}

/** Each link whose text or URL holds `find`, where the `links` format has it. */
export async function searchLinks(links: readonly Link[], find: string, from: number): Promise<LinkMatch[]> {
	const slice = new TimeSlice();
	const found: LinkMatch[] = [];
	let end = 0;
	for (const link of links) {
		const start = end;
		end += linkChars(link);
		if (start < from) continue;
		const text = [link.text, link.text.replace(/~~|(?<=\p{L})[_^]/gu, ''), link.href, unescape(link.href)].join('\0');
		if ((await scan(text, find, 0, slice)).length > 0) found.push({ start, end, link });
	}
	return found;
}
