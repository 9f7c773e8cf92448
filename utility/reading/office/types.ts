import type { Converted } from '../types.ts';

/** Of the XML that is read from a file, once it is unpacked. */
export const MAX_OFFICE_MEGABYTES = 64;

/** What the text cannot show as a person would see it. Each has its sentence in a note. */
export type Gap =
	| 'damagedPart'
	| 'damagedCell'
	| 'uncomputed'
	| 'staleResult'
	| 'unknownFormat'
	| 'conditionalFormat'
	| 'hiddenMarked'
	| 'hiddenText'
	| 'trackedChange'
	| 'emptyField'
	| 'unknownSymbol'
	| 'unknownNumbering'
	| 'image'
	| 'chart'
	| 'object';

/** Where a workbook's text ends. Sheets and rows count from 1. */
export interface Cut {
	sheet: number;
	row: number;
	lastRow: number;
}

export interface OfficeText extends Pick<Converted, 'body' | 'title' | 'links' | 'lossy'> {
	gaps: Partial<Record<Gap, number>>;
	cut?: Cut;
	/** The names of those that had no room. */
	droppedSheets: string[];
}

/** A fault is a word of ours, because the parsers' messages can quote the file. */
export type OfficeFault = 'office_expands' | 'office_password' | 'office_damaged';

/** How a run of text is shown. */
export interface Look {
	bold?: boolean;
	italic?: boolean;
	strike?: boolean;
	script?: 'superscript' | 'subscript';
	hidden?: boolean;
	/** The prompt in a field that nobody has filled in. */
	placeholder?: boolean;
	font?: string;
	href?: string;
}

export interface Span extends Look {
	text: string;
	/** A mark of ours, such as `[x]`, or a formula: markdown's escapes would spoil it. */
	verbatim?: boolean;
}

export interface Paragraph {
	spans: Span[];
	/** From 1. */
	heading?: number;
	/** The number that it is shown with, or `-` for any bullet. */
	marker?: string;
	/** Its depth in a list, from 0. */
	level?: number;
}

/** Rows of cells whose text is already written. */
export interface Table {
	rows: string[][];
}

export type Block = Paragraph | Table | { written: string };
