import { MATCH_BYTES, MAX_SHOWN_MATCHES, offsetOf, passagesOf } from './find/passages.ts';
import { search, searchLinks, type LinkMatch } from './find/search.ts';
import { jsonBytes, linkChars, type Room } from './paging.ts';
import type { Document } from './response.ts';
import { matchesNote, noMatchNote, noteOf } from './notes.ts';
import { emptyResult, makeRoom, type HttpFetchResult, type Window } from './result.ts';

/** Gives how many matches it has dealt with: at least one, even where no result could hold that link. */
function showLinks(result: HttpFetchResult, matches: readonly LinkMatch[], { chars, bytes }: Room): number {
	result.links = [];
	for (const { link } of matches.slice(0, MAX_SHOWN_MATCHES)) {
		if ((chars -= linkChars(link)) < 0 || (bytes -= jsonBytes(link) + 1 + MATCH_BYTES) < 0) break;
		result.links.push(link);
	}
	result.truncated ||= result.links.length === 0;
	return Math.max(1, result.links.length);
}

/** The matches from the window's offset on, as many as fit its limits. `remark` is added to the note. */
export async function findResult(
	document: Document,
	find: string,
	window: Window,
	remark?: string
): Promise<{ result: HttpFetchResult; matchAtStart: boolean }> {
	const { body, links, layout, omitted, truncated } = document;
	const { offset } = window;
	const result = emptyResult(document, offset);
	const inLinks = links && (await searchLinks(links, find, offset));
	const matches = inLinks ?? (await search(body, find, offset, layout));
	const inOmitted = matches.length === 0 && offset === 0 && (await search(omitted ?? '', find, 0)).length > 0;
	const outcome =
		matches.length > 0 ? matchesNote(matches.length, offset > 0) : noMatchNote(offset > 0, inOmitted, truncated);
	result.note = noteOf(outcome, remark, document.note);
	result.matches = [];

	const room = makeRoom(result, window, () => Math.min(matches.length * 1000, window.maxChars * 6));
	if (matches.length === 0) return { result, matchAtStart: false };
	let shown: number;
	if (inLinks) shown = showLinks(result, inLinks, room);
	else ({ body: result.body, shown } = await passagesOf(body, matches, room, layout));
	result.matches = matches.slice(0, shown).map((match) => ({ offset: offsetOf(match) }));
	if (matches[shown]) result.nextOffset = matches[shown]!.start;
	return { result, matchAtStart: matches[0]?.start === 0 };
}
