import type { ConversionJob, Converted } from '../types.ts';
import type { Part } from './elements.ts';
import { budgetFor, type Budget } from './limits.ts';
import { listLinks } from './listLinks.ts';
import { createHintReader } from './main/hints.ts';
import { mainContent } from './main/mainContent.ts';
import { readPage } from './readPage.ts';
import { idsOf, offsetOfPart } from './section.ts';
import { createUrlResolver, refreshTarget } from './urlResolver.ts';
import { writeHtml } from './writeHtml.ts';
import { writeProse } from './writeProse.ts';

export function convertHtml({ html, format, url, xhtml, fragment }: ConversionJob): Converted {
	const budget = budgetFor(html.length);
	const hintsOf = format === 'main' ? createHintReader() : undefined;
	const page = readPage(html, budget, { xhtml, hintsOf, ids: idsOf(fragment) });
	const converted: Converted = { body: '', lossy: false };
	const refresh = refreshTarget(page.refresh, url, page.base);
	if (page.title) converted.title = page.title;
	if (refresh) converted.refresh = refresh;
	if (page.jsonLd.length > 0) converted.jsonLd = page.jsonLd;
	if (page.needsScripts && format !== 'raw') converted.needsScripts = true;

	if (format === 'raw') converted.body = html;
	else if (format === 'links')
		converted.links = listLinks(page.parts, createUrlResolver(url, page.base, budget), budget);
	else {
		const write = (parts: readonly Part[], within: Budget = budgetFor(html.length)): string => {
			const resolve = createUrlResolver(url, page.base, within);
			return format === 'html'
				? writeHtml(parts, resolve, within)
				: writeProse(parts, format !== 'text', resolve, within);
		};
		const main = format === 'main' ? mainContent(page) : undefined;
		const { parts, target } = main ?? page;
		converted.body = write(parts, budget);
		if (main?.omitted) converted.omitted = main.omitted;
		if (main?.omittedKinds.length) converted.omittedKinds = main.omittedKinds;
		const lineStart = format === 'html' ? '<' : '\n';
		const section = typeof target === 'number' ? offsetOfPart(parts, target, converted.body, write, lineStart) : target;
		if (section !== undefined) converted.section = section;
	}
	converted.lossy = budget.lossy && format !== 'raw';
	return converted;
}
