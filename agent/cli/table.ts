import { oneLine } from '../../utility/text.ts';
import { textOf, type Output, type Span } from './output.ts';

/** One long cell pushes its own row along, and not every other. */
const MAX_COLUMN_WIDTH = 48;

function widthOf(cell: Span): number {
	return oneLine(textOf(cell)).length;
}

/** Pads cells into columns, and gives the spans of each line. It widens `widths`, for the rows that follow. */
export function alignColumns(rows: readonly (readonly Span[])[], widths: number[] = []): Span[][] {
	for (const row of rows) {
		for (const [column, width] of row.map(widthOf).entries()) {
			widths[column] = Math.max(widths[column] ?? 0, width > MAX_COLUMN_WIDTH ? 0 : width);
		}
	}
	const gap = (cell: Span, column: number): string => ' '.repeat(Math.max(0, widths[column]! - widthOf(cell)) + 2);
	return rows.map((row) =>
		row.flatMap((cell, column) => (column < row.length - 1 ? [cell, gap(cell, column)] : [cell]))
	);
}

/** Gives a function that prints rows. The headings come with the first. */
export function tableOn(output: Output, headings: readonly string[]): (rows: readonly Span[][]) => void {
	const widths: number[] = [];
	return (rows) => {
		if (rows.length === 0) return;
		const top = widths.length === 0 ? [headings.map((heading): Span => ['bold', heading])] : [];
		for (const line of alignColumns([...top, ...rows], widths)) output.line(...line);
	};
}

export function timeCell(time: number): string {
	return new Date(time).toISOString().replace(/\.\d+/, '');
}
