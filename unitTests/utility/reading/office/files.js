import { zipSync } from 'fflate';
import { readOffice } from '../../../../utility/reading/office/readOffice.ts';

const OOXML = 'http://schemas.openxmlformats.org';
const RELATION = `${OOXML}/officeDocument/2006/relationships`;

export const zip = (parts) =>
	Buffer.from(
		zipSync(
			Object.fromEntries(
				Object.entries(parts).map(([name, part]) => [name, Array.isArray(part) ? part : Buffer.from(part)])
			)
		)
	);

/** In this process, which is quicker than the document process. */
export const read = (bytes, format = 'markdown') => readOffice({ bytes, format, url: 'https://a.test/a' });

/** Each `[type, target]` has the id r0, r1 and so on. */
export function relations(targets) {
	const entries = targets.map(
		([type, target], id) =>
			`<Relationship Id="r${id}" Type="${RELATION}/${type}" Target="${target}"${type === 'hyperlink' ? ' TargetMode="External"' : ''}/>`
	);
	return `<Relationships xmlns="${OOXML}/package/2006/relationships">${entries.join('')}</Relationships>`;
}

const TYPES = { '[Content_Types].xml': `<Types xmlns="${OOXML}/package/2006/content-types"/>` };

export const run = (text, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (runs, style, settings = '') =>
	`<w:p><w:pPr>${style ? `<w:pStyle w:val="${style}"/>` : ''}${settings}</w:pPr>${runs}</w:p>`;

/** Its one link has the id r0, and `related` follow it. */
export function wordFile(body, parts = {}, related = []) {
	return zip({
		...TYPES,
		'word/document.xml': `<w:document xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:r="${RELATION}"><w:body>${body}</w:body></w:document>`,
		'word/_rels/document.xml.rels': relations([['hyperlink', 'https://a.test/form'], ...related]),
		...parts,
	});
}

/** A cell is text, a number, null, or `[attributes, content]`. */
export function sheetData(rows) {
	function cellOf(cell, column, row) {
		if (cell === null) return '';
		const plain = typeof cell === 'string' ? ['t="inlineStr"', `<is><t>${cell}</t></is>`] : ['', `<v>${cell}</v>`];
		const [attributes, content] = Array.isArray(cell) ? cell : plain;
		return `<c r="${String.fromCharCode(65 + column)}${row}" ${attributes}>${content}</c>`;
	}
	const rowOf = (cells, index) =>
		`<row r="${index + 1}">${cells.map((cell, at) => cellOf(cell, at, index + 1)).join('')}</row>`;
	return `<sheetData>${rows.map(rowOf).join('')}</sheetData>`;
}

/** A sheet is its rows, or its XML. */
export function excelFile(sheets, { settings = '', styles = '', parts = {} } = {}) {
	const names = Object.keys(sheets);
	const list = names.map((name, id) => `<sheet name="${name}" sheetId="${id + 1}" r:id="r${id}"/>`).join('');
	return zip({
		...TYPES,
		'xl/workbook.xml': `<workbook xmlns:r="${RELATION}">${settings}<sheets>${list}</sheets></workbook>`,
		'xl/_rels/workbook.xml.rels': relations(names.map((_, id) => ['worksheet', `worksheets/sheet${id}.xml`])),
		'xl/styles.xml': `<styleSheet>${styles}</styleSheet>`,
		...Object.fromEntries(
			Object.values(sheets).map((sheet, id) => [
				`xl/worksheets/sheet${id}.xml`,
				`<worksheet>${Array.isArray(sheet) ? sheetData(sheet) : sheet}</worksheet>`,
			])
		),
		...parts,
	});
}

export const shape = (paragraphs, placeholder = '', about = '') =>
	`<p:sp><p:nvSpPr><p:cNvPr ${about}/><p:nvPr>${placeholder}</p:nvPr></p:nvSpPr><p:txBody>${paragraphs}</p:txBody></p:sp>`;
export const line = (text, settings = '') => `<a:p>${settings}<a:r><a:t>${text}</a:t></a:r></a:p>`;
export const slide = (shapes, attributes = '') =>
	`<p:sld ${attributes}><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></p:sld>`;

/** The parts are numbered against the order in which the slides are shown. */
export function slidesFile(slides, parts = {}) {
	const nameOf = (index) => `slides/slide${slides.length - index}.xml`;
	return zip({
		'ppt/presentation.xml': `<p:presentation><p:sldIdLst>${slides.map((_, id) => `<p:sldId r:id="r${id}" id="${256 + id}"/>`).join('')}</p:sldIdLst></p:presentation>`,
		'ppt/_rels/presentation.xml.rels': relations(slides.map((_, id) => ['slide', nameOf(id)])),
		...Object.fromEntries(slides.map((xml, id) => [`ppt/${nameOf(id)}`, xml])),
		...TYPES,
		...parts,
	});
}

/** @param kind `text`, `spreadsheet` or `presentation`. */
export function openDocument(kind, body, styles = '', parts = {}) {
	return zip({
		mimetype: [Buffer.from(`application/vnd.oasis.opendocument.${kind}`), { level: 0 }],
		'content.xml': `<office:document-content><office:automatic-styles>${styles}</office:automatic-styles><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
		...parts,
	});
}
