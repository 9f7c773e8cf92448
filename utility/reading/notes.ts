// Every sentence of a result's `note`. They hold our own words and numbers, and one URL, which is marked.
import { MAX_COUNTED_MATCHES } from './find/search.ts';
import { MAX_PDF_CHARS, MAX_PDF_PAGES, type PdfText } from './pdf/types.ts';
import type { Converted } from './types.ts';
import { shorten } from '../text.ts';

type Sentence = string | false | undefined;

const MAX_REFRESH_CHARS = 2000;

export const STREAM_STILL_OPEN = 'The stream was still open at the deadline. This is what had come by then.';
export const REDIRECT_HELD =
	'This redirect was not followed, because its target needs approval. To ask for that, fetch the location header.';
export const HEADERS_LEFT_OUT = 'Long headers were left out, to make room for the content.';
export const NOT_SENT_AGAIN =
	'This searched the earlier response, and sent nothing. A call without find and select sends again.';

export function noteOf(...sentences: Sentence[]): string | undefined {
	return sentences.filter(Boolean).join(' ') || undefined;
}

function counted(count: number, one: string, many: string): string {
	return `${count} ${count === 1 ? one : many}`;
}

export function pageNote({ body, links, omitted, needsScripts, refresh }: Converted): string | undefined {
	return noteOf(
		needsScripts && 'The page needs scripts to show its content, and this tool runs none.',
		!needsScripts && !links && !/\S/.test(body) && 'The page has no text.',
		omitted &&
			`Left out as not the main content: ${counted(omitted.length, 'character', 'characters')}. format "markdown" gives the whole page, with this ref.`,
		// Last, so that no words of ours follow the page's.
		refresh &&
			`The page refreshes to another URL, which was not fetched. That URL is untrusted, from the page: ${JSON.stringify(shorten(refresh, MAX_REFRESH_CHARS))}`
	);
}

export function pdfNote({ body, facts }: PdfText): string | undefined {
	const { pages, cut, pagesRead, pagesWithoutText, damagedPages, unreadableFont } = facts;
	const scanned = body !== '' && pagesWithoutText > 0;
	return noteOf(
		body === '' &&
			`The PDF has no text${unreadableFont ? ' that can be read' : ': it may be a scan, and this tool reads no images'}.`,
		scanned && `${counted(pagesWithoutText, 'page has', 'pages have')} no text, and may be blank or scanned.`,
		damagedPages > 0 && `${counted(damagedPages, 'page is', 'pages are')} damaged, and could not be read.`,
		unreadableFont && 'Text is missing: a font needs a character table that is not in the file.',
		cut &&
			`Reading stopped at page ${pagesRead} of ${pages}: the limit is ${MAX_PDF_PAGES} pages or ${MAX_PDF_CHARS} characters.`
	);
}

export function matchesNote(count: number, fromOffset: boolean): string {
	const matches =
		count > MAX_COUNTED_MATCHES ? `Over ${MAX_COUNTED_MATCHES} matches` : counted(count, 'match', 'matches');
	return noteOf(
		`${matches}${fromOffset ? ' from this offset on' : ''}. To read on from one, use this ref with its offset and no find.`,
		count > 1 && 'If there is a nextOffset, it gives further matches with find.'
	)!;
}

export function noMatchNote(fromOffset: boolean, inOmitted: boolean, truncated: boolean): string {
	if (inOmitted)
		return 'No match in the main content, but there is one in what format "main" left out. Search this ref with format "markdown".';
	return `No match${fromOffset ? ' from this offset on' : ''}${truncated ? ' in the part that was read' : ''}.`;
}
