// A table is pieces that stand side by side, in whatever order they were drawn, unless they are columns of prose.
import { isParagraph, isProse, type Block, type Line } from './blocks.ts';
import { boxAround, follows, grouped, heightOf, level, overlapAcross, overlapDown } from './geometry.ts';
import type { Box, Piece } from './geometry.ts';
import { guttersOf } from './gutters.ts';
import { isAmount } from './tableColumns.ts';

/** A paragraph with more lines is no cell. */
const MAX_CELL_LINES = 8;
/** In heights of the text: between any two rows, and between two whose cells line up. */
const ROW_GAP = 2.2;
const ALIGNED_ROW_GAP = 4;

/** Whether each of its many lines has a short cell level with it, as when a table is drawn a column at a time. */
function hasCellsBeside({ lines }: Block, other: Block | undefined): boolean {
	const cells = other?.lines.flat().filter((piece) => !isProse(piece)) ?? [];
	return lines.length > MAX_CELL_LINES && lines.every(([piece]) => cells.some((cell) => level(cell, piece!)));
}

/** Otherwise a paragraph is a cell only when it is short, and a neighbour in its row is drawn just before or after it. */
function mayBeCells(block: Block, index: number, blocks: readonly Block[]): boolean {
	if (!isParagraph(block)) return true;
	if (hasCellsBeside(block, blocks[index - 1]) || hasCellsBeside(block, blocks[index + 1])) return true;
	// One line with a gap in it is a sentence's end that justifying has stretched.
	if (block.lines.filter((line) => line.length > 1).length > 1) return true;
	const leftOf = (a?: Box, b?: Box): boolean => Boolean(a && b && overlapDown(a, b) && a.right <= b.left);
	const inRow =
		leftOf(blocks[index - 1]?.lines.at(-1)?.at(-1), block) || leftOf(block, blocks[index + 1]?.lines[0]?.[0]);
	const opensRow = [block.lines[0]!, block.lines.at(-1)!].some((line) => line.length > 1);
	return opensRow || (inRow && block.lines.length <= MAX_CELL_LINES);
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

/** Whether a lone piece is a line of the cells in the row next to it, or stands under or over a later column. */
function adjoins(piece: Piece, neighbour: Piece, row: Line, left: number): boolean {
	const above = piece.bottom < neighbour.bottom;
	const close = above ? follows(piece, neighbour) : follows(neighbour, piece);
	const indented = piece.left > (row[0]!.left - left < heightOf(piece) ? row[0]!.right : left + heightOf(piece));
	// Headings that stand so close that they came as one piece.
	if (spans(piece, row)) return above && close && !/(?:^| )\P{Lu}/u.test(piece.text);
	if (overlapDown(piece, neighbour)) return true;
	if (above) return indented && close;
	const under = row.some((cell) => overlapAcross(cell, piece));
	return (indented && (under || isAmount(piece))) || (close && /^\p{Ll}/u.test(piece.text));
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
		while (first > 0 && adjoins(band[first - 1]![0]!, band[first]![0]!, head, left)) first--;
		while (last < band.length - 1 && adjoins(band[last + 1]![0]!, band[last]![0]!, foot, left)) last++;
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
