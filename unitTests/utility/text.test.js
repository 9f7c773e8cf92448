import { expect } from 'chai';
import { listSome, oneLine, printable, shorten, spellOut } from '../../utility/text.ts';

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

describe('what an approver reads', () => {
	const HIDDEN = {
		controls: [0, 9, 0xa, 0xd, 0x1b, 0x7f, 0x85],
		'format characters': [0xad, 0x200b, 0x200d, 0x202e, 0x2060, 0xfeff, 0xfff9, 0x13430, 0x1d173],
		spaces: [0xa0, 0x1680, 0x2003, 0x2028, 0x202f, 0x3000],
		blanks: [0x2800, 0xfffc, 0x13441, 0x16fe4, 0x1d159],
		'fillers and selectors': [0x34f, 0x115f, 0x1160, 0x17b4, 0x180b, 0x3164, 0xfe0f, 0xffa0, 0xe0100],
		tags: [0xe0001, 0xe0041, 0xe007f],
		'private and unassigned characters': [0x378, 0xe000, 0xffff, 0xf0000, 0x10ffff],
		'lone surrogates': [0xd800, 0xdfff],
	};
	for (const [kind, codes] of Object.entries(HIDDEN)) {
		it(`spells out ${kind}, as a log line does in the way of JSON`, () => {
			for (const code of codes) {
				const text = `a${String.fromCodePoint(code)}b`;
				expect(spellOut(text)).to.equal(`a\\u{${code.toString(16).toUpperCase()}}b`);
				expect(oneLine(text)).to.match(/^a(\\u[\da-f]{4})+b$/);
				expect(JSON.parse(`"${oneLine(text)}"`)).to.equal(text);
			}
		});
	}

	it('spells out piled and doubled marks, and a space at the end of a line', () => {
		expect(spellOut('a\u0300\u0301\u0302\u0303\u0304\u0305')).to.equal('a\u0300\u0301\u0302\u0303\\u{304}\\u{305}');
		expect(spellOut('a\u0301\u0301')).to.equal('a\u0301\\u{301}');
		expect(spellOut('a  \r\nb c \nd ', { keepLines: true })).to.equal('a \\u{20}\\u{D}\nb c\\u{20}\nd\\u{20}');
	});

	it('leaves ordinary writing as it is', () => {
		const text = 'Việt Vie\u0323\u0302t 日本語 한국어 हिन्दी ที่นี่ مُحَمَّد בְּרֵאשִׁ֖ית བསྒྲུབས လျှော့ 🌲 𠮷 ⠓⠊ C:\\users "\\u00e9\\n"';
		expect([spellOut(text), oneLine(text), printable(text)]).to.deep.equal([text, text, text]);
		expect(printable('می\u200cروم ❤\ufe0f 1\u00a0kg')).to.equal('می\u200cروم ❤\ufe0f 1\u00a0kg');
	});

	it('never shows two texts alike, and a terminal changes nothing more', () => {
		const pieces = ['\\', 'u{', '200B}', '5C}', '\u200b', ' ', '\u0301', '\ud83c', '\udf32'];
		let texts = [''];
		for (let length = 0; length < 4; length++) texts = texts.flatMap((text) => pieces.map((piece) => text + piece));
		for (const text of texts) {
			const shown = spellOut(text);
			expect(shown.replace(/\\u\{(\w+)\}/g, (_, hex) => String.fromCodePoint(parseInt(hex, 16)))).to.equal(text);
			expect(oneLine(shown)).to.equal(shown);
		}
	});
});
