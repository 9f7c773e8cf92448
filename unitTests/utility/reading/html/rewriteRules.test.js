import { expect } from 'chai';
import { convertHtml } from '../../../../utility/reading/html/convertHtml.ts';
import { convert, markdown, nodesOf, PAGE_URL, render, text } from './helpers.js';

const CODE = '```\na = 1\nb = 2\n```';
const part = (id, html) => `<div hidden id="S:${id}">${html}</div>`;
const boundary = (id, fallback) => `<!--$?--><template id="B:${id}"></template>${fallback}<!--/$-->`;
const reveal = (id) => `<script>$RC("B:${id}","S:${id}")</script>`;
const MATH = '<math><msub><mi>n</mi><mn>0</mn></msub></math>';
const annotated = (tex) =>
	`<math><semantics><mi>z</mi><annotation encoding="application/x-tex">${tex}</annotation></semantics></math>`;

/** For each kind: a name, a page, and its markdown. */
const KINDS = {
	'content that React streams': [
		['a bare boundary', `<template id="B:0"></template>Wait${part(0, '<p>Open daily</p>')}${reveal(0)}`, 'Open daily'],
		[
			'in its place',
			`<p>a</p>${boundary(0, '<p>Wait</p>')}<p>c</p>${part(0, '<div>b</div>')}${reveal(0)}`,
			'a\n\nb\n\nc',
		],
		[
			'one boundary in another',
			boundary(0, 'x') + part(0, `a ${boundary(1, 'y')}`) + reveal(0) + part(1, 'b') + reveal(1),
			'a b',
		],
		['a boundary in a fallback', `${boundary(0, `x${boundary(1, 'y')}<b>z</b>`)} b${part(0, 'a')}${reveal(0)}`, 'a b'],
		['a fallback whose part never came', boundary(0, 'Wait ') + boundary(1, 'x') + part(1, 'a') + reveal(1), 'Wait a'],
		['a segment', `a <template id="P:1"></template> c${part(1, 'b')}<script>$RS("S:1","P:1")</script>`, 'a b c'],
		[
			'a part that waits for styles',
			`${boundary(0, 'x')}${part(0, 'a')}<script>$RR("B:0","S:0",[["/a.css"]])</script>`,
			'a',
		],
		[
			'an order in a template',
			`${boundary(0, 'x')}${part(0, 'a')}<template data-rci data-bid="B:0" data-sid="S:0"></template>`,
			'a',
		],
		[
			'rows',
			`<table><tr><th>a</tr>${boundary(0, '')}</table><table hidden><tbody id="S:0"><tr><td>b</tbody></table>${reveal(0)}`,
			'| a |\n| --- |\n| b |',
		],
	],
	panels: [
		['tabs', '<div role="tabpanel">pip</div><div role="tabpanel" hidden>conda</div>', 'pip\n\nconda'],
		['the target of a tab', '<b role=tab aria-controls=p></b><p id=p style="visibility:hidden">conda', 'conda'],
		[
			'an accordion',
			'<button aria-expanded="false" aria-controls="p">Fees</button><div id="p" style="display:none">Ten euros</div>',
			'Fees\n\nTen euros',
		],
		[
			'two for one control',
			'<i aria-expanded=false aria-controls="p q"></i><p id=p hidden>a<p id=q hidden>b',
			'a\n\nb',
		],
		[
			'one before its control',
			'<p id=p hidden>a</p><button aria-expanded=false data-bs-target=#p>More</button>',
			'a\n\nMore',
		],
	],
	formulas: [
		[
			'a root and a power',
			'<math><msqrt><mi>x</mi></msqrt><mo>+</mo><msup><mi>y</mi><mn>2</mn></msup></math>',
			'\\sqrt{x}+y^2',
		],
		[
			'a fraction',
			'<math>\n<mfrac> <mn>1</mn> <mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow> </mfrac></math>',
			'\\frac{1}{a+b}',
		],
		['limits', '<math><munderover><mo>∑</mo><mi>i</mi><mn>10</mn></munderover></math>', '`∑_i^{10}`'],
		[
			'a base before a number',
			'<math><msub><mi>log</mi><mn>2</mn></msub><mo>&#x2061;</mo><mn>8</mn></math>',
			'log_2 8',
		],
		[
			'a matrix',
			'<math><mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd></mtr></mtable></math>',
			'`\\begin{matrix}1 & 2 \\\\ 3\\end{matrix}`',
		],
		['KaTeX', `Let <span><span>${annotated('n_0')}</span><span aria-hidden="true">n0</span></span>, so`, 'Let n_0, so'],
		['TeX that markdown would escape', annotated('a[i]*b'), '`a[i]*b`'],
		[
			'MathJax 3',
			`<mjx-container class=MathJax><mjx-math aria-hidden=true>n0</mjx-math><mjx-assistive-mml>${MATH}`,
			'n_0',
		],
		[
			'MathJax 2',
			`<span class=MathJax_Preview>n0</span><span class=MathJax><nobr aria-hidden=true>n0</nobr>${MATH}</span><script type="math/tex">n_0</script>`,
			'n_0',
		],
		[
			'Wikipedia',
			`<span style="display: none;">${MATH}</span><img src=/a aria-hidden=true alt="{\\displaystyle n_{0}}">`,
			'n_{0}',
		],
		['a drawing without a source', `${MATH} or <span aria-hidden=true>m</span>`, 'n_0 or m'],
		['two in a row', MATH + MATH, 'n_0 n_0'],
	],
	'subscripts and superscripts': [
		['a base', '<p>log<sub>2</sub>8', 'log_2 8'],
		['chemistry', 'H<sub>2</sub>O', 'H_2O'],
		['a power of a letter', 'x<sup>2</sup> + (a)<sup>-1</sup>', 'x^2 + (a)^-1'],
		['a sum as a power', '2<sup><i>n</i>+1</sup>', '2^(*n*+1)'],
		['both', 'x<sub>i</sub><sup>2</sup>', 'x_i^2'],
		['in code', '<pre>2<sup>8</sup></pre>', '```\n2^8\n```'],
		['marks and footnotes', 'A<sup>®</sup> b<sup>[1]</sup> <sup>2</sup>', 'A® b\\[1\\] 2'],
	],
	'line numbers': [
		['a gutter cell', '<table><tr><td class="gutter"><pre>1\n2</pre><td><pre>a = 1\nb = 2</pre></table>', CODE],
		['a cell without a class', '<table><tr><td><pre>9\n10</pre><td><pre>a = 1\nb = 2</pre></table>', CODE],
		[
			'Pygments',
			'<table><tr><td class=linenos><div class=linenodiv><pre>1\n2</pre></div><td class=code><pre>a = 1\nb = 2</pre></table>',
			CODE,
		],
		[
			'a row a line',
			'<table><tr><td class=blob-num>1</td> <td class=blob-code>a = 1</td></tr>\n<tr><td class=blob-num><td class=blob-code>b = 2</table>',
			CODE,
		],
		[
			'a block a line',
			'<table><tr><td class=gutter><div>1</div><div>2</div><td class=code><div>a = 1</div><div>b = 2</div></table>',
			CODE,
		],
		['spans', '<pre><span class=linenos>1</span>a = 1\n<span class=ln> 2</span>b = 2</pre>', CODE],
		['what cannot be selected', '<pre><span style="user-select:none">1</span>a = 1\nb = 2</pre>', CODE],
		['a column before', '<div class=line-numbers><div>1</div><div>2</div></div><pre>a = 1\nb = 2</pre>', CODE],
		[
			'a column after',
			'<pre>a = 1\nb = 2</pre><div class=line-numbers-wrapper><span>1</span><br><span>2</span></div>',
			CODE,
		],
		[
			'not numbers that are the code',
			'<pre class=line-numbers><span class="code-line line-number">1</span>\n<span class=hljs-number>2</span></pre>',
			'```\n1\n2\n```',
		],
		[
			'not a table of data',
			'<table><tr><td class=line-number>1<td>Bus<tr><td>2<td class=code>US</table>',
			'| 1 | Bus |\n| --- | --- |\n| 2 | US |',
		],
	],
	'lines of code': [
		['as spans', '<pre><span class="token-line">a = 1</span><span class="token-line">b = 2</span></pre>', CODE],
		['with a newline between', '<pre><span class=line>a = 1</span>\n<span class=line>b = 2</span></pre>', CODE],
		[
			'with a break inside',
			'<pre><span class=token-line>a = 1<br></span><span class=token-line>b = 2<br></span></pre>',
			CODE,
		],
		[
			'an empty one',
			'<pre><span data-line>a</span><span data-line></span><span data-line>b</span></pre>',
			'```\na\n\nb\n```',
		],
	],
	'boilerplate in text': [
		[
			'a permalink and a button',
			'<h2>Setup<a class="headerlink" href="#setup">¶</a></h2><pre><button>Copy</button>ls</pre>',
			'## Setup\n\n```\nls\n```',
		],
		[
			'permalinks without a class',
			'<h2><a href=#a aria-label=Permalink><svg/></a>Setup <a href=#a>#</a></h2>',
			'## Setup',
		],
		[
			'a permalink for screen readers',
			'<h2>Setup</h2><a class=anchor-link href=#a>Section titled Setup</a>',
			'## Setup',
		],
		['a link to edit', '<h2>Setup<span class=mw-editsection>[<a href=/e>edit</a>]</span></h2>', '## Setup'],
		[
			'not a heading that is a link',
			'<h2><a class=anchor href=#a>Permalinks</a></h2>',
			`## [Permalinks](${PAGE_URL}#a)`,
		],
		[
			'buttons beside code',
			'<button>Copy code</button><pre>a = 1\nb = 2<span class=copy-btn>Copy</span></pre><button>Copy</button>',
			CODE,
		],
		[
			'not a button in a sentence',
			'Press <button>Copy</button> and run<pre>ls</pre>',
			'Press Copy and run\n\n```\nls\n```',
		],
	],
	checkboxes: [
		['in a list', '<li><input type="checkbox" checked>done<li><input type="checkbox">open', '- [x] done\n- [ ] open'],
		['before a paragraph', '<li><input type=checkbox checked><p>done', '- [x] done'],
		[
			'in a cell, by role',
			'<table><tr><th>a<tr><td><span role=checkbox aria-checked=true></span></table>',
			'| a |\n| --- |\n| [x] |',
		],
		['not one that only works a menu', '<input type=checkbox><p>a', 'a'],
	],
	icons: [
		[
			'a title',
			'<table><tr><th>Audit<tr><td><svg role="img"><title>Yes</title></svg></table>',
			'| Audit |\n| --- |\n| Yes |',
		],
		[
			'labels in cells',
			'<table><tr><td><svg><title>Yes</title></svg><td><i aria-label=No></i><td><span title=b>a</span></table>',
			'| Yes | No | a |\n| --- | --- | --- |',
		],
		['a label in text', 'Rated <span role=img aria-label="4 of 5"></span>', 'Rated 4 of 5'],
	],
	'lazy images': [
		'<img alt="Map" src="" data-src="/map.jpg">',
		'<img alt=Map src=/blank.gif data-lazy-src=/map.jpg>',
		'<img alt=Map src="data:," data-original=/map.jpg>',
		'<img alt=Map srcset="/a,b.jpg 100w,/map.jpg 900w, /c.jpg 300w">',
		'<img alt=Map src=/blank.gif data-srcset="/a.jpg, /map.jpg 2x">',
		'<picture><source srcset=/map.jpg><img alt=Map></picture>',
		'<img alt=Map data-src=/map.jpg><noscript><img alt=Map src=/map.jpg></noscript>',
	].map((html) => [html, html, '![Map](https://docs.test/map.jpg)']),
};

describe('what pages draw', () => {
	for (const [kind, cases] of Object.entries(KINDS)) {
		describe(kind, () => {
			for (const [name, html, expected] of cases) it(name, () => expect(markdown(html)).to.equal(expected));
		});
	}

	it('is the same in the other formats', () => {
		const html =
			`${boundary(0, 'Wait')}<h2>A<a href=#a>¶</a></h2><li><input type=checkbox checked>${MATH}</li>` +
			`<pre><span class=line><span class=ln>1</span>a</span><span class=line>b</span></pre>` +
			`${part(0, '<a href=/b>x<sup>2</sup></a>')}${reveal(0)}`;
		expect(text(html)).to.equal('x^2\n\nA\n\n- [x] n_0\n\na\nb');
		expect(convert(html, 'main').body).to.equal(markdown(html));
		expect(convert(html, 'links').links).to.deep.equal([{ text: 'x^2', href: 'https://docs.test/b' }]);
		expect(convert(html, 'html').body).to.equal(
			'<a href="https://docs.test/b">x<sup>2</sup></a><h2>A</h2><li>[x] n_0</li><pre>a\nb</pre>'
		);
	});

	it('never makes a link of a checkbox', () => {
		for (const after of ['(/a)', ': /a', '[b]']) {
			const names = nodesOf(render(markdown(`<p><span role=checkbox aria-checked=true></span>${after}`))).map(
				(node) => node.nodeName
			);
			expect(names).to.deep.equal(['p', '#text', '#text']);
		}
	});

	it('moves a streamed part once, however many orders name it', () => {
		const orders = '<script>$RC("B:0","S:0");$RC("B:1","S:0");$RC("B:2","S:0")</script>';
		expect(text(boundary(0, '') + boundary(1, '') + part(0, `a${boundary(2, '')}`) + orders)).to.equal('a');
	});
});

describe('what a page says about itself', () => {
	const refreshOf = (content, before = '') =>
		convert(`${before}<meta http-equiv=Refresh content="${content}">`).refresh;

	it('names the target of a refresh', () => {
		for (const content of ['0;url=/v2/', "5; URL = '/v2/'", '0, /v2/', '0.5 url=.']) {
			expect(refreshOf(content), content).to.equal('https://docs.test/v2/');
		}
		expect(refreshOf('0;url=a', '<base href=/v3/><noscript>')).to.equal('https://docs.test/v3/a');
	});

	it('names none that reloads the page, leaves the web or is not in force', () => {
		for (const content of ['30', '30;url=start', '0;url=javascript:a', 'url=/a']) {
			expect(refreshOf(content), content).to.equal(undefined);
		}
		expect(refreshOf('0;url=/a', '<template>')).to.equal(undefined);
	});

	const SCRIPT = '<script src="/a.js"></script>';
	for (const [html, needs] of [
		[`<div id="app"></div>${SCRIPT}`, true],
		[`<title>A</title><noscript>Turn it on</noscript>${SCRIPT}`, true],
		[`<p>Loading…${SCRIPT}`, true],
		[`<nav>Home</nav><div id=root> </div>${SCRIPT}`, true],
		[`<div id=root>Closed today</div>${SCRIPT}`, undefined],
		[`<p>${'Loading a van. '.repeat(30)}${SCRIPT}`, undefined],
		['<div id=app></div><script type=application/ld+json>{}</script>', undefined],
	]) {
		it(`${needs ? 'needs' : 'does not need'} scripts: ${html.slice(0, 50)}`, () => {
			expect(convert(html).needsScripts).to.equal(needs);
		});
	}

	it('reads XHTML when it is served as that', () => {
		const html = '<script src="x.js"/><p>Agenda <![CDATA[a &amp; b]]></p>';
		expect(convertHtml({ html, format: 'text', url: PAGE_URL, xhtml: true }).body).to.equal('Agenda a &amp; b');
		expect(text(html)).to.equal('');
	});

	it('decodes entities where a browser does', () => {
		expect(text('<title>&lt;</title>&copy a<xmp>&amp;</xmp><textarea>&amp;</textarea>')).to.equal('© a\n\n&amp;\n\n&');
		expect(markdown('<a href="/?a&copy=1&amp;b">c</a>')).to.equal('[c](https://docs.test/?a&copy=1&b)');
	});
});
