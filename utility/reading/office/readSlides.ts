import type { Part } from './archive.ts';
import { Drawings } from './drawings.ts';
import type { Block } from './types.ts';
import { labelled, plain } from './blocks.ts';
import type { Writer } from './writer.ts';
import { isTrue, type Xml } from './xml.ts';

/** A slide, or the layout or the master that lies behind it. */
interface Layer {
	part: Part;
	root: Xml;
	shapes: Xml[];
}

const placeholderOf = (shape: Xml): Xml['attributes'] | undefined =>
	shape.children()[0]?.child('nvPr', 'ph')?.attributes;

/** The kind of placeholder on the master from which a shape takes its style. */
function roleOf(shape: Xml): string | undefined {
	const placeholder = placeholderOf(shape);
	const type = placeholder && (placeholder.type ?? 'body');
	return type === 'ctrTitle' ? 'title' : type === 'subTitle' || type === 'obj' ? 'body' : type;
}

function layerOf(part: Part): Layer {
	const root = part.archive.xml(part.name);
	return { part, root, shapes: root.find('sp', 'cxnSp', 'pic', 'graphicFrame') };
}

function inheritedStyles(shape: Xml, layout: Layer | undefined, master: Layer | undefined): Xml[] {
	const role = roleOf(shape);
	if (!role) return [];
	const index = placeholderOf(shape)?.idx;
	const sameRole = (other: Xml): boolean => roleOf(other) === role;
	const onLayout =
		layout?.shapes.find((other) => index && placeholderOf(other)?.idx === index) ?? layout?.shapes.find(sameRole);
	return [
		...[onLayout, master?.shapes.find(sameRole)].map((other) => other?.child('txBody', 'lstStyle')),
		master?.root.child('txStyles', `${role}Style`),
	].filter((style) => style !== undefined);
}

export function readSlides(presentation: Part, writer: Writer): void {
	const { archive } = presentation;
	const layers = new Map<string, Layer>();
	const written = new Set<Layer>();

	function behind(layer: Layer | undefined, type: string): Layer | undefined {
		const name = layer?.part.related(type);
		if (name && !layers.has(name)) layers.set(name, layerOf(archive.part(name)));
		return name ? layers.get(name) : undefined;
	}

	function blocksOf({ part }: Layer, shapes: Xml[], inherited?: (shape: Xml) => Xml[]): Block[] {
		const drawings = new Drawings(part, writer, { chartValues: true, inherited });
		return shapes.flatMap((shape) => drawings.shape(shape));
	}

	for (const [index, { attributes }] of (
		archive.xml(presentation.name).child('sldIdLst')?.children() ?? []
	).entries()) {
		const name = presentation.relation(attributes.id)?.part;
		if (!name) {
			writer.note('damagedPart');
			continue;
		}
		const slide = layerOf(archive.part(name));
		if (!writer.section(`Slide ${index + 1}`, !isTrue(slide.root.attributes.show ?? '1'))) return;
		const layout = behind(slide, 'slideLayout');
		const master = behind(layout, 'slideMaster');
		const inherited = (shape: Xml): Xml[] => inheritedStyles(shape, layout, master);
		const titles = slide.shapes.filter((shape) => roleOf(shape) === 'title');
		writer.write(blocksOf(slide, titles, inherited).map((block) => ({ ...block, heading: 3 })));
		writer.write(
			blocksOf(
				slide,
				slide.shapes.filter((shape) => roleOf(shape) !== 'title'),
				inherited
			)
		);

		// Words such as "Draft" show through on every slide of a layout, and are given with the first.
		for (const [front, back] of [
			[slide, layout],
			[layout, master],
		]) {
			if (!back || !isTrue(front?.root.attributes.showMasterSp ?? '1')) break;
			const shapes = back.shapes.filter((shape) => shape.name === 'sp' && !placeholderOf(shape));
			if (!written.has(back)) writer.write(labelled('Background:', blocksOf(back, shapes)));
			written.add(back);
		}

		const notes = behind(slide, 'notesSlide');
		if (notes)
			writer.write(
				labelled(
					'Speaker notes:',
					blocksOf(
						notes,
						notes.shapes.filter((shape) => roleOf(shape) === 'body')
					)
				)
			);
		for (const text of archive.xml(slide.part.related('comments')).find('text', 'p'))
			writer.write(labelled('Comment:', [plain(text.text)]));
	}
}
