// Conversion joins what tags or layout held apart, so it can bring a secret together: all that it gives is scrubbed.
import type { Deadline } from '../../deadline.ts';
import { convertPage } from '../../reading/html/convertPage.ts';
import { MAX_LABEL_LENGTH } from '../../reading/html/limits.ts';
import { TimeSlice } from '../../timeSlice.ts';
import type { PdfText } from '../../reading/pdf/types.ts';
import type { ConversionJob, Format, Link } from '../../reading/types.ts';
import { shorten } from '../../text.ts';
import { isSignedIn, type Call } from '../call.ts';
import type { FetchedDocument } from './document.ts';
import type { Exit } from '../exit.ts';
import { noteOf, pageNote, pdfNote } from './notes.ts';

/** A response that is HTML, before it has a format. */
export interface Page extends Pick<ConversionJob, 'html' | 'xhtml'> {
	/** Its status, headers and the like. */
	response: FetchedDocument;
	/** Whether a request carried one of the operator's credentials. */
	signedIn: boolean;
	/** Whether sending its request again could change something. */
	unsafe: boolean;
}

async function scrubLinks(exit: Exit, links: Link[], wasCut: boolean, deadline: Deadline): Promise<Link[]> {
	const slice = new TimeSlice();
	for (const link of links) {
		if (slice.expired) await slice.yield(deadline);
		link.text = await exit.converted(link.text, wasCut && link === links.at(-1), deadline);
		link.href = exit.text(link.href);
	}
	return links;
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
	const truncated = response.truncated || converted.lossy;
	const wasCut = truncated && signedIn && format !== 'raw';
	const document: FetchedDocument = { ...response, truncated, body: await exit.converted(body, wasCut, deadline) };
	if (format === 'main' || format === 'markdown') document.layout = { escapes: true };
	if (title) document.title = exit.text(title);
	if (omitted) document.omitted = await exit.converted(omitted, wasCut, deadline);
	if (links) document.links = await scrubLinks(exit, links, wasCut, deadline);
	const facts = { ...converted, omitted: document.omitted, refresh: refresh && exit.text(refresh) };
	document.note = noteOf(response.note, pageNote(facts, unsafe));
	if (unsafe) document.page = page;
	return document;
}

export async function pdfDocument(
	exit: Exit,
	response: FetchedDocument,
	pdf: PdfText,
	call: Call
): Promise<FetchedDocument> {
	const title = await exit.converted(pdf.title ?? '', false, call.deadline);
	return {
		...response,
		truncated: response.truncated || pdf.lossy,
		body: await exit.converted(pdf.body, pdf.facts.cut && isSignedIn(call), call.deadline),
		title: shorten(title, MAX_LABEL_LENGTH) || undefined,
		layout: { hyphens: true },
		note: noteOf(response.note, pdfNote(pdf)),
	};
}
