import type { Format } from '../../utility/reading/types.ts';
import { joinPages } from './pages.ts';

/** A page of any size: `opening` once, and then `unit` over and over. */
export interface Shape {
	name: string;
	opening?: string;
	unit: string;
	/** `markdown` when not given. */
	format?: Format;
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
	{
		name: 'menus between paragraphs',
		unit: '<div class=menu><a href=/a>word</a></div><p>a few words of text</p>',
		format: 'main',
	},
	{
		name: 'streamed parts',
		unit: '<template id=B:0></template><div hidden id=S:0>word</div><script>$RC("B:0","S:0")</script>',
	},
];

export const PATHOLOGICAL: readonly Shape[] = [
	...HARDEST_TO_SCALE,
	{ name: 'nested lists', unit: '<ul><li>word' },
	{ name: 'one table', opening: '<table>', unit: '<tr><td>a<td colspan=2>b' },
	{ name: 'one line of emphasis', unit: '<b>a</b><i>b</i>' },
	{ name: 'entities', unit: '&lt;&amp;&#42;' },
	{ name: 'markdown syntax', unit: '[*`_' },
	{ name: 'one code block', opening: '<pre>', unit: 'a\n' },
	{ name: 'nested boilerplate', unit: '<div class=sidebar><h2>Related</h2>a few words of text', format: 'main' },
	{ name: 'copies of a block', unit: `<div>${'word '.repeat(25)}</div>`, format: 'main' },
	{ name: 'panels before their controls', unit: '<p id=a hidden>word</p><b aria-expanded aria-controls=a></b>' },
	{ name: 'nested formulas', opening: '<math>', unit: '<msqrt>x' },
	{ name: 'formulas given twice', unit: '<math><mi>x</mi></math><span aria-hidden=true>x</span>' },
	{ name: 'nested powers', unit: 'x<sup>2' },
	{ name: 'numbered lines', opening: '<pre>', unit: '<span class=line><span class=ln>1</span>a</span>' },
	{ name: 'numbered rows', opening: '<table>', unit: '<tr><td class=gutter>1<td class=code>a' },
	{ name: 'candidates of an image', unit: `<img alt=a srcset="${','.repeat(8000)}">` },
];

export function ordinary(pages: readonly string[], bytes: number): Shape {
	return { name: 'ordinary pages', unit: joinPages(pages, bytes - ENDING.length) };
}

/** The largest page of a shape that fits in `bytes`, with its units then multiplied by `times`. */
export function pageOf({ opening = '', unit }: Shape, bytes: number, times = 1): string {
	const units = Math.floor((bytes - opening.length - ENDING.length) / Buffer.byteLength(unit));
	return opening + unit.repeat(units * times) + ENDING;
}
