import { Refusal, type Archive } from '../archive.ts';
import type { Writer } from '../writer.ts';
import type { Xml } from '../xml.ts';
import { BLOCKS, Content } from './content.ts';
import { Sheet } from './sheets.ts';
import { Styles } from './styles.ts';

interface Reading {
	content: Content;
	styles: Styles;
	writer: Writer;
	/** The root of styles.xml. */
	shared: Xml;
}

function writeSheets(elements: Iterable<Xml>, { content, styles, writer }: Reading): void {
	const started = new Set<Xml>();
	let sheet: Sheet | undefined;
	for (const element of elements) {
		const table =
			element.name === 'table-row' && element.ancestors().find(({ parent }) => parent?.name === 'spreadsheet');
		if (!table || table.name !== 'table') continue;
		if (!started.has(table)) {
			sheet?.write(started.size);
			started.add(table);
			const hidden = styles.property('table', table.attributes['style-name'], 'table', 'display') === 'false';
			sheet = writer.sheet(table.attributes.name ?? '', hidden) ? new Sheet(table, content, styles, writer) : undefined;
		}
		sheet?.add(element);
	}
	sheet?.write(started.size);
}

function writeSlides(elements: Iterable<Xml>, { content, styles, writer }: Reading): void {
	let number = 0;
	for (const page of elements) {
		if (page.name !== 'page') continue;
		const hidden =
			styles.property('drawing-page', page.attributes['style-name'], 'drawing-page', 'visibility') === 'hidden';
		if (!writer.section(`Slide ${++number}`, hidden)) return;
		writer.write(content.blocksIn(page));
	}
}

function writeText(elements: Iterable<Xml>, { content, styles, writer, shared }: Reading): void {
	for (const block of content.blocks(elements)) {
		writer.write([block]);
		if (writer.full) return;
	}
	writer.write(content.notes);
	// Its automatic styles have the same names as those of the body.
	styles.add(shared);

	for (const margin of shared.find('master-page').flatMap((page) => page.children())) {
		const kind = /^(?:header|footer)/.exec(margin.name)?.[0];
		if (kind && margin.attributes.display !== 'false') writer.margin(kind, content.blocksIn(margin));
	}
}

export function readOpenDocument(archive: Archive, writer: Writer): void {
	if (archive.optional('META-INF/manifest.xml').find('encryption-data').length > 0)
		throw new Refusal('office_password');
	const shared = archive.optional('styles.xml');
	const styles = new Styles();
	styles.add(shared);
	const reading = { content: new Content(archive, styles, writer), styles, writer, shared };
	const type = archive.has('mimetype') ? archive.bytes('mimetype').toString('latin1', 0, 100) : '';
	const [write, names] = /spreadsheet/.test(type)
		? [writeSheets, ['table-row']]
		: /presentation|graphics/.test(type)
			? [writeSlides, ['page']]
			: [writeText, BLOCKS];

	function* body(): Generator<Xml> {
		for (const element of archive.scan('content.xml', ['font-face-decls', 'automatic-styles', ...names])) {
			if (element.name === 'font-face-decls' || element.name === 'automatic-styles') styles.add(element);
			else if (element.parent) yield element;
			else if (
				element
					.find('condition')
					.some(({ attributes }) => styles.look('table-cell', attributes['apply-style-name']).strike)
			)
				writer.note('conditionalFormat');
		}
	}
	write(body(), reading);
}
