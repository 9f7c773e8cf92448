import { expect } from 'chai';
import fc from 'fast-check';
import { convert, escapeHtml, markdown, nodesOf, PAGE_URL, render, text, textOf } from './helpers.js';

const RUNS = { seed: 20_240_607, numRuns: Number(process.env.PROPERTY_RUNS ?? 400) };
const oneOf = (list) => fc.constantFrom(...list.split(' '));
const joined = (piece, maxLength) => fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(''));
const tags = (name, attributes) =>
	fc.oneof(
		{ weight: 2, arbitrary: fc.tuple(name, attributes).map((parts) => `<${parts.join(' ')}>`) },
		name.map((tag) => `</${tag}>`)
	);

const CONTENT = 'p div span b i s a code pre h2 ul ol li dl dt dd blockquote table tr td th caption br hr button x-y';
const SAFE_URL = /^(https?|ftp|mailto|tel):/;

describe('conversion properties', () => {
	it('sanitized HTML, parsed again, holds no script, handler or unsafe URL', () => {
		const name = oneOf(
			`${CONTENT} a a img img script style svg math mtext foreignObject noscript textarea xmp title iframe object ` +
				'embed form base meta link template select plaintext'
		);
		const value = fc.constantFrom(
			'javascript:a',
			' JaVa\tScript:a',
			'&#1;&#106;avascript&colon;a',
			'data:text/html,a',
			'vbscript:a',
			'/a',
			'mailto:&quot; onclick=&quot;a',
			'&quot;><script>a</script>',
			'language-a&quot;onclick=a'
		);
		const key = oneOf('href href src src alt onclick onerror style class data-lang colspan start srcdoc xlink:href');
		const attributes = joined(
			fc.tuple(key, value).map(([attribute, content]) => `${attribute}="${content}" `),
			4
		);
		const noise = oneOf('a < > " <!-- --> <![CDATA[ ]]> &lt;script&gt; &lt;img/src/onerror=a&gt; \0');

		fc.assert(
			fc.property(joined(fc.oneof({ weight: 4, arbitrary: tags(name, attributes) }, noise), 25), (html) => {
				for (const { nodeName, attrs = [] } of nodesOf(convert(html, 'html').body)) {
					expect(`#text tbody img ${CONTENT}`.split(' ')).to.include(nodeName);
					for (const attribute of attrs) {
						expect(attribute.name).to.be.oneOf(['href', 'src', 'alt', 'class', 'colspan', 'start']);
						if (/href|src/.test(attribute.name)) expect(attribute.value).to.match(SAFE_URL);
					}
				}
			}),
			RUNS
		);
	});

	it('a link leads where the URL standard says', () => {
		const start = fc.constantFrom(
			'',
			'/',
			'/',
			'#',
			'https://a.test',
			'https://a.test/',
			'http://xn--a.test/',
			'http://1.2/'
		);
		const piece = oneOf('a a Z 1 / / . .. %2e %2E % ? # : :443 = + ~ , - _ é \\ ^ @');
		fc.assert(
			fc.property(start, joined(piece, 6), (first, rest) => {
				const [link] = convert(`<a href="${first}${rest}">a</a>`, 'links').links;
				const wanted = URL.parse(first + rest, PAGE_URL);
				expect(link?.href).to.equal(wanted?.protocol.startsWith('http') ? wanted.href : undefined);
			}),
			{ ...RUNS, numRuns: 10 * RUNS.numRuns }
		);
	});

	it('every word that a browser shows survives into markdown and text', () => {
		const tag = tags(oneOf(`${CONTENT} nav label font tbody`), fc.constantFrom('', 'href=/a', 'colspan=2 rowspan=2'));
		const hidden = fc.constantFrom('<script>w0w</script>', '<span hidden>w0w</span>', '<!--w0w-->');
		const piece = fc.oneof({ weight: 5, arbitrary: tag }, { weight: 3, arbitrary: oneOf('WORD WORD | ` \n') }, hidden);
		const words = (body) => (body.match(/w\d+w/g) ?? []).toSorted((a, b) => a.localeCompare(b));

		fc.assert(
			fc.property(joined(piece, 50), (template) => {
				let count = 0;
				const html = template.replaceAll('WORD', () => `w${++count}w`);
				const shown = words(textOf(html)).filter((word) => word !== 'w0w');
				expect(words(textOf(render(markdown(html))))).to.deep.equal(shown);
				expect(words(text(html))).to.deep.equal(shown);
			}),
			RUNS
		);
	});

	it('page text never becomes a link, an image, raw HTML or a fence', () => {
		const syntax = oneOf('[ ] ( ) ](/b) ]: ! ` ``` ~ ~~~ \\ | * _ < > <u> <x:y> <!-- & - : a 1.').map(escapeHtml);
		const name = oneOf('p b i s a code code span br li blockquote h2 table tr td th');
		const piece = fc.oneof({ weight: 3, arbitrary: syntax }, fc.constant(' '), {
			weight: 2,
			arbitrary: tags(name, fc.constant('href=/a')),
		});

		fc.assert(
			fc.property(joined(piece, 30), (html) => {
				for (const { nodeName, attrs } of nodesOf(render(markdown(html)))) {
					expect(nodeName).to.not.be.oneOf(['u', 'x:y', 'img', 'pre', '#comment']);
					if (nodeName === 'a') expect(attrs).to.deep.equal([{ name: 'href', value: 'https://docs.test/a' }]);
				}
			}),
			RUNS
		);
	});
});
