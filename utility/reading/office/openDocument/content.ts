import type { Archive } from '../archive.ts';
import { mathMl } from '../equations.ts';
import { FROM_ABOVE, FROM_LEFT, MAX_TABLE_COLUMNS, TableRows, type Slot } from '../merges.ts';
import type { Block, Look, Span } from '../types.ts';
import { labelled, plain } from '../blocks.ts';
import type { Writer } from '../writer.ts';
import { integer, isTrue, type Xml } from '../xml.ts';
import { Lists } from './lists.ts';
import type { Styles } from './styles.ts';

/** What stands in a flow of text. All else, such as a list or a section, only wraps these. */
export const BLOCKS = ['p', 'h', 'table-row', 'frame', 'annotation', 'notes', 'tracked-changes', 'control'];
const CHARACTERS = new Map(Object.entries({ s: ' ', tab: ' ', 'line-break': '\n' }));
const NOT_SHOWN = new Set(['number', 'script', 'page-number', 'page-count', 'binary-data']);
/** A table in a text has no use for more. */
const MAX_REPEATED_ROWS = 1024;

interface Line {
	spans: Span[];
	/** Frames and shapes, which follow the paragraph that they are anchored in. */
	floating: Block[];
}

/** Reads text, which is written alike in documents, cells and slides. */
export class Content {
	/** Footnotes, endnotes and comments, for the end of the text. */
	readonly notes: Block[] = [];
	readonly #archive: Archive;
	readonly #styles: Styles;
	readonly #writer: Writer;
	readonly #lists: Lists;

	constructor(archive: Archive, styles: Styles, writer: Writer) {
		this.#archive = archive;
		this.#styles = styles;
		this.#writer = writer;
		this.#lists = new Lists(styles, writer);
	}

	blocksIn(container: Xml, look: Look = {}): Block[] {
		return [...this.blocks(container.find(...BLOCKS), look)];
	}

	/** @param elements Paragraphs and rows, so that a long table need not be in memory as XML. */
	*blocks(elements: Iterable<Xml>, look: Look = {}): Generator<Block> {
		let table: { element: Xml | undefined; rows: TableRows } | undefined;
		for (const element of elements) {
			const { name } = element;
			const above = element.ancestors();
			const owner = name === 'table-row' ? above.find((each) => each.name === 'table') : undefined;
			if (table && table.element !== owner) yield table.rows.finish();
			if (table?.element !== owner) table = owner && { element: owner, rows: new TableRows() };
			if (above.some(isHiddenSection) || element.find('hidden-paragraph').some(isHidden))
				this.#writer.note('hiddenText');
			else if (table) this.#row(element, table.rows);
			else if (name === 'p' || name === 'h') yield* this.#paragraph(element, look);
			else if (name === 'frame') yield* this.#frame(element);
			else if (name === 'annotation') yield* labelled('Comment:', this.blocksIn(element));
			else if (name === 'notes') yield* labelled('Speaker notes:', this.blocksIn(element));
			else if (name === 'control') this.#writer.note('object');
			else if (name === 'tracked-changes' && element.child('changed-region')) this.#writer.note('trackedChange');
		}
		if (table) yield table.rows.finish();
	}

	#paragraph(paragraph: Xml, outer: Look): Block[] {
		const { 'style-name': style, 'outline-level': level } = paragraph.attributes;
		const line: Line = { spans: [], floating: [] };
		const look = { ...outer, ...this.#styles.look('paragraph', style) };
		this.#inline(paragraph, line, look);
		const isTitle = this.#styles.chain('paragraph', style).some(({ attributes }) => attributes.name === 'Title');
		const heading = paragraph.name === 'h' ? integer(level, 1, 1) : isTitle ? 1 : undefined;
		return [{ spans: line.spans, heading, ...(look.hidden ? {} : this.#lists.next(paragraph)) }, ...line.floating];
	}

	#row(row: Xml, rows: TableRows): void {
		const slots: Slot[] = [];
		let spanned = 0;
		for (const cell of row.children()) {
			const { 'number-columns-repeated': repeated, 'number-columns-spanned': columns, value = '' } = cell.attributes;
			if (!cell.name.endsWith('table-cell')) continue;
			const text =
				cell.name === 'table-cell'
					? this.#writer.cell(this.blocksIn(cell)) || this.#writer.plainCell({ text: value })
					: undefined;
			if (text !== undefined) spanned = integer(columns, 1);
			for (let count = integer(repeated, 1); count > 0 && slots.length < MAX_TABLE_COLUMNS; count--, spanned--)
				slots.push(text ?? (spanned > 0 ? FROM_LEFT : FROM_ABOVE));
		}
		for (let count = integer(row.attributes['number-rows-repeated'], 1, 1, MAX_REPEATED_ROWS); count > 0; count--)
			rows.add(slots);
	}

	/** A frame holds one thing, and perhaps a picture of it. */
	#frame(frame: Xml): Block[] {
		if (isTrue(frame.attributes.placeholder)) return [];
		const held = frame.children().find(({ name }) => /^(?:text-box|table|object|object-ole|plugin|image)$/.test(name));
		if (held?.name === 'text-box' || held?.name === 'table') {
			const blocks = this.blocksIn(held);
			return frame.attributes.class === 'title' ? blocks.map((block) => ({ ...block, heading: 3 })) : blocks;
		}
		if (held?.name === 'image') {
			this.#writer.note('image');
			return [plain((frame.child('desc') ?? frame.child('title'))?.text ?? '')];
		}
		const object = held?.attributes.href ? this.#archive.optional(`${held.attributes.href}/content.xml`) : held;
		const math = object?.name === 'math' ? object : object?.child('math');
		if (math) return [{ spans: [mathMl(math)] }];
		const chart = object?.child('body', 'chart', 'chart');
		if (!chart) {
			if (held) this.#writer.note('object');
			return [];
		}
		const titles = chart.find('title', 'subtitle').map(({ text }) => text.trim());
		// In a workbook, a chart's values are in the cells already.
		const values = frame.ancestors().some(({ name }) => name === 'spreadsheet') ? undefined : chart.child('table');
		if (!values) this.#writer.note('chart');
		return [
			plain(titles.length > 0 ? `Chart: ${titles.join('; ')}` : 'Chart'),
			...(values ? this.blocksIn(values) : []),
		];
	}

	#inline(parent: Xml, line: Line, look: Look): void {
		for (const item of parent.content) {
			const add = (text: string): void => void line.spans.push({ ...look, text });
			if (typeof item === 'string') {
				add(item.replace(/[\r\n]/g, ' '));
				continue;
			}
			const { name, attributes } = item;
			if (CHARACTERS.has(name)) add(CHARACTERS.get(name)!);
			else if (name === 'note' || name === 'annotation') {
				if (look.hidden) continue;
				const mark = this.#writer.noteMark(name === 'note' ? (attributes['note-class'] ?? 'footnote') : 'comment');
				line.spans.push({ text: mark, verbatim: true });
				this.notes.push(...labelled(`${mark}:`, this.blocksIn(item)));
			} else if (name === 'ruby-text') add(`(${item.text})`);
			else if (name === 'hidden-text')
				line.spans.push({ ...look, text: item.text || (attributes['string-value'] ?? ''), hidden: isHidden(item) });
			else if (name === 'fieldmark' || name === 'fieldmark-start') line.spans.push(formField(item));
			else if (BLOCKS.includes(name) || 'anchor-type' in attributes) {
				const blocks = BLOCKS.includes(name) ? [...this.blocks([item])] : this.blocksIn(item);
				const [only] = blocks;
				// A formula is part of its sentence.
				if (blocks.length === 1 && only && 'spans' in only && only.spans[0]?.verbatim) line.spans.push(...only.spans);
				else line.floating = line.floating.concat(blocks);
			} else if (!NOT_SHOWN.has(name) && attributes.display !== 'none') {
				const own = { ...look, ...this.#styles.look('text', attributes['style-name']) };
				if (name === 'a') own.href = attributes.href;
				if (name === 'placeholder' || isTrue(attributes['showing-place-holder'])) own.placeholder = true;
				this.#inline(item, line, own);
			}
		}
	}
}

const isHidden = ({ attributes }: Xml): boolean => isTrue(attributes['is-hidden']);
const isHiddenSection = (element: Xml): boolean =>
	element.name === 'section' && (element.attributes.display === 'none' || isHidden(element));

/** A check box or a list that came from Word. */
function formField(field: Xml): Span {
	const values = (name: string): (string | undefined)[] =>
		field
			.children('param')
			.filter(({ attributes }) => attributes.name === name)
			.map(({ attributes }) => attributes.value);
	if (field.attributes.type?.endsWith('FORMCHECKBOX'))
		return { text: isTrue(values('Checkbox_Checked')[0]) ? '[x]' : '[ ]', verbatim: true };
	return { text: values('Dropdown_ListEntry')[integer(values('Dropdown_Selected')[0], 0)] ?? '' };
}
