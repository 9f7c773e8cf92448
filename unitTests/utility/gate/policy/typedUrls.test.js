import { expect } from 'chai';
import { typedUrls } from '../../../../utility/gate/policy/typedUrls.ts';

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
		['users.id, www.a.test, ftp://a.test/ and https://'],
	]) {
		it(`reads ${text}`, () => expect(typedUrls(text)).to.deep.equal(expected));
	}
});
