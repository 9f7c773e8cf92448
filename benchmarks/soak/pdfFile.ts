export interface PdfParts {
	title?: string;
	/** The one font's dictionary. */
	font?: string;
	/** More entries for the catalog, each page, each content stream and the trailer. */
	catalog?: string;
	page?: string;
	stream?: string;
	trailer?: string;
	resources?: string;
	/** More objects, numbered on from the last page's content, which is 6 for one page. */
	objects?: string[];
}

/** Draws a line of text, from the page's bottom left corner. */
export function drawn(text: string, x = 72, y = 720, size = 10): string {
	return `BT /F ${size} Tf ${x} ${y} Td (${text.replace(/[\\()]/g, '\\$&')}) Tj ET\n`;
}

/** A PDF with one page for each content stream. */
export function pdfFile(contents: readonly (string | Buffer)[], parts: PdfParts = {}): Buffer {
	const { title = '', font = '/Subtype /Type1 /BaseFont /Helvetica', catalog = '', page = '', stream = '' } = parts;
	const kids = contents.map((_, index) => `${5 + index * 2} 0 R`).join(' ');
	const objects = [
		`<< /Type /Catalog /Pages 2 0 R ${catalog} >>`,
		`<< /Type /Pages /Count ${contents.length} /Kids [${kids}] /MediaBox [0 0 612 792] >>`,
		`<< /Type /Font ${font} >>`,
		`<< /Title (${title}) >>`,
		...contents.flatMap((content, index) => [
			`<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> ${parts.resources ?? ''} >> /Contents ${6 + index * 2} 0 R ${page} >>`,
			`<< /Length ${content.length} ${stream} >>\nstream\n${content.toString('latin1')}\nendstream`,
		]),
		...(parts.objects ?? []),
	];
	let file = '%PDF-1.4\n';
	let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
	for (const [index, object] of objects.entries()) {
		table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
		file += `${index + 1} 0 obj\n${object}\nendobj\n`;
	}
	const trailer = `<< /Size ${objects.length + 1} /Root 1 0 R /Info 4 0 R ${parts.trailer ?? ''} >>`;
	return Buffer.from(`${file}${table}trailer\n${trailer}\nstartxref\n${file.length}\n%%EOF\n`, 'latin1');
}
