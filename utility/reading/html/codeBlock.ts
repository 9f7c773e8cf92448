import type { BlockWriter } from './blockWriter.ts';
import type { Element } from './elements.ts';
import { fenceFor } from './markdownSyntax.ts';
import { TextBuilder } from './textBuilder.ts';

/** Collects the text of a `<pre>`, in which markup means at most a new line. */
export class CodeBlock {
	#language?: string;
	readonly #code = new TextBuilder();
	#atLineStart = true;
	#depth = 1;

	constructor({ language }: Element) {
		this.#language = language;
	}

	start(element: Element): void {
		this.#depth++;
		if (element.kind === 'code') this.#language = element.language ?? this.#language;
		else if (element.kind === 'break') this.text('\n');
		else if (element.kind === 'image') this.text(element.label ?? '');
		else if (element.kind === 'cell') this.text(this.#atLineStart ? '' : '\t');
		else if (element.block) this.#endLine();
	}

	/** True at the end of the block itself. */
	end(element: Element): boolean {
		if (element.block && element.kind !== 'cell') this.#endLine();
		return --this.#depth === 0;
	}

	text(text: string): void {
		if (text === '') return;
		this.#code.add(text);
		this.#atLineStart = text.endsWith('\n');
	}

	writeTo(blocks: BlockWriter, markdown: boolean): void {
		const text = this.#code.take();
		if (!/\S/.test(text)) return;
		// HTML ignores a newline just after `<pre>`.
		const code = text.slice(text.startsWith('\n') ? 1 : 0, -1);
		const fence = markdown ? fenceFor(code, 3) : '';
		if (markdown) blocks.write(fence + (this.#language ?? ''));
		blocks.writeLines(code);
		if (markdown) blocks.write(fence);
	}

	#endLine(): void {
		if (!this.#atLineStart) this.text('\n');
	}
}
