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
	readonly rows: string[][] = [];
	/** For each column, the text of the cell that covers it in the last row. */
	#origins: string[] = [];

	add(slots: readonly Slot[]): void {
		const origins: string[] = [];
		for (const [column, slot] of slots.slice(0, MAX_TABLE_COLUMNS).entries())
			origins.push(
				typeof slot === 'string' ? slot : ((slot === FROM_LEFT ? origins.at(-1) : this.#origins[column]) ?? '')
			);
		this.#origins = origins;
		// One cell across a whole row is a title, which once is enough for.
		const isTitle = slots.slice(1).every((slot) => slot === FROM_LEFT);
		this.rows.push(
			origins.map((text, column) =>
				typeof slots[column] === 'string' ? text : isTitle && column > 0 ? '' : mergedCopy(text)
			)
		);
	}
}
