import { spawnSync } from 'node:child_process';
import { expect } from 'chai';
import fc from 'fast-check';
import { drawn, pdfFile } from '../../../../benchmarks/soak/pdfFile.ts';
import { readPdf } from '../../../../utility/reading/pdf/readPdf.ts';

const WORDS = 'the tenant must give 30 days notice, and All deposits of 1,250.00 are returned.'.split(' ');

/** Pages of prose in one to three columns, each over a table with empty cells. */
function sample(seed) {
	const words = fc.sample(fc.constantFrom(...WORDS), { seed, numRuns: 2000 });
	const times = (count, draw) => Array.from({ length: count }, (_, index) => draw(index)).join('');
	function pageIn(columns) {
		const line = (column, row) =>
			drawn(words.splice(0, 9 / columns).join(' '), 60 + (column * 510) / columns, 740 - row * 12);
		const cell = (column, row) =>
			(row * seed + column) % 4 ? drawn(words.pop(), 60 + column * 90, 300 - row * 15) : '';
		const prose = times(columns, (column) => times(30, (row) => line(column, row)));
		return prose + times(12, (row) => times(5, (column) => cell(column, row)));
	}
	return pdfFile([1, 2, 3].map(pageIn));
}

it('a PDF gives at least 99% of the words that pdftotext does', async function () {
	this.timeout(30_000);
	for (const file of [1, 2, 3].map(sample)) {
		const { error, stdout } = spawnSync('pdftotext', ['-', '-'], { input: file, encoding: 'utf8' });
		if (error?.code === 'ENOENT') this.skip();
		const theirs = stdout.match(/\S+/g);
		const ours = (await readPdf(file)).body.match(/\S+/g);
		const found = theirs.filter((word) => ours.includes(word) && ours.splice(ours.indexOf(word), 1));
		expect(theirs.length).to.be.above(800);
		expect(found.length / theirs.length).to.be.at.least(0.99);
	}
});
