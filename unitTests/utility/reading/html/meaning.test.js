import { expect } from 'chai';
import { convertHtml } from '../../../../utility/reading/html/convertHtml.ts';
import { convert, markdown, PAGE_URL, text } from './helpers.js';

const TABLE = '| Port | Fee |\n| --- | --- |\n| 3 | 48 |';
const cells = (start, end, ...contents) => contents.map((content) => start + content + end).join('');

describe('what markup and styles say', () => {
	for (const old of [
		'<s>$90</s>',
		'<strike>$90</strike>',
		'<span style="color:red; TEXT-DECORATION : underline Line-Through red !important">$90</span>',
		'<span style="text-decoration-line:line-through">$90</span>',
		'<del style="text-decoration:line-through"><span class=line-through>$90</span></del>',
		'<span role=deletion>$90</span>',
		...'line-through text-decoration-line-through strikethrough strike old-price price--was wasPrice'
			.split(' ')
			.map((name) => `<span class="${name}">$90</span>`),
		'<style>/* a{ */ @import "a"; b, .c4 { text-decoration: line-through }</style><span class="a c4">$90</span>',
	]) {
		it(`strikes out ${old}`, () => {
			for (const format of ['main', 'markdown', 'text'])
				expect(convert(`${old} $60`, format).body, format).to.equal('~~$90~~ $60');
			expect(convert(old, 'html').body).to.match(/^<(s|del)>/);
		});
	}

	for (const current of [
		'<span style="text-decoration:line-through;text-decoration:none">$90</span>',
		'<span class="hover:line-through no-line-through strike-price gold-price sold-price">$90</span>',
		'<style>.done .a, b.a {text-decoration:line-through} @media print { .a {text-decoration:line-through} }</style><span class=a>$90</span>',
	]) {
		it(`does not strike out ${current}`, () => expect(markdown(current)).to.equal('$90'));
	}

	for (const mark of [
		'<span style="vertical-align: super">7</span>',
		'<span style="vertical-align:top;font-size:9px">7</span>',
		'<span style="vertical-align:.4em">7</span>',
		'<span style="position:relative;top:-4px">7</span>',
		'<span style="font-variant-position:super">7</span>',
		'<span class=superscript>7</span>',
		'<span class=price__cents>7</span>',
		'<small>7</small>',
		'<a href=#n7>7</a>',
		'<a href=#n7><sup>7</sup></a>',
		'<sup style="vertical-align:super"><a href=#n7 class=sup>7</a></sup>',
		'<style>span.c2{vertical-align:super}</style><span class=c2>7</span>',
	]) {
		it(`raises ${mark}`, () => {
			expect(text(`It is 48${mark} euros`)).to.equal('It is 48^7 euros');
			expect(convert(`48${mark}`, 'html').body).to.include('<sup>');
		});
	}

	for (const [what, html, expected] of [
		['a lowered digit', 'O<span style="vertical-align:sub">3</span>', 'O_3'],
		['a raised digit after a full stop or a sign', '48.<sup>7</sup> 5%<sup>2</sup> 6 <sup>1</sup>', '48.^7 5%^2 6 ^1'],
		['a raised digit before a number', '<sup>7</sup>48 people', '^7 48 people'],
		[
			'numbers in a row of links',
			'<p class=flex><a href=#a>1</a><a href=#b>2</a>',
			`[1](${PAGE_URL}#a) [2](${PAGE_URL}#b)`,
		],
		['a fraction', '<sup>1</sup>/<sub>2</sub>', '1/2'],
		[
			'small text that is no digit',
			'48<small>kg</small> A<small>4</small> 9.<span class=cents>50</span>',
			'48kg A4 9.50',
		],
		['a number in pieces', '<span style="font-size:11pt">20</span><span style="font-size:11pt">31</span>', '2031'],
		[
			'a struck row',
			'<table><tr><th>Port<th>Fee<tr style="text-decoration:line-through"><td>3<td>48</table>',
			'| Port | Fee |\n| --- | --- |\n| ~~3~~ | ~~48~~ |',
		],
		[
			'a table of roles',
			`<div role=grid><div role=rowgroup><div role=row>${cells('<span role=columnheader>', '</span>', 'Port', 'Fee')}</div></div>` +
				`<x-row role=row><span role=rowheader>3</span><div><p role=gridcell>48</p></div></x-row></div>`,
			TABLE,
		],
		[
			'a table of styles',
			`<ul style="display:table">${cells(
				'<li style="display:table-row">',
				'',
				...[
					['Port', 'Fee'],
					[3, 48],
				].map((row) => cells('<span style="display:table-cell">', '</span>', ...row))
			)}</ul>`,
			TABLE,
		],
		[
			'cells of roles that span, skip a column or link',
			'<div role=table><div role=row><span role=cell aria-colspan=2>a</span><span role=cell>b</span></div><div role=row><a role=cell aria-colindex=3 href=/c>c</a></div></div>',
			'| a |  | b |\n| --- | --- | --- |\n|  |  | [c](https://docs.test/c) |',
		],
		['cells without a table', cells('<span role=cell>', '</span>', 3, 48), '3\n48'],
		[
			'the items of a flexible box',
			`<div style="display:flex">${cells('<span>', '</span>', 3, 48, '$', 5, '.50')}</div>`,
			'3 48$5.50',
		],
		['spans that are blocks', '<span class=d-block>3</span>48<span style="display:block">5</span>', '3 48 5'],
		['a frame', '<p>Map<iframe src=/map title="Our shop">a</iframe>', 'Map\n[Our shop](https://docs.test/map)'],
		[
			'a frameset',
			'<frameset><frame src=/a><frame src=/b></frameset>',
			'[Frame](https://docs.test/a)\n[Frame](https://docs.test/b)',
		],
		['a frame that loads late', '<iframe src=about:blank data-src=/a></iframe>', '[Frame](https://docs.test/a)'],
		[
			'embedded files',
			'<object data=/a.pdf></object><embed src=/b.pdf>',
			'[Frame](https://docs.test/a.pdf)\n[Frame](https://docs.test/b.pdf)',
		],
		[
			'no frame that is hidden, or is a script',
			'<iframe hidden src=/a></iframe><iframe height=0 src=/b></iframe><iframe src=javascript:a></iframe><p hidden><iframe src=/c></iframe>',
			'',
		],
		['ruby', '<ruby>京<rt>きょう</rt>都<rt>と</ruby>へ', '京(きょう)都(と)へ'],
		[
			'ruby with brackets of its own and no end tags',
			'<ruby><rb>京<rp>（<rt>きょう<rp>）<rb>都<rt>と</ruby>',
			'京(きょう)都(と)',
		],
		[
			'a selected option',
			'<select><option>Hull<option SELECTED>York<option>Bath</select>',
			'Hull\nYork (selected)\nBath',
		],
		[
			'one by its role',
			'<p role=option aria-selected=false>Hull<p role=option aria-selected=true>York',
			'Hull\n\nYork (selected)',
		],
		['a script that writes a script', '<script><!--\nwrite("<SCRIPT src=a></script>"); a = 1;\n//--></script>Hi', 'Hi'],
	]) {
		it(`reads ${what}`, () => expect(markdown(html)).to.equal(expected));
	}

	it('marks a struck price and lists a frame in `links`', () => {
		expect(convert('<a href=/a><s>$90</s> $60</a><iframe src=/b></iframe>', 'links').links).to.deep.equal([
			{ text: '~~$90~~ $60', href: 'https://docs.test/a' },
			{ text: 'Frame', href: 'https://docs.test/b' },
		]);
	});
});

describe('JSON-LD', () => {
	it('comes with every format, without what is wrapped around it', () => {
		const html =
			'<script type="Application/LD+JSON; charset=utf-8"> {"a":"&amp;<b>"} </script><script type=application/json>1</script>' +
			'<p hidden><script type=application/ld+json>//<![CDATA[\n[2]\n//]]></script><script type=application/ld+json> </script>';
		for (const format of ['main', 'text', 'links', 'raw'])
			expect(convert(html, format).jsonLd).to.deep.equal(['{"a":"&amp;<b>"}', '[2]']);
	});
});

describe('the section that a fragment names', () => {
	const prose = '<p>Here is a paragraph that runs on for as long as those of a real page do, with commas.</p>'.repeat(
		6
	);
	const page = (section) =>
		`<nav id=menu><a href=/>Home</a></nav><main><h1>Guide</h1>${prose}${section}${prose}</main>`;
	const from = (section, fragment, format = 'main') => {
		const { body, section: offset } = convertHtml({ html: page(section), format, url: PAGE_URL, fragment });
		expect(body).to.equal(convert(page(section), format).body);
		return typeof offset === 'number' ? body.slice(offset).split(/\n|<\//)[0] : offset;
	};
	for (const [section, fragment, expected, format] of [
		['<h2 id=fees>Fees</h2><h2 id=fees>Later</h2>', 'fees', '## Fees'],
		['<section id=fees>\n<h2><b>Fees</b></h2></section>', 'fees', '## **Fees**'],
		['<a name=fees></a><h2>Fees</h2>', 'fees', '## Fees'],
		['<h2>Fees<a id=user-content-fees class=anchor href=#fees>#</a></h2>', 'fees', '## Fees'],
		['<h2 id="Gebühr">Fees</h2>', 'Geb%C3%BChr:~:text=a', '## Fees'],
		['<table><tr><th>a<th>b<tr id=fees><td>Fees<td>4</table>', 'fees', '| Fees | 4 |'],
		['<h2 id=fees>Fees</h2>', 'fees', 'Fees', 'text'],
		['<h2 id=fees>Fees</h2>', 'fees', '<h2>Fees', 'html'],
		['', 'menu', 'omitted'],
		['', 'menu', '[Home](https://docs.test/)', 'markdown'],
		['<h2 id=fees>Fees</h2>', 'fee', undefined],
	]) {
		it(`is ${expected} for #${fragment} in ${section}`, () =>
			expect(from(section, fragment, format)).to.equal(expected));
	}
});
