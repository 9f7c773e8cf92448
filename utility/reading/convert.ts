import type { Deadline } from '../deadline.ts';
import type { Scrub, Scrubbed } from '../scrubbed.ts';
import { shorten } from '../text.ts';
import { TimeSlice } from '../timeSlice.ts';
import { convertPage } from './html/convertPage.ts';
import { MAX_LABEL_LENGTH } from './html/limits.ts';
import { pageNote, pdfNote } from './notes.ts';
import type { Content, ScrubbedResponse } from './response.ts';
import type { Format, Link } from './types.ts';
import { faultyPdf, notText, pdfTooLarge } from './unreadable.ts';

async function scrubLinks(scrub: Scrub, links: Link[], wasCut: boolean, deadline: Deadline): Promise<Content['links']> {
	const slice = new TimeSlice();
	const scrubbed = [];
	for (const link of links) {
		if (slice.expired) await slice.yield(deadline);
		const text = await scrub(link.text, deadline, wasCut && link === links.at(-1));
		scrubbed.push({ text, href: await scrub(link.href, deadline) });
	}
	return scrubbed;
}

async function fromHtml(
	response: ScrubbedResponse,
	html: Scrubbed,
	format: Format,
	deadline: Deadline
): Promise<Content> {
	const { type, finalUrl: url, scrub } = response;
	const xhtml = type.essence === 'application/xhtml+xml';
	const converted = await deadline.race((signal) => convertPage({ html, xhtml, format, url }, signal));
	const truncated = response.truncated || converted.lossy;
	const wasCut = truncated && format !== 'raw';
	const omitted = converted.omitted ? await scrub(converted.omitted, deadline, wasCut) : undefined;
	const refresh = converted.refresh && (await scrub(converted.refresh, deadline));
	return {
		truncated,
		body: await scrub(converted.body, deadline, wasCut),
		title: converted.title ? await scrub(converted.title, deadline) : undefined,
		links: converted.links && (await scrubLinks(scrub, converted.links, wasCut, deadline)),
		omitted,
		layout: format === 'main' || format === 'markdown' ? { escapes: true } : undefined,
		// A response without a body is not a page that lacks text.
		note: html === '' ? undefined : pageNote({ ...converted, omitted, refresh }),
	};
}

async function fromPdf(response: ScrubbedResponse, deadline: Deadline): Promise<Content> {
	const { content, scrub } = response;
	if (typeof content === 'string') throw pdfTooLarge(response);
	const { convertPdf } = await import('./pdf/convertPdf.ts');
	const pdf = await deadline.race((signal) => convertPdf(content, signal));
	if ('fault' in pdf) throw faultyPdf(response, pdf.fault);
	return {
		truncated: response.truncated || pdf.lossy,
		body: await scrub(pdf.body, deadline, pdf.facts.cut),
		title: shorten(await scrub(pdf.title ?? '', deadline), MAX_LABEL_LENGTH) || undefined,
		layout: { hyphens: true },
		note: pdfNote(pdf),
	};
}

/** A response's text, by its kind. */
export async function convert(
	response: ScrubbedResponse,
	format: Format | undefined,
	deadline: Deadline
): Promise<Content> {
	const { kind, content, truncated } = response;
	if (kind === 'pdf') return fromPdf(response, deadline);
	if (kind === 'binary' || typeof content !== 'string') throw notText(response);
	return kind === 'html' && format ? fromHtml(response, content, format, deadline) : { body: content, truncated };
}
