/** Elements open at once. Deeper ones give their text and nothing else. */
export const MAX_DEPTH = 2048;
/** Starts, ends and runs of text kept from one page. No page of 5 MB has this many. */
export const MAX_PARTS = 5_000_000;
/** Long text moves in pieces, since one huge `replace` can abort the whole process instead of only its worker. */
export const PIECE_LENGTH = 16_384;
/** Lists and quotes that indent a line. */
export const MAX_INDENTS = 8;
/** Elements open at once whose content is looked at again at their end, as a line's number or a permalink is. */
export const MAX_WATCHED = 6;
/** Each level of a formula copies what it holds. */
export const MAX_FORMULA_DEPTH = 48;
/** Blocks that `main` weighs. A page with more is returned whole. */
export const MAX_BOXES = 200_000;
export const MAX_LINKS = 500;
export const MAX_URL_LENGTH = 8192;
/** For a title, an image's description and a link's text in the `links` format. */
export const MAX_LABEL_LENGTH = 2000;

/** What a page may still expand to. Each allowance grows with the page, which keeps time and memory linear. */
export interface Budget {
	bodyCharacters: number;
	urlCharacters: number;
	/** Empty cells that stand in for `colspan` and `rowspan`. */
	spannedCells: number;
	lossy: boolean;
}

export function budgetFor(pageLength: number): Budget {
	return {
		bodyCharacters: Math.min(500_000 + 4 * pageLength, 64_000_000),
		urlCharacters: 100_000 + 3 * pageLength,
		spannedCells: Math.min(10_000 + pageLength / 4, 1_000_000),
		lossy: false,
	};
}
