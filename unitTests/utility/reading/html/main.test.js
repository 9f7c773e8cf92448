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
		['an aside after the text', `<main>${STORY}<aside>${prose('junk')}</aside></main>`],
		['a sidebar that holds a note', `<main>${STORY}<aside class=sidebar><p class=warning>junk</aside></main>`],
		['a notice about cookies', `${STORY}<aside class="cookie-notice warning">junk</aside>`],
		['a form to fill in', `${STORY}<form>${prose('junk')}<textarea></textarea></form>`],
		[
			"a blog's comments",
			`<div class=post>${STORY}</div><div class=comments><div class=post>${prose('junk')}</div></div>`,
		],
		['the label of an advertisement', `<main>${STORY}<p>Advertisement</p><nav>junk</nav></main>`],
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
		...['class="admonition"', 'class=callout-tip', 'role=note', 'class="notice notice--danger"'].map((mark) => [
			`an aside with ${mark}`,
			`<main>${STORY}<aside ${mark}><p>Unplug it first.</aside></main>`,
		]),
		['an aside that says what it is', `<main>${STORY}<aside><b>Caution:</b> hot</aside></main>`],
		['an aside between paragraphs', `<main>${STORY}<aside>Unplug it first.</aside>${prose('b')}</main>`],
		[
			'a warning above the title',
			`<div class="alert alert-warning">This version is old.</div><article>${STORY}</article>`,
		],
		...['aside class=footnotes', 'footer role=doc-endnotes', 'div class=footnote-list'].map((tag) => [
			`footnotes in ${tag}`,
			`<article>${STORY}</article><${tag}><ol><li><a href=/a>Not in May</a><li><a href=/b>Nor June</a></ol>`,
		]),
		[
			'a footnote that only its mark names',
			`<article>${STORY}<sup><a href=#n>1</a></sup><footer><p id=n>Not in May.</footer></article>`,
		],
		...['class=post itemprop=comment', 'class="message comment"', 'class=answer'].map((mark) => [
			`a short reply with ${mark}`,
			`<main><div class=post><h1>Why?</h1>${prose('a', 30)}</div><div ${mark}><p>Restart it.</div></main>`,
		]),
		[
			'a reply on a page that says it is a thread',
			`<div itemtype=https://schema.org/QAPage><div>${STORY}</div><div class=comment>Restart it.</div></div>`,
		],
		[
			'posts inside forms',
			repeat(3, (index) => `<div><b>user${index}</b><form><input type=hidden><p>It works for me.</p></form></div>`),
		],
		[
			'posts in forms that take a reply',
			repeat(3, (index) => `<b>user${index}</b><form><p>It works for me, on most days.</p><input></form>`),
		],
		['a frame beside the text', `<main><div>${STORY}</div><div><iframe src=/map></iframe></div></main>`],
		['a selected option', `${STORY}<form>Port <select><option>Hull<option selected>York</select></form>`],
		[
			'a price or a question on a button',
			`${STORY}<div><button>Buy for $5</button><button>Can I bring my own bicycle?</button></div>`,
		],
		[
			'a summary between the title and the text',
			`<h1>Tides</h1><div>${prose('a')}<p>b</div><main>${prose('Story', 6)}</main>`,
		],
		[
			'a listing that a suspect class wraps',
			`<main>${prose('a', 3)}<div class=filter-page>${links('An entry of the list', 40)}</div></main>`,
		],
		[
			"the entries' details in a listing",
			repeat(5, (index) => `<article><div class=meta>${prose(index)}</div><footer>Ann Lee</footer></article>`),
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

	it('keeps only the selected one of many options', () => {
		const html = `${STORY}<select>${repeat(60, (index) => `<option ${index === 7 ? 'selected' : ''}>Port ${index}`)}</select>`;
		expect(main(html).body).to.equal(`${markdown(STORY)}\n\nPort 7 (selected)`);
	});

	for (const [html, ...kinds] of [
		['<div class=footer><address>1 Quay St</address></div>', 'contact details'],
		['<div class=footer><a href=tel:1>Ring us</a></div>', 'contact details'],
		['<div class=footer>Phone: (0113) 496 0000</div>', 'contact details'],
		['<div class=footer>desk@port.test</div>', 'contact details'],
		['<div class=footer>© 2001-2031</div>'],
		['<div class=comments>Nice</div><form>Name <input></form>', 'comments', 'forms'],
		['<nav>Home</nav><div class=sidebar><iframe src=/a></iframe></div>', 'frames', 'sidebars', 'navigation'],
	]) {
		it(`names what it left out of ${html}`, () => expect(main(STORY + html).omittedKinds ?? []).to.deep.equal(kinds));
	}

	it('does not take an article for a thread because its many comments come in threads', () => {
		const article = `<h1>Tides</h1>${prose('Story', 25)}`;
		expect(main(`${article}<div class=comments><div class=thread>${prose('junk', 40)}`).body).to.equal(
			markdown(article)
		);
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
