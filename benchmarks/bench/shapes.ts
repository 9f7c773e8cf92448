import { joinPages } from './pages.ts';

/** A page of any size: `opening` once, and then `unit` over and over. */
export interface Shape {
	name: string;
	opening?: string;
	unit: string;
}

/** Ends every page, so that a result that holds it was read to the end. */
export const LAST_WORD = 'TheLastWord';
const ENDING = `<p>${LAST_WORD}`;

/** The one in which most parsers are quadratic, and those that keep the most in memory. */
export const HARDEST_TO_SCALE: readonly Shape[] = [
	{ name: 'nested blocks', unit: '<div>word' },
	{ name: 'tiny paragraphs', unit: '<p>a' },
	{ name: 'one table row', opening: '<table><tr><th>', unit: '<td>a' },
	{ name: 'one line of links', unit: '<a href=/a>word</a> ' },
];

export const PATHOLOGICAL: readonly Shape[] = [
	...HARDEST_TO_SCALE,
	{ name: 'nested lists', unit: '<ul><li>word' },
	{ name: 'one table', opening: '<table>', unit: '<tr><td>a<td colspan=2>b' },
	{ name: 'one line of emphasis', unit: '<b>a</b><i>b</i>' },
	{ name: 'entities', unit: '&lt;&amp;&#42;' },
	{ name: 'markdown syntax', unit: '[*`_' },
	{ name: 'one code block', opening: '<pre>', unit: 'a\n' },
];

export function ordinary(pages: readonly string[], bytes: number): Shape {
	return { name: 'ordinary pages', unit: joinPages(pages, bytes - ENDING.length) };
}

/** The largest page of a shape that fits in `bytes`, with its units then multiplied by `times`. */
export function pageOf({ opening = '', unit }: Shape, bytes: number, times = 1): string {
	const units = Math.floor((bytes - opening.length - ENDING.length) / Buffer.byteLength(unit));
	return opening + unit.repeat(units * times) + ENDING;
}
