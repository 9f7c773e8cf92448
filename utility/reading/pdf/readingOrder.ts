// Most files draw their text in the order in which it is read, so that order changes only where the layout contradicts it.
import { boxAround, heightOf, type Box, type Line, type Piece } from './textLines.ts';

/** Lines that follow each other closely, as in a paragraph. */
interface Block extends Box {
	lines: Line[];
}

/** Ordering compares each block with every other. A page with more, such as a map, stays as it is drawn. */
const MAX_ORDERED_BLOCKS = 500;
/** In heights of a line. */
const PARAGRAPH_GAP = 0.8;
const COLUMN_LINES = 3;
const PROSE = /^(?:\S+\s+){3}\S/;

function overlapAcross(a: Box, b: Box): boolean {
	return a.left < b.right && b.left < a.right;
}

/** Where a second column starts, on a page that draws two of them a row at a time. A table's cells have fewer words. */
function secondColumn(lines: readonly Line[]): number | undefined {
	const rows = lines.filter((line) => line.length > 1);
	const starts = rows
		.filter((row) => row.length === 2 && row.every(({ text, plain }) => plain && PROSE.test(text)))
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

function follows(above: Box, line: Box): boolean {
	const height = Math.min(heightOf(above), heightOf(line));
	return line.bottom > above.top && line.top - above.bottom < PARAGRAPH_GAP * height;
}

function blocksOf(lines: readonly Line[]): Block[] {
	const blocks: Block[] = [];
	let above: Box | undefined;
	for (const line of lines) {
		const box = boxAround(line);
		const block = blocks.at(-1);
		if (block && above && follows(above, box) && overlapAcross(block, box))
			Object.assign(block, boxAround([block, box])).lines.push(line);
		else blocks.push({ ...box, lines: [line] });
		above = box;
	}
	return blocks;
}

function isColumn({ lines }: Block): boolean {
	return lines.length >= COLUMN_LINES && lines.every((line) => line.length === 1 && line[0]!.plain);
}

function comesBefore(a: Block, b: Block): boolean {
	if (overlapAcross(a, b)) return a.bottom <= b.top;
	return a.right <= b.left && a.top < b.bottom && b.top < a.bottom && isColumn(a) && isColumn(b);
}

function inOrder(blocks: readonly Block[]): readonly Block[] {
	if (blocks.length > MAX_ORDERED_BLOCKS) return blocks;
	const unplaced = new Set(blocks);
	const ordered: Block[] = [];
	function place(block: Block): void {
		if (!unplaced.delete(block)) return;
		let inColumnToTheLeft = false;
		for (const other of unplaced) {
			// The paragraphs that are drawn next belong to that column too.
			inColumnToTheLeft = other.right <= block.left && (inColumnToTheLeft || comesBefore(other, block));
			if (inColumnToTheLeft || comesBefore(other, block)) place(other);
		}
		ordered.push(block);
	}
	blocks.forEach(place);
	return ordered;
}

/** A page's text, with a blank line between paragraphs and a tab between the cells of a row. */
export function pageText(lines: readonly Line[]): string {
	const blocks = inOrder(blocksOf(untangleColumns(lines)));
	const textOf = (line: Line): string => line.map(({ text }) => text.replace(/\p{Cc}/gu, ' ').trim()).join('\t');
	return blocks
		.map((block) => block.lines.map(textOf).join('\n'))
		.join('\n\n')
		.trim();
}
