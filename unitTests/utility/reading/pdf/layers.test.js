import { expect } from 'chai';
import { drawn, pdfFile } from '../../../../benchmarks/soak/pdfFile.ts';
import { visibleItems } from '../../../../utility/reading/pdf/layers.ts';
import { inProcess } from '../../../../utility/reading/process/pools.ts';

const [FEE, OLD, NEW] = [drawn('Fee:'), drawn('40 EUR', 96), drawn('55 EUR', 96)];
const on = (layer, content) => `/OC /${layer} BDC ${content} EMC `;
const form = (content, entries = '') =>
	`<< /Subtype /Form /BBox [0 0 612 792] ${entries} /Length ${content.length} >>\nstream\n${content}\nendstream`;

/** Object 7 is the layer Old, and 8 is New. */
function read(content, { config = '/OFF [7 0 R]', old = '', ninth = 'null', page } = {}) {
	const file = pdfFile([content], {
		catalog: `/OCProperties << /OCGs [7 0 R 8 0 R] /D << ${config} >> >>`,
		resources: '/Properties << /Old 7 0 R /New 8 0 R /Rule 9 0 R >> /XObject << /Form 9 0 R >>',
		objects: [`<< /Type /OCG /Name (Old) ${old} >>`, '<< /Type /OCG /Name (New) >>', ninth],
		page,
	});
	return inProcess('pdf', file, new AbortController().signal);
}

describe("a PDF's layers", function () {
	this.timeout(30_000);
	const both = FEE + on('Old', OLD) + on('New', NEW);
	const ruled = FEE + on('Rule', OLD) + NEW;

	for (const [what, content, parts] of [
		['that is switched off', both],
		['that is off by default', both, { config: '/BaseState /OFF /ON [8 0 R]' }],
		['that is only for print', both, { config: '', old: '/Usage << /View << /ViewState /OFF >> >>' }],
		['around other sections', FEE + on('Old', `/Span BMC EMC ${on('New', OLD)}`) + NEW],
		['that a form is on', `${FEE}/Form Do ${NEW}`, { ninth: form(OLD, '/OC 7 0 R') }],
		['inside a form', `${FEE}/Form Do`, { ninth: form(on('Old', OLD) + NEW) }],
		['that needs all of its groups', ruled, { ninth: '<< /Type /OCMD /OCGs [7 0 R 8 0 R] /P /AllOn >>' }],
		['that shows while another is off', ruled, { config: '', ninth: '<< /Type /OCMD /VE [/Not 8 0 R] >>' }],
		['after text outside the page', drawn('Slug', 72, 900) + both],
		['with the same words as a visible one', FEE + on('Old', drawn('55 EUR', 72, 300)) + NEW],
		[
			'with a typed note',
			both,
			{
				ninth: form(OLD),
				page: '/Annots [<< /Subtype /FreeText /Rect [72 600 200 620] /Contents (Draft) /OC 7 0 R /AP << /N 9 0 R >> >>]',
			},
		],
	]) {
		it(`leave out one ${what}`, async () => {
			const { body, facts } = await read(content, parts);
			expect(body).to.equal('## Page 1\n\nFee: 55 EUR');
			expect(facts).to.include({ hiddenLayers: true, unsureLayers: false });
		});
	}

	it('lose nothing while they are on', async () => {
		const { body, facts } = await read(on('Old', FEE) + on('New', NEW), { config: '' });
		expect([body, facts.hiddenLayers]).to.deep.equal(['## Page 1\n\nFee: 55 EUR', false]);
	});

	it('follow text from right to left, and keep what they cannot place', () => {
		const items = ['אב12', 'גד', 'other'].map((str) => ({ str }));
		const drawing = { glyphs: '12באדג', hidden: [true, true, true, true, false, false] };
		expect(visibleItems(items, drawing)).to.deep.equal({ items: items.slice(1), unsure: true });
	});
});
