import type { Line } from './blocks.ts';
import { follows, heightOf, level, overlapAcross, type Piece } from './geometry.ts';
import { splitAmong, type Column } from './tableColumns.ts';

/** The lines of one cell, and the rows of the page that they stand in. */
interface Cell {
	pieces: Piece[];
	column: number;
	/** Nothing stands before its first line. */
	first: boolean;
	firstRow: number;
	lastRow: number;
}

/** In heights of the text: how much more than the usual space between rows makes a blank line. */
const SECTION_GAP = 1.2;
/** An amount or a date, perhaps with a unit. One under another is another row. */
const FIGURE = /^(?=.{0,24}$)(?!.*\p{L}{4}).*\d/u;

function columnOf(piece: Piece, columns: readonly Column[]): number {
	const first = columns.findIndex((column) => column.right > piece.left);
	return first < 0 ? columns.length - 1 : first;
}

function singleLines(rows: readonly Line[], columns: readonly Column[]): Cell[] {
	return rows.flatMap((row, index) =>
		row.map((piece) => ({
			pieces: [piece],
			column: columnOf(piece, columns),
			first: piece === row[0],
			firstRow: index,
			lastRow: index,
		}))
	);
}

/** Lines that are drawn one under the other are a cell that wraps, unless the last starts a row of its own. */
function wrapped(lines: readonly Cell[]): Cell[] {
	const drawn = lines.toSorted((a, b) => a.pieces[0]!.order - b.pieces[0]!.order);
	const cells: Cell[] = [];
	for (const [index, line] of drawn.entries()) {
		const [piece, next] = [line.pieces[0]!, drawn[index + 1]?.pieces[0]];
		const cell = cells.at(-1);
		const above = cell?.pieces.at(-1);
		const stacked = above && cell?.column === line.column && cell.lastRow < line.firstRow && follows(above, piece);
		const startsRow = line.first && next && level(piece, next) && !/^\p{Ll}/u.test(piece.text);
		if (stacked && !startsRow && ![above, piece].every(({ text }) => FIGURE.test(text))) {
			cell.pieces.push(piece);
			cell.lastRow = line.lastRow;
		} else cells.push({ ...line, pieces: [piece] });
	}
	return cells;
}

/** The cells of each row. Lines are taken for one row only where that leaves each column one cell at most. */
function rowsOf(lines: readonly Cell[]): Cell[][] {
	const groups: { cells: Cell[]; lastRow: number }[] = [];
	for (const cell of wrapped(lines).sort((a, b) => a.firstRow - b.firstRow)) {
		const group = groups.at(-1);
		if (group && cell.firstRow <= group.lastRow) {
			group.cells.push(cell);
			group.lastRow = Math.max(group.lastRow, cell.lastRow);
		} else groups.push({ cells: [cell], lastRow: cell.lastRow });
	}
	const byRow: Cell[][] = [];
	for (const line of lines) (byRow[line.firstRow] ??= []).push(line);
	return groups.flatMap(({ cells, lastRow }) => {
		const distinct = new Set(cells.map(({ column }) => column)).size === cells.length;
		// A table that is drawn a column at a time looks like one row, all of whose cells wrap.
		const tall = cells.filter(({ pieces }) => pieces.length > 1);
		const runsOn = ({ pieces }: Cell): boolean => pieces.slice(1).some(({ text }) => /^\p{Ll}/u.test(text));
		const oneRow = cells.length > 1 && (tall.length < 2 || (groups.length > 2 && tall.every(runsOn)));
		return distinct && oneRow ? [cells] : byRow.slice(cells[0]!.firstRow, lastRow + 1);
	});
}

function rowText(cells: readonly Cell[], columns: readonly Column[]): string {
	const texts = columns.map((): string[] => []);
	for (const { pieces, column } of cells) {
		for (const piece of pieces) {
			const covered = columns.filter((it) => overlapAcross(it, piece));
			for (const [index, text] of splitAmong(piece, covered).entries()) texts[column + index]!.push(text);
		}
	}
	const row = texts.map((parts) => parts.join(' '));
	return row.slice(1).some(Boolean) ? row.join('\t') : row[0]!;
}

/** A line for each row, with a tab after each cell but the last, whether or not it is empty. */
export function tableText(rows: readonly Line[], columns: readonly Column[]): string {
	if (columns.length === 0) return rows.map((row) => row.map(({ text }) => text).join('\t')).join('\n');
	const gaps = rows.map((row, index) => (row[0]!.top - (rows[index - 1]?.[0]!.bottom ?? Infinity)) / heightOf(row[0]!));
	const table = rowsOf(singleLines(rows, columns));
	const before = table.map((cells) => gaps[cells[0]!.firstRow]!);
	const usual = before.toSorted((a, b) => a - b)[before.length >> 1]!;
	return table
		.map((cells, index) => (before[index]! > usual + SECTION_GAP ? '\n' : '') + rowText(cells, columns))
		.join('\n');
}
