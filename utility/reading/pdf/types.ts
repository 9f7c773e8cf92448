import type { Link } from '../types.ts';

export const MAX_PDF_PAGES = 1000;
export const MAX_PDF_CHARS = 5_000_000;
/** Resident memory of the process that reads one PDF, Node's own included. */
export const MAX_PDF_MEGABYTES = 384;

export interface PdfFacts {
	pages: number;
	/** A limit of pages or characters was reached. */
	cut: boolean;
	pagesRead: number;
	pagesWithoutText: number;
	damagedPages: number;
	/** A font needs a character table that is neither standard nor in the file, so its text is missing. */
	unreadableFont: boolean;
	/** A page's fields and links are damaged, or too many. */
	unreadAnnotations: boolean;
}

export interface PdfText {
	/** Empty when no page has text. */
	body: string;
	links: Link[];
	title?: string;
	lossy: boolean;
	facts: PdfFacts;
}

export type PdfFault = 'pdf_password' | 'pdf_damaged' | 'pdf_memory';

/** A fault is a word of ours, because the parser's messages can quote the file. */
export type PdfOutcome = PdfText | { fault: PdfFault };
