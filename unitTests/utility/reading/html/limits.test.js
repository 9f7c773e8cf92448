import { expect } from 'chai';
import { budgetFor, MAX_DEPTH, MAX_PARTS, PIECE_LENGTH } from '../../../../utility/reading/html/limits.ts';
import { Output } from '../../../../utility/reading/html/output.ts';
import { readPage } from '../../../../utility/reading/html/readPage.ts';
import { convert, markdown, text } from './helpers.js';

const count = (body, word) => body.split(word).length - 1;
const repeat = (times, make) => Array.from({ length: times }, (_, index) => make(index)).join('');

describe('conversion limits', () => {
	it('keeps the words of 50,000 nested divs, apart, and flags the lost structure', () => {
		const html = '<div>word'.repeat(50_000);
		const { body, lossy } = convert(html);
		expect(body.split(/\s+/)).to.have.length(50_000);
		expect(lossy).to.equal(true);
		expect(count(convert(html, 'html').body, '<div>')).to.equal(MAX_DEPTH);
	});

	it('hides what is hidden past the depth cap', () => {
		expect(text(`${'<div>'.repeat(MAX_DEPTH + 5)}<script>a</script><p hidden>b</p>c`)).to.equal('c');
	});

	it('keeps the items of 20,000 nested lists within eight indents', () => {
		const { body, lossy } = convert('<ul><li>word'.repeat(20_000));
		expect(count(body, 'word')).to.equal(20_000);
		expect(body)
			.to.match(/^ {14}- word/m)
			.and.not.match(/ {15}/);
		expect(lossy).to.equal(true);
	});

	it('keeps every row of a 5 MB table', () => {
		const rows = 90_000;
		const { body, lossy } = convert(
			`<table>${'<tr><td>first of two cells</td><td>the second</td></tr>\n'.repeat(rows)}`
		);
		expect(count(body, '| first of two cells | the second |')).to.equal(rows);
		expect(lossy).to.equal(false);
	});

	for (const [attribute, html] of [
		['colspan', `<table>${'<tr><td colspan=1000>a<td>word'.repeat(2000)}`],
		['rowspan', `<table><tr><td colspan=1000 rowspan=0>a<td>b${'<tr><td>word'.repeat(2000)}`],
	]) {
		it(`stops padding for ${attribute}, keeps the cells and flags it`, () => {
			const { body, lossy } = convert(html);
			expect(count(body, 'word')).to.equal(2000);
			expect(body.length).to.be.below(4 * html.length);
			expect(lossy).to.equal(true);
		});
	}

	it('spans at most 1,000 columns, as a browser does', () => {
		expect(text('<table><tr><td colspan=5000>a<td>b')).to.equal(`a${'\t'.repeat(1000)}b`);
	});

	it('stops writing URLs when a long base multiplies them, and keeps the text', () => {
		const base = `https://docs.test/${'b'.repeat(4000)}/`;
		const { body, lossy } = convert(`<base href=${base}>${'<a href=a>word</a> '.repeat(2000)}`);
		expect(count(body, 'word')).to.equal(2000);
		expect(count(body, `(${base}a)`))
			.to.equal(count(body, 'https:'))
			.and.be.within(1, 100);
		expect(lossy).to.equal(true);
	});

	for (const [what, html] of [
		['is too long', `<a href=/${'./'.repeat(4100)}>a</a>`],
		['is too long once encoded', `<a href=/${'é'.repeat(2000)}>a</a>`],
		['has an endless host', `<a href="/\t/${'h'.repeat(300)}.test">a</a>`],
		['has too long a base', `<base href=/${'./'.repeat(4100)}><a href=b>a</a>`],
	]) {
		it(`drops a URL whole when it ${what}`, () => {
			expect(convert(html)).to.deep.equal({ body: 'a', lossy: true });
		});
	}

	it('does not count long inline data as a loss', () => {
		expect(convert(`<img alt=a src="data:,${'b'.repeat(9000)}">`)).to.deep.equal({ body: 'a', lossy: false });
	});

	it('lists 500 links, and flags only a further distinct one', () => {
		const html = repeat(500, (index) => `<a href=/${index}>a</a>`);
		expect(convert(html + html, 'links').lossy).to.equal(false);
		const { links, lossy } = convert(`${html}<a href=/more>a</a>`, 'links');
		expect(links).to.have.length(500);
		expect(lossy).to.equal(true);
	});

	it('drops an overlong title or link text whole', () => {
		const long = 'a'.repeat(2001);
		expect(convert(`<title>${long}</title>`)).to.deep.equal({ body: '', lossy: true });
		const { links, lossy } = convert(`<a href=/b>${long}</a>`, 'links');
		expect(links).to.deep.equal([{ text: '', href: 'https://docs.test/b' }]);
		expect(lossy).to.equal(true);
	});

	it("keeps an image's overlong description as text", () => {
		const long = 'a'.repeat(2001);
		expect(markdown(`<img src=/b alt=${long}>`)).to.equal(long);
	});

	it('cuts a body that outgrows its page at the end, and flags it', () => {
		const page = (lines) => `${'<ol start=99999999><li>'.repeat(8)}<pre>${'a\n'.repeat(lines)}`;
		const { body, lossy } = convert(page(20_000));
		expect(body.length).to.equal(budgetFor(page(20_000).length).bodyCharacters);
		expect(body.startsWith(markdown(page(100)).slice(0, -3))).to.equal(true);
		expect(lossy).to.equal(true);
	});

	it('never cuts a character in two, nor writes after a cut', () => {
		const output = new Output({ ...budgetFor(0), bodyCharacters: 4 });
		output.write('abc🌲');
		output.write('d');
		expect(output.finish()).to.equal('abc');
	});

	it('stops reading a page of too many parts, and flags it', () => {
		const budget = budgetFor(0);
		const { parts } = readPage(`${'a<br>'.repeat(MAX_PARTS / 3 + 10)}last`, budget);
		expect(parts.length).to.be.within(MAX_PARTS, MAX_PARTS + 3);
		expect(parts.at(-1)).to.not.equal('last');
		expect(budget.lossy).to.equal(true);
	});

	it('moves long text in pieces that join up exactly', () => {
		const words = 'a🌲 [b]  '.repeat(PIECE_LENGTH);
		expect(readPage(words, budgetFor(0)).parts).to.have.length(9);
		expect(markdown(words) === 'a🌲 \\[b\\] '.repeat(PIECE_LENGTH).trim()).to.equal(true);
		const line = 'a'.repeat(PIECE_LENGTH - 1);
		expect(text(`<pre>${line}\r\nb</pre>`) === `${line}\nb`).to.equal(true);
	});

	it('reads the attribute that matters among thousands', () => {
		expect(markdown(`<a ${repeat(50_000, (index) => `a${index}=b `)} href=/c href=/d>e</a>`)).to.equal(
			'[e](https://docs.test/c)'
		);
	});

	it("does not take a link's name or a block's language from an overlong attribute", () => {
		expect(markdown(`<a href=/a title=${'b'.repeat(2001)}></a>`)).to.equal('');
		expect(markdown(`<div class="language-js ${'a'.repeat(200)}"><pre>b`)).to.equal('```\nb\n```');
	});

	it('writes an overlong code span as text', () => {
		expect(markdown(`<code>${'a'.repeat(PIECE_LENGTH + 1)}</code>`)).to.match(/^a+$/);
	});

	it('fences a long run of backticks', () => {
		const run = '`'.repeat(100_000);
		expect(markdown(`<pre>${run}</pre>`) === `${run}\`\n${run}\n${run}\``).to.equal(true);
	});
});
