import { expect } from 'chai';
import { parseMediaType } from '../../../utility/reading/mediaType.ts';

describe('parseMediaType', () => {
	for (const [header, essence, charset] of [
		[['application/json', 'text/html'], 'text/html'],
		['text/plain;charset=gbk, text/html', 'text/html'],
		[['text/html;charset=gbk', 'text/html'], 'text/html', 'gbk'],
		[['text/html;charset=gbk', 'x/x', 'text/html'], 'text/html'],
		[['text/html', 'nonsense', '*/*', ''], 'text/html'],
		['text/html;note=", text/plain"', 'text/html'],
		['*/*', null],
		[undefined, null],
	]) {
		it(`reads ${JSON.stringify(header)}`, () => expect(parseMediaType(header)).to.deep.equal({ essence, charset }));
	}
});
