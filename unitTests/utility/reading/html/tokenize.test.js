import { expect } from 'chai';
import fc from 'fast-check';
import { tokenize } from '../../../../utility/reading/html/tokenize.ts';
import { nodesOf } from './helpers.js';

const WANTED = new Set(['id', 'title']);
const PIECES = [
	...'<span <SPAN <x-y <wbr < > > > / = = " \' id ID title a é & &amp; &lt &#42; &copy= -'.split(' '),
	...'<!-- --> --!> <! <? <![CDATA[ ]]> </> </1 </q> <style> </style </STYLE> <xmp> </xmp> <title> </title>'.split(' '),
	' ',
	' ',
	'\n',
];

/** Start tags with their wanted attributes, and the text between them, as one string. */
function ours(html) {
	let read = '';
	tokenize(html, false, WANTED, {
		start: (name, attributes) => (read += JSON.stringify([name, ...attributes])),
		text: (text) => (read += text),
		end() {},
		inForeignContent: () => false,
	});
	return read;
}

function browsers(html) {
	const attributesOf = ({ attrs }) =>
		attrs.filter(({ name }) => WANTED.has(name)).map(({ name, value }) => [name, value]);
	const written = (node) => (node.tagName ? JSON.stringify([node.tagName, ...attributesOf(node)]) : (node.value ?? ''));
	return nodesOf(html).map(written).join('');
}

describe('tokenize', () => {
	it('finds the tags, attributes and text that a parser of the standard finds', () => {
		fc.assert(
			fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 24, size: 'max' }), (pieces) => {
				const html = `a${pieces.join('')}.`;
				expect(ours(html)).to.equal(browsers(html));
			}),
			{ seed: 20_240_607, numRuns: Number(process.env.PROPERTY_RUNS ?? 3000) }
		);
	});

	it('ends a script where a parser of the standard does', () => {
		const piece = fc.constantFrom(
			...'<script> <SCRIPT/ <scripts </script> </script <!-- <!- --> - > a'.split(' '),
			' '
		);
		fc.assert(
			fc.property(fc.array(piece, { maxLength: 14, size: 'max' }), (pieces) => {
				const html = `a<script>${pieces.join('')}.`;
				expect(ours(html)).to.equal(browsers(html));
			}),
			{ seed: 20_240_607, numRuns: Number(process.env.PROPERTY_RUNS ?? 3000) }
		);
	});

	it('reads the rest of the page as text after <plaintext>', () => {
		expect(ours('<plaintext></plaintext><b>&amp;')).to.equal('["plaintext"]</plaintext><b>&amp;');
	});
});
