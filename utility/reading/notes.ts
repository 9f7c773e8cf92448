// Every sentence of a result's `note`. They hold our own words and numbers, and one URL, which is marked.
import { MAX_COUNTED_MATCHES } from './find/search.ts';
import type { OfficeText } from './office/types.ts';
import { MAX_PDF_PAGES, type PdfText } from './pdf/types.ts';
import { MAX_DOCUMENT_CHARS } from './process/limits.ts';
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
export const UNDECODED = 'Some characters did not decode, and are shown as U+FFFD: the charset is missing or wrong.';
export const USE_SELECT =
	'This JSON does not fit in one result. To get just what you need, use select with this ref; shape shows what there is.';
export const SELECTED_NOTHING = 'select found nothing; shape shows what it looked at.';
export const NOT_SELECTED = 'The request did not succeed and select found nothing, so this is the whole reply.';

export function noteOf(...sentences: Sentence[]): string | undefined {
	return sentences.filter(Boolean).join(' ') || undefined;
}

function counted(count: number, one: string, many: string): string {
	return `${count} ${count === 1 ? one : many}`;
}

export function pageNote(page: Converted): string | undefined {
	const { body, links, omitted, omittedKinds, section, jsonLd, needsScripts, refresh } = page;
	const leftOut = [omitted && counted(omitted.length, 'character', 'characters'), omittedKinds?.join(', ')];
	return noteOf(
		needsScripts && 'The page needs scripts to show its content, and this tool runs none.',
		!needsScripts && !links && !/\S/.test(body) && 'The page has no text.',
		leftOut.some(Boolean) &&
			`Left out as not the main content: ${leftOut.filter(Boolean).join(', with ')}. format "markdown" gives the whole page, with this ref.`,
		section === 'omitted' && `The section that the URL's fragment names is in what format "main" left out.`,
		Boolean(jsonLd?.length) && 'The page has JSON-LD, which select reads.',
		// Last, so that no words of ours follow the page's.
		refresh &&
			`The page refreshes to another URL, which was not fetched. That URL is untrusted, from the page: ${JSON.stringify(shorten(refresh, MAX_REFRESH_CHARS))}`
	);
}

export function pdfNote({ body, facts }: PdfText): string | undefined {
	const { pages, cut, pagesRead, pagesWithoutText, damagedPages, unreadAnnotations } = facts;
	const scanned = body !== '' && pagesWithoutText > 0;
	return noteOf(
		body === '' && 'The PDF has no text: it may be a scan, and this tool reads no images.',
		scanned && `${counted(pagesWithoutText, 'page has', 'pages have')} no text, and may be blank or scanned.`,
		damagedPages > 0 && `${counted(damagedPages, 'page is', 'pages are')} damaged, and could not be read.`,
		unreadAnnotations && 'Some form fields or links could not be read.',
		cut &&
			`Reading stopped at page ${pagesRead} of ${pages}: the limit is ${MAX_PDF_PAGES} pages or ${MAX_DOCUMENT_CHARS} characters.`
	);
}

export function officeNote({ body, links, lossy, uncomputed = 0 }: OfficeText): string | undefined {
	return noteOf(
		!links && body === '' && 'The file has no text, and this tool reads no images.',
		uncomputed > 0 &&
			`${counted(uncomputed, 'cell shows its formula', 'cells show their formulas')}, since the file holds no result.`,
		lossy && 'The file is too large to be given whole.'
	);
}

export function sectionNote(offset: number): string {
	return `The section that the URL's fragment names starts at offset ${offset}.`;
}

export function jsonLdNote(skipped: number): string | undefined {
	return noteOf(
		skipped > 0 && `${counted(skipped, 'script of JSON-LD is', 'scripts of JSON-LD are')} not valid, and left out.`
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
