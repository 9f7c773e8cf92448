import { expect } from 'chai';
import fc from 'fast-check';
import { inProcess } from '../../../../utility/reading/process/pools.ts';
import { excelFile, openDocument, paragraph, read, relations, run, wordFile, zip } from './files.js';

const { signal } = new AbortController();
const readLimited = (bytes) => inProcess('office', { bytes, format: 'markdown', url: 'https://a.test/a' }, signal);
const letter = wordFile(paragraph(run('Text')));

describe('a large Office file', function () {
	this.timeout(90_000);

	it('of 50,000 rows is read whole in the limited process', async () => {
		const rows = Array.from({ length: 50_000 }, (_, at) => [`Town${at}`, at, 'North', at / 8, 1, 2, 3, 4, 5, 6]);
		const { body, lossy } = await readLimited(excelFile({ A: rows }));
		expect([lossy, body.split('\n').length]).to.deep.equal([false, 50_003]);
	});

	it('of 500 formatted pages is read whole in the limited process', async () => {
		const look = '<w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/><w:color w:val="222222"/><w:sz w:val="22"/>';
		const { body, lossy } = await readLimited(
			wordFile(paragraph((run('some words ', look) + run('in bold ', `${look}<w:b/>`)).repeat(16)).repeat(5000))
		);
		expect([lossy, body.split('**in bold**').length]).to.deep.equal([false, 80_001]);
	});

	it('stops at the end of a row within 5,000,000 characters, and says where', async () => {
		const { body, lossy, cut, droppedSheets } = await read(
			excelFile({ A: [[1]], B: Array(170).fill(['a'.repeat(30_000), 123]), C: [[1]] })
		);
		expect(body.length).to.be.within(4_960_000, 5_000_000);
		expect([lossy, body.endsWith('| 123 |'), droppedSheets]).to.deep.equal([true, true, ['C']]);
		expect(cut).to.deep.equal({ sheet: 2, row: body.split('| 123 |').length - 1, lastRow: 170 });
	});

	it('stops a cell that is repeated over a whole sheet', async () => {
		const row =
			'<table:table-row table:number-rows-repeated="9999999"><table:table-cell table:number-columns-repeated="99999"><text:p>x</text:p></table:table-cell></table:table-row>';
		const { lossy, cut } = await readLimited(openDocument('spreadsheet', `<table:table>${row}</table:table>`));
		expect([lossy, cut.lastRow]).to.deep.equal([true, 1_048_576]);
	});

	it('gives the start of an endless paragraph', async () => {
		const { body, lossy } = await read(wordFile(paragraph(run('word '.repeat(1_100_000)))));
		expect([lossy, body.length]).to.deep.equal([true, 4_999_994]);
	});

	it('is refused once it has expanded to the limit, whatever size it states', async () => {
		const bomb = zip({ 'word/document.xml': Buffer.alloc(65e6, ' ') });
		expect(await readLimited(bomb)).to.deep.equal({ fault: 'office_expands' });
		bomb.writeUInt32LE(10, 22);
		bomb.writeUInt32LE(10, bomb.lastIndexOf('PK\x01\x02') + 24);
		expect(await readLimited(bomb)).to.deep.equal({ fault: 'office_expands' });
	});

	it('counts a part each time that it is read', async () => {
		const file = wordFile('<w:altChunk r:id="r1"/>'.repeat(70), { 'word/a.txt': ' '.repeat(1e6) }, [
			['aFChunk', 'a.txt'],
		]);
		expect(await read(file)).to.deep.equal({ fault: 'office_expands' });
	});
});

describe('an odd Office file', () => {
	const document = '<x:document><x:body><x:p><x:r><x:t>Text</x:t></x:r></x:p></x:body></x:document>';

	for (const [how, bytes] of Object.entries({
		'with a page after it': Buffer.concat([letter, Buffer.from('\n<html></html>')]),
		'with backslashes in its names': zip({ 'word\\document.xml': document }),
		'with another main part': zip({
			'_rels/.rels': relations([['officeDocument', '/word/document2.xml']]),
			'word/document2.xml': document,
		}),
		'in UTF-16': zip({ 'word/document.xml': Buffer.from(`\ufeff${document}`, 'utf16le') }),
	})) {
		it(`is read ${how}`, async () => expect(await read(bytes)).to.deep.include({ body: 'Text', gaps: {} }));
	}

	it('is read up to where it nests too deeply', async () => {
		const deep = paragraph(`${'<w:ins>'.repeat(300)}${run('Deep')}${'</w:ins>'.repeat(300)}`);
		expect(await read(wordFile(paragraph(run('Text')) + deep))).to.deep.include({
			body: 'Text',
			gaps: { damagedPart: 1 },
		});
	});

	it('has no entity of its own expanded', async () => {
		const xml = `<!DOCTYPE d [<!ENTITY e "expanded">]>${document.replace('Text', '&e;')}`;
		expect((await read(zip({ 'word/document.xml': xml }), 'text')).body).to.equal('&e;');
	});

	it('never loses its other cells to an odd one', async () => {
		const odd = fc.constantFrom(
			'',
			'-1',
			'1e999',
			'NaN',
			'99999999999',
			'x',
			's',
			'd',
			'b',
			'e',
			'inlineStr',
			'0',
			'1'
		);
		const code = fc
			.array(fc.constantFrom(...'0 # ? . , ; % / E+ @ d mm yy [h] ss [&lt;1] [$€] General - ( \\ _ *'.split(' ')))
			.map((all) => all.join(''));
		const property = fc.asyncProperty(odd, odd, odd, code, async (type, style, value, format) => {
			const styles = `<numFmts><numFmt numFmtId="0" formatCode="${format}"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="0"/></cellXfs>`;
			const file = excelFile(
				{ A: [[[`t="${type}" s="${style}"`, `<v>${value}</v>`], ['', `<v>${value}</v>`], 'Kept']] },
				{ styles }
			);
			expect((await read(file)).body).to.include('Kept');
		});
		await fc.assert(property, { seed: 1, numRuns: 300 });
	});

	it('is named as damaged, or as locked', async () => {
		for (const bytes of [
			letter.subarray(0, 300),
			zip({ 'ppt/slide.xml': '<a/>' }),
			zip({ 'word/document.xml': 'x' }),
			Buffer.from('nothing'),
		])
			expect(await read(bytes)).to.deep.equal({ fault: 'office_damaged' });
		const locked = openDocument('text', '', '', {
			'META-INF/manifest.xml': '<m><e><manifest:encryption-data/></e></m>',
		});
		for (const bytes of [Buffer.from('d0cf11e0a1b11ae1', 'hex'), locked])
			expect(await read(bytes)).to.deep.equal({ fault: 'office_password' });
	});
});
