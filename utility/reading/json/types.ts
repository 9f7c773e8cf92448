export const MAX_JSON_NESTING = 1000;
/** How much longer than the JSON a selected value may be. */
export const MAX_SELECT_GROWTH = 1_000_000;

/** Text that may be JSON. It must hold no secret, since an expression can take a string apart. */
export type JsonSource =
	/** `lines` says that even a single line is a list. */
	| { text: string; lines: boolean }
	/** A page's JSON-LD. */
	| { scripts: readonly string[] };

export interface Selection {
	/** The value, as JSON. */
	body: string;
	/** That of the value, or that of the data when the value is empty. */
	shape: string;
	/** It is null, or a list or object with nothing else in it. */
	empty: boolean;
	/** Scripts of JSON-LD that are not JSON. */
	skipped: number;
}

/** `detail` is in our own words or the library's, and quotes none of the data. */
export interface SelectFault {
	fault: 'not_json' | 'json_nesting' | 'select_failed';
	detail: string;
}
