import { zipSync } from 'fflate';

const OOXML = 'http://schemas.openxmlformats.org';
const RELATION = `${OOXML}/officeDocument/2006/relationships`;

export const zip = (parts) =>
	Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, Buffer.from(part)]))));

function relations(targets) {
	const entries = targets.map(
		([type, target], id) => `<Relationship Id="r${id}" Type="${RELATION}/${type}" Target="${target}"/>`
	);
	return `<Relationships xmlns="${OOXML}/package/2006/relationships">${entries.join('')}</Relationships>`;
}

const TYPES = { '[Content_Types].xml': `<Types xmlns="${OOXML}/package/2006/content-types"/>` };

export const run = (text, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (runs, style) =>
	`<w:p><w:pPr>${style ? `<w:pStyle w:val="${style}"/>` : ''}</w:pPr>${runs}</w:p>`;

/** Its one link has the id r0. */
export function wordFile(body, parts = {}) {
	return zip({
		...TYPES,
		'word/document.xml': `<w:document xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:r="${RELATION}"><w:body>${body}</w:body></w:document>`,
		'word/_rels/document.xml.rels': relations([['hyperlink', 'https://a.test/form']]),
		...parts,
	});
}

/** The styles that a cell's `s` can name. */
export const STYLE = { date: 1, dateTime: 2, time: 3, duration: 4, percent: 5, ownPercent: 6 };

/** A cell is text, a number, null, or `[attributes, content]`. */
export function excelFile(sheets, settings = '') {
	function cellOf(cell, column, row) {
		if (cell === null) return '';
		const plain = typeof cell === 'string' ? ['t="inlineStr"', `<is><t>${cell}</t></is>`] : ['', `<v>${cell}</v>`];
		const [attributes, content] = Array.isArray(cell) ? cell : plain;
		return `<c r="${String.fromCharCode(65 + column)}${row}" ${attributes}>${content}</c>`;
	}
	const rowOf = (cells, index) =>
		`<row r="${index + 1}">${cells.map((cell, at) => cellOf(cell, at, index + 1)).join('')}</row>`;
	const names = Object.keys(sheets);
	const list = names.map((name, id) => `<sheet name="${name}" sheetId="${id + 1}" r:id="r${id}"/>`).join('');
	const styles = [0, 14, 22, 20, 46, 9, 164].map((id) => `<xf numFmtId="${id}"/>`).join('');
	return zip({
		...TYPES,
		'xl/workbook.xml': `<workbook xmlns:r="${RELATION}"><workbookPr ${settings}/><sheets>${list}</sheets></workbook>`,
		'xl/_rels/workbook.xml.rels': relations(names.map((_, id) => ['worksheet', `worksheets/sheet${id}.xml`])),
		'xl/styles.xml': `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.0%"/></numFmts><cellXfs>${styles}</cellXfs></styleSheet>`,
		...Object.fromEntries(
			names.map((name, id) => [
				`xl/worksheets/sheet${id}.xml`,
				`<worksheet><sheetData>${sheets[name].map(rowOf).join('')}</sheetData></worksheet>`,
			])
		),
	});
}
