import type { Link } from './types.ts';

export interface Room {
	chars: number;
	/** As UTF-8 inside JSON. */
	bytes: number;
}

/** The most bytes that one UTF-16 unit takes in JSON, as `\u0000`. */
const MAX_UNIT_BYTES = 6;
const SHORT_ESCAPES = new Set([0x08, 0x09, 0x0a, 0x0c, 0x0d, 0x22, 0x5c]);

export function jsonBytes(value: unknown): number {
	return Buffer.byteLength(JSON.stringify(value));
}

function jsonBytesOfCodePoint(code: number): number {
	if (code < 0x80) {
		if (SHORT_ESCAPES.has(code)) return 2;
		return code < 0x20 ? MAX_UNIT_BYTES : 1;
	}
	if (code < 0x800) return 2;
	if (code >= 0xd800 && code <= 0xdfff) return MAX_UNIT_BYTES;
	return code > 0xffff ? 4 : 3;
}

/** Moves an index that falls inside a surrogate pair to the pair's start. */
export function characterStart(text: string, index: number): number {
	return index > 0 && (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

/** Where the page that starts at `start` ends. It splits no character, and holds at least one. */
export function textPageEnd(text: string, start: number, room: Room): number {
	const limit = characterStart(text, Math.min(text.length, start + room.chars));
	let end = start;
	if ((limit - start) * MAX_UNIT_BYTES <= room.bytes) end = limit;
	for (let bytes = 0; end < limit;) {
		const code = text.codePointAt(end)!;
		bytes += jsonBytesOfCodePoint(code);
		if (bytes > room.bytes) break;
		end += code > 0xffff ? 2 : 1;
	}
	if (end > start || start >= text.length) return end;
	return start + (text.codePointAt(start)! > 0xffff ? 2 : 1);
}

export function linkChars({ text, href }: Link): number {
	return text.length + href.length;
}

/** Links page by the characters that they hold, and always whole. One that no page could hold is `lost`. */
export function linkPage(
	all: readonly Link[],
	offset: number,
	room: Room
): { links: Link[]; end: number; lost: boolean } {
	const page = { links: [] as Link[], end: 0, lost: false };
	let chars = 0;
	let bytes = 0;
	for (const link of all) {
		const length = linkChars(link);
		const size = jsonBytes(link) + 1;
		if (page.end + length > offset) {
			if (length > room.chars || size > room.bytes) page.lost = true;
			else if ((chars += length) > room.chars || (bytes += size) > room.bytes) break;
			else page.links.push(link);
		}
		page.end += length;
	}
	return page;
}
