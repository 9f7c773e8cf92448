import { BlockWriter } from './blockWriter.ts';
import { CodeBlock } from './codeBlock.ts';
import type { Element, Part } from './elements.ts';
import { InlineWriter } from './inlineWriter.ts';
import type { Budget } from './limits.ts';
import { Output } from './output.ts';
import { isRaised, marksAround } from './superscripts.ts';
import { holdsData, TableWriter } from './tableWriter.ts';
import type { UrlResolver } from './urlResolver.ts';
import { walk, type Visitor } from './walk.ts';

const ONLY_BOXES = /^(?:\[[x ]\] ?){1,50}$/;

/** Text is markdown's layout without its syntax, so one writer makes both. */
export function writeProse(parts: readonly Part[], markdown: boolean, resolve: UrlResolver, budget: Budget): string {
	const output = new Output(budget);
	const writer = new ProseWriter(parts, markdown, new InlineWriter(markdown, resolve), new BlockWriter(output), budget);
	walk(parts, writer);
	writer.endLine();
	return output.finish();
}

class ProseWriter implements Visitor {
	readonly #parts: readonly Part[];
	readonly #markdown: boolean;
	readonly #inline: InlineWriter;
	readonly #blocks: BlockWriter;
	readonly #budget: Budget;
	#code?: CodeBlock;
	#table?: TableWriter;
	/** How many blocks are open in the current cell of `#table`, the cell included. */
	#cellDepth = 0;
	/** For each open heading, what starts its line. */
	readonly #headings: string[] = [];
	readonly #afterRaised: string[] = [];
	/** Checkboxes that have no words on their line. */
	#boxes = '';

	constructor(parts: readonly Part[], markdown: boolean, inline: InlineWriter, blocks: BlockWriter, budget: Budget) {
		this.#parts = parts;
		this.#markdown = markdown;
		this.#inline = inline;
		this.#blocks = blocks;
		this.#budget = budget;
	}

	text(text: string): void {
		(this.#code ?? this.#inline).text(text);
	}

	start(element: Element, index: number): void {
		if (isRaised(element)) {
			const [before, after] = marksAround(this.#parts, index);
			this.text(before);
			this.#afterRaised.push(after);
		}
		if (this.#code) this.#code.start(element);
		else if (element.kind === 'break') this.#break();
		else if (!element.block) this.#inline.start(element);
		else if (this.#cellDepth > 0) {
			this.endLine();
			this.#cellDepth++;
		} else {
			this.#endBlock(element);
			this.#open(element, index);
		}
	}

	end(element: Element): void {
		if (isRaised(element)) this.text(this.#afterRaised.pop() ?? '');
		if (this.#code) {
			if (!this.#code.end(element)) return;
			this.#code.writeTo(this.#blocks, this.#markdown);
			this.#code = undefined;
			this.#blocks.separate();
		} else if (!element.block) this.#inline.end(element);
		else if (this.#cellDepth > 0) {
			this.endLine();
			if (--this.#cellDepth > 0) return;
			this.#table?.endCell(element);
			this.#inline.line.inCell = false;
		} else {
			this.#endBlock(element);
			this.#close(element);
		}
	}

	endLine(): void {
		let line = this.#inline.take();
		if (line === '') return;
		if (this.#cellDepth > 0) return this.#table?.addLine(line);
		// Outside a list or a cell, a box by itself only works a menu or a set of tabs.
		if (line.endsWith(']') && ONLY_BOXES.test(line))
			return void (this.#boxes = this.#blocks.atItemStart ? `${line} ` : '');
		line = this.#boxes + line;
		this.#boxes = '';
		const heading = this.#headings.at(-1);
		// A heading's final `#` would be read as part of its syntax.
		this.#blocks.write(heading ? heading + line.replace(/ (#+)$/, ' \\$1') : line);
	}

	#break(): void {
		if (this.#inline.inLink || this.#headings.length > 0) this.#inline.line.space();
		else if (this.#inline.line.empty) this.#blocks.separate();
		else this.endLine();
	}

	#endBlock({ kind }: Element): void {
		this.endLine();
		if (kind !== 'line' && kind !== 'cell') this.#blocks.separate();
	}

	#open(element: Element, index: number): void {
		switch (element.kind) {
			case 'heading':
				this.#headings.push(this.#markdown ? `${'#'.repeat(Number(element.name[1]))} ` : '');
				break;
			case 'line':
				if (element.name === 'dt') this.#blocks.separate();
				break;
			case 'quote':
				return this.#blocks.openQuote(this.#markdown ? '> ' : '');
			case 'list':
				return this.#blocks.openList(element);
			case 'item':
				return this.#blocks.openItem(element);
			case 'preformatted':
				this.#code = new CodeBlock(element);
				break;
			case 'rule':
				// Not `---`, which after an item's own dash would be one long rule.
				if (this.#markdown) this.#blocks.write('***');
				break;
			case 'table':
				if (element.presentational || !holdsData(this.#parts, index)) break;
				this.#table = new TableWriter(this.#markdown, this.#budget);
				break;
			case 'row':
				return this.#table?.endLooseCells();
			case 'cell':
				if (!this.#table) break;
				this.#cellDepth = 1;
				this.#inline.line.inCell = true;
		}
	}

	#close({ kind }: Element): void {
		switch (kind) {
			case 'heading':
				this.#headings.pop();
				break;
			case 'quote':
			case 'item':
				this.#boxes = '';
				return this.#blocks.closeContainer();
			case 'list':
				return this.#blocks.closeList();
			case 'row':
				return this.#table?.endRow();
			case 'rowGroup':
				return this.#table?.endRowGroup();
			case 'table':
				this.#table?.writeTo(this.#blocks);
				this.#table = undefined;
				this.#blocks.separate();
		}
	}
}
