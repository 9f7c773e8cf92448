import { characterStart, jsonBytes, linkChars, linkPage, textPageEnd, type Room } from './paging.ts';
import type { Link } from './types.ts';
import { shorten } from '../text.ts';
import type { Document, View } from './response.ts';
import { invalid } from '../httpFetchError.ts';
import { HEADERS_LEFT_OUT, noteOf } from './notes.ts';

export interface HttpFetchResult {
	/** Reads this response again, in any view and without a request. */
	ref: string;
	status: number;
	/** Named in lower case, with cookie values masked. */
	headers: Record<string, string>;
	finalUrl: string;
	/** In lower case, without parameters. */
	contentType: string | null;
	/** Marks the rest as text from outside. */
	source: 'external';
	/** Content was lost. That another page follows is said by `nextOffset`. */
	truncated: boolean;
	totalChars: number;
	nextOffset?: number;
	title?: string;
	body: string;
	links?: Link[];
	/** The keys, types and list lengths of JSON that does not fit in one result, or in which `select` found nothing. */
	shape?: string;
	/** With `find`: where each match that is shown starts. */
	matches?: { offset: number }[];
	/** What the reader should know about this result, in our own words. */
	note?: string;
}

export type Window = Pick<View, 'offset' | 'maxChars' | 'maxResultBytes'>;

/** Reserved before it is known whether there is a next page. */
const NEXT_OFFSET_BYTES = jsonBytes({ nextOffset: Number.MAX_SAFE_INTEGER });
/** Headers, title, URL and note give way to content when they take more than a quarter of a result and this much. */
const USUAL_FRAME_BYTES = 8192;
const SHORT_NOTE_CHARS = 300;

export function totalChars({ body, links }: Document): number {
	return links ? links.reduce((sum, link) => sum + linkChars(link), 0) : body.length;
}

/** Gives up the longest of headers, title, URL and shape, and last the end of the note, until the rest fits. */
function shed(result: HttpFetchResult, maxBytes: number): void {
	let bytes = jsonBytes(result);
	if (bytes <= maxBytes) return;
	bytes += jsonBytes({ note: HEADERS_LEFT_OUT });
	const headers = Object.entries(result.headers);
	const parts = headers.map(([name, value]) => ({
		size: jsonBytes(name) + jsonBytes(value) + 1,
		drop: (): unknown => delete result.headers[name],
	}));
	for (const key of ['title', 'finalUrl', 'shape'] as const) {
		const text = result[key] ?? '';
		const short = shorten(text, 60);
		if (short !== text) parts.push({ size: jsonBytes(text) - jsonBytes(short), drop: () => (result[key] = short) });
	}
	for (const { size, drop } of parts.sort((a, b) => b.size - a.size)) {
		if (bytes <= maxBytes) break;
		drop();
		bytes -= size;
		result.truncated = true;
	}
	if (bytes > maxBytes && result.note) result.note = shorten(result.note, SHORT_NOTE_CHARS);
	if (Object.keys(result.headers).length < headers.length) result.note = noteOf(HEADERS_LEFT_OUT, result.note);
}

/** The room for content in a result that has all else. `wanted` gives the bytes that the content could use. */
export function makeRoom(result: HttpFetchResult, window: Window, wanted: (most: number) => number): Room {
	if (window.maxResultBytes === undefined) return { chars: window.maxChars, bytes: Infinity };
	const available = window.maxResultBytes - NEXT_OFFSET_BYTES;
	const frame = Math.min(Math.max(USUAL_FRAME_BYTES, available * 0.25), available * 0.75);
	const bytes = jsonBytes(result);
	if (bytes <= frame) return { chars: window.maxChars, bytes: available - bytes };
	shed(result, Math.max(frame, available - wanted(available)));
	return { chars: window.maxChars, bytes: available - jsonBytes(result) };
}

/** A result without its content. */
export function emptyResult(document: Document, offset: number): HttpFetchResult {
	const { ref, status, headers, finalUrl, contentType, truncated, title, links, note } = document;
	const total = totalChars(document);
	if (offset > total) throw invalid('offset', `is past the end, which is at ${total}`);
	const result: HttpFetchResult = {
		ref,
		status,
		// The caller may change what it is given.
		headers: { ...headers },
		finalUrl,
		contentType,
		source: 'external',
		truncated,
		totalChars: total,
		body: '',
	};
	if (title !== undefined) result.title = title;
	if (links) result.links = [];
	if (note !== undefined) result.note = note;
	return result;
}

/** The part of a document that starts at the window's offset and fits its limits. */
export function resultOf(document: Document, window: Window, shape?: string): HttpFetchResult {
	const { body, links } = document;
	const { offset, maxChars } = window;
	const result = emptyResult(document, offset);
	if (shape) result.shape = shape;
	const room = makeRoom(result, window, (most) =>
		links ? result.totalChars * 6 : jsonBytes(body.slice(offset, offset + Math.min(most, maxChars)))
	);

	let end: number;
	if (links) {
		const page = linkPage(links, offset, room);
		result.links = page.links;
		result.truncated ||= page.lost;
		end = page.end;
	} else {
		const start = characterStart(body, offset);
		end = textPageEnd(body, start, room);
		result.body = body.slice(start, end);
	}
	if (end < result.totalChars) result.nextOffset = end;
	return result;
}
