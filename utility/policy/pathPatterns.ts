import { EntryError } from './hostRules.ts';

/** Each segment is the text between its stars. */
type Segments = readonly (readonly string[] | typeof ANY_DEPTH)[];

export interface PathPattern {
	exact: Segments;
	loose: Segments;
}

const ANY_DEPTH = '**';
const ESCAPE = /%([\da-f]{2})/gi;
/** Decoded, these move a request to another path on some server: a slash, a control, or an escape once more. */
const MOVES = /[/\\\p{Cc}]|%(?:[\da-f]{2}|u[\da-f]{4})|^[.\s]*\.[.\s]*(?:[;?#]|$)/iu;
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

/** The segments that are left when a server decodes, ignores case, and drops parameters and empty segments. */
function looseSegments(path: string): string[] {
	const text = path
		.split('/')
		.map((segment) => decoded(segment) ?? segment)
		.join('/');
	const segments = text
		.replace(/[?#].*/s, '')
		.toUpperCase()
		.split(/[/\\]/);
	return segments.map((segment) => withoutEndDots(segment.replace(/;.*/s, '').trimStart())).filter(Boolean);
}

function withoutEndDots(segment: string): string {
	let end = segment.length;
	while (end > 0 && /[.\s]/.test(segment[end - 1]!)) end--;
	return segment.slice(0, end);
}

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
	return { exact: path.split('/').slice(1).map(units).map(atStars), loose: looseSegments(path).map(atStars) };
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

/** How much of a pattern may match a segment: any star, only a final `**`, or only its own spelling. */
type Trust = 'plain' | 'cut' | 'moves';

/** Follows every way through the pattern at once, so the time is the product of the two lengths at most. */
function matches(pattern: Segments, segments: readonly string[], trust: readonly Trust[] = []): boolean {
	let reached = [true, ...segments.map(() => false)];
	for (let position = 0; position < pattern.length; position++) {
		const part = pattern[position]!;
		const next = [part === ANY_DEPTH && reached[0]!];
		const last = position === pattern.length - 1;
		for (let index = 0; index < segments.length; index++) {
			const level = trust[index] ?? 'plain';
			next.push(
				part === ANY_DEPTH
					? reached[index + 1]! || (next[index]! && (level === 'plain' || (level === 'cut' && last)))
					: reached[index]! && (part.length === 1 || level === 'plain') && globMatches(part, segments[index]!)
			);
		}
		if (!next.includes(true)) return false;
		reached = next;
	}
	return reached.at(-1)!;
}

function trustOf(segment: string): Trust {
	if (moves(segment)) return 'moves';
	return IS_CUT.test(decoded(segment)!) ? 'cut' : 'plain';
}

/** Tests patterns that admit: every server must read the path, as it goes on the wire, as one that matches. */
export function surelyMatches(path: string): (pattern: PathPattern) => boolean {
	const written = path.split('/').slice(1);
	const [segments, trust] = [written.map(units), written.map(trustOf)];
	return ({ exact }) => matches(exact, segments, trust);
}

/** Tests patterns that hold a request back: it is enough that some server may read the path as one that matches. */
export function possiblyMatches(path: string): (pattern: PathPattern) => boolean {
	const [surely, segments] = [surelyMatches(path), looseSegments(path)];
	return (pattern) => surely(pattern) || matches(pattern.loose, segments);
}
