// Most files draw their text in the order in which it is read, so blocks are made in that order.
import { boxAround, follows, grouped, heightOf, level, overlapAcross, type Box, type Piece } from './geometry.ts';

export type Line = Piece[];

/** Lines that follow each other closely, as in a paragraph. */
export interface Block extends Box {
	lines: Line[];
}

export const COLUMN_LINES = 3;
/** Two lines of this many heights are as good as three. */
const LONG_LINE = 18;
/** Four words, or as much in a script without spaces. */
const PROSE = /^(?:\S+\s+){3}\S|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}、。]{12}/u;

export function isProse({ text, turned }: Piece): boolean {
	return !turned && PROSE.test(text);
}

function share<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
	return items.filter(test).length / items.length;
}

export function isWordy({ lines }: Block): boolean {
	const [first] = lines[0]!;
	const least = first!.right - first!.left > LONG_LINE * heightOf(first!) ? 2 : COLUMN_LINES;
	return lines.length >= least && share(lines, (line) => line.length === 1 && isProse(line[0]!)) >= 0.6;
}

/** Its sentences run on from line to line. */
export function isParagraph(block: Block): boolean {
	return isWordy(block) && share(block.lines, ([piece]) => /^[\p{Ll}\p{Lo}]/u.test(piece!.text)) >= 0.3;
}

/** Where a second column starts, on a page that draws two of them a row at a time. A table's cells have fewer words. */
function secondColumn(lines: readonly Line[]): number | undefined {
	const rows = lines.filter((line) => line.length > 1);
	const starts = rows
		.filter((row) => row.length === 2 && row.every(isProse))
		.map((row) => row[1]!.left)
		.sort((a, b) => a - b);
	const middle = starts[starts.length >> 1] ?? 0;
	const aligned = starts.filter((start) => Math.abs(start - middle) < 2).length;
	return aligned >= COLUMN_LINES && aligned > rows.length * 0.7 ? middle - 2 : undefined;
}

function untangleColumns(lines: readonly Line[]): readonly Line[] {
	const gutter = secondColumn(lines);
	if (gutter === undefined) return lines;
	const isLeft = (piece: Piece): boolean => piece.right <= gutter;
	const isRight = (piece: Piece): boolean => piece.left >= gutter;
	const sections: Line[][] = [[], []];
	for (const line of lines) {
		if (line.every((piece) => isLeft(piece) || isRight(piece))) {
			sections.at(-2)?.push(line.filter(isLeft));
			sections.at(-1)?.push(line.filter(isRight));
		} else {
			sections.push([line], [], []);
		}
	}
	return sections.flat().filter((line) => line.length > 0);
}

export function blocksOf(pieces: readonly Piece[]): Block[] {
	const lines = grouped(pieces, (piece, [first]) => !piece.turned && !first!.turned && level(first!, piece));
	const blocks: Block[] = [];
	let above: Box | undefined;
	for (const line of untangleColumns(lines.map((line) => line.sort((a, b) => a.left - b.left)))) {
		const box = boxAround(line);
		const block = blocks.at(-1);
		if (block && above && follows(above, box) && (line[0]!.turned || overlapAcross(block, box)))
			Object.assign(block, boxAround([block, box])).lines.push(line);
		else blocks.push({ ...box, lines: [line] });
		above = box;
	}
	return blocks;
}
