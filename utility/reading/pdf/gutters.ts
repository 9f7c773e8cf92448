// Tells the columns of a page, which are read one after the other, from those of a table, which are read across.
import { isProse, isWordy, type Block } from './blocks.ts';
import { boxAround, heightOf, level, overlapAcross, overlapDown, type Box, type Piece } from './geometry.ts';

/** The space between two columns, as far up and down as no line crosses it. */
export type Gutter = Box;

/** Each is compared with the rest of the page. */
const MAX_CANDIDATES = 100;
/** Lines on either side, before it says anything that they are out of step. */
const LIST_LINES = 8;

/** Two paragraphs side by side, unless short cells beside them make a row of them. */
function proseColumns(blocks: readonly Block[]): [Box, Box][] {
	const wordy = blocks.filter(isWordy).slice(0, MAX_CANDIDATES);
	const terse = blocks.filter(({ lines }) => lines.every((line) => !line.some((it) => it.turned || isProse(it))));
	const beside = (a: Box, b: Box): boolean => overlapDown(a, b) && !overlapAcross(a, b);
	return wordy.flatMap((a) =>
		wordy
			.filter((b) => a.right <= b.left && beside(a, b) && !terse.some((it) => beside(it, a) && beside(it, b)))
			.map((b): [Box, Box] => [a, b])
	);
}

/** Whether several lines of one side have no line of the other level with them. */
function outOfStep(side: readonly Piece[], other: readonly Piece[]): boolean {
	const rows = (pieces: readonly Piece[]): Piece[] => [
		...new Map(pieces.map((it) => [Math.round(it.bottom), it])).values(),
	];
	const [own, others] = [rows(side), rows(other)];
	return own.length >= LIST_LINES && own.filter((row) => !others.some((it) => level(it, row))).length > 1;
}

/** Drawing goes back up and to the right, as in an index, and the two sides do not share their rows. */
function listColumns(blocks: readonly Block[]): [Box, Box][] {
	const pieces = blocks.flatMap(({ lines }) => lines.flat()).filter(({ turned }) => !turned);
	const jumps = pieces.flatMap((piece, index) => {
		const last = pieces[index - 1];
		return last && last.top - piece.bottom > LIST_LINES * heightOf(piece) && last.right < piece.left ? [index] : [];
	});
	return jumps.slice(0, MAX_CANDIDATES).flatMap((index): [Box, Box][] => {
		const range = boxAround([pieces[index - 1]!, pieces[index]!]);
		const before = pieces.slice(0, index).filter((it) => overlapDown(it, range) && it.right < pieces[index]!.left);
		const edge = boxAround(before).right;
		const after = pieces.slice(index).filter((it) => overlapDown(it, range) && it.left > edge);
		return outOfStep(before, after) && outOfStep(after, before) ? [[boxAround(before), boxAround(after)]] : [];
	});
}

export function guttersOf(blocks: readonly Block[]): Gutter[] {
	const lines = blocks.flatMap((block) => block.lines.map(boxAround));
	const gutters: Gutter[] = [];
	for (const [a, b] of [...listColumns(blocks), ...proseColumns(blocks)]) {
		if (gutters.some((it) => it.left >= a.right && it.left <= b.left && overlapDown(it, a))) continue;
		const x = Math.max((a.right + b.left) / 2, b.left - 5);
		const y = Math.max(a.top, b.top);
		const gutter = { left: x, right: x, top: -Infinity, bottom: Infinity };
		for (const line of lines.filter((it) => overlapAcross(it, gutter))) {
			if (line.top < y) gutter.top = Math.max(gutter.top, line.bottom);
			else gutter.bottom = Math.min(gutter.bottom, line.top);
		}
		if (gutter.bottom >= Math.min(a.bottom, b.bottom) && gutters.push(gutter) === MAX_CANDIDATES) break;
	}
	return gutters;
}
