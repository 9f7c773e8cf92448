// A table is pieces that stand side by side, in whatever order they were drawn, unless they are columns of prose.
import { COLUMN_LINES, isProse, type Block, type Line } from './blocks.ts';
import { boxAround, follows, grouped, heightOf, level, overlapAcross, overlapDown } from './geometry.ts';
import type { Box, Piece } from './geometry.ts';
import { isSplittable } from './tableColumns.ts';

/** A paragraph with more lines is no cell. */
const MAX_CELL_LINES = 8;
/** In heights of the text: between any two rows, and between two whose cells line up. */
const ROW_GAP = 2.2;
const ALIGNED_ROW_GAP = 4;
/** Finding gutters compares paragraphs with each other. */
const MAX_PARAGRAPHS = 100;

/** The space between two columns of prose, as far up and down as no line crosses it. */
type Gutter = Box;

function share<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
	return items.filter(test).length / items.length;
}

function isWordy({ lines }: Block): boolean {
	return lines.length >= COLUMN_LINES && share(lines, (line) => line.length === 1 && isProse(line[0]!)) >= 0.6;
}

/** Its sentences run on from line to line. */
function isParagraph(block: Block): boolean {
	return isWordy(block) && share(block.lines, ([piece]) => /^[\p{Ll}\p{Lo}]/u.test(piece!.text)) >= 0.3;
}

function guttersOf(blocks: readonly Block[]): Gutter[] {
	const wordy = blocks.filter(isWordy).slice(0, MAX_PARAGRAPHS);
	const terse = blocks.filter(({ lines }) => lines.every((line) => !line.some((it) => it.turned || isProse(it))));
	const lines = blocks.flatMap((block) => block.lines.map(boxAround));
	const gutters: Gutter[] = [];
	for (const a of wordy) {
		for (const b of wordy) {
			if (a.right > b.left || !overlapDown(a, b)) continue;
			if (gutters.some((it) => it.left >= a.right && it.left <= b.left && overlapDown(it, a))) continue;
			// Short cells beside two long ones make a row of them.
			const beside = (it: Block): boolean =>
				overlapDown(it, a) && overlapDown(it, b) && !overlapAcross(it, a) && !overlapAcross(it, b);
			if (terse.some(beside)) continue;
			const x = Math.max((a.right + b.left) / 2, b.left - 5);
			const y = Math.max(a.top, b.top);
			const gutter = { left: x, right: x, top: -Infinity, bottom: Infinity };
			for (const line of lines.filter((it) => overlapAcross(it, gutter))) {
				if (line.top < y) gutter.top = Math.max(gutter.top, line.bottom);
				else gutter.bottom = Math.min(gutter.bottom, line.top);
			}
			if (gutter.bottom - y > heightOf(a.lines[0]![0]!)) gutters.push(gutter);
		}
	}
	return gutters;
}

/** A paragraph is a cell only when it is short, and a neighbour in its row is drawn just before or after it. */
function mayBeCells(block: Block, index: number, blocks: readonly Block[]): boolean {
	if (!isParagraph(block)) return true;
	const neighbours = [blocks[index - 1]?.lines.at(-1)?.at(-1), blocks[index + 1]?.lines[0]?.[0]];
	const inRow = neighbours.some((it) => it && overlapDown(it, block) && !overlapAcross(it, block));
	return block.lines.some((line) => line.length > 1) || (inRow && block.lines.length <= MAX_CELL_LINES);
}

function rowsOf(pieces: readonly Piece[]): Line[] {
	const downwards = pieces.toSorted((a, b) => a.bottom - b.bottom);
	return grouped(downwards, (piece, [first]) => level(first!, piece)).map((row) => row.sort((a, b) => a.left - b.left));
}

function spans(piece: Piece, row: Line): boolean {
	return row.filter((cell) => overlapAcross(cell, piece)).length > 1;
}

function isNear(above: Line, row: Line): boolean {
	const gap = (row[0]!.top - above[0]!.bottom) / Math.max(heightOf(above[0]!), heightOf(row[0]!));
	if (gap < ROW_GAP) return true;
	const aligned = row.every((cell) => !spans(cell, above)) && above.every((cell) => !spans(cell, row));
	return gap < ALIGNED_ROW_GAP && row.length > 1 && above.length > 1 && aligned;
}

/** A lone piece before a table's first row or after its last belongs to it when it is plainly under a column. */
function adjoins([piece]: Line, next: Line, row: Line, left: number): boolean {
	const [upper, lower] = piece!.bottom < next[0]!.bottom ? [piece!, next[0]!] : [next[0]!, piece!];
	if (spans(piece!, row)) return upper === piece && isSplittable(piece!) && !/\d/.test(piece.text) && Math.abs(piece.left - left) < heightOf(piece) && piece.text.split(' ').length > row.length;
	if (overlapDown(upper, lower)) return true;
	const indented = piece!.left > Math.max(left, row[0]!.left === left ? row[0]!.right : left);
	if (lower === piece) return indented || (follows(upper, lower) && /^\p{Ll}/u.test(piece.text));
	return indented && follows(upper, lower) && piece!.left > left + heightOf(piece!);
}

function tablesIn(rows: readonly Line[]): Line[][] {
	let cells: Line = [];
	const bands = grouped(rows, (row, band) => {
		const above = band.at(-1)!;
		if (above.length > 1) cells = above;
		else if (band.length === 1) cells = [];
		// A sentence across the columns ends a table. The next table can still take up its columns.
		const across = (line: Line): boolean => line.length === 1 && isProse(line[0]!) && spans(line[0]!, cells);
		return isNear(above, row) && !across(row);
	});
	return bands.flatMap((band) => {
		let first = band.findIndex((row) => row.length > 1);
		let last = band.findLastIndex((row) => row.length > 1);
		if (first < 0) return [];
		const [head, foot] = [band[first]!, band[last]!];
		const { left } = boxAround(band.slice(first, last + 1).flat());
		while (first > 0 && adjoins(band[first - 1]!, band[first]!, head, left)) first--;
		while (last < band.length - 1 && adjoins(band[last + 1]!, band[last]!, foot, left)) last++;
		return [band.slice(first, last + 1)];
	});
}

/** Each table's rows, from the top. */
export function findTables(blocks: readonly Block[]): Line[][] {
	const gutters = guttersOf(blocks);
	const zones = new Map<string, Piece[]>();
	for (const piece of blocks.filter(mayBeCells).flatMap((block) => block.lines.flat())) {
		if (piece.turned) continue;
		const zone = gutters.map((it) => (overlapDown(it, piece) ? Number(piece.left < it.left) : '-')).join('');
		if (!zones.get(zone)?.push(piece)) zones.set(zone, [piece]);
	}
	return [...zones.values()].flatMap((pieces) => tablesIn(rowsOf(pieces)));
}
