import { expect } from 'chai';
import { openDocument, read } from './files.js';

const style = (name, family, look) =>
	`<style:style style:name="${name}" style:family="${family}"><style:text-properties ${look}/></style:style>`;
const STRUCK = 'style:text-line-through-style="solid"';
const STYLES = [
	style('old', 'text', STRUCK),
	style('old', 'table-cell', STRUCK),
	style('up', 'text', 'style:text-position="super 58%"'),
	style('off', 'text', 'text:display="none"'),
	style('greek', 'text', 'style:font-name="Symbol"'),
	'<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="." text:start-value="3"/><text:list-level-style-number text:level="2" style:num-format="a" style:num-prefix="(" style:num-suffix=")"/></text:list-style>',
].join('');
const p = (text) => `<text:p>${text}</text:p>`;
const span = (name, text) => `<text:span text:style-name="${name}">${text}</text:span>`;
const cell = (content, attributes = '') => `<table:table-cell ${attributes}>${content}</table:table-cell>`;
const row = (cells, attributes = '') => `<table:table-row ${attributes}>${cells}</table:table-row>`;
const table = (rows, name = 'A') => `<table:table table:name="${name}">${rows}</table:table>`;
const COVERED = '<table:covered-table-cell/>';

async function textOf(kind, body, parts) {
	const { body: text, gaps } = await read(openDocument(kind, body, STYLES, parts), 'text');
	return [text.replace('## A\n\n', '').replaceAll('\t', ','), ...Object.keys(gaps)];
}

describe('an OpenDocument text', () => {
	const list = (content, attributes = '') =>
		`<text:list ${attributes}><text:list-item>${content}</text:list-item></text:list>`;
	for (const [body, ...expected] of [
		[
			p(`${span('old', 40)}<text:s/>10${span('up', 6)}<text:tab/>${span('greek', 'm')}g${span('off', ' not')}`),
			'~~40~~ 10^6 μg',
			'hiddenText',
		],
		[
			list(p('a'), 'text:style-name="L"') +
				p('So.') +
				list(p('b') + list(p('c')), 'text:style-name="L" text:continue-numbering="true"'),
			'3. a\n\nSo.\n\n4. b\n   (a) c',
		],
		[
			p(
				`40<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body>${p('Net')}</text:note-body></text:note>`
			),
			'40[^1]\n\n[^1]: Net',
		],
		[
			`<text:tracked-changes><text:changed-region>${p('Old')}</text:changed-region></text:tracked-changes>${p('New')}`,
			'New',
			'trackedChange',
		],
		[
			`<text:section text:display="none">${p('No')}</text:section>${p('<text:placeholder>Date</text:placeholder>')}`,
			'(placeholder, not filled in: Date)',
			'hiddenText',
		],
		[p('<text:ruby><text:ruby-base>西</text:ruby-base><text:ruby-text>にし</text:ruby-text></text:ruby>'), '西(にし)'],
		[
			p(
				'So <draw:frame><draw:object><math><msup><mi>s</mi><mn>2</mn></msup></math></draw:object><draw:image/></draw:frame>.'
			),
			'So s^2.',
		],
		[
			table(
				row(cell(p('East'), 'table:number-rows-spanned="2"') + cell(p('a'))) +
					row(COVERED + cell(table(row(cell(p('b')) + cell(p('c'))))))
			),
			'East,a\nEast,b; c',
		],
	]) {
		it(`gives ${JSON.stringify(expected[0])}`, async () => expect(await textOf('text', body)).to.deep.equal(expected));
	}

	it('numbers its headings, and gives its footer', async () => {
		const levels = [1, 2].map(
			(at) => `<text:outline-level-style text:level="${at}" style:num-format="1" text:display-levels="${at}"/>`
		);
		const styles = `<a><text:outline-style>${levels.join('')}</text:outline-style><style:master-page><style:footer>${p('Draft <text:page-number>2</text:page-number>')}</style:footer></style:master-page></a>`;
		const headings = [1, 1, 2].map((at) => `<text:h text:outline-level="${at}">x</text:h>`).join('');
		expect(await textOf('text', headings, { 'styles.xml': styles })).to.deep.equal([
			'1 x\n\n2 x\n\n2.1 x\n\nPage footer: Draft',
		]);
	});
});

describe('an OpenDocument workbook', () => {
	for (const [type, value, shown, expected] of [
		['float', 1234.567, '1.234,57', '1234.567'],
		['float', 1234, '1.234', '1234'],
		['float', 2134, '02134', '02134'],
		['float', 48e6, '48', '48'],
		['float', 7, '###', '7'],
		['currency', -120, '(120 €)', '-120 €'],
		['percentage', 0.125, '13%', '12.5%'],
		['date', '2031-05-04T09:30:00', '05/04/31', '2031-05-04 09:30'],
		['date', '2031-05-04', 'May', 'May'],
		['time', 'PT21H30M00S', '09:30 PM', '21:30'],
	]) {
		it(`gives ${expected} for ${shown}`, async () => {
			const attributes = `office:value-type="${type}" office:${/date|time/.test(type) ? `${type}-` : ''}value="${value}"`;
			expect(await textOf('spreadsheet', table(row(cell(p(shown), attributes))))).to.deep.equal([expected]);
		});
	}

	it('repeats, merges and marks cells, and skips the empty rest', async () => {
		const rows = [
			row(cell(p('x'), 'table:number-columns-repeated="2"') + cell('', 'table:number-columns-repeated="16000"')),
			row(cell(p('East'), 'table:number-rows-spanned="2"') + cell(p(9), 'table:style-name="old"')),
			row(COVERED + cell(`<office:annotation><dc:date>2031</dc:date>${p('Sure?')}</office:annotation>${p(12)}`)),
			row(cell(p('Old')) + cell('', 'table:formula="of:=1+1"'), 'table:visibility="collapse"'),
			row(cell(''), 'table:number-rows-repeated="1048000"'),
		];
		expect(await textOf('spreadsheet', table(rows.join('')) + table(row(cell(p(1))), 'B'))).to.deep.equal([
			'x,x\nEast,~~9~~\nEast,12 (comment: Sure?)\n(hidden row) Old,=1+1\n\n## B\n\n1',
			'uncomputed',
			'hiddenMarked',
		]);
	});
});

describe('an OpenDocument presentation', () => {
	it('gives each slide with its notes', async () => {
		const frame = (text) => `<draw:frame><draw:text-box>${p(text)}</draw:text-box></draw:frame>`;
		const page = `<draw:page>${frame('Up')}<draw:custom-shape>${p('740')}</draw:custom-shape><presentation:notes>${frame('Smile')}</presentation:notes></draw:page>`;
		expect(await textOf('presentation', page)).to.deep.equal(['## Slide 1\n\nUp\n\n740\n\nSpeaker notes: Smile']);
	});
});
