// Conversion joins what tags or layout held apart, so it can bring a secret together: all that it gives is scrubbed.
import type { Deadline } from '../deadline.ts';
import { convertPage } from '../reading/html/convertPage.ts';
import { MAX_LABEL_LENGTH } from '../reading/html/limits.ts';
import { COSTLY_LENGTH, ownTurn } from '../reading/ownTurn.ts';
import type { PdfText } from '../reading/pdf/types.ts';
import type { ConversionJob, Format } from '../reading/types.ts';
import { shorten } from '../text.ts';
import type { FetchedDocument } from './document.ts';
import type { Exit } from './exit.ts';
import { pageNote, pdfNote } from './notes.ts';

/** A response that is HTML, before it has a format. */
export interface Page extends Pick<ConversionJob, 'html' | 'xhtml'> {
	/** Its status, headers and the like. */
	response: FetchedDocument;
	/** Whether a request carried one of the operator's credentials. */
	signedIn: boolean;
	/** Whether sending its request again could change something. */
	unsafe: boolean;
}

export async function pageDocument(
	exit: Exit,
	page: Page,
	format: Format,
	deadline: Deadline
): Promise<FetchedDocument> {
	const { html, xhtml, response, signedIn, unsafe } = page;
	const converted = await deadline.race((signal) =>
		convertPage({ html, xhtml, format, url: response.finalUrl }, signal)
	);
	const { body, title, links, omitted = '', refresh } = converted;
	if (exit.scrubs && body.length + omitted.length > COSTLY_LENGTH) await deadline.race(ownTurn);

	const truncated = response.truncated || converted.lossy;
	const wasCut = truncated && signedIn && format !== 'raw';
	const document: FetchedDocument = { ...response, truncated, body: exit.text(body, wasCut) };
	if (format === 'main' || format === 'markdown') document.layout = { escapes: true };
	if (title) document.title = exit.text(title);
	if (omitted) document.omitted = exit.text(omitted, wasCut);
	if (links) {
		document.links = links.map(({ text, href }, index) => ({
			text: exit.text(text, wasCut && index === links.length - 1),
			href: exit.text(href),
		}));
	}
	document.note = pageNote({ ...converted, omitted: document.omitted, refresh: refresh && exit.text(refresh) }, unsafe);
	if (unsafe) document.page = page;
	return document;
}

export function pdfDocument(exit: Exit, response: FetchedDocument, pdf: PdfText, signedIn: boolean): FetchedDocument {
	return {
		...response,
		truncated: response.truncated || pdf.lossy,
		body: exit.text(pdf.body, signedIn && pdf.facts.cut),
		title: pdf.title && shorten(exit.text(pdf.title), MAX_LABEL_LENGTH),
		layout: { hyphens: true },
		note: pdfNote(pdf),
	};
}
