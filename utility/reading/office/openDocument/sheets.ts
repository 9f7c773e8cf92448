import { Grid, MAX_COLUMNS, MAX_ROWS } from '../grid.ts';
import type { Block } from '../types.ts';
import { labelled } from '../blocks.ts';
import type { Writer } from '../writer.ts';
import { integer, type Xml } from '../xml.ts';
import type { Content } from './content.ts';
import type { Styles } from './styles.ts';
import { valueText } from './values.ts';

const isHidden = ({ attributes }: Xml): boolean => (attributes.visibility ?? 'visible') !== 'visible';

/** One sheet of a workbook, which is given its rows in turn. */
export class Sheet {
	readonly #content: Content;
	readonly #styles: Styles;
	readonly #writer: Writer;
	readonly #grid: Grid;
	readonly #columnStyles: (string | undefined)[] = [];
	readonly #shapes: Xml[];
	#row = 0;

	constructor(table: Xml, content: Content, styles: Styles, writer: Writer) {
		this.#content = content;
		this.#styles = styles;
		this.#writer = writer;
		this.#grid = new Grid(writer);
		this.#shapes = table.child('shapes')?.children() ?? [];
		for (const column of table.find('table-column')) {
			for (
				let count = integer(column.attributes['number-columns-repeated'], 1);
				count > 0 && this.#columnStyles.length < MAX_COLUMNS;
				count--
			) {
				if (isHidden(column)) this.#grid.hiddenColumns.add(this.#columnStyles.length);
				this.#columnStyles.push(column.attributes['default-cell-style-name']);
			}
		}
	}

	add(row: Xml): void {
		const top = this.#row;
		this.#row = Math.min(MAX_ROWS, top + integer(row.attributes['number-rows-repeated'], 1, 1));
		const filled: [number, string][] = [];
		let left = 0;
		for (const cell of row.children()) {
			const {
				'number-columns-repeated': repeated,
				'number-rows-spanned': rows,
				'number-columns-spanned': columns,
			} = cell.attributes;
			const end = Math.min(MAX_COLUMNS, left + integer(repeated, 1, 1));
			const style =
				cell.attributes['style-name'] ?? row.attributes['default-cell-style-name'] ?? this.#columnStyles[left];
			const text = this.#text(cell, style);
			const [height, width] = [integer(rows, 1, 1, MAX_ROWS), integer(columns, 1, 1, MAX_COLUMNS)];
			if (height * width > 1) this.#grid.merges.push({ top, left, bottom: top + height - 1, right: left + width - 1 });
			for (; text && left < end; left++) filled.push([left, text]);
			left = end;
		}
		// A sheet ends with a million empty rows, written as one.
		for (let at = top; at < this.#row && filled.length > 0; at++) {
			if (isHidden(row)) this.#grid.hiddenRows.add(at);
			if (!filled.every(([column, text]) => this.#grid.set(at, column, text))) at = Math.max(at, this.#row - 2);
		}
	}

	/** @param number Its place in the workbook, from 1. */
	write(number: number): void {
		this.#grid.write(number);
		for (const shape of this.#shapes) {
			const isText = shape.name !== 'frame' || shape.child('text-box');
			const blocks =
				isText && shape.name !== 'control' ? this.#content.blocksIn(shape) : [...this.#content.blocks([shape])];
			this.#writer.write(isText ? labelled('Text box:', blocks) : blocks);
		}
	}

	#text(cell: Xml, style: string | undefined): string {
		const writer = this.#writer;
		const look = this.#styles.look('table-cell', style);
		const paragraphs: Xml[] = [];
		let comment = '';
		for (const child of cell.children()) {
			if (child.name === 'p' || child.name === 'h') paragraphs.push(child);
			else if (child.name === 'annotation') comment = writer.cell(this.#content.blocksIn(child), 'sheet');
			else this.#shapes.push(child);
		}
		const { formula, 'string-value': stored = '', 'value-type': type } = cell.attributes;
		const simple = paragraphs.length < 2 && !paragraphs[0]?.children().length;
		const blocks: Block[] = simple ? [] : [...this.#content.blocks(paragraphs, look)];
		const shown = simple
			? (paragraphs[0]?.text ?? stored)
			: blocks.flatMap((block) => ('spans' in block ? block.spans.map(({ text }) => text) : [])).join('');
		let value = valueText(cell, shown.trim());
		if (value !== undefined && !shown.trim() && paragraphs.length > 0 && value !== '0') {
			value = `(hidden) ${value}`;
			writer.note('hiddenMarked');
		} else if (formula && !type && paragraphs.length === 0) {
			value = formula.replace(/^\w+:/, '');
			writer.note('uncomputed');
		}
		const href = /^\w*:?=HYPERLINK\("([^"]*)"\s*[;)]/i.exec(formula ?? '')?.[1];
		const text =
			value !== undefined || simple
				? writer.plainCell({ ...look, text: value ?? shown, href })
				: writer.cell(blocks, 'sheet');
		return comment ? `${text} (comment: ${comment})`.trim() : text;
	}
}
