import { expect } from 'chai';
import { inProcess } from '../../../../utility/reading/process/pools.ts';
import { excelFile, paragraph, run, STYLE, wordFile, zip } from './files.js';

const { signal } = new AbortController();
const read = (bytes, format = 'markdown') => inProcess('office', { bytes, format, url: 'https://a.test/a' }, signal);
const styled = (style, value) => [`s="${STYLE[style]}"`, `<v>${value}</v>`];

describe('a Word file', function () {
	this.timeout(30_000);
	const row = (cells, style) =>
		`<w:tr>${cells.map((text) => `<w:tc>${paragraph(run(text), style)}</w:tc>`).join('')}</w:tr>`;
	const file = wordFile(
		[
			paragraph(run('Leave'), 'Heading1'),
			paragraph(run('Fee ') + run('40', '<w:strike/>') + run(' 25') + run('1', '<w:vertAlign w:val="superscript"/>')),
			paragraph(`<w:del>${run('Old')}</w:del><w:hyperlink r:id="r0">${run('Apply')}</w:hyperlink>`),
			`<w:tbl>${row(['Item', 'Debit', 'Credit'], 'Heading3')}${row(['Refund', '', '50'])}</w:tbl>`,
		].join(''),
		{ 'docProps/core.xml': '<p><dc:title>Leave &amp; pay</dc:title></p>' }
	);

	it('gives its title, headings, text, links and tables', async () => {
		const { body, title } = await read(file);
		expect(title).to.equal('Leave & pay');
		expect(body.replace(/ +/g, ' ')).to.equal(
			'# Leave\n\nFee ~~40~~ 25^1\n\n[Apply](https://a.test/form)\n\n| Item | Debit | Credit |\n| --- | --- | --- |\n| Refund | | 50 |'
		);
		expect((await read(file, 'links')).links).to.deep.equal([{ text: 'Apply', href: 'https://a.test/form' }]);
	});
});

describe('a workbook', function () {
	this.timeout(30_000);
	const cellOf = async (cell, settings) => (await read(excelFile({ A: [[cell]] }, settings), 'text')).body.slice(6);

	it('gives each sheet as a table, with empty cells in their places', async () => {
		const sheets = {
			Ledger: [['Item', null, 'Debit', 'Credit'], [], ['a|b\nc', null, null, 50]],
			Blank: [],
			Rates: [[1]],
		};
		expect((await read(excelFile(sheets))).body).to.equal(
			'## Ledger\n\n| Item | Debit | Credit |\n| --- | --- | --- |\n| a\\|b<br>c |  | 50 |\n\n## Blank\n\n## Rates\n\n| 1 |\n| --- |'
		);
	});

	for (const [cell, text, settings] of [
		[styled('date', 47972), '2031-05-04'],
		[styled('date', 46510), '2031-05-04', 'date1904="1"'],
		[styled('dateTime', 47972.395833333328), '2031-05-04 09:30'],
		[styled('time', 0.39584490740740741), '09:30:01'],
		[styled('time', 0.5), '12:00', 'date1904="1"'],
		[styled('duration', 1.5), '36:00'],
		[styled('percent', 0.07), '7%'],
		[styled('ownPercent', 0.125), '12.5%'],
		[['', '<v>0.30000000000000004</v>'], '0.3'],
		[['', '<v>9007199254740993</v>'], '9007199254740993'],
		[['t="b"', '<v>0</v>'], 'FALSE'],
		[['', '<f>B1+B2</f><v>12</v>'], '12'],
		[['t="e"', '<f>1/0</f><v>#DIV/0!</v>'], '#DIV/0!'],
		[['', '<f>IF(B1&lt;2,1)</f><v></v>'], '=IF(B1<2,1)'],
		[['', '<f>B1+B2</f><v/>'], '=B1+B2'],
	]) {
		it(`gives ${String(text)} for ${cell[1]}`, async () => expect(await cellOf(cell, settings)).to.equal(text));
	}

	it('stops at the end of a row, within 5,000,000 characters', async () => {
		const { body, lossy } = await read(excelFile({ A: Array(170).fill(['a'.repeat(30_000), 123]) }));
		expect([lossy, body.endsWith('| 123 |')]).to.deep.equal([true, true]);
		expect(body.length).to.be.within(4_960_000, 5_000_000);
	});
});

describe('an Office file that cannot be read', function () {
	this.timeout(30_000);

	it('is refused once it has expanded to the limit, whatever size it states', async () => {
		const bomb = zip({ 'word/document.xml': Buffer.alloc(65e6, ' ') });
		expect(await read(bomb)).to.deep.equal({ fault: 'office_expands' });
		bomb.writeUInt32LE(10, 22);
		bomb.writeUInt32LE(10, bomb.lastIndexOf('PK\x01\x02') + 24);
		expect(await read(bomb)).to.deep.equal({ fault: 'office_expands' });
	});

	it('is named as damaged, or as locked', async () => {
		const file = wordFile(paragraph(run('Text')));
		for (const bytes of [file.subarray(0, 300), zip({ 'ppt/slide.xml': '<a/>' }), Buffer.from('nothing')])
			expect(await read(bytes)).to.deep.equal({ fault: 'office_damaged' });
		expect(await read(Buffer.from('d0cf11e0a1b11ae1', 'hex'))).to.deep.equal({ fault: 'office_password' });
	});
});
