import type { Link } from '../types.ts';

export const MAX_PDF_PAGES = 1000;

export interface PdfFacts {
	pages: number;
	/** A limit of pages or characters was reached. */
	cut: boolean;
	pagesRead: number;
	pagesWithoutText: number;
	damagedPages: number;
	/** A page's fields and links are damaged, or too many. */
	unreadAnnotations: boolean;
	/** Text on a layer that is switched off was left out. */
	hiddenLayers: boolean;
	/** Some text was kept although its layer is not known. */
	unsureLayers: boolean;
}

export interface PdfText {
	/** Empty when no page has text. */
	body: string;
	links: Link[];
	title?: string;
	lossy: boolean;
	facts: PdfFacts;
}

export type PdfFault = 'pdf_password' | 'pdf_damaged';

/** A fault is a word of ours, because the parser's messages can quote the file. */
export type PdfOutcome = PdfText | { fault: PdfFault };
