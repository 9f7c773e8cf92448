import { decodeText } from '../../decodeText.ts';
import { convertHtml } from '../../html/convertHtml.ts';
import type { Part } from '../archive.ts';
import { Drawings } from '../drawings.ts';
import { officeMath } from '../equations.ts';
import { FROM_ABOVE, FROM_LEFT, MAX_TABLE_COLUMNS, TableRows, type Slot } from '../merges.ts';
import type { Block, Look, Span } from '../types.ts';
import { plain } from '../blocks.ts';
import type { Writer } from '../writer.ts';
import { integer, isTrue, type Xml } from '../xml.ts';
import { drawnField, isPageNumber, linkOf, type Field } from './fields.ts';
import type { Numbering } from './numbering.ts';
import type { Styles } from './styles.ts';

export interface WordFile {
	writer: Writer;
	styles: Styles;
	numbering: Numbering;
	/** Gives the mark of a footnote, an endnote or a comment, and has it written at the end. */
	refer(kind: string, id: string | undefined): string;
}

/** A paragraph that is being read. */
interface Line {
	style: string | undefined;
	spans: Span[];
	/** Text boxes and charts, which follow the paragraph that they are anchored in. */
	floating: Block[];
}

export const BLOCKS = ['p', 'tr', 'altChunk'];
const CHARACTERS = new Map(Object.entries({ tab: ' ', ptab: ' ', br: '\n', cr: '\n', noBreakHyphen: '-' }));

const isPlaceholder = (element: Xml): boolean => Boolean(element.child('sdtPr')?.flag('showingPlcHdr'));

/** Reads one flow of text: the body, a header, or the notes. */
export class Story {
	readonly #part: Part;
	readonly #file: WordFile;
	readonly #writer: Writer;
	readonly #drawings: Drawings;
	readonly #inMargin: boolean;
	/** Those that are open. One can run over many paragraphs. */
	readonly #fields: Field[] = [];

	constructor(part: Part, file: WordFile, inMargin = false) {
		this.#part = part;
		this.#file = file;
		this.#writer = file.writer;
		this.#drawings = new Drawings(part, file.writer, { chartValues: true });
		this.#inMargin = inMargin;
	}

	blocksIn(container: Xml): Block[] {
		return [...this.blocks(container.find(...BLOCKS))];
	}

	/** @param elements Paragraphs and rows, so that a long table need not be in memory as XML. */
	*blocks(elements: Iterable<Xml>): Generator<Block> {
		let table: { element: Xml | undefined; rows: TableRows } | undefined;
		let carried: Span[] = [];
		for (const element of elements) {
			const above = element.ancestors();
			const owner = element.name === 'tr' ? above.find(({ name }) => name === 'tbl') : undefined;
			if (table && table.element !== owner) yield table.rows.finish();
			if (table?.element !== owner) table = owner && { element: owner, rows: new TableRows() };
			if (table) this.#row(element, table.rows);
			else if (element.name === 'altChunk') yield this.#embedded(element);
			if (element.name !== 'p') continue;

			const { styles, numbering } = this.#file;
			const line: Line = { style: styles.styleOf(element), spans: carried, floating: [] };
			this.#inline(element, line, { placeholder: above.some(isPlaceholder) });
			for (const field of this.#fields) field.ranOn = true;
			// A paragraph whose own mark is deleted or hidden runs on into the next, and has no number.
			const mark = element.child('pPr', 'rPr');
			const unseen = styles.look(mark, line.style).hidden && line.spans.every(({ hidden }) => hidden);
			carried = (mark?.child('del') ?? mark?.child('moveFrom') ?? unseen) ? line.spans : [];
			if (carried !== line.spans)
				yield { spans: line.spans, heading: styles.headingOf(element), ...numbering.next(element) };
			yield* line.floating;
		}
		if (table) yield table.rows.finish();
		if (carried.length > 0) yield { spans: carried };
	}

	#row(row: Xml, rows: TableRows): void {
		const properties = row.child('trPr');
		if (properties?.child('del')) return this.#writer.note('trackedChange');
		if (properties?.flag('hidden')) return this.#writer.note('hiddenText');
		const slots: Slot[] = Array(integer(properties?.value('gridBefore'), 0, 0, MAX_TABLE_COLUMNS)).fill('');
		for (const cell of row.find('tc')) {
			const settings = cell.child('tcPr');
			const continues = (name: string): boolean =>
				Boolean(settings?.child(name)) && settings?.value(name) !== 'restart';
			const text = this.#writer.cell(this.blocksIn(cell));
			slots.push(continues('vMerge') ? FROM_ABOVE : continues('hMerge') ? FROM_LEFT : text);
			for (let span = integer(settings?.value('gridSpan'), 1, 1, MAX_TABLE_COLUMNS); span > 1; span--)
				slots.push(FROM_LEFT);
		}
		rows.add(slots);
	}

	/** A file within the file, which Word takes in on opening. */
	#embedded({ attributes }: Xml): Block {
		const name = this.#part.relation(attributes.id)?.part ?? '';
		if (!/\.(?:x?html?|txt)$/i.test(name)) {
			this.#writer.note('object');
			return plain('');
		}
		const bytes = this.#part.archive.bytes(name);
		const text = decodeText(bytes, { essence: /txt$/i.test(name) ? 'text/plain' : 'text/html', charset: undefined });
		if (/txt$/i.test(name)) return plain(text);
		const { format, url } = this.#writer;
		const { body, links = [], lossy } = convertHtml({ html: text, format, url });
		for (const link of links) this.#writer.link(link.href, link.text);
		if (lossy) this.#writer.note('damagedPart');
		return { written: body };
	}

	#add(line: Line, span: Span): void {
		const fields = this.#fields;
		const inCode = fields.findLast(({ separated }) => !separated);
		// The result of a field within another's code is part of that code. One that never ends must not take all the text.
		if (inCode && !(inCode.ranOn && inCode === fields.at(-1))) return void (inCode.code += span.text);
		for (const field of fields) field.hasResult = true;
		if (this.#inMargin && fields.some(isPageNumber)) return;
		span.href ??= fields.map(linkOf).findLast(Boolean);
		line.spans.push(span);
	}

	#endField(line: Line, look: Look): void {
		const field = this.#fields.pop();
		const seen = field && this.#fields.every(({ separated }) => separated);
		const drawn = seen && (!field.hasResult || field.form?.child('checkBox')) && drawnField(field, this.#writer);
		if (drawn) this.#add(line, { ...look, ...drawn });
	}

	#inline(parent: Xml, line: Line, look: Look): void {
		for (const element of parent.children()) {
			const { name, attributes } = element;
			const add = (span: Span): void => this.#add(line, { ...look, ...span });
			const field = this.#fields.at(-1);
			if (name.endsWith('Pr')) continue;
			switch (name) {
				case 'r':
					this.#inline(element, line, {
						...this.#file.styles.look(element.child('rPr'), line.style),
						href: look.href,
						placeholder: look.placeholder,
					});
					break;
				case 't':
					add({ text: element.text.replace(/[\r\n]/g, ' ') });
					break;
				case 'sym':
				case 'symEx':
					add({
						text: String.fromCodePoint(Math.min(Number.parseInt(attributes.char ?? '', 16) >>> 0 || 0xfffd, 0x10ffff)),
						font: attributes.font,
					});
					break;
				case 'del':
				case 'moveFrom':
					this.#writer.note('trackedChange');
					break;
				case 'oMath':
				case 'oMathPara':
					add(officeMath(element));
					break;
				case 'ruby':
					for (const base of element.children('rubyBase')) this.#inline(base, line, look);
					add({
						text: `(${
							element
								.child('rt')
								?.find('t')
								.map(({ text }) => text)
								.join('') ?? ''
						})`,
					});
					break;
				case 'hyperlink': {
					const target = this.#part.relation(attributes.id)?.target;
					this.#inline(element, line, {
						...look,
						href: target && attributes.anchor ? `${target}#${attributes.anchor}` : target,
					});
					break;
				}
				case 'fldSimple':
					this.#fields.push({ code: attributes.instr ?? '', separated: true, hasResult: false });
					this.#inline(element, line, look);
					this.#endField(line, look);
					break;
				case 'fldChar':
					if (attributes.fldCharType === 'begin')
						this.#fields.push({ code: '', form: element.child('ffData'), separated: false, hasResult: false });
					else if (attributes.fldCharType === 'end') this.#endField(line, look);
					else if (field) field.separated = true;
					break;
				case 'instrText':
					if (field && !field.separated) field.code += element.text;
					else if (field) add({ text: element.text });
					break;
				case 'footnoteReference':
				case 'endnoteReference':
				case 'commentReference':
					if (!look.hidden || name === 'commentReference')
						this.#add(line, { text: this.#file.refer(name.replace('Reference', ''), attributes.id), verbatim: true });
					break;
				case 'drawing':
				case 'pict':
				case 'object':
					if (!look.hidden) this.#drawing(element, line, add);
					break;
				default:
					if (name === 'ins') this.#writer.note('trackedChange');
					if (CHARACTERS.has(name)) add({ text: CHARACTERS.get(name)! });
					else this.#inline(element, line, isPlaceholder(element) ? { ...look, placeholder: true } : look);
			}
		}
	}

	#drawing(drawing: Xml, line: Line, add: (span: Span) => void): void {
		const about = drawing.find('docPr')[0];
		if (isTrue(about?.attributes.hidden)) return;
		if (drawing.name === 'object') return this.#writer.note('object');
		for (const item of drawing.find('txbxContent', 'pic', 'imagedata', 'textpath', 'chart', 'relIds')) {
			if (item.name === 'txbxContent')
				line.floating = line.floating.concat(new Story(this.#part, this.#file, this.#inMargin).blocksIn(item));
			else if (item.name === 'textpath') line.floating.push(plain(item.attributes.string ?? ''));
			else if (item.name === 'chart' || item.name === 'relIds')
				line.floating.push(...this.#drawings.graphic(item.parent));
			else add(this.#drawings.picture(about));
		}
	}
}
