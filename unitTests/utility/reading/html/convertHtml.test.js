import { expect } from 'chai';
import { FORMATS } from '../../../../utility/reading/types.ts';
import { convert, markdown } from './helpers.js';

describe('convertHtml', () => {
	describe('the title', () => {
		it('comes with every format', () => {
			for (const format of FORMATS) expect(convert('<title> A &amp;\n<b> </title>', format).title).to.equal('A & <b>');
		});

		it("is the page's first, never an SVG's or a template's, and stays out of the body", () => {
			const html =
				'<svg><title>icon</title></svg><template><title>a</title></template><title>b</title><title>c</title>d';
			expect(convert(html)).to.deep.equal({ body: 'd', title: 'b', lossy: false });
		});

		it('is absent when blank', () => {
			expect(convert('<title> </title>')).to.not.have.property('title');
		});
	});

	describe('URLs', () => {
		it('resolve against the final URL', () => {
			expect(markdown('<a href=next>a</a> <img src=//cdn.test/b alt=b>')).to.equal(
				'[a](https://docs.test/v2/next) ![b](https://cdn.test/b)'
			);
		});

		it('resolve against the first base, wherever it stands', () => {
			const html = '<a href=next>a</a><base target=b><base href=../v3/><base href=/v4/>';
			expect(markdown(html)).to.equal('[a](https://docs.test/v3/next)');
			expect(convert(html, 'html').body).to.equal('<a href="https://docs.test/v3/next">a</a>');
			expect(convert(html, 'links').links).to.deep.equal([{ text: 'a', href: 'https://docs.test/v3/next' }]);
		});

		it('ignore a base that is not on the web', () => {
			expect(markdown('<base href=file:///a/><a href=next>a</a>')).to.equal('[a](https://docs.test/v2/next)');
		});

		it('are dropped when unsafe, and their text stays', () => {
			for (const url of ['javascript:a', ' jAva&#9;script:a', 'vbscript:a', 'data:,a', 'file:///a', 'http://']) {
				expect(markdown(`<a href="${url}">a</a><img src="${url}" alt=b>`), url).to.equal('a b');
			}
		});

		it('cannot end their link early', () => {
			expect(markdown('<a href="mailto:a) <b>">c</a> <a href="/d_(e)">f</a>')).to.equal(
				'[c](mailto:a%29%20%3Cb%3E) [f](https://docs.test/d_(e))'
			);
		});

		it('are written once for a link around several blocks', () => {
			expect(markdown('<a href=/a><h2>b</h2><p>c</p></a>')).to.equal('## [b](https://docs.test/a)\n\nc');
		});

		it('are written for an icon only when it has a name', () => {
			expect(markdown('<a href=/a aria-label=Home><svg/></a><a href=/b><img src=/c></a>')).to.equal(
				'[Home](https://docs.test/a)'
			);
		});
	});

	it('lists each link once, with its first text', () => {
		const html = '<a href=/a></a><a href=/b><p>B<p>c<img alt=d></a><a href=../a>A</a><a href=/a>e</a><a>f</a>';
		expect(convert(html, 'links')).to.deep.equal({
			body: '',
			links: [
				{ text: 'A', href: 'https://docs.test/a' },
				{ text: 'B c d', href: 'https://docs.test/b' },
			],
			lossy: false,
		});
	});

	it('rebuilds HTML from the allow-list', () => {
		const html =
			"<form id=a>\n <P onclick=b style=c>d  <x-y>&lt;e</x-y> <a href=javascript:f>g</a><img src=/h alt='\"' onerror=i>" +
			'</form><pre class="j language-c"> k\n</pre><table><tr><td colspan=2 width=3>l';
		expect(convert(html, 'html').body).to.equal(
			'<div><p>d &lt;e g<img src="https://docs.test/h" alt="&quot;"></p></div>' +
				'<pre class="language-c"> k\n</pre><table><tr><td colspan="2">l</td></tr></table>'
		);
	});

	it('returns a raw page unchanged and whole, whatever limits it passes', () => {
		const html = `<script>a</script>\r\n${'<div>'.repeat(3000)}`;
		expect(convert(html, 'raw')).to.deep.equal({ body: html, lossy: false });
	});
});
