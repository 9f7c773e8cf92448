import { decodeText } from '../decodeText.ts';
import type { ConversionJob, Converted, EncodedText } from '../types.ts';
import { budgetFor } from './limits.ts';
import { listLinks } from './listLinks.ts';
import { readPage } from './readPage.ts';
import { createUrlResolver } from './urlResolver.ts';
import { writeHtml } from './writeHtml.ts';
import { writeProse } from './writeProse.ts';

/** A Buffer reaches a worker as a plain array of bytes. */
function decode({ bytes, type }: EncodedText): string {
	return decodeText(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), type);
}

export function convertHtml({ html: page, format, url }: ConversionJob): Converted {
	const html = typeof page === 'string' ? page : decode(page);
	const budget = budgetFor(html.length);
	const { parts, title, base } = readPage(html, budget);
	const titled = title === undefined ? {} : { title };
	if (format === 'raw') return { body: html, ...titled, lossy: false };

	const resolve = createUrlResolver(url, base, budget);
	if (format === 'links') {
		const links = listLinks(parts, resolve, budget);
		return { body: '', ...titled, links, lossy: budget.lossy };
	}
	const body =
		format === 'html' ? writeHtml(parts, resolve, budget) : writeProse(parts, format !== 'text', resolve, budget);
	return { body, ...titled, lossy: budget.lossy };
}
