import { repeat, word, words } from '../prose.ts';
import { Random } from '../random.ts';

const SEED = 1;
const PAGE_LENGTHS = [30_000, 70_000, 90_000, 130_000, 250_000, 1_000_000];

type Maker = (random: Random) => string;

const link: Maker = (random) =>
	`<a href="/${word(random)}/${word(random)}" class="${word(random)}" title="${words(random, 3)}">${words(random, 2)}</a>`;

const PHRASES: Maker[] = [
	link,
	link,
	(random) => `${words(random, 12)}.`,
	(random) => `${words(random, 6)} &amp; ${words(random, 6)} — café,`,
	(random) => `<em>${words(random, 2)}</em>`,
	(random) => `<code>${word(random)}_${word(random)}()</code>`,
	(random) => `<span class="${words(random, 2)}" id="${word(random)}">${words(random, 3)}</span>`,
];

const phrase: Maker = (random) => random.pick(PHRASES)(random);
const paragraph: Maker = (random) => `<p>${repeat(3 + random.below(9), () => `${phrase(random)} `)}</p>\n`;
const row: Maker = (random) => `<tr>${repeat(4, () => `<td class="${word(random)}">${phrase(random)}</td>\n`)}</tr>`;

const BLOCKS: Maker[] = [
	paragraph,
	paragraph,
	paragraph,
	(random) => `<blockquote>${paragraph(random)}</blockquote>`,
	(random) => `<ul>${repeat(2 + random.below(8), () => `<li>${phrase(random)}</li>\n`)}</ul>`,
	(random) => `<table><tbody>${repeat(2 + random.below(5), () => row(random))}</tbody></table>`,
	(random) => `<pre><code class="language-js">${repeat(6, () => `${words(random, 5)};\n`)}</code></pre>`,
	(random) => `<figure><img src="/${word(random)}.png" alt="${words(random, 4)}" width="640"></figure>`,
	(random) => `<script>${repeat(8, () => `window.${word(random)} = "${words(random, 4)}";\n`)}</script>`,
];

function article(random: Random, length: number): string {
	let html = `<!doctype html><html><head><title>${words(random, 5)}</title></head><body>`;
	while (html.length < length) {
		const blocks = repeat(8, () => random.pick(BLOCKS)(random));
		html += `<section><h2>${words(random, 4)}</h2><div class="${word(random)}">${blocks}</div></section>\n`;
	}
	return `${html}</body></html>`;
}

export function generatedPages(): string[] {
	const random = new Random(SEED);
	return PAGE_LENGTHS.map((length) => article(random, length));
}
