import { expect } from 'chai';
import fc from 'fast-check';
import { piecesOf } from '../../../agent/console/page/ui/hiddenText.ts';

const isMarked = (text, style) => piecesOf(text, style).some(({ kind }) => kind === 'hidden');

describe("the console's marks for hidden characters", () => {
	const cases = [
		// The text, and whether it is marked in a request and in prose.
		['an indented line', 'a\n\t\tb', false, false],
		['a narrow space in a figure', '6\u202f%', false, false],
		['a line that ends as on Windows', 'a\r\nb', false, false],
		['emoji that are joined', '👩\u200d💻 ❤️', false, false],
		['Persian', 'می\u200cخواهم', false, false],
		['an encoded accent', '/caf%C3%A9%20x', false, false],
		['a mixed run of spaces', 'a\u00a0\u2009\u00a0b', true, false],
		['tabs that trail a line', 'a\t\t\nb', true, false],
		['an encoded zero-width space', '/a%E2%80%8Bb', true, false],
		['a joiner between Latin letters', 'a\u200db', true, true],
		['a run of joiners in Persian', 'می\u200c\u200d\u200cخواهم', true, true],
		['a run of selectors after an emoji', '❤\ufe0f\ufe0e\ufe0f', true, true],
		['a tag', 'a\u{e0041}', true, true],
		['an override of direction', 'a\u202eb', true, true],
	];
	for (const [name, text, inRequest, inProse] of cases) {
		it(`${inRequest ? 'mark' : 'spare'} ${name}`, () => {
			expect([isMarked(text, 'lines'), isMarked(text, 'prose')]).to.deep.equal([inRequest, inProse]);
		});
	}

	it('lose and add no character of a request', () => {
		const parts = fc.constantFrom(
			'a',
			' ',
			'\t',
			'\n',
			'\r',
			'\u00a0',
			'\u200d',
			'\ufe0f',
			'❤',
			'ی',
			'\\u{9}',
			'%E2%80%8B'
		);
		const decoded = ({ kind, text }) =>
			kind === 'hidden' ? text.replace(/\\u\{(\w+)\}/g, (_, code) => String.fromCodePoint(parseInt(code, 16))) : text;
		const isWhole = (text) => piecesOf(text, 'lines').map(decoded).join('') === text;
		fc.assert(fc.property(fc.string({ unit: parts }), isWhole), { seed: 1, numRuns: 2000 });
	});
});
