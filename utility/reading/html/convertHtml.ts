import { decodeText } from '../decodeText.ts';
import type { ConversionJob, Converted, EncodedText } from '../types.ts';
import { budgetFor } from './limits.ts';
import { listLinks } from './listLinks.ts';
import { createHintReader } from './main/hints.ts';
import { mainContent } from './main/mainContent.ts';
import { readPage } from './readPage.ts';
import { createUrlResolver, refreshTarget } from './urlResolver.ts';
import { writeHtml } from './writeHtml.ts';
import { writeProse } from './writeProse.ts';

/** A Buffer reaches a worker as a plain array of bytes. */
function decode({ bytes, type }: EncodedText): string {
	return decodeText(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), type);
}

export function convertHtml({ html: page, format, url, xhtml }: ConversionJob): Converted {
	const html = typeof page === 'string' ? page : decode(page);
	const budget = budgetFor(html.length);
	const hintsOf = format === 'main' ? createHintReader() : undefined;
	const { parts, title, base, refresh, needsScripts } = readPage(html, budget, { xhtml, hintsOf });
	const target = refreshTarget(refresh, url, base);
	const facts: Partial<Converted> = { ...(title && { title }), ...(target && { refresh: target }) };
	if (format === 'raw') return { body: html, ...facts, lossy: false };
	if (needsScripts) facts.needsScripts = true;

	const resolve = createUrlResolver(url, base, budget);
	if (format === 'links') {
		const links = listLinks(parts, resolve, budget);
		return { body: '', ...facts, links, lossy: budget.lossy };
	}
	if (format === 'main') {
		const { kept, omitted } = mainContent(parts, title);
		const body = writeProse(kept, true, resolve, budget);
		return { body, ...facts, ...(omitted && { omitted }), lossy: budget.lossy };
	}
	const body =
		format === 'html' ? writeHtml(parts, resolve, budget) : writeProse(parts, format === 'markdown', resolve, budget);
	return { body, ...facts, lossy: budget.lossy };
}
