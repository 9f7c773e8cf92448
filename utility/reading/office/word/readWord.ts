import type { Part } from '../archive.ts';
import { labelled } from '../blocks.ts';
import type { Writer } from '../writer.ts';
import type { Xml } from '../xml.ts';
import { Numbering } from './numbering.ts';
import { BLOCKS, Story, type WordFile } from './story.ts';
import { Styles } from './styles.ts';

/** The headers and footers that some page shows. */
function writeMargins(part: Part, sections: Xml[], file: WordFile): void {
	const { archive } = part;
	const evenPages = archive.xml(part.related('settings')).flag('evenAndOddHeaders');
	const firstPages = sections.some((section) => section.flag('titlePg'));

	for (const { name, attributes } of sections.flatMap((section) =>
		section.find('headerReference', 'footerReference')
	)) {
		const margin = part.relation(attributes.id)?.part;
		if (!margin || (attributes.type === 'even' && !evenPages) || (attributes.type === 'first' && !firstPages)) continue;
		const blocks = new Story(archive.part(margin), file, true).blocksIn(archive.xml(margin));
		file.writer.margin(name.replace('Reference', ''), blocks);
	}
}

export function readWord(part: Part, writer: Writer): void {
	const { archive } = part;
	const styles = new Styles(archive.xml(part.related('styles', 'styles.xml')));
	const numbering = new Numbering(archive.xml(part.related('numbering', 'numbering.xml')), styles, writer);
	/** For each kind of note, the marks of those that the text refers to, by id. */
	const marks = new Map(
		['footnote', 'endnote', 'comment'].map((kind) => [kind, new Map<string | undefined, string>()])
	);
	function refer(kind: string, id: string | undefined): string {
		const known = marks.get(kind)!;
		if (!known.has(id)) known.set(id, writer.noteMark(kind));
		return known.get(id)!;
	}
	const file: WordFile = { writer, styles, numbering, refer };

	const sections: Xml[] = [];
	function* elements(): Generator<Xml> {
		for (const element of archive.scan(part.name, BLOCKS)) {
			const section = element.child('pPr', 'sectPr') ?? element.child('body', 'sectPr');
			if (section) sections.push(section);
			yield element;
		}
	}
	for (const block of new Story(part, file).blocks(elements())) {
		writer.write([block]);
		if (writer.full) return;
	}

	for (const [kind, known] of marks) {
		const name = known.size > 0 ? part.related(`${kind}s`, `${kind}s.xml`) : undefined;
		if (!name) continue;
		const story = new Story(archive.part(name), file);
		for (const note of archive.scan(name, [kind])) {
			const mark = known.get(note.attributes.id);
			if (mark) writer.write(labelled(`${mark}:`, story.blocksIn(note)));
		}
	}
	writeMargins(part, sections, file);
}
