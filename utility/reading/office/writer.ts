import type { Element } from '../html/elements.ts';
import { budgetFor, MAX_LABEL_LENGTH, MAX_LINKS } from '../html/limits.ts';
import type { Mark } from '../html/lineWriter.ts';
import { destination, escapeText } from '../html/markdownSyntax.ts';
import { createUrlResolver, type UrlResolver } from '../html/urlResolver.ts';
import { tidy } from '../html/whitespace.ts';
import { MAX_DOCUMENT_CHARS } from '../process/limits.ts';
import type { Format } from '../types.ts';
import { labelled } from './blocks.ts';
import { numeral } from './numerals.ts';
import { linesOf, type Place } from './spans.ts';
import type { Block, Cut, Gap, OfficeText, Paragraph, Span } from './types.ts';

const LINK: Element = { name: 'a', kind: 'link', block: false };

/** Writes the text of a file of any format, and counts what it lacks. */
export class Writer {
	readonly markdown: boolean;
	readonly format: Format;
	readonly url: string;
	/** True once something had no room. */
	full = false;
	cut?: Cut;
	readonly #pieces: string[] = [];
	#room = MAX_DOCUMENT_CHARS;
	#inList = false;
	readonly #droppedSheets: string[] = [];
	readonly #gaps: OfficeText['gaps'] = {};
	readonly #notes = new Map<string, number>();
	readonly #margins = new Set<string>();
	readonly #links = new Map<string, string>();
	readonly #budget = budgetFor(MAX_DOCUMENT_CHARS);
	readonly #resolve: UrlResolver;

	constructor(format: Format, url: string) {
		this.markdown = format !== 'text';
		this.format = format;
		this.url = url;
		this.#resolve = createUrlResolver(url, undefined, this.#budget);
	}

	get room(): number {
		return this.#room;
	}

	get empty(): boolean {
		return this.#pieces.length === 0;
	}

	note(gap: Gap, count = 1): void {
		this.#gaps[gap] = (this.#gaps[gap] ?? 0) + count;
	}

	numeral(number: number, style: string): string {
		const text = numeral(number, style);
		if (text === undefined) this.note('unknownNumbering');
		return text ?? String(number);
	}

	/** The mark of the next footnote, endnote or comment. Each kind counts by itself, as on the page. */
	noteMark(kind: string): string {
		const number = (this.#notes.get(kind) ?? 0) + 1;
		this.#notes.set(kind, number);
		return `[^${kind === 'comment' ? 'comment' : ''}${kind === 'endnote' ? this.numeral(number, 'lowerRoman') : number}]`;
	}

	/** Records a link, and gives its marks if the format shows them. One to a place in the file is no link. */
	link(href: string | undefined, text: string): Mark | undefined {
		const url = href && !href.startsWith('#') ? this.#resolve({ ...LINK, url: href }) : undefined;
		if (url === undefined) return undefined;
		if (this.format === 'links' && !this.#links.get(url)) {
			if (this.#links.size >= MAX_LINKS) this.#budget.lossy = true;
			else this.#links.set(url, text.length > MAX_LABEL_LENGTH ? '' : tidy(text));
		}
		return this.markdown ? { opener: '[', closer: `](${destination(url)})` } : undefined;
	}

	/** Blocks as the one line of a cell. An inner table gives a line for each row. */
	cell(blocks: readonly Block[], place: Place = 'cell'): string {
		const lines = blocks.flatMap((block) => {
			if ('rows' in block) return block.rows.filter(isFilled).map((row) => row.join('; '));
			if ('written' in block)
				return block.written
					.replace(/(?<!\\)\|/g, this.markdown ? '\\|' : '|')
					.replaceAll('\t', '; ')
					.split(/\n+/);
			return this.#marked(block, place).map((line) => (place === 'sheet' ? this.#escapePipes(line) : line));
		});
		return lines.join(this.markdown ? '<br>' : ' ');
	}

	/** A cell of a sheet that is all in one look. Most need no work, and a sheet has very many. */
	plainCell(span: Span): string {
		const plain = !span.strike && !span.font && !span.href && !/[|\uf020-\uf0ff]|[^\S ]/.test(span.text);
		return plain ? span.text.trim() : this.cell([{ spans: [span] }], 'sheet');
	}

	write(blocks: readonly Block[]): void {
		for (const block of blocks) {
			if ('rows' in block) this.table(block.rows.filter(isFilled));
			else if ('written' in block) this.#prose(block.written);
			else this.#paragraph(block);
		}
	}

	/** The heading of a sheet or a slide, in every format. */
	section(name: string, hidden: boolean): boolean {
		if (hidden) this.note('hiddenMarked');
		return this.#add(`## ${tidy(name)}${hidden ? ' (hidden)' : ''}`, '\n\n');
	}

	/** A page's header or footer, unless it has no words or is there already. */
	margin(kind: string, blocks: readonly Block[]): void {
		const text = this.cell(blocks);
		if (/[\p{L}\p{N}]/u.test(text) && !this.#margins.has(text)) this.write(labelled(`Page ${kind}:`, blocks));
		this.#margins.add(text);
	}

	/** Starts a sheet, or else records that it had no room. */
	sheet(name: string, hidden: boolean): boolean {
		if (!this.section(name, hidden)) this.#droppedSheets.push(name);
		return !this.full;
	}

	/** Gives the number of rows that had room. None is cut, since a part of a number is another number. */
	table(rows: Iterable<string[]>, width?: number): number {
		width ??= [...rows].reduce((most, row) => Math.max(most, row.length), 0);
		let count = 0;
		for (const row of rows) {
			const cells = Array.from({ length: width }, (_, column) => row[column] ?? '');
			let line = this.markdown ? `| ${cells.join(' | ')} |` : cells.join('\t');
			if (count === 0 && this.markdown) line += `\n|${' --- |'.repeat(width)}`;
			if (!this.#add(line, count === 0 ? '\n\n' : '\n')) break;
			count++;
		}
		return count;
	}

	finish(): OfficeText {
		const text = {
			gaps: this.#gaps,
			cut: this.cut,
			droppedSheets: this.#droppedSheets,
			lossy: this.full || this.#budget.lossy,
		};
		if (this.format !== 'links') return { ...text, body: this.#pieces.join('') };
		return { ...text, body: '', links: [...this.#links].map(([href, text]) => ({ text, href })) };
	}

	#escapePipes(text: string): string {
		return this.markdown ? text.replaceAll('|', '\\|') : text;
	}

	#marked({ spans, marker, heading }: Paragraph, place: Place): string[] {
		const lines = linesOf(heading ? spans.map((span) => ({ ...span, bold: false })) : spans, place, this);
		if (!marker || (marker === '-' && (heading || lines.length === 0))) return lines;
		const label = tidy(this.markdown ? escapeText(marker).replaceAll('|', '\\|') : marker);
		return [`${label} ${lines[0] ?? ''}`.trim(), ...lines.slice(1)].filter(Boolean);
	}

	#paragraph(paragraph: Paragraph): void {
		const { heading, marker, level = 0 } = paragraph;
		const lines = this.#marked(paragraph, 'paragraph');
		if (lines.length === 0) return;
		if (heading) return this.#prose((this.markdown ? `${'#'.repeat(Math.min(heading, 6))} ` : '') + lines.join(' '));
		if (!marker) return this.#prose(lines.join('\n'));
		const indent = '   '.repeat(level);
		this.#prose(indent + lines.join(`\n${indent}   `), this.#inList ? '\n' : '\n\n');
		this.#inList = true;
	}

	#prose(text: string, gap = '\n\n'): void {
		if (text === '' || this.full || this.#add(text, gap)) return;
		// Or a file that is one endless paragraph would give nothing.
		const end = text.lastIndexOf(' ', this.#room - gap.length);
		if (end > 0) this.#pieces.push((this.#pieces.length > 0 ? gap : '') + text.slice(0, end));
	}

	#add(text: string, gap: string): boolean {
		const piece = this.#pieces.length > 0 ? gap + text : text;
		this.#inList = false;
		this.full ||= piece.length > this.#room;
		if (this.full) return false;
		this.#room -= piece.length;
		this.#pieces.push(piece);
		return true;
	}
}

const isFilled = (row: readonly string[]): boolean => row.some(Boolean);
