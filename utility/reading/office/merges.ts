import type { Table } from './types.ts';

/** A longer text is not worth its room again. */
const MAX_COPIED_LENGTH = 100;
/** A number, perhaps with a unit or a currency. */
const AMOUNT = /^(?:[A-Z]{3})?[^\p{L}\d]*\d[^\p{L}]*\p{L}{0,3}$/u;
/** Word allows 63, and Writer a few more. */
export const MAX_TABLE_COLUMNS = 1024;

/** What stands in the other places that a merged cell covers. An amount is marked, or it would be counted twice. */
export function mergedCopy(text: string): string {
	if (text.length > MAX_COPIED_LENGTH) return '(merged)';
	return AMOUNT.test(text) ? `${text} (merged)` : text;
}

/** A place in a table's row: a cell's text, or the side from which a merged cell reaches into it. */
export type Slot = string | { from: 'left' | 'above' };

export const FROM_LEFT: Slot = { from: 'left' };
export const FROM_ABOVE: Slot = { from: 'above' };

/** The rows of a table in a document, with each merged cell in every place that it covers. */
export class TableRows {
	readonly #rows: Slot[][] = [];

	add(slots: readonly Slot[]): void {
		this.#rows.push(slots.slice(0, MAX_TABLE_COLUMNS));
	}

	finish(): Table {
		const width = this.#rows.reduce((most, slots) => Math.max(most, slots.length), 0);
		// Where no row uses every column, they only lay out a form, and a cell does not belong to several.
		const hasColumns = this.#rows.some((slots) => slots.length === width && !slots.includes(FROM_LEFT));
		let above: string[] = [];
		const rows = this.#rows.map((slots) => {
			const origins: string[] = [];
			// One cell across a whole row is a title, which once is enough for.
			const copiesAcross = hasColumns && slots.slice(1).some((slot) => slot !== FROM_LEFT);
			const cells = slots.map((slot, column) => {
				const text = typeof slot === 'string' ? slot : ((slot === FROM_LEFT ? origins.at(-1) : above[column]) ?? '');
				origins.push(text);
				if (typeof slot === 'string') return text;
				return slot === FROM_ABOVE || copiesAcross ? mergedCopy(text) : '';
			});
			above = origins;
			return cells;
		});
		return { rows };
	}
}
