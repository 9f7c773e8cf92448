import { oneLine } from '../../utility/text.ts';
import { textOf, type Span } from './output.ts';

/** One long cell pushes its own row along, and not every other. */
const MAX_COLUMN_WIDTH = 48;

function widthOf(cell: Span): number {
	return oneLine(textOf(cell)).length;
}

/** Pads cells into columns, and gives the spans of each line. */
export function alignColumns(rows: readonly (readonly Span[])[]): Span[][] {
	const widths: number[] = [];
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
