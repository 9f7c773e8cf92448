import { escapeLineStart } from '../html/markdownSyntax.ts';
import { mergedCopy } from './merges.ts';
import type { Writer } from './writer.ts';

/** Those of Excel, and of Calc. */
export const MAX_ROWS = 1_048_576;
export const MAX_COLUMNS = 16_384;
/** Lines above a table that can be its title and subtitles. */
const MAX_TITLE_ROWS = 8;

/** From 0, with both ends included. */
export interface Range {
	top: number;
	left: number;
	bottom: number;
	right: number;
}

/** The cells of one sheet. Rows and columns that are wholly empty take no memory, and are not written. */
export class Grid {
	readonly merges: Range[] = [];
	readonly hiddenRows = new Set<number>();
	readonly hiddenColumns = new Set<number>();
	readonly #writer: Writer;
	readonly #rows = new Map<number, string[]>();
	readonly #columns = new Set<number>();
	#length = 0;
	#lastRow = -1;
	#overflowed = false;

	constructor(writer: Writer) {
		this.#writer = writer;
	}

	get overflowed(): boolean {
		return this.#overflowed;
	}

	get(row: number, column: number): string {
		return this.#rows.get(row)?.[column] ?? '';
	}

	/** False when the text has no room for another row. */
	set(row: number, column: number, text: string): boolean {
		if (text === '') return true;
		this.#lastRow = Math.max(this.#lastRow, row);
		let cells = this.#rows.get(row);
		if (!cells) {
			if ((this.#overflowed ||= this.#length > this.#writer.room)) return false;
			this.#rows.set(row, (cells = []));
		}
		this.#length += text.length - (cells[column]?.length ?? -1);
		cells[column] = text;
		this.#columns.add(column);
		return true;
	}

	append(row: number, column: number, text: string): void {
		this.set(row, column, `${this.get(row, column)} ${text}`.trim());
	}

	/** The places of a range whose row and column are both in use. */
	*within({ top, left, bottom, right }: Range): Generator<[number, number]> {
		for (let row = top; row <= Math.min(bottom, this.#lastRow); row++) {
			if (!this.#rows.has(row)) continue;
			for (let column = left; column <= right; column++) if (this.#columns.has(column)) yield [row, column];
		}
	}

	/** @param sheet Its number, from 1. */
	write(sheet: number): void {
		const writer = this.#writer;
		const rows = [...this.#rows.keys()].sort((a, b) => a - b);
		const titles = this.#countTitles(rows);
		const body = rows.slice(titles);
		let written = 0;
		for (const row of rows.slice(0, titles)) {
			const title = this.#rows.get(row)!.find(Boolean)!;
			writer.write([{ written: writer.markdown ? escapeLineStart(title) : title }]);
			if (!writer.full) written++;
			this.#rows.delete(row);
		}
		this.#columns.clear();
		for (const row of body) for (const column of this.#filled(row)) this.#columns.add(column);
		const columns = [...this.#columns].sort((a, b) => a - b);
		this.#fillMerges();
		this.#markHidden(body, columns);
		written += writer.table(this.#cells(body, columns), columns.length);
		writer.full ||= this.#overflowed;
		if (writer.full) writer.cut = { sheet, row: (rows[written - 1] ?? -1) + 1, lastRow: this.#lastRow + 1 };
	}

	*#cells(rows: number[], columns: number[]): Generator<string[]> {
		for (const row of rows) yield columns.map((column) => this.get(row, column));
	}

	#filled(row: number): number[] {
		return Object.keys(this.#rows.get(row)!).map(Number);
	}

	/** Lone cells above a table are not its column names, so they are written before it. */
	#countTitles(rows: number[]): number {
		const count = rows.slice(0, MAX_TITLE_ROWS + 1).findIndex((row) => this.#filled(row).length > 1);
		if (count < 1) return 0;
		const names = this.#filled(rows[count]!);
		const other = rows.slice(0, count).findIndex((row, index) => {
			const column = this.#filled(row)[0]!;
			const merge = this.merges.find(({ top, left }) => top === row && left === column);
			if (this.hiddenRows.has(row) || this.hiddenColumns.has(column) || (merge?.bottom ?? row) >= rows[count]!)
				return true;
			const standsApart = rows[count]! - row > count - index;
			// One that starts further right names the columns under it.
			return !standsApart && (column > names[0]! || (names.length < 3 && !merge));
		});
		return other === -1 ? count : other;
	}

	#fillMerges(): void {
		const columns = [...this.#columns];
		for (const merge of this.merges) {
			const acrossAll = merge.top === merge.bottom && columns.every((at) => at >= merge.left && at <= merge.right);
			const copy = acrossAll ? '' : mergedCopy(this.get(merge.top, merge.left));
			// What a covered cell held before the merge is still in the file, and nobody sees it.
			for (const [row, column] of this.within(merge))
				if (row > merge.top || column > merge.left) this.#rows.get(row)![column] = copy;
		}
	}

	#markHidden(rows: number[], columns: number[]): void {
		const mark = (row: number, column: number, words: string): void => {
			this.#rows.get(row)![column] = `${words} ${this.get(row, column)}`.trim();
			this.#writer.note('hiddenMarked');
		};
		for (const column of columns.filter((at) => this.hiddenColumns.has(at))) {
			const first = rows.find((row) => this.get(row, column) !== '');
			for (const row of new Set([rows[0], first])) if (row !== undefined) mark(row, column, '(hidden column)');
		}
		for (const row of rows) if (this.hiddenRows.has(row)) mark(row, columns[0]!, '(hidden row)');
	}
}
