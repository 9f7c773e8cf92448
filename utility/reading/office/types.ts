import type { Converted } from '../types.ts';

/** Of all the XML in a file, once it is unpacked. */
export const MAX_OFFICE_MEGABYTES = 64;

export interface OfficeText extends Pick<Converted, 'body' | 'title' | 'links' | 'lossy'> {
	/** Formulas whose results the workbook does not hold. */
	uncomputed?: number;
}

/** A fault is a word of ours, because the parsers' messages can quote the file. */
export type OfficeFault = 'office_expands' | 'office_password' | 'office_damaged';
