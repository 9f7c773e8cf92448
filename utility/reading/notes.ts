// Every sentence of a result's `note`. They hold our own words and numbers, and a URL or names of sheets, which are marked.
import { MAX_COUNTED_MATCHES } from './find/search.ts';
import type { Slip } from './json/types.ts';
import type { Gap, OfficeText } from './office/types.ts';
import { MAX_PDF_PAGES, type PdfText } from './pdf/types.ts';
import { MAX_DOCUMENT_CHARS } from './process/limits.ts';
import type { Converted } from './types.ts';
import { shorten } from '../text.ts';

type Sentence = string | false | undefined;

const MAX_REFRESH_CHARS = 2000;
const MAX_KEY_CHARS = 64;
const MAX_SHEET_NAMES_CHARS = 500;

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
	const { pages, cut, pagesRead, pagesWithoutText, damagedPages, unreadAnnotations, hiddenLayers, unsureLayers } =
		facts;
	const scanned = body !== '' && pagesWithoutText > 0;
	return noteOf(
		body === '' && 'The PDF has no text: it may be a scan, and this tool reads no images.',
		scanned && `${counted(pagesWithoutText, 'page has', 'pages have')} no text, and may be blank or scanned.`,
		damagedPages > 0 && `${counted(damagedPages, 'page is', 'pages are')} damaged, and could not be read.`,
		unreadAnnotations && 'Some form fields or links could not be read.',
		hiddenLayers && 'Text on layers that are switched off is left out.',
		unsureLayers && 'Some of this text may be on a layer that is switched off.',
		cut &&
			`Reading stopped at page ${pagesRead} of ${pages}: the limit is ${MAX_PDF_PAGES} pages or ${MAX_DOCUMENT_CHARS} characters.`
	);
}

const OFFICE_GAPS: Record<Gap, (count: number) => string> = {
	damagedPart: (count) =>
		`${counted(count, 'part of the file is', 'parts of the file are')} damaged, so some content or formatting is missing.`,
	damagedCell: (count) => `${counted(count, 'cell is', 'cells are')} damaged, and marked as unreadable.`,
	uncomputed: (count) =>
		`${counted(count, 'cell shows its formula', 'cells show their formulas')}, since the file holds no result.`,
	staleResult: () =>
		'The workbook asks to be computed on opening, so the stored results of its formulas may be out of date.',
	unknownFormat: (count) =>
		`${counted(count, 'cell has', 'cells have')} a number format that was not understood, so a unit or a date may be missing.`,
	conditionalFormat: () => 'Conditional formats, which can strike out cells or change their units, are not applied.',
	hiddenMarked: () => 'What is marked as hidden is not seen on opening the file.',
	hiddenText: () => 'Hidden text is left out.',
	trackedChange: () => 'Tracked changes are shown as accepted.',
	emptyField: (count) => `${counted(count, 'field is', 'fields are')} left out, since the file holds no result.`,
	unknownSymbol: () => 'Some symbols of a special font are shown as U+FFFD.',
	unknownNumbering: () => 'Some lists are numbered in digits here, and in words or other signs in the file.',
	image: (count) => `${counted(count, 'image is', 'images are')} left out.`,
	chart: (count) => `${counted(count, 'chart is', 'charts are')} left out, apart from any title.`,
	object: (count) =>
		`${counted(count, 'embedded object or form control is', 'embedded objects or form controls are')} left out.`,
};

/** @param droppedNames The names of the sheets that had no room, scrubbed. */
export function officeNote(
	{ body, links, lossy, gaps, cut, droppedSheets }: OfficeText,
	droppedNames: string
): string | undefined {
	return noteOf(
		!links && body === '' && 'The file has no text, and this tool reads no images.',
		...Object.entries(OFFICE_GAPS).map(([gap, sentence]) => gap in gaps && sentence(gaps[gap as Gap]!)),
		lossy && 'The file is too large to be given whole.',
		cut && `Reading stopped after row ${cut.row} of ${cut.lastRow} in sheet ${cut.sheet}.`,
		// Last, so that no words of ours follow the file's.
		droppedSheets.length > 0 &&
			`${counted(droppedSheets.length, 'later sheet is', 'later sheets are')} left out. The names are untrusted, from the file: ${JSON.stringify(shorten(droppedNames, MAX_SHEET_NAMES_CHARS))}`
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

/** A `key` is from the expression. `closest` is from the data, and is a few letters from it. */
function slipNote(slip: Slip): string {
	const key = 'key' in slip ? shorten(slip.key, MAX_KEY_CHARS) : '';
	const quoted = JSON.stringify(key);
	switch (slip.kind) {
		case 'missingKey':
			return `Nothing there has the key ${quoted}${slip.closest ? `; the closest is "${slip.closest}"` : ''}.`;
		case 'keyForText':
			return `${quoted} was read as a key, which nothing there has. A string is written in single quotes, and a number in backticks.`;
		case 'keyOfList':
			return `The key ${quoted} was asked of a list. Write [] before it to ask each item.`;
		case 'notList':
			return `An index was applied to a value of type ${slip.type}. For one item of a filtered list, write | [0].`;
		case 'types':
			return `It compares ${slip.types.join(' with ')}, and different types never match. A string is written '7', other values like \`7\`; to_number() converts, and contains() looks in a list.`;
		case 'textOrder':
			return `It orders ${slip.texts} that are strings, so by their characters and not their value.${slip.texts === 'numbers' ? ' Use to_number().' : ''}`;
		case 'constant':
			return 'A literal stands where a key or a comparison belongs, so it is the same for every item. A key takes no single quotes, and each side of || needs its own comparison.';
		case 'truthy':
			return 'A filter takes 0, "0" and "false" as true. Compare the value instead.';
		case 'nearMatch':
			return 'A string matched nothing, but would apart from case, accents, spaces or the form of a number.';
		case 'notNumber':
			return 'to_number() gave null for amounts with a separator, a currency or a unit, so they do not count. Use replace() first.';
		case 'countsLists':
			return 'length() counted lists, not the items in them. Add [] to flatten them.';
		case 'countsKeys':
			return "length() counted an object's keys, not the items of a list. Give it the list, or write | length(@).";
	}
}

export function slipsNote(slips: readonly Slip[]): string {
	return ['This may not be the answer: select most likely has a slip.', ...slips.map(slipNote)].join(' ');
}

export function morePagesNote(total: number | undefined): string {
	return `select saw only one page of the list: the response says that more pages follow${total ? `, with a total of ${total}` : ''}.`;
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
