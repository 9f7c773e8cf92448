import { expect } from 'chai';
import fc from 'fast-check';
import { MAX_BOXES } from '../../../../utility/reading/html/limits.ts';
import { convert, markdown, text } from './helpers.js';

const main = (html) => convert(html, 'main');
const repeat = (times, make) => Array.from({ length: times }, (_, index) => make(index)).join('');
const prose = (word, times = 1) =>
	repeat(
		times,
		(index) =>
			`<p>${word} ${index} is a paragraph that runs on for as long as those of a real page do, with commas, clauses and a full stop.</p>`
	);
const links = (word, times = 4) => `<ul>${repeat(times, (index) => `<li><a href=/${index}>${word} ${index}</a>`)}</ul>`;
const STORY = `<h1>Tides</h1>${prose('Story', 6)}`;

describe('the main format', () => {
	for (const [what, html] of [
		['navigation', `<nav>junk</nav>${STORY}`],
		['a footer', `${STORY}<footer>${prose('junk')}</footer>`],
		['a footer by its role', `${STORY}<div role=contentinfo>junk</div>`],
		["a site's header", `${STORY}<header><a href=/>junk</a></header>`],
		['a banner by its class', `${STORY}<div class=CookieBanner>${prose('junk')}</div>`],
		['a sidebar by its id', `${STORY}<x-column id=left_sidebar>${prose('junk')}</x-column>`],
		['a link that skips ahead', `${STORY}<a class=skip-link href=#a>junk</a>`],
		['comments on an article', `${STORY}<div class=comments>${prose('junk', 3)}</div>`],
		["an author's biography", `${STORY}<div class=author-box>${prose('junk')}</div>`],
		['related links under a heading', `<main>${STORY}<h2>Related junk</h2>${links('junk')}</main>`],
		['related links in a box', `<main>${STORY}<div><h2>You may like</h2>${links('junk')}</div></main>`],
		['links after the last paragraph', STORY + links('junk')],
		['what lies outside the main element', `<main>${STORY}</main>${prose('junk', 3)}`],
		['a few words before the title', `<p>junk</p>${STORY}`],
	]) {
		it(`leaves out ${what}, and says so`, () => {
			const { body, omitted, lossy } = main(html);
			expect(body).to.equal(markdown(STORY));
			expect(omitted).to.include('junk').and.not.include('Story');
			expect(lossy).to.equal(false);
		});
	}

	for (const [what, html] of [
		[
			'a table and code',
			`${STORY}<table><tr><th>a<td class=author>${prose('b')}</table><pre>a <span class=comment>b</span></pre>`,
		],
		['a table of links', `${STORY}<table><tr><td><a href=/a>a</a><td><a href=/b>b</a></table>`],
		['code or a table in an aside', `${STORY}<aside><pre>a</pre></aside><aside><table><tr><th>a</table></aside>`],
		['a page inside a form or a suspect class', `<form><div class=sidebar-layout>${STORY}</div></form>`],
		['a section about a suspect word', `${STORY}<section id=cookies><h2 id=menu>Cookies</h2>${prose('a')}</section>`],
		['a class that names a state', `${STORY}<div class="has-sidebar tag-social">${prose('a')}</div>`],
		[
			'every word of a sentence',
			`${STORY}<p>To keep what you have written so far in this window, press <button>Save</button> once.`,
		],
		[
			'the titles of panels',
			`${STORY}<div><button aria-expanded=false aria-controls=a>Fees</button></div><p id=a hidden>Ten`,
		],
		['a name and a date', `${STORY}<p class=byline>Ann Lee, 3 May`],
		['who is quoted', `${STORY}<blockquote>a<footer>Ann Lee</footer></blockquote>`],
		['links between paragraphs', STORY + links('a') + prose('b')],
		["a manual's further links", `<main>${STORY}<h2>See also</h2>${links('a')}</main>`],
		['a listing of links', `<h1>Index</h1>${prose('a')}${links('An entry', 40)}`],
		[
			'a listing whose entries share a suspect word',
			`<h1>News</h1>${repeat(9, (index) => `<div class=promo>${prose(index)}</div>`)}`,
		],
		['every article of several', `<article>${prose('a', 6)}</article><article>${prose('b', 2)}</article>`],
		[
			'replies that make up the page',
			`<h1>Why?</h1>${prose('a')}${repeat(4, (index) => `<div class=comment>${prose(index)}</div>`)}`,
		],
		[
			'the replies to a long post',
			`<div class=topic><h1>Why?</h1>${prose('a', 30)}<div class=comment>${prose('b', 9)}</div></div>`,
		],
		['what a manual repeats', `${STORY}<pre>a</pre><div>${prose('a', 2)}</div><div>${prose('a', 2)}</div>`],
		['blocks that only begin alike', `${STORY}<div>${prose('a')}<p>10</div><div>${prose('a')}<p>20</div>`],
		['the whole page when little would be left', `<nav>${links('An entry', 40)}</nav><p>Hello`],
		['the whole of a page of too many blocks', `<nav>a</nav>${'<p>b'.repeat(MAX_BOXES)}`],
	]) {
		it(`keeps ${what}`, () => {
			const converted = main(html);
			expect(converted.body === markdown(html), converted.omitted).to.equal(true);
			expect(converted).to.not.have.property('omitted');
		});
	}

	it('keeps the title when it stands outside the content', () => {
		const html = `<div><h1>Tides</h1><p>junk</div><div class=post-body>${prose('Story', 6)}</div>`;
		expect(main(html).body).to.equal(markdown(STORY));
	});

	it('finds the content of a very short page', () => {
		const html = '<nav><a href=/>Home</a></nav><main><p>Open daily</main><footer>All rights are reserved by the owner';
		expect(main(html)).to.include({ body: 'Open daily', omitted: 'Home\nAll rights are reserved by the owner' });
	});

	it('keeps one of two copies of a block', () => {
		const block = `<div>${prose('Offer', 2)}</div>`;
		expect(main(STORY + block + block).body).to.equal(markdown(STORY + block));
	});

	it('gives what it left out as the page shows it, a line a block', () => {
		const { omitted } = main(`${STORY}<footer>Rate <b>lim</b>it:\n 5<p hidden>secret</p><p><a href=/a>b</a><br>c`);
		expect(omitted).to.equal('Rate limit: 5\nb\nc');
	});

	it('puts each word of a page either in the body or in what was left out', () => {
		const name = fc.constantFrom(...'p div span a nav main article h1 h2 ul li pre table tr td footer x-y'.split(' '));
		const attribute = fc.constantFrom('', '', 'href=/a', 'class=menu', 'class=comment', 'class=post-body', 'hidden');
		const piece = fc.oneof(
			fc.tuple(name, attribute).map((tag) => `<${tag.join(' ')}>`),
			name.map((tag) => `</${tag}>`),
			fc.constantFrom(' WORD ', ' WORD '.repeat(30))
		);
		const words = (body) => (body.match(/w\d+w/g) ?? []).toSorted((a, b) => a.localeCompare(b));
		fc.assert(
			fc.property(fc.array(piece, { maxLength: 50, size: 'max' }), (pieces) => {
				let count = 0;
				const html = pieces.join('').replaceAll('WORD', () => `w${++count}w`);
				const { body, omitted } = main(html);
				expect(words(`${body} ${omitted}`)).to.deep.equal(words(text(html)));
			}),
			{ seed: 20_240_607, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) }
		);
	});
});
