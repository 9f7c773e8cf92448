// Joins runs into pieces by where they stand. Distances are in heights of the text.
import { boxAround, grouped, heightOf, type Piece } from './geometry.ts';
import type { Run } from './runs.ts';

const SPACE = 0.12;
/** Below this, runs belong together in whatever order they were drawn. */
const NARROW_GAP = 0.7;
/** A stretched space in justified text stays below it. */
const WIDE_GAP = 1.2;
const MAX_MARK_CHARS = 16;
/** Lines that a run is compared with. A page has fewer, unless it is made to be slow. */
const MAX_OPEN_LINES = 1000;

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const LETTER = /\p{L}/u;
/** Tall brackets and the like hang from a baseline of their own. */
const SYMBOL = /^[^\p{L}\p{N}+−-]+$/u;

interface Line {
	runs: Run[];
	/** The run that sets the baseline, and the one that reaches furthest. */
	base: Run;
	end: Run;
}

function gapBetween(a: Run, b: Run): number {
	return Math.max(a.left - b.right, b.left - a.right) / Math.max(heightOf(a), heightOf(b));
}

function continues({ base, end }: Line, run: Run): boolean {
	const [small, large] = [Math.min(heightOf(base), heightOf(run)), Math.max(heightOf(base), heightOf(run))];
	const inTurn = Math.abs(run.order - end.order) <= 1;
	const gap = (run.left - end.right) / large;
	const shift = Math.abs(run.bottom - base.bottom) / large;
	if (inTurn && Math.abs(gap) < 0.5 && shift < 1.2 && SYMBOL.test(run.text)) return true;
	if (shift >= (gap < 0.3 && (inTurn || small < 0.85 * large) ? 0.65 : 0.4)) return false;
	if (inTurn) return gap <= WIDE_GAP;
	return gap < NARROW_GAP && large < 2.5 * small && (gap > -1 || run.text.length <= 3);
}

function linesOf(runs: readonly Run[]): Line[] {
	const lines: Line[] = [];
	let open: Line[] = [];
	for (const run of runs.toSorted((a, b) => a.left - b.left)) {
		open = open.filter(({ base, end }) => run.left - end.right <= 2 * WIDE_GAP * heightOf(base));
		const distance = ({ base }: Line): number => Math.abs(base.bottom - run.bottom);
		const [line] = open.filter((other) => continues(other, run)).sort((a, b) => distance(a) - distance(b));
		if (line) {
			line.runs.push(run);
			if (run.right >= line.end.right) line.end = run;
			const growth = heightOf(run) / heightOf(line.base);
			if (!SYMBOL.test(run.text) && (growth > 1.1 || (growth > 0.9 && run.text.length > line.base.text.length)))
				line.base = run;
		} else {
			lines.push({ runs: [run], base: run, end: run });
			if (open.push(lines.at(-1)!) > MAX_OPEN_LINES) open.shift();
		}
	}
	return lines;
}

/** Where a cell would be aligned: by its start, its middle or, for an amount, its end. */
function anchorsOf(part: readonly Run[]): number[] {
	const { left, right } = boxAround(part);
	return [left, (left + right) / 2, /\d\W*$/.test(part.at(-1)!.text) ? right : NaN];
}

/** A middling gap parts the cells of a tight table, where the next cell lines up with one in a line close by. */
function cellsOf(lines: readonly Line[]): Run[][] {
	const parted = lines.map(({ runs }) => grouped(runs, (run, part) => gapBetween(part.at(-1)!, run) < NARROW_GAP));
	const keysOf = (part: Run[]): string[] =>
		anchorsOf(part).flatMap((x, kind) => (Number.isNaN(x) ? [] : [`${kind} ${Math.round(x)}`]));
	const baselines = new Map<string, number[]>();
	for (const part of parted.flat()) {
		for (const key of keysOf(part))
			if (!baselines.get(key)?.push(part[0]!.bottom)) baselines.set(key, [part[0]!.bottom]);
	}
	function linesUp(part: Run[]): boolean {
		const apart = (baseline: number): number => Math.abs(baseline - part[0]!.bottom) / heightOf(part[0]!);
		return keysOf(part).some((key) => baselines.get(key)!.some((it) => apart(it) > 0.8 && apart(it) < 6));
	}
	const endsInMarker = (part: Run[]): boolean => /[.:,;]\s*$|^\(?\w{1,3}\)$|^[^\p{L}\p{N}]+$/u.test(part.at(-1)!.text);
	return parted.flatMap((parts) => {
		if (parts.slice(1).some((part) => /^\p{Ll}/u.test(part[0]!.text) && !linesUp(part))) return [parts.flat()];
		return grouped(parts, (part, cell) => endsInMarker(cell.at(-1)!) || !linesUp(part)).map((cell) => cell.flat());
	});
}

export function isRightToLeft(texts: readonly { text: string }[]): boolean {
	const lean = ({ text }: { text: string }): number =>
		text.length * (RIGHT_TO_LEFT.test(text) ? 1 : LETTER.test(text) ? -1 : 0);
	return texts.reduce((sum, text) => sum + lean(text), 0) > 0;
}

/** pdf.js has put each run's own characters in reading order. This does the same for the runs, given left to right. */
function inReadingOrder(runs: readonly Run[], rightToLeft: boolean): readonly Run[] {
	if (!runs.some(({ text }) => RIGHT_TO_LEFT.test(text))) return runs;
	const isForeign = ({ text }: Run): boolean => LETTER.test(text) && RIGHT_TO_LEFT.test(text) !== rightToLeft;
	const isNative = ({ text }: Run): boolean => LETTER.test(text) && RIGHT_TO_LEFT.test(text) === rightToLeft;
	const isNumber = ({ text }: Run): boolean => !LETTER.test(text) && /[\d.,:/%]/.test(text);
	// The runs of a number, or of a phrase in the other direction, go against the rest.
	const units = grouped(rightToLeft ? runs.toReversed() : runs, (run, unit) => {
		const last = unit.at(-1)!;
		if (rightToLeft && isNumber(run) && isNumber(last) && /\d/.test(unit[0]!.text))
			return gapBetween(run, last) < SPACE;
		return isForeign(unit[0]!) && (isForeign(run) || (!isNative(run) && gapBetween(run, last) < SPACE));
	});
	return units.flatMap((unit) => unit.reverse());
}

/** Raised and lowered text is written as for a web page: `25^1`, `H_2O`, `2^(n+1)`. */
function signOf(run: Run, base: Run): string {
	const rise = (base.bottom - run.bottom) / heightOf(base);
	if (run.text.length > MAX_MARK_CHARS || (SYMBOL.test(run.text) && heightOf(run) > 0.9 * heightOf(base))) return '';
	if (rise > 0.15) return '^';
	return rise < -0.08 && (heightOf(run) < 0.9 * heightOf(base) || /^\d+$/.test(run.text)) ? '_' : '';
}

function spaceBetween(a: Run | undefined, b: Run): string {
	if (!a) return '';
	const gap = gapBetween(a, b);
	return gap > SPACE || (gap > 0 && b.spaced && b.order === a.order + 1) || gap < -1 ? ' ' : '';
}

function textOf(runs: readonly Run[], base: Run): string {
	const spans = grouped(runs, (run, span) => signOf(run, base) === signOf(span[0]!, base));
	const written = spans.map((span, index) => {
		const text = span.map((run, at) => spaceBetween(span[at - 1], run) + run.text).join('');
		const space = spaceBetween(spans[index - 1]?.at(-1), span[0]!);
		const sign = signOf(span[0]!, base);
		if (!sign || spans.length === 1 || SYMBOL.test(text) || /^(?:st|nd|rd|th)$/.test(text)) return space + text;
		const next = spans[index + 1]?.[0];
		const touches = next && !text.endsWith(' ') && !spaceBetween(span.at(-1), next);
		if (index === 0 && touches) return `${sign}${text} `;
		const mark = text.trim();
		const bare = /^[\p{L}\p{N}]+$/u.test(mark) && !(touches && /^[.,]?\d/.test(next.text));
		return space + sign + (bare ? mark : `(${mark})`) + (text.endsWith(' ') ? ' ' : '');
	});
	return written.join('').replace(/ {2,}/g, ' ').trim();
}

/** The run whose baseline the others are raised or lowered from: the tallest, or else the longest or lowest. */
function baseOf(runs: readonly Run[]): Run {
	const tallest = runs.reduce((most, run) => Math.max(most, heightOf(run)), 0);
	const tall = runs.filter((run) => heightOf(run) >= 0.9 * tallest);
	return tall.reduce(
		(best, run) => ((run.text.length - best.text.length || run.bottom - best.bottom) > 0 ? run : best),
		tall[0] ?? runs[0]!
	);
}

function pieceOf(runs: readonly Run[], rightToLeft: boolean): Piece {
	const base = baseOf(runs);
	const quotes = [runs[0]!, runs.at(-1)!].every(({ text }) => /\p{sc=Latin}/u.test(text));
	let text = textOf(inReadingOrder(runs, isRightToLeft(runs) || (rightToLeft && !quotes)), base);
	// Some files give a bracket by its shape, which is the other one's in this direction.
	if (RIGHT_TO_LEFT.test(text)) text = text.replace(/(?<=^|\s)\)([^()]+)\(/g, '($1)');
	const order = runs.reduce((first, run) => Math.min(first, run.order), Infinity);
	return { ...boxAround(runs), top: base.top, bottom: base.bottom, text, order, turned: false };
}

/** Turned runs that are drawn one after another, along one line. */
function turnedPieces(runs: readonly Run[]): Piece[] {
	const lines = grouped(runs, (run, line) => {
		const last = line.at(-1)!;
		const apart = Math.min(Math.abs(run.left - last.left), Math.abs(run.bottom - last.bottom));
		return run.order === last.order + 1 && apart < 0.7 * heightOf(run);
	});
	return lines.map((line) => {
		const text = line.map((run) => (run.spaced ? ' ' : '') + run.text).join('');
		return { ...line[0]!, text: text.trim() };
	});
}

/** In the order of drawing. */
export function piecesOf(runs: readonly Run[], rightToLeft: boolean): Piece[] {
	const cells = cellsOf(linesOf(runs.filter(({ turned }) => !turned)));
	return [...cells.map((cell) => pieceOf(cell, rightToLeft)), ...turnedPieces(runs.filter(({ turned }) => turned))]
		.sort((a, b) => a.order - b.order)
		.map((piece, order) => Object.assign(piece, { order }));
}
