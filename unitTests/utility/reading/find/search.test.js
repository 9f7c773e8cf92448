import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import fc from 'fast-check';
import { passagesOf } from '../../../../utility/reading/find/passages.ts';
import { search } from '../../../../utility/reading/find/search.ts';

const found = async (text, find, layout) =>
	(await search(text, find, 0, layout)).map(({ start, end }) => [start, text.slice(start, end)]);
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
		["through markdown's escapes", 'a\\[0\\] `a[0]`', 'a[0]', { 0: 'a\\[0\\]', 8: 'a[0]' }, { escapes: true }],
		['no escapes in other text', 'a\\[0\\]', 'a[0]', {}],
		['a word that a PDF breaks', 'mes-\nsage', 'message', { 0: 'mes-\nsage' }, { hyphens: true }],
		['a hyphen at which a PDF breaks', 'read-\nonly', 'read-only', { 0: 'read-\nonly' }, { hyphens: true }],
	]) {
		it(`finds ${String(what)}`, async () => {
			expect(Object.fromEntries(await found(text, find, layout))).to.deep.equal(matches);
		});
	}

	it('finds what a plain scan finds, wherever the pieces end', async () => {
		const word = fc.string({ unit: fc.constantFrom('a', 'b', '🌲'), minLength: 1, maxLength: 40 });
		const claim = async (padding, rest, find) => {
			const text = '.'.repeat(padding) + rest + find + rest;
			const expected = [...text.matchAll(new RegExp(find, 'gu'))].map(({ index }) => [index, find]);
			expect(await found(text, find)).to.deep.equal(expected);
		};
		const property = fc.asyncProperty(fc.integer({ min: 4050, max: 4100 }), word, word, claim);
		await fc.assert(property, { seed: 1, numRuns: 300 });
	});

	it('stops counting past 1,000', async () => expect(await found('a'.repeat(9000), 'a')).to.have.length(1001));

	it('lets the event loop turn during the costliest search', async () => {
		const searching = search('a'.repeat(200_000), `${'a'.repeat(250)}b${'a'.repeat(249)}`, 0, { hyphens: true });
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
