import { characterStart, jsonBytes, linkChars, linkPage, textPageEnd } from '../reading/paging.ts';
import type { Link } from '../reading/types.ts';
import { shorten } from '../text.ts';
import type { FetchedDocument } from './document.ts';
import { invalid } from './errors.ts';

export interface HttpFetchResult {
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
}

export interface Window {
	offset: number;
	maxChars: number;
	/** For the whole result, as JSON. */
	maxResultBytes: number | undefined;
}

/** Reserved before it is known whether there is a next page. */
const NEXT_OFFSET_BYTES = jsonBytes({ nextOffset: Number.MAX_SAFE_INTEGER });
/** What a result keeps for content, so that a server cannot crowd it out with headers. */
const CONTENT_SHARE = 0.25;

export function totalChars({ body, links }: FetchedDocument): number {
	return links ? links.reduce((sum, link) => sum + linkChars(link), 0) : body.length;
}

/** Gives up the longest of headers, title and URL until the rest fits. Returns the bytes that it then takes. */
function shed(result: HttpFetchResult, maxBytes: number): number {
	let bytes = jsonBytes(result);
	if (bytes <= maxBytes) return bytes;
	result.headers = { ...result.headers };
	const parts = Object.entries(result.headers).map(([name, value]) => ({
		size: jsonBytes(name) + jsonBytes(value) + 1,
		drop: (): unknown => delete result.headers[name],
	}));
	for (const key of ['title', 'finalUrl'] as const) {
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
	return jsonBytes(result);
}

/** The part of a document that starts at the window's offset and fits its limits. */
export function resultOf(document: FetchedDocument, { offset, maxChars, maxResultBytes }: Window): HttpFetchResult {
	const { status, headers, finalUrl, contentType, truncated, title, body, links } = document;
	const total = totalChars(document);
	if (offset > total) throw invalid('offset', `is past the end, which is at ${total}`);
	const result: HttpFetchResult = {
		status,
		headers,
		finalUrl,
		contentType,
		source: 'external',
		truncated,
		totalChars: total,
		body: '',
	};
	if (title !== undefined) result.title = title;
	if (links) result.links = [];

	const room = { chars: maxChars, bytes: Infinity };
	if (maxResultBytes !== undefined) {
		const available = maxResultBytes - NEXT_OFFSET_BYTES;
		room.bytes = available - shed(result, available - Math.min(available * CONTENT_SHARE, total * 6));
	}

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
	if (end < total) result.nextOffset = end;
	return result;
}
