import type { Deadline } from '../deadline.ts';
import { NO_TEXT, type Scrub, type Scrubbed } from '../scrubbed.ts';
import { shorten } from '../text.ts';
import { TimeSlice } from '../timeSlice.ts';
import { isCalledCsv } from './find/csv.ts';
import { layoutOf, type Layout } from './find/search.ts';
import { convertPage } from './html/convertPage.ts';
import { MAX_LABEL_LENGTH } from './html/limits.ts';
import { isHtml } from './mediaType.ts';
import { noteOf, officeNote, pageNote, pdfNote, UNDECODED } from './notes.ts';
import { inProcess } from './process/pools.ts';
import type { Content, ScrubbedResponse } from './response.ts';
import type { Format, Link } from './types.ts';
import { faultyFile, fileTooLarge, notText } from './unreadable.ts';

const LAYOUTS: Partial<Record<Format, Layout>> = {
	main: { markdown: true },
	markdown: { markdown: true },
	html: { tags: true },
	raw: { tags: true },
};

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
	const { type, finalUrl: url, fragment, scrub } = response;
	const xhtml = type.essence === 'application/xhtml+xml';
	const converted = await deadline.race((signal) =>
		convertPage({ html, xhtml, format, url, fragment }, signal, { user: response.user, deadline })
	);
	const truncated = response.truncated || converted.lossy;
	const wasCut = truncated && format !== 'raw';
	const omitted = converted.omitted ? await scrub(converted.omitted, deadline, wasCut) : undefined;
	const refresh = converted.refresh && (await scrub(converted.refresh, deadline));
	const body = await scrub(converted.body, deadline, wasCut);
	let section = typeof converted.section === 'number' ? converted.section : undefined;
	if (section && body !== converted.body)
		section = Math.min(body.length, (await scrub(converted.body.slice(0, section), deadline)).length);
	return {
		truncated,
		body,
		section,
		title: converted.title ? await scrub(converted.title, deadline) : undefined,
		links: converted.links && (await scrubLinks(scrub, converted.links, wasCut, deadline)),
		omitted,
		layout: LAYOUTS[format],
		// A response without a body is not a page that lacks text.
		note: html === '' ? undefined : pageNote({ ...converted, omitted, refresh }),
	};
}

async function titleOf(
	{ scrub }: ScrubbedResponse,
	title: string | undefined,
	deadline: Deadline
): Promise<string | undefined> {
	return shorten(await scrub(title ?? '', deadline), MAX_LABEL_LENGTH) || undefined;
}

async function fromPdf(
	response: ScrubbedResponse,
	bytes: Buffer,
	format: Format | undefined,
	deadline: Deadline
): Promise<Content> {
	const { scrub } = response;
	const pdf = await deadline.race((signal) => inProcess('pdf', bytes, signal, { user: response.user, deadline }));
	if ('fault' in pdf) throw faultyFile(response, pdf.fault);
	return {
		truncated: response.truncated || pdf.lossy,
		body: format === 'links' ? NO_TEXT : await scrub(pdf.body, deadline, pdf.facts.cut),
		links: format === 'links' ? await scrubLinks(scrub, pdf.links, false, deadline) : undefined,
		title: await titleOf(response, pdf.title, deadline),
		layout: { hyphens: true, markdown: true },
		note: pdfNote(pdf),
	};
}

async function fromOffice(
	response: ScrubbedResponse,
	bytes: Buffer,
	wanted: Format | undefined,
	deadline: Deadline
): Promise<Content> {
	const { finalUrl: url, scrub } = response;
	const format = wanted ?? 'markdown';
	const file = await deadline.race((signal) =>
		inProcess('office', { bytes, format, url }, signal, { user: response.user, deadline })
	);
	if ('fault' in file) throw faultyFile(response, file.fault);
	return {
		truncated: response.truncated || file.lossy,
		body: await scrub(file.body, deadline, file.lossy),
		links: file.links && (await scrubLinks(scrub, file.links, false, deadline)),
		title: await titleOf(response, file.title, deadline),
		layout: format === 'text' ? { table: 'tabs' } : { markdown: true, table: 'markdown' },
		note: officeNote(file, await scrub(file.droppedSheets.join(', '), deadline)),
	};
}

/** The one of several formats that give a response the same text, so that it is converted once. */
export function formatFor({ kind }: ScrubbedResponse, format: Format | undefined): Format | undefined {
	if (kind === 'html' || (kind === 'office' && format === 'text')) return format;
	return (kind === 'pdf' || kind === 'office') && format === 'links' ? format : undefined;
}

/** A response's text, by its kind. `format` is what `formatFor` gave. */
export async function convert(
	response: ScrubbedResponse,
	format: Format | undefined,
	deadline: Deadline
): Promise<Content> {
	const { kind, content, type, finalUrl, headers, truncated, undecoded } = response;
	if (kind === 'binary') throw notText(response);
	if (typeof content !== 'string') {
		if (kind === 'gzip') throw faultyFile(response, 'gzip_damaged');
		return (kind === 'pdf' ? fromPdf : fromOffice)(response, content, format, deadline);
	}
	if (kind !== 'html' && kind !== 'text') throw fileTooLarge(response);
	const text: Content = format
		? await fromHtml(response, content, format, deadline)
		: {
				body: content,
				truncated,
				layout: layoutOf(
					kind === 'text' && isHtml(type.essence) ? 'application/json' : type.essence,
					isCalledCsv(type.essence, finalUrl, headers['content-disposition'])
				),
			};
	if (undecoded && text.body.includes('\ufffd')) text.note = noteOf(UNDECODED, text.note);
	return text;
}
