import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import TurndownService from 'turndown';
import { convertHtml } from '../../utility/reading/html/convertHtml.ts';
import type { Format } from '../../utility/reading/types.ts';
import { compare } from './compare.ts';
import { atMost, duration, over, type Finding } from './report.ts';

type Reader = (html: string) => string;

const turndown = new TurndownService({ headingStyle: 'atx', codeBlockStyle: 'fenced' });

const withReadability: Reader = (html) =>
	turndown.turndown(new Readability(parseHTML(html).document).parse()?.content ?? '');

function inFormat(format: Format): Reader {
	return (html) => convertHtml({ html, format, url: 'https://pages.test/' }).body;
}

/** Checks that a reader finds text on each page, and then as much every time. */
function verified(read: Reader, pages: readonly string[]): () => Promise<void> {
	const lengths = pages.map((page) => read(page).length);
	if (lengths.includes(0)) throw new Error('a reader found no text on a page');
	return async () => {
		if (pages.some((page, index) => read(page).length !== lengths[index]))
			throw new Error('a page was read in two ways');
	};
}

/** Times the conversion alone, on this thread, since a download would hide the difference between two formats. */
export async function* main(pages: readonly string[]): AsyncGenerator<Finding> {
	const readMain = verified(inFormat('main'), pages);
	const ours = await compare(
		{ main: readMain, markdown: verified(inFormat('markdown'), pages) },
		{ rounds: 15, warmUpRounds: 3, calls: 1 }
	);
	yield {
		work: 'Time for main, beside our markdown',
		measured: `${duration(ours.main)} and ${duration(ours.markdown)}`,
		figure: ours.main / ours.markdown,
		unit: '×',
		target: atMost(1.5),
	};
	// Apart, so that the peer's garbage falls on neither side of the close comparison above.
	const times = await compare(
		{ main: readMain, readability: verified(withReadability, pages) },
		{ rounds: 5, warmUpRounds: 1, calls: 1 }
	);
	yield {
		work: 'Speed to main, beside Readability with turndown',
		measured: `${duration(times.main)} and ${duration(times.readability)}`,
		figure: times.readability / times.main,
		unit: '×',
		target: over(1),
	};
}
