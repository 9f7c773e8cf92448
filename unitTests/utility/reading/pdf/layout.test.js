import { expect } from 'chai';
import { drawn, pdfFile } from '../../../../benchmarks/soak/pdfFile.ts';
import { readPdf } from '../../../../utility/reading/pdf/readPdf.ts';

const read = (content, parts) => readPdf(pdfFile([[content].flat(2).join('')], parts));
const textOf = async (content, parts) => (await read(content, parts)).body.replace('## Page 1\n\n', '');
const tabbed = (rows) => rows.map((row) => row.join('\t')).join('\n');

/** Every character is 6 points wide. */
const COURIER = { font: '/Subtype /Type1 /BaseFont /Courier' };
const ALIGN = { left: 0, middle: 0.5, right: 1 };

/** The cells of each row, in columns of this width. */
function cellsOf(rows, { heading = 'left', values = 'left', width = 100, pitch = 14, top = 700 } = {}) {
	return rows.map((row, index) =>
		row.map((text, column) => {
			const indent = ALIGN[index === 0 ? heading : values] * (width - 20 - text.length * 6);
			return text && drawn(text, 60 + column * width + indent, top - index * pitch);
		})
	);
}
const byColumn = (cells) => cells[0].map((_, column) => cells.map((row) => row[column]));

const LEDGER = [
	['Item', 'Debit', 'Credit', 'Balance'],
	['Rent', '800', '', '200'],
	['Refund', '', '50', '250'],
	['', '', '7', ''],
	['Fee', '10', '', '247'],
];

describe("a PDF's table", function () {
	this.timeout(30_000);

	for (const heading of Object.keys(ALIGN)) {
		for (const values of Object.keys(ALIGN)) {
			it(`keeps each value under its heading, aligned ${heading} over ${values}, however it is drawn`, async () => {
				const cells = cellsOf(LEDGER, { heading, values });
				for (const order of [cells, byColumn(cells), cells.flat().reverse()])
					expect(await textOf(order, COURIER)).to.equal(tabbed(LEDGER));
			});
		}
	}

	it('is found when its rows are far apart, or its columns close', async () => {
		expect(await textOf(cellsOf(LEDGER, { pitch: 30 }), COURIER)).to.equal(tabbed(LEDGER));
		expect(await textOf(cellsOf(LEDGER, { width: 44 }), COURIER)).to.equal(tabbed(LEDGER));
	});

	it('keeps a column that has no value at all', async () => {
		const rows = LEDGER.slice(0, 2);
		expect(await textOf(cellsOf(rows), COURIER)).to.equal(tabbed(rows));
	});

	it('keeps its columns on a next page that has no headings', async () => {
		const rest = [
			['Gift', '', '5', '252'],
			['Sale', '', '8', '260'],
		];
		const { body } = await readPdf(
			pdfFile(
				[LEDGER, rest].map((rows) => cellsOf(rows).flat().join('')),
				COURIER
			)
		);
		expect(body).to.equal(`## Page 1\n\n${tabbed(LEDGER)}\n\n## Page 2\n\n${tabbed(rest)}`);
	});

	it('gives rows of words that are drawn a column at a time', async () => {
		const rows = [
			['Date', 'What was done', 'Town'],
			['3 May', 'Mended a gate post', 'Hull'],
			['4 May', 'Laid a new path', 'York'],
			['9 May', 'Cut back the hedge', 'Ely'],
		];
		expect(await textOf(byColumn(cellsOf(rows, { width: 150 })), COURIER)).to.equal(tabbed(rows));
	});

	it('gives the rows of a long list, and of one with an empty column, drawn a column at a time', async () => {
		const jobs = Array.from({ length: 20 }, (_, day) => [`${day + 1} May`, 'mended a gate post', `${day} EUR`]);
		const names = [
			['Name', 'Town', 'Notes'],
			['Ada', 'Hull', ''],
			['Bo', 'York', ''],
		];
		for (const rows of [jobs, names])
			expect(await textOf(byColumn(cellsOf(rows, { width: 150 })), COURIER)).to.equal(tabbed(rows));
	});

	it('keeps apart two amounts that stand one under the other', async () => {
		const rows = [
			['Item', 'Price'],
			['Tea', '2 EUR'],
			['Cake', '3 EUR'],
			['', '5 EUR'],
		];
		expect(await textOf(cellsOf(rows), COURIER)).to.equal(tabbed(rows));
	});

	it('joins the lines of a cell, and keeps a subheading apart', async () => {
		const content = [
			cellsOf([['Item', 'Debit', 'Credit']]),
			[drawn('Return of', 60, 686), drawn('the deposit', 60, 674), drawn('50', 260, 680)],
			drawn('Charges', 60, 660),
			cellsOf([['Fee', '10', '']], { top: 646 }),
		];
		expect(await textOf(content.flat(), COURIER)).to.equal(
			'Item\tDebit\tCredit\nReturn of the deposit\t\t50\nCharges\nFee\t10\t'
		);
	});

	it('is not joined up by a heading over two columns', async () => {
		const content = [drawn('May', 60, 714), drawn('Movements of the month', 160, 714), ...cellsOf(LEDGER)];
		expect(await textOf(content, COURIER)).to.equal(`May\tMovements of the month\t\t\n${tabbed(LEDGER)}`);
	});

	it('is read apart from the prose beside it', async () => {
		const prose = ['The first line of it', 'and the second line', 'and then a third line', 'and the very last one'];
		const content = [prose.map((line, row) => drawn(line, 460, 700 - row * 14)), ...cellsOf(LEDGER)];
		expect(await textOf(content, COURIER)).to.equal(`${prose.join('\n')}\n\n${tabbed(LEDGER)}`);
	});

	it('is not made of the two columns of an index', async () => {
		const entries = (name, blanks) =>
			[...Array(16).keys()].filter((row) => !blanks.includes(row)).map((row) => [`${name}, ${row}`, row]);
		const [left, right] = [entries('Ash', [3, 9]), entries('Oak', [5, 11])];
		const content = [left, right].map((side, x) =>
			side.map(([text, row]) => drawn(text, 60 + 250 * x, 700 - row * 12))
		);
		expect((await textOf(content)).split(/\n+/)).to.deep.equal([...left, ...right].map(([text]) => text));
	});
});

describe("a PDF's text", function () {
	this.timeout(30_000);
	const fee = drawn('Fee 25', 60, 700);

	for (const [what, content, text] of [
		['a footnote mark', [fee, drawn('1', 96, 704, 7), drawn('euros', 106, 700)], 'Fee 25^1 euros'],
		['a mark that is drawn last', [fee, drawn('x', 60, 600), drawn('1', 96, 704, 7)], 'Fee 25^1\n\nx'],
		['a mark of full size', 'BT /F 10 Tf 60 700 Td (Fee 25) Tj 4 Ts (1) Tj 0 Ts ( euros) Tj ET', 'Fee 25^1 euros'],
		['a mark before a number', [drawn('1', 55.8, 704, 7), drawn('25 euros', 60, 700)], '^1 25 euros'],
		['a power', [drawn('10', 60, 700), drawn('-3', 72, 704, 7)], '10^(-3)'],
		['a lowered digit', [drawn('H', 60, 700), drawn('2', 66, 698, 7), drawn('O', 70.2, 700)], 'H_2O'],
		['an ordinal', [drawn('1', 60, 700), drawn('st', 66, 704, 7)], '1st'],
		['small text on the line', [fee, drawn('.50', 96, 700, 7)], 'Fee 25.50'],
		['an overprinted line', [fee, drawn('Fee 25', 60.3, 700), drawn('Fee 25', 60, 700.3)], 'Fee 25'],
		['a shadow that is drawn first', [drawn('Fee 25', 61, 699), drawn('x', 60, 600), fee], 'Fee 25\n\nx'],
		[
			'overprinted letters',
			'1100'.split('').map((digit, at) => [0, 0.3].map((shift) => drawn(digit, 60 + at * 6 + shift, 700))),
			'1100',
		],
		['overprinted words', [drawn('Total', 60), drawn('Total', 60.3), drawn('35', 96), drawn('35', 96.3)], 'Total 35'],
		['a word twice', [drawn('55', 60), drawn('55', 77), drawn('55', 60, 708)], '55 55\n55'],
		['a word that is drawn later', [drawn('Pay', 60), drawn('now', 102), drawn('25', 84)], 'Pay 25 now'],
	]) {
		it(`gives ${String(what)}`, async () => expect(await textOf(content, COURIER)).to.equal(text));
	}

	it('is read from a font that names a standard character table', async () => {
		for (const [ordering, encoding, codes, text] of [
			['Japan1', '90ms-RKSJ-H', '938c8b9e', '東京'],
			['Japan1', 'UniJIS-UCS2-V', '67714eac', '東京'],
			['GB1', 'GBK-EUC-H', 'b1b1bea9', '北京'],
			['CNS1', 'ETen-B5-H', 'a578a55f', '台北'],
			['Korea1', 'UniKS-UCS2-H', 'c11cc6b8', '서울'],
		]) {
			const system = `/CIDSystemInfo << /Registry (Adobe) /Ordering (${ordering}) /Supplement 2 >>`;
			const descendant = `<< /Type /Font /Subtype /CIDFontType0 /BaseFont /A ${system} /FontDescriptor << /FontName /A /Flags 4 >> >>`;
			const font = `/Subtype /Type0 /BaseFont /A /Encoding /${encoding} /DescendantFonts [${descendant}]`;
			const { body, lossy } = await read(`BT /F 10 Tf 72 700 Td <${codes}> Tj ET`, { font });
			expect([body, lossy]).to.deep.equal([`## Page 1\n\n${text}`, false]);
		}
	});

	describe('from right to left', () => {
		const ALPHABET = [...Array(27).keys()].map((letter) => `/uni0${(0x5d0 + letter).toString(16).toUpperCase()}`);
		const widths = `/FirstChar 32 /LastChar 154 /Widths [${Array(123).fill(600).join(' ')}]`;
		const font = `${COURIER.font} ${widths} /Encoding << /Differences [128 ${ALPHABET.join(' ')}] >>`;
		/** As it looks, ending at `right`. */
		function word(text, right, y = 700) {
			const shown = /[א-ת]/.test(text) ? text.split('').reverse().join('') : text;
			const codes = shown.replace(/[א-ת]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) - 0x5d0 + 128));
			return drawn(codes, right - text.length * 6, y);
		}
		function line(text, gap) {
			let right = 500;
			return text.split(' ').map((part) => word(part, (right -= part.length * 6 + gap) + part.length * 6));
		}

		it('gives the words in order, whichever end is drawn first', async () => {
			for (const text of ['הספרייה פתוחה מחר', 'המחיר 250 שקלים בלבד'])
				for (const words of [line(text, 4), line(text, 4).reverse(), line(text, 9).reverse()])
					expect(await textOf(words, { font })).to.equal(text);
		});

		it("gives a table's first column first", async () => {
			const rows = [
				['פריט', 'חובה', 'זכות'],
				['החזר', '', '50'],
			];
			const cells = rows.map((row, y) => row.map((text, x) => text && word(text, 500 - x * 100, 700 - y * 14)));
			expect(await textOf(cells, { font })).to.equal(tabbed(rows));
		});
	});
});

describe("a PDF's annotations", function () {
	this.timeout(30_000);
	const annotated = (...entries) => ({
		...COURIER,
		page: `/Annots [${entries.map((entry) => `<< /Type /Annot ${entry} >>`).join(' ')}]`,
	});
	const field = (entry) => `/Subtype /Widget /T (a) /Rect [130 694 280 712] ${entry}`;
	const states = '/AP << /N << /Yes 4 0 R /Off 4 0 R >> >>';
	const link = (url, left, right) => `/Subtype /Link /Rect [${left} 696 ${right} 712] /A << /S /URI /URI (${url}) >>`;

	for (const [what, entry, text] of [
		['text', field('/FT /Tx /V (Ada\\nExample)'), 'Name\tAda Example'],
		['a ticked box', field(`/FT /Btn /V /Yes /AS /Yes ${states}`), 'Name\t[x]'],
		['an empty box', field(`/FT /Btn /V /Off /AS /Off ${states}`), 'Name\t[ ]'],
		['a chosen button', field(`/FT /Btn /Ff 32768 /Parent << /V /Yes >> /AS /Yes ${states}`), 'Name\t[x]'],
		['another button', field(`/FT /Btn /Ff 32768 /Parent << /V /No >> /AS /Off ${states}`), 'Name\t[ ]'],
		['a choice', field('/FT /Ch /Ff 131072 /Opt [[(o) (Oslo)] [(b) (Bergen)]] /V (b)'), 'Name\tBergen'],
		['typed text', '/Subtype /FreeText /Rect [130 694 280 712] /DA (/F 10 Tf) /Contents (Ada)', 'Name\tAda'],
		['no password', field('/FT /Tx /Ff 8192 /V (secret)'), 'Name'],
		['no hidden field', field('/FT /Tx /F 2 /V (hidden)'), 'Name'],
	]) {
		it(`give ${what} beside its label`, async () => {
			expect(await textOf([drawn('Name', 60, 700), drawn('End', 60, 500)], annotated(entry))).to.equal(
				`${text}\n\nEnd`
			);
		});
	}

	it('give each link where it stands, and list it once', async () => {
		const links = [
			link('https://a.test/1', 84, 108),
			link('https://a.test/2', 132, 156),
			link('https://a.test/1', 9, 19),
		];
		const result = await read(drawn('See here or here.', 60, 700), annotated(...links, link('javascript:a', 60, 78)));
		expect(result.body).to.equal('## Page 1\n\nSee [here](https://a.test/1) or [here](https://a.test/2).');
		expect(result.links).to.deep.equal([1, 2].map((page) => ({ text: 'here', href: `https://a.test/${page}` })));
	});

	it('mark text that is struck out', async () => {
		const struck = '/Subtype /StrikeOut /Rect [60 696 78 712] /QuadPoints [60 712 78 712 60 696 78 696]';
		expect(await textOf(drawn('$40 $25', 60, 700), annotated(struck))).to.equal('~~$40~~ $25');
	});

	it('are said to be too many, and cost no text', async () => {
		const { body, lossy } = await read(drawn('Text'), annotated(...Array(2001).fill(link('https://a.test/', 1, 2))));
		expect([body, lossy]).to.deep.equal(['## Page 1\n\nText', true]);
	});
});
