import { expect } from 'chai';
import { line, read, relations, shape, slide, slidesFile } from './files.js';

const frame = (content) =>
	`<p:graphicFrame><a:graphic><a:graphicData>${content}</a:graphicData></a:graphic></p:graphicFrame>`;
const BODY = '<p:ph idx="1"/>';

async function slideOf(shapes, related = [], parts = {}) {
	const { body, gaps } = await read(
		slidesFile([slide(shapes)], { 'ppt/slides/_rels/slide1.xml.rels': relations(related), ...parts }),
		'text'
	);
	return [body.slice('## Slide 1\n\n'.length), ...Object.keys(gaps)];
}

describe('a presentation', () => {
	it('gives slides in their order, with titles first, and marks a hidden one', async () => {
		const slides = [
			slide(shape(line('Up')) + shape(line('Sales'), '<p:ph type="ctrTitle"/>')),
			slide(shape(line('Old')), 'show="0"'),
		];
		expect((await read(slidesFile(slides))).body).to.equal(
			'## Slide 1\n\n### Sales\n\nUp\n\n## Slide 2 (hidden)\n\nOld'
		);
	});

	it('marks struck and raised text, draws symbols, and leaves out hidden shapes', async () => {
		const runs = [
			['strike="dblStrike"/>', '40'],
			['/>', ' 10'],
			['baseline="30000"/>', '6'],
			['><a:sym typeface="Symbol"/></a:rPr>', ' \uf06dg'],
		];
		const text = `<a:p>${runs.map(([look, words]) => `<a:r><a:rPr ${look}<a:t>${words}</a:t></a:r>`).join('')}</a:p>`;
		expect(await slideOf(`<p:grpSp>${shape(text)}</p:grpSp>${shape(line('No'), '', 'hidden="1"')}`)).to.deep.equal([
			'~~40~~ 10^6 μg',
			'hiddenText',
		]);
	});

	it("numbers lists as its layout says, and gives the layout's own words and the notes", async () => {
		const numbers = '<a:lstStyle><a:lvl1pPr><a:buAutoNum type="alphaLcParenR" startAt="3"/></a:lvl1pPr></a:lstStyle>';
		const parts = {
			'ppt/l.xml': slide(shape(numbers + line('Click to edit'), BODY) + shape(line('Draft'))),
			'ppt/n.xml': slide(shape(line('Smile'), '<p:ph type="body"/>') + shape(line('1'), '<p:ph type="sldNum"/>')),
		};
		const items = line('x') + line('y', '<a:pPr lvl="1"><a:buChar/></a:pPr>') + line('z');
		expect(
			await slideOf(
				shape(items, BODY),
				[
					['slideLayout', '../l.xml'],
					['notesSlide', '../n.xml'],
				],
				parts
			)
		).to.deep.equal(['c) x\n   - y\nd) z\n\nBackground: Draft\n\nSpeaker notes: Smile']);
	});

	it('gives tables, the values of charts and the words of diagrams', async () => {
		const cell = (text, more = '') => `<a:tc ${more}><a:txBody>${line(text)}</a:txBody></a:tc>`;
		const table = `<a:tbl><a:tr>${cell('East')}${cell('a')}</a:tr><a:tr>${cell('', 'vMerge="1"')}${cell('b')}</a:tr></a:tbl>`;
		const point = (index, value) => `<c:pt idx="${index}"><c:v>${value}</c:v></c:pt>`;
		const parts = {
			'ppt/c.xml': `<c:chartSpace><c:title>${line('Share')}</c:title><c:ser><c:tx>${point(0, 'Tea')}</c:tx><c:cat>${point(0, 'May')}${point(1, 'June')}</c:cat><c:val><c:numCache><c:formatCode>0%</c:formatCode>${point(1, 0.4)}</c:numCache></c:val></c:ser></c:chartSpace>`,
			'ppt/d.xml': `<dgm:dataModel><dgm:pt><dgm:t>${line('Plan')}</dgm:t></dgm:pt></dgm:dataModel>`,
		};
		const frames = [table, '<c:chart r:id="r0"/>', '<dgm:relIds r:dm="r1"/>', '<p:oleObj/>'].map(frame).join('');
		expect(
			await slideOf(
				frames,
				[
					['chart', '../c.xml'],
					['diagramData', '../d.xml'],
				],
				parts
			)
		).to.deep.equal(['East\ta\nEast\tb\n\nChart: Share\n\n\tTea\nMay\t\nJune\t40%\n\n- Plan', 'object']);
	});
});
