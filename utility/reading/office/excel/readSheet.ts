import type { Part } from '../archive.ts';
import { Drawings } from '../drawings.ts';
import { Grid, MAX_COLUMNS, MAX_ROWS, type Range } from '../grid.ts';
import { labelled } from '../blocks.ts';
import type { Writer } from '../writer.ts';
import { integer, isTrue, type Xml } from '../xml.ts';
import { cellText, plainText, richText, type RichText } from './cells.ts';
import type { Styles } from './styles.ts';

export interface Workbook {
	strings: readonly RichText[];
	styles: Styles;
	/** Whether it asks to be computed on opening, as do those from programs that compute nothing. */
	computeOnLoad: boolean;
	writer: Writer;
}

/** `B3` as a row and a column, from 0. */
function placeOf(reference = ''): [number, number] | undefined {
	const [, letters, digits] = /^\$?([A-Z]{1,3})\$?(\d+)$/i.exec(reference) ?? [];
	if (!letters) return undefined;
	let column = 0;
	for (const letter of letters) column = column * 26 + Number.parseInt(letter, 36) - 9;
	return [integer(digits, 1, 1) - 1, column - 1];
}

function rangeOf(reference = ''): Range | undefined {
	const [start, end = start] = reference.split(':').map((corner) => placeOf(corner));
	return start && end && { top: start[0], left: start[1], bottom: Math.min(end[0], MAX_ROWS), right: end[1] };
}

/** One worksheet, or a sheet that holds only a chart. */
export class SheetReader {
	readonly #part: Part;
	readonly #book: Workbook;
	readonly #writer: Writer;
	readonly #grid: Grid;
	#row = -1;
	#computeOnLoad: boolean;
	/** Formulas whose stored result is missing, or is the zero that stands in for one. */
	readonly #doubtful: { range: Range; formula: string; missing: boolean }[] = [];
	#hasResults = false;
	#hasDrawing = false;
	readonly #links: Xml[] = [];

	constructor(part: Part, book: Workbook) {
		this.#part = part;
		this.#book = book;
		this.#writer = book.writer;
		this.#grid = new Grid(book.writer);
		this.#computeOnLoad = book.computeOnLoad;
	}

	/** @param number Its place in the workbook, from 1. */
	write(number: number): void {
		const part = this.#part;
		for (const element of part.archive.scan(part.name, ['row', 'col', 'mergeCell', 'hyperlink'])) this.#read(element);
		this.#showFormulas();
		this.#addLinks();
		this.#addComments();
		this.#grid.write(number);
		const drawing = this.#hasDrawing ? part.related('drawing') : part.present('drawing');
		if (!drawing) return;
		// A chart's values are in the cells already.
		const drawings = new Drawings(part.archive.part(drawing), this.#writer, { chartValues: false });
		for (const shape of part.archive.scan(drawing, ['sp', 'pic', 'graphicFrame']))
			this.#writer.write(shape.name === 'sp' ? labelled('Text box:', drawings.shape(shape)) : drawings.shape(shape));
	}

	#read(element: Xml): void {
		const { name, attributes } = element;
		if (name === 'row') {
			// Controls and objects name the place of their corners with `row` and `col` too.
			if (element.parent?.name === 'sheetData') this.#readRow(element);
		} else if (name === 'hyperlink') this.#links.push(element);
		else if (name === 'mergeCell') {
			const range = rangeOf(attributes.ref);
			if (range) this.#grid.merges.push(range);
		} else if (name === 'col') {
			if (!isTrue(attributes.hidden) && Number(attributes.width) !== 0) return;
			const last = integer(attributes.max, 0, 0, MAX_COLUMNS);
			for (let column = integer(attributes.min, 1); column <= last; column++) this.#grid.hiddenColumns.add(column - 1);
		} else {
			this.#computeOnLoad ||= isTrue(element.child('sheetCalcPr')?.attributes.fullCalcOnLoad);
			this.#hasDrawing = Boolean(element.child('drawing'));
			this.#noteObjects(element);
			if (element.find('cfRule').some((rule) => this.#book.styles.changesText(integer(rule.attributes.dxfId, -1))))
				this.#writer.note('conditionalFormat');
		}
	}

	#noteObjects(sheet: Xml): void {
		// Older files have their check boxes and text boxes only in a VML part, which is often not well formed.
		const legacy = this.#part.present('vmlDrawing');
		const drawn =
			legacy &&
			this.#part.archive
				.bytes(legacy)
				.toString('latin1')
				.match(/ObjectType="(?!Note")/g);
		const count = Math.max(sheet.find('oleObject', 'control').length, drawn ? drawn.length : 0);
		if (count > 0) this.#writer.note('object', count);
	}

	#readRow(element: Xml): void {
		const { r, hidden, ht, customHeight } = element.attributes;
		const cells = element.children('c');
		// References are optional: without one, a row or a cell follows the last.
		const row = (this.#row = r ? integer(r, 1, 1) - 1 : (placeOf(cells[0]?.attributes.r)?.[0] ?? this.#row + 1));
		if (isTrue(hidden) || (isTrue(customHeight) && Number(ht) === 0)) this.#grid.hiddenRows.add(row);
		const { styles, strings } = this.#book;
		if (this.#grid.overflowed) {
			// The rest is only counted, since the links and merges of earlier rows come after it.
			if (cells.some((cell) => cell.content.length > 0)) this.#grid.set(row, 0, '…');
			return;
		}
		let column = -1;
		for (const cell of cells) {
			column = placeOf(cell.attributes.r)?.[1] ?? column + 1;
			const text = cellText(cell, styles.get(integer(cell.attributes.s, 0)), strings, this.#writer);
			const formula = cell.child('f');
			if (!this.#grid.set(row, column, text) || !formula) continue;
			const stored = cell.child('v')?.text ?? cell.child('is')?.text;
			const missing = stored === undefined || (stored.trim() === '' && cell.attributes.t !== 'str');
			if (missing || (Number(stored) === 0 && cell.attributes.t !== 's')) {
				const own = { top: row, left: column, bottom: row, right: column };
				const range = (formula.attributes.t === 'array' && rangeOf(formula.attributes.ref)) || own;
				this.#doubtful.push({ range, formula: formula.text, missing });
				if (missing) this.#grid.set(row, column, '=');
			} else this.#hasResults = true;
		}
	}

	#showFormulas(): void {
		if (this.#computeOnLoad && this.#hasResults) this.#writer.note('staleResult');
		for (const { range, formula, missing } of this.#doubtful) {
			const emptyResult = this.#hasResults && this.#grid.get(range.top, range.left) === '';
			if (!missing && (!this.#computeOnLoad || emptyResult)) continue;
			// A cell that shares another's formula does not hold it.
			for (const [row, column] of this.#grid.within(range)) this.#grid.set(row, column, '=…');
			this.#grid.set(range.top, range.left, this.#writer.plainCell({ text: `=${formula || '…'}` }));
			this.#writer.note('uncomputed');
		}
	}

	#addLinks(): void {
		for (const { attributes } of this.#links) {
			const range = rangeOf(attributes.ref);
			const target = this.#part.relation(attributes.id)?.target;
			if (!range || !target) continue;
			const href = attributes.location ? `${target}#${attributes.location}` : target;
			for (const [row, column] of this.#grid.within(range)) {
				const text = this.#grid.get(row, column);
				const mark = text && this.#writer.link(href, text);
				if (mark) this.#grid.set(row, column, mark.opener + text.replace(/[[\]]/g, '\\$&') + mark.closer);
			}
		}
	}

	#addComments(): void {
		const part = this.#part;
		const threaded = new Set<string | undefined>();
		// A thread is stored again as a comment, behind a notice for older versions.
		for (const name of ['threadedComment', 'comment']) {
			for (const comment of part.archive.scan(part.related(name === 'comment' ? 'comments' : name), [name])) {
				const { ref } = comment.attributes;
				const place = placeOf(ref);
				const content = comment.child('text');
				if (!place || !content || (name === 'comment' && threaded.has(ref))) continue;
				if (name !== 'comment') threaded.add(ref);
				const text = this.#writer.plainCell({ text: name === 'comment' ? plainText(richText(content)) : content.text });
				if (text) this.#grid.append(...place, `(comment: ${text})`);
			}
		}
	}
}
