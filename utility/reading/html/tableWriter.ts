import type { BlockWriter } from './blockWriter.ts';
import { END, type Element, type Part } from './elements.ts';
import type { Budget } from './limits.ts';
import { TextBuilder } from './textBuilder.ts';

/**
 * Whether the table that starts at `start` can be written a line a row. One that lays a page out is written as blocks
 * instead. The scan stops at the first inner table, so no part is scanned twice.
 */
export function holdsData(parts: readonly Part[], start: number): boolean {
	let hasHeader = false;
	let hasSections = false;
	let hasColumns = false;
	let cellsInRow = 0;
	for (let index = start + 1, depth = 1; depth > 0; index++) {
		const part = parts[index] ?? END;
		if (typeof part === 'string') continue;
		depth += part === END ? -1 : 1;
		if (part === END) continue;
		if (part.kind === 'table' || part.kind === 'preformatted') return false;
		if (part.kind === 'heading' || part.kind === 'quote') hasSections = true;
		else if (part.kind === 'row') cellsInRow = 0;
		else if (part.kind === 'cell' && ++cellsInRow > 1) hasColumns = true;
		if (part.name === 'th') hasHeader = true;
	}
	return hasHeader || (hasColumns && !hasSections);
}

/** Collects a table's rows, since markdown's first row must be as wide as the widest. */
export class TableWriter {
	readonly #markdown: boolean;
	readonly #budget: Budget;
	readonly #rows: string[] = [];
	/** For each column, the number of the first row that no cell above reaches into. */
	#freeFromRow: number[] = [];
	#rowNumber = 0;
	readonly #row = new TextBuilder();
	/** Up to the last cell that has text. */
	#rowWidth = 0;
	#column = 0;
	readonly #cell = new TextBuilder();
	#firstRowWidth = 0;
	#width = 0;

	constructor(markdown: boolean, budget: Budget) {
		this.#markdown = markdown;
		this.#budget = budget;
	}

	addLine(line: string): void {
		if (!this.#cell.empty) this.#cell.add(this.#markdown ? '<br>' : ' ');
		this.#cell.add(line);
	}

	endCell({ columns = 1, rows = 1, number = 1 }: Element): void {
		if (number - 1 > this.#column && this.#spend(number - 1 - this.#column)) this.#column = number - 1;
		while ((this.#freeFromRow[this.#column] ?? 0) > this.#rowNumber && this.#spend(1)) this.#column++;
		if (!this.#cell.empty) {
			const separators = this.#column - Math.max(0, this.#rowWidth - 1);
			this.#row.add((this.#markdown ? ' | ' : '\t').repeat(separators) + this.#cell.take());
			this.#rowWidth = this.#column + 1;
		}
		const end = this.#column + (columns > 1 && this.#spend(columns - 1) ? columns : 1);
		if (rows > 1) for (; this.#column < end; this.#column++) this.#freeFromRow[this.#column] = this.#rowNumber + rows;
		this.#column = end;
	}

	endRow(): void {
		if (this.#rowWidth > 0) {
			this.#rows.push(this.#row.take());
			this.#firstRowWidth ||= this.#rowWidth;
			this.#width = Math.max(this.#width, this.#rowWidth);
			this.#rowWidth = 0;
		}
		this.#column = 0;
		this.#rowNumber++;
	}

	/** Cells that the page left outside any row make a row of their own. */
	endLooseCells(): void {
		if (this.#column > 0) this.endRow();
	}

	endRowGroup(): void {
		this.endLooseCells();
		this.#freeFromRow = [];
	}

	writeTo(blocks: BlockWriter): void {
		this.endLooseCells();
		this.#rows.forEach((row, index) => {
			if (!this.#markdown) blocks.write(row);
			else if (index > 0) blocks.write(`| ${row} |`);
			else {
				blocks.write(`| ${row} |${' |'.repeat(this.#width - this.#firstRowWidth)}`);
				blocks.write(`|${' --- |'.repeat(this.#width)}`);
			}
		});
	}

	#spend(cells: number): boolean {
		const affordable = cells <= this.#budget.spannedCells;
		if (affordable) this.#budget.spannedCells -= cells;
		else this.#budget.lossy = true;
		return affordable;
	}
}
