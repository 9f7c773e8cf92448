import { EntryError } from './hostRules.ts';

/** Each segment is the text between its stars. */
type Segments = readonly (readonly string[] | typeof ANY_DEPTH)[];

export interface PathPattern {
	exact: Segments;
	loose: Segments;
}

const ANY_DEPTH = '**';
const SLASH = /[/\\]/;
const ESCAPE = /%([\da-f]{2})/gi;
/** Decoded, these move a request to another path on some server: a slash, a control, or an escape once more. */
const MOVES = /[/\\\p{Cc}]|%(?:[\da-f]{2}|u[\da-f]{4})|^\s*\.[.\s]*(?:[;?#]|$)/iu;
/** Decoded, these are cut from a segment by some server, or end the path there. */
const IS_CUT = /[;?#]|^$|^\s|[.\s]$/;

/** A segment as the most liberal server reads it, or undefined where it is not UTF-8. */
function decoded(segment: string): string | undefined {
	try {
		return segment.includes('%') ? decodeURIComponent(segment).normalize('NFKC') : segment;
	} catch {
		return undefined;
	}
}

function moves(segment: string): boolean {
	return MOVES.test(decoded(segment) ?? '/');
}

/** Whether servers disagree on where this path leads. */
export function isAmbiguous(path: string): boolean {
	return path.split('/').some(moves);
}

/** Each escape as one private character, so that its case does not count and no star can end inside it. */
function units(segment: string): string {
	if (!segment.includes('%')) return segment;
	return segment.replace(ESCAPE, (_, hex: string) => String.fromCharCode(0xe000 + parseInt(hex, 16)));
}

/** Each segment as a server reads it that decodes and ignores case. */
function looseTexts(path: string): string[] {
	return path.split('/').map((segment) => (decoded(segment) ?? segment).toUpperCase());
}

function trimmed(segment: string): string {
	let end = segment.length;
	while (end > 0 && /[.\s]/.test(segment[end - 1]!)) end--;
	return segment.slice(0, end).trimStart();
}

/** What is left of a decoded segment on the server that cuts most. */
const withoutEnd = (segment: string): string => trimmed(segment.replace(/[;?#].*/s, ''));

const atStars = (segment: string): Segments[number] => (segment === ANY_DEPTH ? ANY_DEPTH : segment.split('*'));

export function parsePathPattern(text: string): PathPattern {
	if (!text.startsWith('/')) throw new EntryError('does not start with /');
	if (/[?#]/.test(text)) throw new EntryError('has a query or a fragment, and only the path is matched');
	if (/[\\\p{C}]|\s$/u.test(text)) throw new EntryError('holds a backslash, an invisible character or a final space');
	const written = text.split('/');
	if (written.some((segment) => /^(?:\.|%2e){1,2}$/i.test(segment))) throw new EntryError('has a . or .. segment');
	if (written.some((segment) => segment !== ANY_DEPTH && segment.includes(ANY_DEPTH))) {
		throw new EntryError('has ** inside a segment: write it alone, as in /docs/**/*.pdf');
	}
	const path = new URL(`http://host${text}`).pathname;
	const loose = looseTexts(path).join('/').split(SLASH).map(withoutEnd);
	return { exact: path.split('/').slice(1).map(units).map(atStars), loose: loose.filter(Boolean).map(atStars) };
}

function globMatches(parts: readonly string[], text: string): boolean {
	if (parts.length === 1) return parts[0] === text;
	if (!text.startsWith(parts[0]!)) return false;
	let position = parts[0]!.length;
	for (const part of parts.slice(1, -1)) {
		position = text.indexOf(part, position);
		if (position === -1) return false;
		position += part.length;
	}
	return text.slice(position).endsWith(parts.at(-1)!);
}

/** One segment of a request's path. */
interface Segment {
	/** It matches a part of a pattern when one of these does. */
	texts: readonly string[];
	/** What may match it beside its own spelling: any star, a last part that is all stars, a last `**`, or nothing. */
	stars: 'any' | 'last' | 'rest' | 'none';
	/** Whether a server may drop it. */
	optional?: boolean;
}

function fits(part: Segments[number], { texts, stars }: Segment, last: boolean): boolean {
	if (part === ANY_DEPTH) return stars === 'any' || (last && stars !== 'none');
	const trusted = part.length === 1 || stars === 'any' || (last && stars === 'last' && part.join('') === '');
	return trusted && texts.some((text) => globMatches(part, text));
}

/** Follows every way through the pattern at once, so the time is the product of the two lengths at most. */
function matches(pattern: Segments, segments: readonly Segment[]): boolean {
	let reached = [true];
	for (const { optional = false } of segments) reached.push(optional && reached.at(-1)!);
	for (let position = 0; position < pattern.length; position++) {
		const part = pattern[position]!;
		const deep = part === ANY_DEPTH;
		const next = [deep && reached[0]!];
		for (let index = 0; index < segments.length; index++) {
			const segment = segments[index]!;
			const passed = (deep && reached[index + 1]!) || (segment.optional === true && next[index]!);
			next.push(passed || ((deep ? next : reached)[index]! && fits(part, segment, position === pattern.length - 1)));
		}
		if (!next.includes(true)) return false;
		reached = next;
	}
	return reached.at(-1)!;
}

function starsFor(segment: string): Segment['stars'] {
	if (moves(segment)) return 'none';
	const text = decoded(segment)!;
	if (!IS_CUT.test(text)) return 'any';
	return withoutEnd(text) === '' ? 'rest' : 'last';
}

/** Tests patterns that admit: every server must read the path, as it goes on the wire, as one that matches. */
export function surelyMatches(path: string): (pattern: PathPattern) => boolean {
	const written = path.split('/').slice(1);
	const segments = written.map((segment) => ({ texts: [units(segment)], stars: starsFor(segment) }));
	return ({ exact }) => matches(exact, segments);
}

function looseSegment(text: string): Segment {
	const cut = withoutEnd(text);
	return { texts: [trimmed(text), cut], stars: 'any', optional: cut === '' };
}

/** Tests patterns that hold a request back: it is enough that some server may read the path as one that matches. */
export function possiblyMatches(path: string): (pattern: PathPattern) => boolean {
	const texts = looseTexts(path).slice(1);
	const end = texts.findIndex((text) => /[?#]/.test(text)) + 1;
	// A server that decodes first may find an earlier end to the path, and more slashes in it.
	const readings = (end > 0 ? [texts, texts.slice(0, end)] : [texts])
		.flatMap((each) => (each.some((text) => SLASH.test(text)) ? [each, each.join('/').split(SLASH)] : [each]))
		.map((each) => each.map(looseSegment));
	const surely = surelyMatches(path);
	return (pattern) => surely(pattern) || readings.some((segments) => matches(pattern.loose, segments));
}
