import { expect } from 'chai';
import { paragraph, read, run, wordFile } from './files.js';

const val = (name, value) => `<w:${name} w:val="${value}"/>`;
const style = (id, content) => `<w:style w:styleId="${id}">${content}</w:style>`;
const RAISED = val('vertAlign', 'superscript');
const numbered = (list, level = 0) => `<w:numPr>${val('ilvl', level)}${val('numId', list)}</w:numPr>`;
const level = (at, format, text, more = val('start', 1)) =>
	`<w:lvl w:ilvl="${at}">${more}${val('numFmt', format)}${val('lvlText', text)}</w:lvl>`;
const PARTS = {
	'word/styles.xml': `<w:styles>${[
		style('Up', `<w:rPr>${RAISED}</w:rPr>`),
		style('Struck', '<w:rPr><w:strike/></w:rPr>'),
		style('Old', val('basedOn', 'Struck')),
		style('Ring', val('basedOn', 'Ring')),
		style('Kop1', `${val('name', 'heading 1')}<w:pPr>${numbered(4)}</w:pPr>`),
		style('Kop2', `<w:pPr>${numbered(4, 1)}${val('outlineLvl', 1)}</w:pPr>`),
	].join('')}</w:styles>`,
	'word/numbering.xml': `<w:numbering>${[
		level(0, 'decimal', '%1.') + level(1, 'lowerLetter', '(%2)') + level(2, 'bullet', '\uf0b7'),
		level(0, 'upperRoman', 'Part %1', val('start', 4)) +
			level(1, 'decimal', '%1.%2', `${val('start', 1)}<w:isLgl/>`) +
			level(2, 'thaiLetters', '%3'),
		level(0, 'decimal', '%1') + level(1, 'decimal', '%1.%2'),
	]
		.map((levels, id) => `<w:abstractNum w:abstractNumId="${id}">${levels}</w:abstractNum>`)
		.join('')}${[[0], [0, `<w:lvlOverride w:ilvl="0">${val('startOverride', 7)}</w:lvlOverride>`], [1], [2]]
		.map(
			([definition, more = ''], id) => `<w:num w:numId="${id + 1}">${val('abstractNumId', definition)}${more}</w:num>`
		)
		.join('')}</w:numbering>`,
};

async function textOf(body, parts, related) {
	const { body: text, gaps } = await read(wordFile(body, { ...PARTS, ...parts }, related));
	return [text, ...Object.keys(gaps)];
}

const bare = (content) => `<w:r>${content}</w:r>`;
const mark = (type, content = '') => bare(`<w:fldChar w:fldCharType="${type}">${content}</w:fldChar>`);
const code = (text) => bare(`<w:instrText>${text}</w:instrText>`);
const field = (instruction, result, form) =>
	mark('begin', form && `<w:ffData>${form}</w:ffData>`) +
	instruction +
	(result ? mark('separate') + result : '') +
	mark('end');
const math = (name, ...parts) =>
	`<m:${name}>${parts.map(([part, text]) => `<m:${part}><m:r><m:t>${text}</m:t></m:r></m:${part}>`).join('')}</m:${name}>`;
const text = (words) => paragraph(run(words));

describe('a line of a Word file', () => {
	for (const [runs, ...expected] of [
		[run('a*b ') + run('c', '<w:b/>') + run('d', '<w:b w:val="true"/>'), 'a\\*b **cd**'],
		[run('30', '<w:dstrike/><w:strike w:val="0"/>') + run(' 60'), '~~30~~ 60'],
		[run('40', val('rStyle', 'Old')) + run(' 35', val('rStyle', 'Old') + val('strike', 0)), '~~40~~ 35'],
		[run('10') + run('1', val('rStyle', 'Up')) + run('2', RAISED), '10^12'],
		[run('10') + run('6', val('position', 8)) + run(' H') + run('2', val('vertAlign', 'subscript')), '10^6 H_2'],
		[run('safe', val('rStyle', 'Ring')), 'safe'],
		[run('is ') + run('not ', '<w:vanish/>') + run('due'), 'is due', 'hiddenText'],
		[
			`<w:del>${run('40')}</w:del><w:moveFrom>${run('x')}</w:moveFrom><w:ins>${run('35')}</w:ins>`,
			'35',
			'trackedChange',
		],
		[
			run('50 ') + run('m', '<w:rFonts w:ascii="Symbol"/>') + run('g ') + run('\uf0b3', '<w:rFonts w:hAnsi="Symbol"/>'),
			'50 μg ≥',
		],
		[
			bare('<w:sym w:font="Wingdings" w:char="F0FC"/><w:sym w:font="Other" w:char="F041"/>'),
			'✓\ufffd',
			'unknownSymbol',
		],
		[
			bare(
				'<w:t>1</w:t><w:br w:type="page"/><w:t>2</w:t><w:cr/><w:t>3</w:t><w:ptab/><w:t>4</w:t><w:noBreakHyphen/><w:t>5</w:t>'
			),
			'1\n2\n3 4-5',
		],
		[bare(`<w:ruby><w:rt>${run('にし')}</w:rt><w:rubyBase>${run('西')}</w:rubyBase></w:ruby>`), '西(にし)'],
		[field(code('EQ \\* jc2 \\o\\ad(\\s\\up 9(にし),西)')), '西(にし)'],
		[`<w:smartTag><w:fldSimple w:instr="REF a">${run('250')}</w:fldSimple></w:smartTag>`, '250'],
		[field(code('IF ') + field(code('REF a'), run('1')) + code(' = 1 "Yes"'), run('Yes')), 'Yes'],
		[field(code('HYPERLINK "https://b.test/" \\l "c" \\o "Tip"'), run('See')), '[See](https://b.test/#c)'],
		[
			`<w:hyperlink r:id="r0">${run('A')}${run('pply')}</w:hyperlink><w:hyperlink w:anchor="x">${run(' here')}</w:hyperlink>`,
			'[Apply](https://a.test/form) here',
		],
		[
			field(
				code('FORMDROPDOWN'),
				'',
				`<w:ddList>${val('result', 1)}${val('listEntry', 'Yes')}${val('listEntry', 'No')}</w:ddList>`
			),
			'No',
		],
		[field(code('FORMCHECKBOX'), '', `<w:checkBox>${val('default', 0)}<w:checked/></w:checkBox>`), '[x]'],
		[field(code('SYMBOL 109 \\f "Symbol"')), 'μ'],
		[run('Sum') + field(code('=SUM(ABOVE)')), 'Sum', 'emptyField'],
		[
			`<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>${run('Pick a date')}</w:sdtContent></w:sdt>`,
			'(placeholder, not filled in: Pick a date)',
		],
		[
			`<m:oMath>${math('sSup', ['e', 's'], ['sup', 2])}<m:r><m:t>3+</m:t></m:r>${math('f', ['num', 1], ['den', 2])}${math('rad', ['e', 'x'])}</m:oMath>`,
			's^2 3+\\frac{1}{2}\\sqrt{x}',
		],
		[bare('<w:drawing><wp:docPr descr="A map"/><pic:pic/></w:drawing><w:object/>'), 'A map', 'image', 'object'],
		[
			run('See') +
				bare(
					`<mc:AlternateContent><mc:Choice><w:drawing><w:txbxContent>${text('Box')}</w:txbxContent></w:drawing></mc:Choice><mc:Fallback><w:pict><w:txbxContent>${text('Box')}</w:txbxContent></w:pict></mc:Fallback></mc:AlternateContent>`
				),
			'See\n\nBox',
		],
	]) {
		it(`gives ${JSON.stringify(expected[0])}`, async () =>
			expect(await textOf(paragraph(runs))).to.deep.equal(expected));
	}
});

describe('a Word file', () => {
	const item = (words, list, at, more = '') => paragraph(run(words), '', numbered(list, at) + more);
	const cell = (content, settings = '') =>
		`<w:tc><w:tcPr>${settings}</w:tcPr>${content.startsWith('<') ? content : text(content)}</w:tc>`;
	const row = (cells, settings = '') =>
		`<w:tr><w:trPr>${settings}</w:trPr>${cells.map((each) => (each.startsWith('<w:tc>') ? each : cell(each))).join('')}</w:tr>`;
	const table = (...rows) => `<w:tbl>${rows.join('')}</w:tbl>`;
	const NAMES = row([paragraph(run('A'), 'Heading3'), 'B', 'C']);
	const HEAD = '| A | B | C |\n| --- | --- | --- |\n';

	for (const [claim, body, ...expected] of [
		[
			'counts on after a remark',
			[item('a', 1), item('b', 1, 1), text('So.'), item('c', 1), item('d', 1, 1), item('e', 1, 2)],
			'1. a\n   (a) b\n\nSo.\n\n2. c\n   (a) d\n      - e',
		],
		[
			'starts a list where it says',
			[item('a', 1), item('b', 2), item('c', 2), item('d', 3), item('e', 3, 1)],
			'1. a\n7. b\n8. c\nPart IV d\n   4.1 e',
		],
		['notes numerals that it does not know', [item('a', 3, 2)], '      1 a', 'unknownNumbering'],
		[
			'does not count a deleted item',
			[paragraph('', '', `${numbered(1)}<w:rPr><w:del/></w:rPr>`), item('b', 1)],
			'1. b',
		],
		[
			'numbers headings by their styles',
			[
				paragraph(run('a'), 'Kop1'),
				paragraph(run('b'), 'Kop1'),
				paragraph(run('c'), 'Kop2'),
				paragraph(run('d'), 'Kop1', numbered(0)),
			],
			'# 1 a\n\n# 2 b\n\n## 2.1 c\n\n# d',
		],
		[
			'lets a second style undo the first',
			[paragraph(run('a ') + run('b', val('rStyle', 'Struck')), 'Old')],
			'~~a~~ b',
		],
		['reads on after a field that never ends', [paragraph(mark('begin') + code('REF')), text('More')], 'More'],
		[
			'starts a row late',
			[table(NAMES, row(['80', '16'], val('gridBefore', 1)), row(['x'], '<w:del/>'))],
			`${HEAD}|  | 80 | 16 |`,
			'trackedChange',
		],
		[
			'keeps an inner table in its cell',
			[table(NAMES, row(['', table(row(['Judo', 'Yoga']), row(['9', '1|0'])), 'Choir']))],
			`${HEAD}|  | Judo; Yoga<br>9; 1\\|0 | Choir |`,
		],
		[
			'fills merged cells',
			[
				table(
					NAMES,
					row([cell('East', val('vMerge', 'restart')), cell('40', val('gridSpan', 2))]),
					row([cell('', '<w:vMerge/>'), '1', '2']),
					row([cell('Title', val('gridSpan', 3))])
				),
			],
			`${HEAD}| East | 40 | 40 (merged) |\n| East | 1 | 2 |\n| Title |  |  |`,
		],
		[
			'does not repeat the cells of a form',
			[table(row([cell('Name', val('gridSpan', 2)), 'Age']), row(['No.', cell('Town', val('gridSpan', 2))]))],
			'| Name |  | Age |\n| --- | --- | --- |\n| No. | Town |  |',
		],
		['keeps two tables apart', [table(NAMES), table(NAMES)], `${HEAD}\n${HEAD.trim()}`],
	]) {
		it(claim, async () => expect(await textOf(body.join(''))).to.deep.equal(expected));
	}

	it('gives notes, comments, and the headers that are shown', async () => {
		const body = paragraph(run('40') + bare('<w:footnoteReference w:id="5"/><w:commentReference w:id="5"/>'));
		const section =
			'<w:sectPr><w:headerReference w:type="default" r:id="r1"/><w:headerReference w:type="first" r:id="r2"/></w:sectPr>';
		const parts = {
			'word/footnotes.xml': `<w:footnotes><w:footnote w:id="0">${text('Rule')}</w:footnote><w:footnote w:id="5">${text('Net')}</w:footnote></w:footnotes>`,
			'word/comments.xml': `<w:comments><w:comment w:id="5">${text('Sure?')}</w:comment></w:comments>`,
			'word/h1.xml': `<w:hdr>${paragraph(run('Draft ') + field(code('PAGE'), run('3')))}</w:hdr>`,
			'word/h2.xml': `<w:hdr>${text('Unused')}</w:hdr>`,
		};
		expect(
			await textOf(body + section, parts, [
				['header', 'h1.xml'],
				['header', 'h2.xml'],
			])
		).to.deep.equal(['40[^1][^comment1]\n\n[^1]: Net\n\n[^comment1]: Sure?\n\nPage header: Draft']);
	});

	it('takes in embedded HTML, and notes other embedded files', async () => {
		const parts = { 'word/a.html': '<p>Within <s>14</s> 21 days', 'word/b.rtf': '{\\rtf1 x}' };
		expect(
			await textOf('<w:altChunk r:id="r1"/><w:altChunk r:id="r2"/>', parts, [
				['aFChunk', 'a.html'],
				['aFChunk', 'b.rtf'],
			])
		).to.deep.equal(['Within ~~14~~ 21 days', 'object']);
	});

	it('gives its title, and its links alone', async () => {
		const file = wordFile(paragraph(`<w:hyperlink r:id="r0">${run('Apply')}</w:hyperlink>`), {
			'docProps/core.xml': '<p><dc:title>Leave &amp; pay</dc:title></p>',
		});
		expect(await read(file, 'links')).to.deep.include({
			title: 'Leave & pay',
			links: [{ text: 'Apply', href: 'https://a.test/form' }],
		});
	});
});
