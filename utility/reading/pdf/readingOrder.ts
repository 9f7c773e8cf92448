// The order of drawing changes only where the layout contradicts it.
import { blocksOf, COLUMN_LINES, type Block } from './blocks.ts';
import { findTables } from './findTables.ts';
import { boxAround, grouped, overlapAcross, overlapDown, type Box, type Piece } from './geometry.ts';
import { columnsOf, continuesIn, isAmount, type Column } from './tableColumns.ts';
import { tableText } from './tableText.ts';

/** A paragraph or a table. */
interface Part extends Box {
	text: string;
	order: number;
	isColumn: boolean;
}

/** What a page leaves for the next. */
export interface Carried {
	/** Those of the last table that had enough of them to confuse. */
	columns: readonly Column[];
}

/** Ordering compares each part with every other. A page with more, such as a map, stays as it is drawn. */
const MAX_ORDERED_PARTS = 500;

function comesBefore(a: Part, b: Part): boolean {
	if (overlapAcross(a, b)) return a.bottom <= b.top;
	return a.right <= b.left && overlapDown(a, b) && a.isColumn && b.isColumn;
}

function inOrder(parts: readonly Part[]): readonly Part[] {
	if (parts.length > MAX_ORDERED_PARTS) return parts;
	const unplaced = new Set(parts);
	const ordered: Part[] = [];
	function place(part: Part): void {
		if (!unplaced.delete(part)) return;
		let inColumnToTheLeft = false;
		for (const other of unplaced) {
			// The paragraphs that are drawn next belong to that column too.
			inColumnToTheLeft = other.right <= part.left && (inColumnToTheLeft || comesBefore(other, part));
			if (inColumnToTheLeft || comesBefore(other, part)) place(other);
		}
		ordered.push(part);
	}
	parts.forEach(place);
	return ordered;
}

/** What tables have left of a block. */
function paragraphsOf(block: Block, taken: ReadonlySet<Piece>, order: number): Part[] {
	const lines = block.lines.map((line) => line.filter((piece) => !taken.has(piece)));
	return grouped(lines, (line, before) => line.length > 0 && before[0]!.length > 0)
		.filter(([first]) => first!.length > 0)
		.map((rest) => ({
			...boxAround(rest.flat()),
			text: rest.map((line) => line.map(({ text }) => text).join('\t')).join('\n'),
			order,
			isColumn: rest.length >= COLUMN_LINES && rest.every((line) => line.length === 1 && !line[0]!.turned),
		}));
}

/** A page's text, with a blank line between paragraphs and a tab between the cells of a row. */
export function pageText(pieces: readonly Piece[], carried: Carried): string {
	const blocks = blocksOf(pieces);
	const tables = findTables(blocks);
	const places = new Map(blocks.flatMap((block, index) => block.lines.flat().map((piece) => [piece, index] as const)));
	const parts = tables.map((rows): Part => {
		let columns: readonly Column[] = columnsOf(rows);
		const hasData = rows.length > 1 || rows[0]!.slice(1).some(isAmount);
		if (hasData && columns.length > 0 && continuesIn(columns, carried.columns)) columns = carried.columns;
		else if (columns.length > 2 && rows.length > 1) carried.columns = columns;
		const order = rows.flat().reduce((first, piece) => Math.min(first, places.get(piece)!), Infinity);
		return { ...boxAround(rows.flat()), text: tableText(rows, columns), order, isColumn: false };
	});
	const taken = new Set(tables.flat(2));
	const all = [...parts, ...blocks.flatMap((block, index) => paragraphsOf(block, taken, index))];
	return inOrder(all.sort((a, b) => a.order - b.order || a.top - b.top))
		.map(({ text }) => text)
		.join('\n\n');
}
