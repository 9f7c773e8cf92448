import { expect } from 'chai';
import { buildHttpFetchTool } from '../../../../agent/index.ts';
import { reply, serve, stopServers } from '../../../support/servers.js';

const TOKEN = 'tok_5d1c9b7e3a20';
const PROSE = `<p>${'The ferry leaves the north quay twice a day, and takes an hour when the sea is calm. '.repeat(8)}</p>`;
const article = (html) => `<nav><a href=/>Home</a></nav><main><h1>Ferries</h1>${PROSE}${html}${PROSE}</main>`;

/** Serves a body, and gives a function that fetches it as the model does. */
async function site(body, type = 'text/html') {
	const { host, url } = await serve(reply(body, { 'content-type': type }));
	const tool = buildHttpFetchTool({ allow: [host], credentials: [{ host, type: 'bearer', token: TOKEN }] });
	return (args, fragment = '') =>
		tool.handler({ url: url() + fragment, ...args }, { sessionId: 'one', forModel: true, maxResultBytes: 32_768 });
}

describe('a page, as the model reads it', function () {
	this.timeout(30_000);
	afterEach(stopServers);

	for (const [body, find, start, type] of [
		[
			article('<p>Bikes go <b>free of</b> <a href=/fees>any <code>fee</code></a> today'),
			'go free of any fee today',
			'go **free',
		],
		[article('<p>The cap&shy;tain’s “half‑day” trip'), 'captain\'s "half-day"', 'cap\u00adtain'],
		[article('<table><tr><th>Port<th>Fee<tr><td>Hull<td>48</table>'), 'hull 48', 'Hull | 48'],
		['{"port":"Malm\\u00f6"}', 'Malmö', 'Malm\\u00f6', 'application/json'],
		['<port>Fish &amp; <b>chips</b></port>', 'fish & chips', 'Fish &amp;', 'application/xml'],
	]) {
		it(`finds ${find}, at an offset that reads on from there`, async () => {
			const read = await site(body, type);
			const { matches } = await read({ find });
			expect(matches).to.have.length(1);
			expect((await read(matches[0])).body.slice(0, start.length)).to.equal(start);
		});
	}

	it('finds a link, and text that `main` left out, whatever their typography', async () => {
		const read = await site(`${article('')}<footer><a href=/new>What’s <b>new</b></a></footer>`);
		expect((await read({ find: "what's new", format: 'links' })).links).to.have.length(1);
		expect((await read({ find: "what's new" })).note).to.include('there is one in what format "main" left out');
	});

	it('gives a right guess at a secret the answer that a wrong one gets, however either is spelled', async () => {
		const escaped = TOKEN.replace('5', '\\u0035');
		for (const [body, type] of [
			[`${article(`<p>key ${TOKEN.replace('5', '&#53;')} <p>key tok_<i></i>${TOKEN.slice(4)}`)}<footer>key ${TOKEN}`],
			[`{"a":"key ${escaped}"}`, 'application/json'],
		]) {
			const read = await site(body, type);
			expect((await read({ find: 'key (redacted)' })).matches).to.not.be.empty;
			const { note } = await read({ find: 'key tok_00' });
			for (const find of ['key tok_5d', 'ＴＯＫ_５Ｄ', 'tok\u00ad_5d', '3a20', TOKEN])
				expect(await read({ find }), find).to.deep.include({ matches: [], note });
		}
	});

	for (const [what, html, expected] of [
		['a warning', article('<aside class="admonition warning"><p>No dogs.</aside>'), 'No dogs.'],
		[
			'footnotes',
			`<article>${PROSE}<sup><a href=#n>1</a></sup><aside class=footnotes><ol><li id=n>Not in May.</ol></aside></article>`,
			'Not in May.',
		],
		[
			'a reply',
			`<main><div class=post>${PROSE.repeat(4)}</div><div class=post itemprop=comment><p>Book early.</div></main>`,
			'Book early.',
		],
		[
			'posts in forms',
			['Ann', 'Bo', 'Cy'].map((name) => `<div><b>${name}</b><form><p>${name} went by ferry.</form></div>`).join(''),
			'Cy went by ferry.',
		],
		[
			'a table of roles',
			article('<div role=table><div role=row><i role=cell>3</i><span role=cell>48</span></div></div>'),
			'| *3* | 48 |',
		],
		['a struck price', article('<span style="text-decoration:line-through">$90</span> $60'), '~~$90~~ $60'],
		['a frame', article('<iframe src=https://maps.test/quay></iframe>'), '[Frame](https://maps.test/quay)'],
		['a frameset', '<frameset><frame src=https://maps.test/a></frameset>', '[Frame](https://maps.test/a)'],
		['ruby', article('<ruby>港<rt>みなと</rt></ruby>'), '港(みなと)'],
		['a selected option', article('<select><option>Hull<option selected>York</select>'), 'Hull\nYork (selected)'],
		[
			'what follows a script that writes one',
			'<p>a</p><script><!-- w("<script></script>"); b(); --></script><p>c',
			'a\n\nc',
		],
		['a late charset', Buffer.from(`<!--${' '.repeat(70_000)}--><meta charset=koi8-r>\xe4\xc1`, 'latin1'), 'Да'],
	]) {
		it(`has ${what}`, async () => expect((await (await site(html))()).body).to.include(expected));
	}

	it('says that contact details were left out', async () => {
		const read = await site(`${article('')}<footer><address>1 Quay Street</address></footer>`);
		expect((await read()).note).to.include('contact details');
	});

	it('says that there is JSON-LD, which select reads', async () => {
		const read = await site('<script type="application/ld+json">{"departureTime":"09:40"}</script><h1>Ferry</h1>');
		expect((await read()).note).to.include('JSON-LD');
		expect((await read({ select: 'departureTime' })).body).to.equal('"09:40"');
	});

	it("gives the offset of a fragment's section, also past a secret", async () => {
		const read = await site(article(`tok_<i></i>${TOKEN.slice(4)}${PROSE.repeat(100)}<h2 id=fares>Fares</h2>`));
		const offset = Number(/fragment names starts at offset (\d+)/.exec((await read({}, '#fares')).note)[1]);
		expect((await read({ offset }, '#fares')).body).to.match(/^## Fares\n/);
	});

	it('says when text did not decode, and not when its author wrote U+FFFD', async () => {
		for (const type of ['text/csv', 'text/html'])
			expect((await (await site(Buffer.from('Malm\xf6', 'latin1'), type))()).note).to.include('did not decode');
		expect(await (await site('Malm\ufffd', 'text/csv'))()).to.not.have.property('note');
	});
});
