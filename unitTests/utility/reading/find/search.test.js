import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import fc from 'fast-check';
import { passagesOf } from '../../../../utility/reading/find/passages.ts';
import { layoutOf, search, searchLinks } from '../../../../utility/reading/find/search.ts';

const found = async (text, find, layout) =>
	(await search(text, find, 0, layout)).map(({ start, end }) => [start, text.slice(start, end)]);
const MARKDOWN = { markdown: true };
const JSON_TEXT = layoutOf('application/json');
const ANY_ROOM = { chars: Infinity, bytes: Infinity };
const shown = async (text, find, room = ANY_ROOM) => (await passagesOf(text, await search(text, find, 0), room)).body;

describe('search', () => {
	for (const [what, text, find, matches, layout] of [
		['either case', 'Rate RATE', 'rate', { 0: 'Rate', 5: 'RATE' }],
		['signs as themselves', 'axb a.b (c+)\\d', 'a.b (c+)\\d', { 4: 'a.b (c+)\\d' }],
		['past letters that grow in lower case', 'İİİ ßß 🌲 limit', 'LIMIT', { 10: 'limit' }],
		['a sharp s', 'Straße STRASSE', 'strasse', { 0: 'Straße', 7: 'STRASSE' }],
		['a dotted capital I', 'İzmir izmir', 'İZMİR', { 0: 'İzmir', 6: 'izmir' }],
		['a final sigma', 'ΟΔΟΣ', 'οδος', { 0: 'ΟΔΟΣ' }],
		['a phrase over a line break', 'rate\n  limit', 'rate limit', { 0: 'rate\n  limit' }],
		["through markdown's escapes", 'a\\[0\\] `a[0]`', 'a[0]', { 0: 'a\\[0\\]', 8: 'a[0]' }, MARKDOWN],
		['no escapes in other text', 'a\\[0\\]', 'a[0]', {}, {}],
		['a word that a PDF breaks', 'mes-\nsage', 'message', { 0: 'mes-\nsage' }, { hyphens: true }],
		['a hyphen at which a PDF breaks', 'read-\nonly', 'read-only', { 0: 'read-\nonly' }, { hyphens: true }],
	]) {
		it(`finds ${String(what)}`, async () => {
			expect(Object.fromEntries(await found(text, find, layout))).to.deep.equal(matches);
		});
	}

	// In each text, the match is what stands between ⟦ and ⟧.
	for (const [what, marked, find, layout = MARKDOWN] of [
		['across emphasis', 'We ⟦ship **in *two*** ~~long~~ days⟧.', 'ship in two long days'],
		['across code, whose signs count', '⟦Pass `**opts[0]` to⟧ it', 'pass **opts[0] to'],
		[
			'across a link',
			'See [⟦the terms](https://a.test/b_(c)) of ![our](https://a.test/d) shop⟧',
			'the terms of our shop',
		],
		["a link's target", '[terms](https://a.test⟦/legal⟧)', '/legal'],
		['a footnote as it is shown', '⟦Hull[\\[2\\]](https://a.test/#n) is⟧', 'Hull[2] is'],
		['markdown as it is written', 'a\n\n⟦## The **cap**⟧', '## the **cap**'],
		['across cells and rows', '| Port | ⟦Fee |\n| --- | --- |\n| **Hull** | 12<br>net⟧ |', 'fee hull\t12 net'],
		['a row with its pipes', '| **⟦Hull** | 12⟧ |', 'Hull | 12'],
		['across items and quotes', '- ⟦one\n  1. two\n\n> three\n> four⟧', 'one two three four'],
		['into a code block and out', '⟦Run:\n\n```sh\nls *.[ch]\n```\n\n*then* go⟧', 'run: ls *.[ch] then go'],
		['after a stray backtick', 'a ` b\n⟦c _d_ e⟧', 'c d e'],
		['a subscript', 'of ⟦CO_2 per m^3⟧', 'CO2 per m³'],
		['a power', '⟦10^3⟧', '10³'],
		['past the reading of ruby', '⟦京(きょう)都(と)へ⟧', '京都へ'],
		['typography', '⟦“Don’t” re‑en\u00adter 9–5…⟧', '"don\'t" re-enter 9-5...'],
		['plain text by its typography', '⟦"don\'t" -5⟧', '„don’t“ −5'],
		['any kind and length of space', `⟦1\u202f000\u00a0k\u200bm${' '.repeat(99)}\r\nan⟧`, '1 000 km an'],
		['decomposed letters', '⟦Vie\u0302\u0323t か\u3099 \u1112\u1161\u11ab⟧', 'Việt が 한'],
		['composed letters', '⟦Việt が⟧', 'Vie\u0323\u0302t か\u3099'],
		['a word without its accents', '⟦Malmö café⟧', 'malmo cafe'],
		['ligatures and wide letters', '⟦oﬃce œuvre ＡＢ１⟧', 'office oeuvre ab1'],
		['a part of a ligature', '⟦oﬃ⟧ce', 'of'],
		['a capital sharp s', '⟦GROẞ⟧', 'groß'],
		['Japanese over a line break', '⟦営業\n時間⟧', '営業時間'],
		['a soft hyphen by itself', 'a⟦\u00ad⟧b', '\u00ad'],
		['both kinds of hyphen in a PDF', '⟦read-\nonly mes-\nsage⟧', 'read-only message', { hyphens: true }],
		['escapes in JSON', '"⟦Z\\u00FCrich \\"a\\/b\\"\\n\\u0041\\ud83c\\udf32⟧"', 'zürich "a/b" a🌲', JSON_TEXT],
		['JSON as it is written', '"⟦Z\\u00fc⟧rich"', 'z\\u00fc', JSON_TEXT],
		['a key and its value, however spaced', '{⟦"state":"open"⟧}', '"state": "open"', JSON_TEXT],
		['HTML in a JSON string', '"⟦R&amp;D <b>costs<\\/b> rose⟧"', 'R&D costs rose', JSON_TEXT],
		['JSON that is called plain text', '"⟦Z\\u00fcrich⟧"', 'Zürich', layoutOf('text/plain')],
		[
			'across tags and entities',
			'<p>⟦R&amp;D <a href="/a">co</a>sts</p><p>&#8364;5⟧',
			'R&D costs €5',
			layoutOf('text/html'),
		],
	]) {
		it(`finds ${what}`, async () => {
			const [before, match, after] = marked.split(/[⟦⟧]/);
			expect(await found(before + match + after, find, layout)).to.deep.equal([[before.length, match]]);
		});
	}

	for (const [text, find, layout = MARKDOWN] of [
		['25^1 25¹', '251'],
		['1½', '11/2'],
		['| 7 | 12 |', '712'],
		['2\\*3 `2*3` 2*3', '23'],
		['a0', 'a[0]'],
		['a ≠ b', 'a = b'],
		['한 が', '하'],
		['the rapist', 'therapist'],
		['"a\\\\u00fc"', 'aü', JSON_TEXT],
		['key (redacted) end', 'key s3cret end'],
	]) {
		it(`does not find ${find} in ${text}`, async () => expect(await found(text, find, layout)).to.deep.equal([]));
	}

	it('knows that code is open at an offset', async () => {
		const text = '```\nx\n```\n\na **b** c';
		expect(await search(text, 'a b c', 5, MARKDOWN)).to.deep.equal([{ start: 11, end: 20 }]);
		expect(await search(text, 'a b c', 12, MARKDOWN)).to.deep.equal([]);
	});

	it("folds a link's text and decodes its URL", async () => {
		const links = [
			{ text: 'What’s new', href: 'https://a.test/%' },
			{ text: 'Map', href: 'https://a.test/Z%C3%BCrich' },
		];
		expect(await searchLinks(links, "what's NEW", 0)).to.deep.equal([{ start: 0, end: 26, link: links[0] }]);
		expect(await searchLinks(links, 'Zürich', 0)).to.deep.equal([{ start: 26, end: 55, link: links[1] }]);
		expect(await searchLinks(links, 'new', 26)).to.deep.equal([]);
	});

	it('finds what a plain scan finds, wherever the pieces end', async () => {
		const word = fc.string({ unit: fc.constantFrom('a', 'b', '🌲'), minLength: 1, maxLength: 40 });
		const claim = async (padding, rest, find) => {
			const text = '.'.repeat(padding) + rest + find + rest;
			const expected = [...text.matchAll(new RegExp(find, 'gu'))].map(({ index }) => [index, find]);
			expect(await found(text, find)).to.deep.equal(expected);
		};
		const property = fc.asyncProperty(fc.integer({ min: 8150, max: 8200 }), word, word, claim);
		await fc.assert(property, { seed: 1, numRuns: 300 });
	});

	it('stops counting past 1,000', async () => expect(await found('a'.repeat(9000), 'a')).to.have.length(1001));

	it('lets the event loop turn during the costliest search', async () => {
		const searching = search('a'.repeat(2_000_000), `${'a'.repeat(250)}b${'a'.repeat(249)}`, 0, { hyphens: true });
		expect(await Promise.race([searching, nextTurn('turned')])).to.equal('turned');
		expect(await searching).to.deep.equal([]);
	});
});

describe('passagesOf', () => {
	it('puts each passage under its own heading, which no comment in code is', async () => {
		const text = '# Intro\n\nNone.\n\n## Limits\n\n```sh\n# comment\n```\n\nA cap, a cap.\n\n## Cap sizes\n\nSmall.';
		expect(await shown(text, 'cap')).to.equal(
			'[offset 50]\n## Limits\n```sh\n# comment\n```\n\nA cap, a cap.\n\n[offset 66]\n## Cap sizes\n\nSmall.'
		);
	});

	it('gives whole words on each side, and not the whole section', async () => {
		const filler = 'filler '.repeat(500);
		expect(await shown(`# Top\n${filler}cap ${filler}`, 'cap')).to.match(
			/^\[offset 3506\]\n# Top\n(filler ){25,30}cap( filler){25,30}$/
		);
	});

	it('keeps the match itself when there is room for little else', async () => {
		const text = `# Top\n${'filler '.repeat(500)}cap and more`;
		expect(await shown(text, 'cap', { ...ANY_ROOM, chars: 30 })).to.equal('[offset 3506]\n# Top\ncap');
		expect(await shown(text, 'cap', { ...ANY_ROOM, chars: 5 })).to.equal('cap a');
	});
});
