import { expect } from 'chai';
import { listSome, oneLine, printable, shorten } from '../../utility/text.ts';

describe('outside text', () => {
	it('cannot start a log line, move the cursor or reorder what follows', () => {
		expect(oneLine('a\r\nb\x1b[2J\x9b\u2028\u202eé')).to.equal('a\\u000d\\u000ab\\u001b[2J\\u009b\\u2028\\u202eé');
	});

	it('keeps its lines and tabs on a terminal, and no other control', () => {
		expect(printable('a\r\n\tb\rc\x1b')).to.equal('a\n\tb\\u000dc\\u001b');
	});

	it('stays valid JSON when it is made printable', () => {
		const value = { text: '\x7f\x9b\u202e' };
		expect(JSON.parse(printable(JSON.stringify(value, null, '\t')))).to.deep.equal(value);
	});

	it('is shortened to well-formed text that shows the cut', () => {
		expect([shorten('abc', 3), shorten('abcd', 3), shorten('a🌲cd', 3)]).to.deep.equal(['abc', 'ab…', 'a\ufffd…']);
		expect([listSome(['a', 'b'], 2), listSome(['a', 'b', 'c'], 2)]).to.deep.equal(['a, b', 'a, b and 1 more']);
	});
});
