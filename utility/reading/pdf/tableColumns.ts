import type { Line } from './blocks.ts';
import { heightOf, overlapAcross, type Piece } from './geometry.ts';

export interface Column {
	left: number;
	right: number;
	/** The rows that have a cell in it and in no other. */
	rows: Set<number>;
}

/** More is a map or a drawing. */
export const MAX_COLUMNS = 100;
/** In points. */
const SAME_EDGE = 2;
const AMOUNT = /^[^\p{L}]*\d[^\p{L}]*$/u;

export function isAmount({ text }: Piece): boolean {
	return AMOUNT.test(text);
}

/** Headings or amounts that stand so close that they came as one piece. */
function isCrowded(piece: Piece): boolean {
	return piece.text.includes(' ') && (isAmount(piece) || /^(?!\p{Ll})\D* \p{Lu}\D*$/u.test(piece.text));
}

function shareRow(a: Column, b: Column): boolean {
	return [...a.rows].some((row) => b.rows.has(row));
}

function joinNext(columns: Column[], index: number): void {
	const [a, b] = [columns[index]!, columns[index + 1]!];
	columns.splice(index, 2, { left: a.left, right: b.right, rows: new Set([...a.rows, ...b.rows]) });
}

/** A heading that is aligned otherwise than its values may not overlap them. */
function joinHeadings(columns: Column[], rows: readonly Line[]): void {
	const most = rows.reduce((count, row) => Math.max(count, row.length), 0);
	let heading = rows.findIndex((row) => row.length === most);
	if (rows[heading]!.some(isAmount) && rows[heading - 1]?.length === most - 1) heading--;
	const isBare = (column?: Column): boolean => column?.rows.size === 1 && column.rows.has(heading);
	const isHeadless = (column?: Column): boolean => column !== undefined && !column.rows.has(heading);
	const pairs = (index: number): boolean =>
		(isBare(columns[index]) && isHeadless(columns[index + 1])) ||
		(isHeadless(columns[index]) && isBare(columns[index + 1]));
	const gapAfter = (index: number): number => columns[index + 1]!.left - columns[index]!.right;
	for (let index = 0; index < columns.length; index++) {
		let end = index;
		while (pairs(end)) end++;
		// Where they do not pair off, one heading has no values or one column no heading, and nearness decides.
		const odd = (end - index) % 2 === 0;
		if (end > index && !(odd && gapAfter(index + 1) < gapAfter(index))) joinNext(columns, index);
	}
}

/** From left to right. Narrow cells found the columns, so that one that spans several does not join them. */
export function columnsOf(rows: readonly Line[]): Column[] {
	const cells = rows.flatMap((row, index) => row.map((piece) => ({ piece, row: index })));
	const widthOf = ({ piece }: (typeof cells)[number]): number => piece.right - piece.left;
	const columns: Column[] = [];
	const spanning: typeof cells = [];
	for (const cell of cells.sort((a, b) => widthOf(a) - widthOf(b))) {
		const { left, right } = cell.piece;
		const [column, second] = columns.filter((it) => overlapAcross(it, cell.piece));
		if (second) spanning.push(cell);
		else if (column) {
			Object.assign(column, { left: Math.min(left, column.left), right: Math.max(right, column.right) });
			column.rows.add(cell.row);
		} else if (columns.push({ left, right, rows: new Set([cell.row]) }) > MAX_COLUMNS) return [];
	}
	columns.sort((a, b) => a.left - b.left);
	// Indents and mixed alignment make two of one column. Its longer cells cover both, and no row has a cell in each.
	for (let index = columns.length - 2; index >= 0; index--) {
		const [a, b] = [columns[index]!, columns[index + 1]!];
		const covering = spanning.filter(({ piece }) => overlapAcross(piece, a) && overlapAcross(piece, b));
		const alone = covering.filter(({ piece }) => columns.filter((it) => overlapAcross(it, piece)).length === 2);
		const crowded = alone.every(({ piece, row }) => isCrowded(piece) && (row === 0 || isAmount(piece)));
		if (crowded || shareRow(a, b)) continue;
		joinNext(columns, index);
		for (const { row } of alone) columns[index]!.rows.add(row);
	}
	if (rows.length > 1) joinHeadings(columns, rows);
	return columns;
}

/** Whether a table goes on in the columns of an earlier one, as after a page break, though some may be empty here. */
export function continuesIn(columns: readonly Column[], earlier: readonly Column[]): boolean {
	const aligned = (a: Column, b: Column): boolean =>
		[a.left - b.left, a.right - b.right, (a.left + a.right - b.left - b.right) / 2].some(
			(by) => Math.abs(by) < SAME_EDGE
		) ||
		(a.left > b.left && a.right < b.right);
	const places = columns.map((column) => {
		const under = earlier.filter((it) => overlapAcross(it, column));
		return under.length === 1 && aligned(column, under[0]!) ? under[0] : undefined;
	});
	return columns.length < earlier.length && !places.includes(undefined) && new Set(places).size === places.length;
}

/** A piece's text for each of the columns that it covers, cut at the spaces that fall between them. */
export function splitAmong(piece: Piece, columns: readonly Column[]): string[] {
	const { text, left, right } = piece;
	if (columns.length < 2) return [text];
	const spaces = [...text.matchAll(/ (?!\p{Ll})/gu)].map(({ index }) => index);
	const cuts = columns.slice(1).map((column, before) => {
		const off = (index: number): number => {
			const x = left + ((index + 0.5) / text.length) * (right - left);
			return Math.max(columns[before]!.right - x, x - column.left);
		};
		const [nearest] = spaces.toSorted((a, b) => off(a) - off(b));
		return nearest !== undefined && off(nearest) < heightOf(piece) ? nearest : -1;
	});
	if (cuts.some((cut, index) => cut <= (cuts[index - 1] ?? 0))) return [text];
	return [0, ...cuts].map((cut, index) => text.slice(cut, cuts[index]).trim());
}
