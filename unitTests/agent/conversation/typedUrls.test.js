import { expect } from 'chai';
import { typedUrls } from '../../../agent/conversation/guard/typedUrls.ts';

const PAGE = 'https://a.test/page';

describe('typedUrls', () => {
	it('finds a URL inside the punctuation of a sentence', () => {
		// prettier-ignore
		const frames = ['Read %.', '(see %).', '[%]', '<%>', '"%",', "'%'", '`%`', '[text](%)', '**%**', '_%_', '%?!', '%...',
			'“%”', '«%»', '「%」', '%。次', '%，', '{%}', '%—it is good', 'url:%\r\n', '%#top', '~~%~~', '% – good', '%– good'];
		for (const frame of frames) expect(typedUrls(frame.replace('%', PAGE)), frame).to.deep.equal([PAGE]);
	});

	for (const [text, ...expected] of [
		['(https://a.test/wiki/Mercury_(planet)).', 'https://a.test/wiki/Mercury_(planet)'],
		["https://a.test/Moore's_law_", "https://a.test/Moore's_law_"],
		['[http://[::1]:8080/a?b[]=1]', 'http://[::1]:8080/a?b[]=1'],
		['HTTPS://A.test:443.', 'https://a.test/'],
		['https://größe.test/é', 'https://xn--gre-6ka8i.test/%C3%A9'],
		['[https://a.test/](https://b.test/)', 'https://a.test/', 'https://b.test/'],
		['https://a.test/,https://b.test/', 'https://a.test/', 'https://b.test/'],
		['https://a.test/?next=https://b.test/', 'https://a.test/?next=https://b.test/'],
		['https://a.test/Bose–Einstein', 'https://a.test/Bose%E2%80%93Einstein'],
		['<https://a.test/Inc.> and [it](https://a.test/Yes!).', 'https://a.test/Inc.', 'https://a.test/Yes!'],
		["['https://a.test/Moore's','https://b.test/']", "https://a.test/Moore's", 'https://b.test/'],
		['users.id, a.test/page, ftp://a.test/ and https://'],
		['See www.a.test/page.', PAGE.replace('//', '//www.'), 'http://www.a.test/page'],
		[
			'(WWW.A.test), _www.b.test_',
			'https://www.a.test/',
			'http://www.a.test/',
			'https://www.b.test/',
			'http://www.b.test/',
		],
		['https://www.a.test/?from=www.b.test', 'https://www.a.test/?from=www.b.test'],
		['ada@www.a.test, ftp://www.a.test/, /var/www.a.test, awww.so.cute, old_www.a.test and www.id'],
		[
			'https://a.test/Moore’s_law and ‘https://a.test/Girls’_Day’',
			'https://a.test/Moore%E2%80%99s_law',
			'https://a.test/Girls%E2%80%99_Day',
		],
		['https://a.test’s prices', 'https://a.test/'],
	]) {
		it(`reads ${text}`, () => expect(typedUrls(text)).to.deep.equal(expected));
	}
});
