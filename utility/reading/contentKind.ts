import { isHtml, isTextual, type MediaType } from './mediaType.ts';

export type ContentKind = 'html' | 'pdf' | 'office' | 'gzip' | 'text' | 'binary';

/** How much of a body decides what it is. */
export const SNIFFED_BYTES = 1445;

/** Servers give `video/mp2t` to TypeScript and `mpegurl` to playlists, so those two are looked at. */
const NEVER_TEXT = /^(?:image|audio|video|font)\/(?!mp2t$|(?:x-)?mpegurl$)|^application\/(?:x-)?wasm$/;
const PDF_TYPE = /^application\/(?:x-)?pdf$/;
const OFFICE_TYPE =
	/^application\/vnd\.(?:openxmlformats-officedocument\.(?:wordprocessing|spreadsheet|presentation)ml\.|ms-(?:word|excel|powerpoint)\.\w+\.macroenabled\.|oasis\.opendocument\.(?:text|spreadsheet|presentation|graphics))/;
const NO_TYPE = /^(?:unknown|application)\/unknown$/;
const STREAM_TYPE = /^text\/event-stream$|^application\/(?:x-)?(?:ndjson|jsonl|jsonlines|json-seq|stream\+json)$/;

// These read the bytes as Latin-1, where the first three are UTF-8's byte order mark.
const PDF_START = /^(?:\xef\xbb\xbf)?\s*%PDF-\d/;
const HTML_DOCUMENT = /^(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|html)[\s>]/i;
// https://mimesniff.spec.whatwg.org/#identifying-a-resource-with-an-unknown-mime-type
const HTML_TAG =
	/^(?:\xef\xbb\xbf)?\s*<(?:!--|(?:head|script|iframe|h1|div|font|table|a|style|title|meta|b|body|br|p)[\s>/])/i;
/** The names in a zip archive are not compressed, and nor is the type that OpenDocument starts with. */
const OFFICE_PART =
	/\[Content_Types\]\.xml|_rels[/\\]|docProps[/\\]|customXml[/\\]|word[/\\]|xl[/\\]|ppt[/\\]|mimetypeapplication\/vnd\.oasis\./;
const ZIP_FIRST_NAME = { start: 30, end: 60 };
const JSON_START = /^(?:\xef\xbb\xbf)?\s*(?=[[{"])/;
const JSON_MEMBER = /^(?:\[\s*)*(?:\{\s*"[^"]*"\s*:|\[\s*(?:"|(?:-?[\d.]+|true|false|null|\{\}|\[\])\s*,))/;
const TEXT_CONTROLS = new Set([0x09, 0x0a, 0x0c, 0x0d, 0x1b]);

// https://mimesniff.spec.whatwg.org/#rules-for-text-or-binary
function looksBinary(start: Buffer, charset: string | undefined): boolean {
	const mark = start.toString('hex', 0, 2);
	if (mark === 'feff' || mark === 'fffe' || /^utf-16/i.test(charset ?? '')) return false;
	return start.subarray(0, SNIFFED_BYTES).some((byte) => byte < 0x20 && !TEXT_CONTROLS.has(byte));
}

/** Many servers call everything HTML. A page can start with a bracket too, but it does not go on and end as JSON does. */
function looksLikeJson(bytes: Buffer): boolean {
	const start = bytes.toString('latin1', 0, SNIFFED_BYTES);
	const text = start.slice(JSON_START.exec(start)?.[0].length ?? start.length);
	if (text === '') return false;
	if (JSON_MEMBER.test(text)) return !/<\/\w+>\s*$/.test(bytes.toString('latin1', Math.max(0, bytes.length - 32)));
	return /^"(?:[^"\\]|\\.)*"\s*$/.test(text);
}

/** Its first bytes outweigh any type. Too few of them are given the benefit of the doubt. */
function packedKind(start: Buffer): ContentKind | undefined {
	const mark = start.toString('hex', 0, 4);
	if (mark.startsWith('1f8b') || mark === '1f') return 'gzip';
	if (mark !== '504b0304') return undefined;
	const name = start.toString('latin1', ZIP_FIRST_NAME.start, ZIP_FIRST_NAME.end);
	return start.length < ZIP_FIRST_NAME.end || name.search(OFFICE_PART) === 0 ? 'office' : undefined;
}

/** Whether the type alone is reason to leave a body unread. */
export function isNeverText(essence: string | null): boolean {
	return essence !== null && NEVER_TEXT.test(essence) && !isTextual(essence);
}

/** A type whose body may never end, and is of use before it does. */
export function isStream(essence: string | null): boolean {
	return essence !== null && STREAM_TYPE.test(essence);
}

export function isJsonLines(essence: string | null): boolean {
	return isStream(essence) && essence !== 'text/event-stream';
}

/** What a body is, from its type and its first bytes. */
export function kindOf({ essence, charset }: MediaType, start: Buffer): ContentKind {
	const packed = packedKind(start);
	if (packed) return packed;
	if (essence !== null && isTextual(essence)) {
		if (start[0] === 0x25 && PDF_START.test(start.toString('latin1', 0, 8))) return 'pdf';
		return isHtml(essence) && !looksLikeJson(start) ? 'html' : 'text';
	}
	const text = start.toString('latin1', 0, SNIFFED_BYTES);
	if (PDF_START.test(text)) return 'pdf';
	// A sign-in page often comes in place of a file.
	if (essence !== null && PDF_TYPE.test(essence)) return HTML_DOCUMENT.test(text) ? 'html' : 'pdf';
	if (looksBinary(start, charset)) return OFFICE_TYPE.test(essence ?? '') ? 'office' : 'binary';
	// A README can start with a tag, so one tag makes HTML only where the server has said nothing.
	const untyped = essence === null || NO_TYPE.test(essence);
	return HTML_DOCUMENT.test(text) || (untyped && HTML_TAG.test(text)) ? 'html' : 'text';
}
