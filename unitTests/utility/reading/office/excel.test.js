import { expect } from 'chai';
import fc from 'fast-check';
import { numberFormat } from '../../../../utility/reading/office/excel/numberFormat.ts';
import { excelFile, line, read, relations, sheetData } from './files.js';

const FONTS =
	'<fonts><font/><font><strike/></font><font><name val="Symbol"/></font></fonts><cellXfs><xf/><xf fontId="1"/><xf fontId="2"/></cellXfs>';
const related = (targets, parts) => ({
	parts: { 'xl/worksheets/_rels/sheet0.xml.rels': relations(targets), ...parts },
});

/** The text of a workbook's one sheet, with commas for tabs, and its gaps. */
async function sheetOf(sheet, options) {
	const { body, gaps } = await read(excelFile({ A: sheet }, options), 'text');
	return [body.slice('## A\n\n'.length).replaceAll('\t', ','), ...Object.keys(gaps)];
}

describe('a number format', () => {
	for (const [code, value, text, from1904 = false] of [
		['General', '0.30000000000000004', '0.3'],
		['General', '9007199254740993', '9007199254740993'],
		['#,##0.00', 1234.5678, '1234.5678'],
		['0.00', 1.1, '1.10'],
		['0.00E+00', 12345, '12345'],
		['# ?/16" in"', 1.5, '1.5 in'],
		['00000', 2134, '02134'],
		['000\\-00\\-0000', 1234567, '001-23-4567'],
		['[<=9999999]###-####;(###) ###-####', 2025550143, '(202) 555-0143'],
		['0%', 0.07, '7%'],
		['0\\%', 12, '12%'],
		['[<1]0%;0', 0.4, '40%'],
		['[<1]0%;0', 25, '25'],
		['[<1]0%;0', -0.4, '-40%'],
		['[$€-407]\\ #,##0', 120, '€ 120'],
		['#,##0\\ [$SEK]', -120, '-120 SEK'],
		['0 kg', 12, '12 kg'],
		['#,##0,,', 48_250_000, '48.25'],
		['[>=1000000]0.0,,"M";[>=1000]0.0,"k";0', 1500, '1.5k'],
		['[>=1000000]0.0,,"M";[>=1000]0.0,"k";0', -15, '-15'],
		['$0;[Red]$0', -5, '-$5'],
		['0_);(0)', -5, '-5'],
		['0;\\-0', -5, '-5'],
		['0" DR";0" CR"', -5, '5 CR'],
		['_(* #,##0_);_(* (#,##0);_(* "-"??_);_(@_)', 0, '0'],
		['"Yes";;"No"', 0, 'No'],
		[';;;', 9, '(hidden) 9'],
		['@', 7, '7'],
		['yyyymmdd', 47972, '2031-05-04'],
		['m/d/yy', 46510, '2031-05-04', true],
		['[$-411]ggge"年"m"月"d"日"', 48001, '2031-06-02'],
		['mm/dd hh:mm "UTC"', 47972.395833333328, '2031-05-04 09:30 UTC'],
		['d/m/yyyy', -3, '-3'],
		['d/m/yyyy', 20310504, '20310504'],
		['mmmm', 15, 'January'],
		['dddd', 2, 'Monday'],
		['yyyy', 47972, '2031'],
		['h:mm AM/PM', 0.89584490740740741, '21:30:01'],
		['h:mm', 0.5, '12:00', true],
		['[h]:mm', 75.25, '1806:00'],
		['[h]:mm', -1.5, '-36:00', true],
		['[mm]:ss', 0.0625, '90:00'],
		['mm:ss.0', 0.01234, '17:46.2'],
	]) {
		it(`${code} gives ${text} for ${value}`, () => expect(numberFormat(code, from1904)(String(value))).to.equal(text));
	}

	it('loses no digit and no sign', () => {
		const codes = fc.constantFrom('0', '#,##0.00', '0.0;(0.0)', '#,##0;[Red]#,##0', '0.0E+00', '# ?/?', '000.0', '#');
		fc.assert(
			fc.property(codes, fc.integer(), (code, n) => Number(numberFormat(code, false)(String(n / 1000))) === n / 1000),
			{ seed: 1 }
		);
	});
});

describe('a workbook', () => {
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

	const rich = (look) => [
		't="inlineStr"',
		`<is><r><t>40</t></r><r><rPr>${look}</rPr><t>3</t></r><rPh><t>x</t></rPh></is>`,
	];
	for (const [cell, ...expected] of [
		[['t="b"', '<v>0</v>'], 'FALSE'],
		[['t="d"', '<v>06:30:00</v>'], '06:30'],
		[['t="d"', '<v>2031-05-04T00:00:00.000Z</v>'], '2031-05-04'],
		[['t="d"', '<v>1899-12-31T06:30:15</v>'], '06:30:15'],
		[['', '<v>n/a</v>'], 'n/a'],
		['<![CDATA[A*2 & <b>]]>', 'A*2 & <b>'],
		['a_x000D_b _x005F_x0041_', 'a b _x0041_'],
		[['t="s"', '<v>7</v>'], '(unreadable)', 'damagedCell'],
		[['', '<f>B1+B2</f><v>0</v>'], '0'],
		[['t="str"', '<f>B1</f><v xml:space="preserve">Oak </v>'], 'Oak'],
		[['t="e"', '<f>1/0</f><v>#DIV/0!</v>'], '#DIV/0!'],
		[['t="e" vm="1"', '<v>#VALUE!</v>'], '(object)', 'object'],
		[['', '<f>IF(B1&lt;2,1)</f><v></v>'], '=IF(B1<2,1)', 'uncomputed'],
		[['', '<f t="shared" si="0"/>'], '=…', 'uncomputed'],
		[rich('<vertAlign val="superscript"/>'), '40^3'],
		[rich('<strike/>'), '40~~3~~'],
		[rich('<strike val="0"/>'), '403'],
		[['s="1"', '<v>90</v>'], '~~90~~'],
		[['s="2" t="str"', '<v>m</v>'], 'μ'],
	]) {
		it(`gives ${expected[0]} for ${String(cell)}`, async () =>
			expect(await sheetOf([[cell]], { styles: FONTS })).to.deep.equal(expected));
	}

	const formatted = (id, code) =>
		`<numFmts>${code ? `<numFmt numFmtId="${id}" formatCode="${code}"/>` : ''}</numFmts><cellXfs><xf numFmtId="${id}"/></cellXfs>`;
	const opening = { settings: '<calcPr fullCalcOnLoad="1"/>' };
	const total = (result) => [[700, ['', `<f>A1+85</f><v>${result}</v>`]]];
	const merged = (rows, ...ranges) =>
		`${sheetData(rows)}<mergeCells>${ranges.map((ref) => `<mergeCell ref="${ref}"/>`).join('')}</mergeCells>`;
	for (const [claim, sheet, options, ...expected] of [
		['knows a built-in date', [[47972]], { styles: formatted(31) }, '2031-05-04'],
		['lets a file define a low id', [[47972]], { styles: formatted(3, 'd.m.yyyy') }, '2031-05-04'],
		['counts from 1904', [[46510]], { styles: formatted(14), settings: '<workbookPr date1904="true"/>' }, '2031-05-04'],
		['notes a format that it cannot read', [[5]], { styles: formatted(164, '0.00 EUR') }, '5', 'unknownFormat'],
		['gives the words around a text', [['7']], { styles: formatted(164, '&quot;No. &quot;@') }, 'No. 7'],
		['marks a text that its format hides', [['x']], { styles: formatted(164, ';;;') }, '(hidden) x', 'hiddenMarked'],
		['does not believe a zero that is to be computed', total(0), opening, '700,=A1+85', 'uncomputed'],
		[
			'nor where the sheet asks for that',
			`${sheetData(total(0))}<sheetCalcPr fullCalcOnLoad="true"/>`,
			{},
			'700,=A1+85',
			'uncomputed',
		],
		[
			'nor the rest of an array',
			[[['', '<f t="array" ref="A1:B1">F()</f><v>0</v>'], 0]],
			opening,
			'=F(),=…',
			'uncomputed',
		],
		['doubts another result that is to be computed', total(785), opening, '700,785', 'staleResult'],
		[
			'places cells without references',
			'<sheetData><row><c><v>1</v></c><c/><c><v>3</v></c></row><row><c r="B2"><v>5</v></c><c><v>6</v></c></row></sheetData>',
			{},
			'1,,3\n,5,6',
		],
		[
			'repeats a merged label, and marks a merged amount',
			merged(
				[
					['East', 'a', 40],
					['old', 'b'],
				],
				'A1:A2',
				'C1:C2'
			),
			{},
			'East,a,40\nEast,b,40 (merged)',
		],
		[
			'writes a title before the column names',
			merged([['Prices'], ['Item', 'Net'], ['Tea', 2]], 'A1:B1'),
			{},
			'Prices\n\nItem,Net\nTea,2',
		],
		[
			'keeps a lone name above its column',
			[
				[null, 'Net'],
				['Tea', 2, 3],
			],
			{},
			',Net,\nTea,2,3',
		],
		[
			'marks hidden rows and columns',
			`<cols><col min="2" max="2" hidden="1"/></cols>${sheetData([
				['Plan', 'Cost'],
				['Old', 9],
				['New', 12],
			]).replace('r="2"', 'r="2" hidden="true"')}`,
			{},
			'Plan,(hidden column) Cost\n(hidden row) Old,9\nNew,12',
			'hiddenMarked',
		],
		[
			'notes a conditional format that strikes out',
			`${sheetData([[1]])}<conditionalFormatting><cfRule dxfId="0"/></conditionalFormatting>`,
			{ styles: '<dxfs><dxf><font><strike/></font></dxf></dxfs>' },
			'1',
			'conditionalFormat',
		],
		[
			'gives comments in their cells, and a thread once',
			[[900, 5]],
			related(
				[
					['comments', '../c.xml'],
					['threadedComment', '/xl/t.xml'],
				],
				{
					'xl/c.xml':
						'<comments><comment ref="A1"><text><r><t>Two weeks</t></r></text></comment><comment ref="B1"><text><t>Notice</t></text></comment></comments>',
					'xl/t.xml': '<all><threadedComment ref="B1"><text>Sure?</text></threadedComment></all>',
				}
			),
			'900 (comment: Two weeks),5 (comment: Sure?)',
		],
		[
			'gives text boxes, and notes pictures',
			[[64]],
			related([['drawing', '../d.xml']], {
				'xl/d.xml': `<wsDr><grpSp><sp><txBody>${line('In tonnes')}</txBody></sp><pic/></grpSp></wsDr>`,
			}),
			'64\n\nText box: In tonnes',
			'image',
		],
		[
			'notes a check box of an older file',
			[[1]],
			related([['vmlDrawing', '../v.vml']], { 'xl/v.vml': '<x:ClientData ObjectType="Checkbox"><br>' }),
			'1',
			'object',
		],
		['ignores a drawing that is listed and not used', [[1]], related([['drawing', '../d.xml']]), '1'],
	]) {
		it(claim, async () => expect(await sheetOf(sheet, options)).to.deep.equal(expected));
	}

	it('gives links, also those of a formula', async () => {
		const rows = [['Form', ['t="str"', '<f>HYPERLINK("/b","Rules")</f><v>Rules</v>'], 'Run']];
		const file = excelFile(
			{
				A: `${sheetData(rows)}<hyperlinks><hyperlink ref="A1" r:id="r0"/><hyperlink ref="C1" r:id="r1"/></hyperlinks>`,
			},
			related([
				['hyperlink', 'https://b.test/f'],
				['hyperlink', 'javascript:x'],
			])
		);
		expect((await read(file)).body).to.include('| [Form](https://b.test/f) | [Rules](https://a.test/b) | Run |');
		expect((await read(file, 'links')).links).to.have.deep.members([
			{ text: 'Form', href: 'https://b.test/f' },
			{ text: 'Rules', href: 'https://a.test/b' },
		]);
	});

	it('keeps the rest when a sheet is hidden, broken, missing or a chart', async () => {
		const sheets = ['Old" state="veryHidden', 'Broken', 'Gone', 'Graph'].map(
			(name, id) => `<sheet name="${name}" r:id="r${id}"/>`
		);
		const parts = {
			'xl/workbook.xml': `<workbook><sheets>${sheets.join('')}</sheets></workbook>`,
			'xl/_rels/workbook.xml.rels': relations(
				['worksheets/Sheet0.xml', 'b.xml', 'gone.xml', 'g.xml'].map((name) => ['worksheet', name])
			),
			'xl/b.xml': '<worksheet><sheetData><row><c><v>2</v></c></row><row><c><v>12',
			'xl/g.xml': '<chartsheet/>',
		};
		const { body, gaps } = await read(excelFile({ A: [[1]] }, { parts }), 'text');
		expect(body.split('\n\n')).to.deep.equal(['## Old (hidden)', '1', '## Broken', '2', '## Gone', '## Graph']);
		expect(gaps).to.deep.equal({ hiddenMarked: 1, damagedPart: 2 });
	});
});
