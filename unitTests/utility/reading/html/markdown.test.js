import { expect } from 'chai';
import { markdown, nodesOf, render, text, textOf } from './helpers.js';

function claims(cases) {
	for (const [claim, html, expected] of cases) it(claim, () => expect(markdown(html)).to.equal(expected));
}

describe('markdown', () => {
	describe('blocks', () => {
		claims([
			['writes headings and paragraphs', '<h1>A<br>b</h1><p>c\n  d</p><hr><h3>e</h3>', '# A b\n\nc d\n\n***\n\n### e'],
			['keeps the final hash of a heading', '<h2>Press #</h2>', '## Press \\#'],
			['makes a line of one break and a paragraph of two', 'a<br>b<br><br><br>c', 'a\nb\n\nc'],
			['nests lists', '<ul><li>a<ol><li>b<li>c</ol><li><p>d</p></ul>e', '- a\n  1. b\n  2. c\n- d\n\ne'],
			['numbers items as the page does', '<ol start=9><li>a<li>b<li value=20>c</ol>', '9. a\n10. b\n20. c'],
			['sets a late-starting list apart from its item', '<li>a<ol start=3><li>b</ol>', '- a\n\n  3. b'],
			['quotes every line', '<blockquote><p>a</p><ul><li>b<br>c</ul></blockquote>d', '> a\n>\n> - b\n>   c\n\nd'],
			['puts a definition under its term', '<dl><dt>a<dd>b<dt>c<dd>d</dl>', 'a\nb\n\nc\nd'],
			['writes nothing for empty elements', '<ul><li> </ul><h1></h1><b> </b><pre> </pre><table><tr><td><td>', ''],
		]);
	});

	describe('inline text', () => {
		claims([
			['keeps spaces outside marks', 'a<b> b </b>c <i>d</i> <del>e</del>', 'a **b** c *d* ~~e~~'],
			['merges equal marks', '<b>a</b><strong>b<b>c</b>d</strong>', '**abcd**'],
			['repeats a mark in each block that it spans', '<b><p>a</p><p>b</p></b>', '**a**\n\n**b**'],
			['does not split a paragraph at a misplaced end tag', '<b><p>a</b>b</p>c', '**ab**\n\nc'],
			['marks an exponent', '10<sup>3</sup> on the 1<sup>st</sup>', '10^3 on the 1st'],
			['leaves harmless punctuation alone', 'a_b * 2 &lt; C:\\Users ~5 AT&amp;T', 'a_b * 2 < C:\\Users ~5 AT&T'],
			['parts neighbouring controls', '<button>Yes</button><button>No</button>', 'Yes No'],
		]);
	});

	describe('code', () => {
		const code = 'if (a) {\n\t  b();\n\n\n```\n}';

		it('puts a longer fence around the same text', () => {
			const spans = code.replace(/[^\n]+\n?/g, '<span>$&</span>');
			expect(markdown(`<pre><code class="x language-js">${spans}</code></pre>`)).to.equal(
				`\`\`\`\`js\n${code}\n\`\`\`\``
			);
		});

		it('keeps the text inside a list inside a quote', () => {
			const rendered = render(markdown(`<blockquote><ol><li>a<pre>${code}</pre></ol></blockquote>`));
			const block = nodesOf(rendered).find((node) => node.nodeName === 'code');
			expect(block.childNodes[0].value).to.equal(`${code}\n`);
		});

		claims([
			['reads breaks and blocks as lines', '<pre>\r\na\r<div>b</div><div> c<br></div></pre>', '```\na\nb\n c\n```'],
			['finds the language on a wrapper', '<div class=highlight-python><div><pre>a</pre>', '```python\na\n```'],
			['ignores a language that is not a name', '<pre data-lang="a\n`b">c</pre>', '```\nc\n```'],
			['fences backticks in a span', '<code>`a` *b*</code>', '`` `a` *b* ``'],
			['joins spans only when they touch', '<code>a</code><code>b</code> <code>c</code>', '`ab` `c`'],
			['links a span', '<code><a href=/a>b</a></code>', '[`b`](https://docs.test/a)'],
		]);
	});

	describe('tables', () => {
		claims([
			[
				'writes a line a row, without a header cell and with a paragraph and a pipe in a cell',
				'<table><tr><td>a<td>b<tr><td><p>c | d</p><p>e</p><td><code>f|g</code></table>',
				'| a | b |\n| --- | --- |\n| c \\| d<br>e | `f\\|g` |',
			],
			[
				'widens the first row to the widest',
				'<table><caption>c</caption><tr><th>a<tr><td>1<td>2</table>',
				'c\n\n| a | |\n| --- | --- |\n| 1 | 2 |',
			],
			[
				'keeps cells in their columns around spans',
				'<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d<tr><td>e</table>',
				'| a | b |  | c |\n| --- | --- | --- | --- |\n|  | d |\n| e |',
			],
			[
				'ends a span with its row group',
				'<table><thead><tr><th rowspan=0>a<tbody><tr><td>b</table>',
				'| a |\n| --- |\n| b |',
			],
			[
				'keeps text and cells that are outside any row',
				'<table><td>a<td>b<tr><td>c</td></tr>stray<td>d</table>',
				'stray\n\n| a | b |\n| --- | --- |\n| c |\n| d |',
			],
			[
				'writes a table around a table as blocks',
				'<table><tr><td>menu<td><table><tr><td>a<td>b</table></table>',
				'menu\n\n| a | b |\n| --- | --- |',
			],
			['writes a table around code as blocks', '<table><tr><th>a<td><pre> b</pre></table>', 'a\n\n```\n b\n```'],
			['writes a table around sections as blocks', '<table><tr><td><h2>a</h2><td>b</table>', '## a\n\nb'],
			['writes a single column as blocks', '<table><tr><td>a<tr><td>b</table>', 'a\n\nb'],
			['writes a presentational table as blocks', '<table role=presentation><tr><td>a<td>b</table>', 'a\nb'],
		]);
	});

	describe('page text', () => {
		const cases = [
			['a link', '[a](javascript:b)'],
			['a link made of several elements', '[<span>a</span>]<u>(b)</u>'],
			['raw HTML', '&lt;<span>img</span> src=a onerror=b>'],
			['a fence', '```<br>a<br>~~~'],
			['a heading', '# a<br>b<br>==='],
			['a list, a quote or a rule', '- a<br>+ b<br>* c<br>1. d<br>> e<br>---<br>___'],
			['a table', 'a | b<br>:- | -<br>c | d<br>| - | - |'],
			['emphasis', '*a* __b__ ~~c~~'],
			['an entity or an escape', '&amp;lt; \\. \\[a](b)'],
		];
		for (const [what, html] of cases) {
			it(`does not turn into ${what}`, () => {
				const rendered = render(markdown(html));
				expect(nodesOf(rendered).map((node) => node.nodeName)).to.deep.equal(['p', '#text', '#text']);
				expect(textOf(rendered).trim()).to.equal(textOf(html.replaceAll('<br>', '\n')));
			});
		}

		claims([
			['does not turn a link into an image', 'Go!<a href=/a>b</a>', 'Go\\![b](https://docs.test/a)'],
			['does not make a fence with a mark', '~<s>a</s><br><s>~b</s>', '\\~~~a~~\n~~\\~b~~'],
			['does not make a link definition of code', '<a href=/a><code>b]:c</code></a>', '[b\\]:c](https://docs.test/a)'],
			['does not split a cell from code', '<table><th><code>a\\|b</code>', '| a\\\\\\|b |\n| --- |'],
		]);
	});
});

describe('text', () => {
	it('keeps the layout and adds no syntax', () => {
		const html =
			'<h1>A *b*</h1><blockquote><a href=/c><b>c</b></a> <img alt=d src=/d></blockquote><ol><li>e<li><code>f</code></ol>' +
			'<pre> g\n\n h</pre><table><tr><td>i|<td>j<br>k</table>';
		expect(text(html)).to.equal('A *b*\n\nc d\n\n1. e\n2. f\n\n g\n\n h\n\ni|\tj k');
	});
});
