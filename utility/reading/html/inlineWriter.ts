import type { Element, Kind } from './elements.ts';
import { LineWriter, type Mark } from './lineWriter.ts';
import { destination } from './markdownSyntax.ts';
import type { UrlResolver } from './urlResolver.ts';

const EMPHASES: Partial<Record<Kind, Mark>> = {
	strong: { opener: '**', closer: '**' },
	emphasis: { opener: '*', closer: '*' },
	strike: { opener: '~~', closer: '~~' },
};

/** Turns text and inline elements into lines. */
export class InlineWriter {
	readonly line: LineWriter;
	readonly #markdown: boolean;
	readonly #resolve: UrlResolver;
	/** For each open link and emphasis, the mark that it opened. */
	readonly #marks: (Mark | undefined)[] = [];
	#link?: Mark;
	#linkHasText = false;

	constructor(markdown: boolean, resolve: UrlResolver) {
		this.line = new LineWriter(markdown);
		this.#markdown = markdown;
		this.#resolve = resolve;
	}

	get inLink(): boolean {
		return this.#link !== undefined;
	}

	start(element: Element): void {
		const { kind } = element;
		if (kind === 'image') this.#image(element);
		else if (kind === 'checkbox') this.line.checkbox(element.label ?? '');
		// Even plain text marks what is struck out, or an old price would read as a current one.
		else if (!this.#markdown && kind !== 'strike') return;
		else if (kind === 'code') this.line.openCode();
		else if (kind === 'link' || EMPHASES[kind]) {
			let mark = kind === 'link' ? this.#startLink(element) : EMPHASES[kind];
			if (mark && this.line.has(mark)) mark = undefined;
			if (mark) this.line.open(mark);
			this.#marks.push(mark);
		}
	}

	end({ kind, label }: Element): void {
		if (!this.#markdown && kind !== 'strike') return;
		if (kind === 'code') this.line.closeCode();
		else if (kind === 'link' || EMPHASES[kind]) {
			const mark = this.#marks.pop();
			if (!mark) return;
			if (mark === this.#link) {
				if (!this.#linkHasText && label) this.line.text(label);
				this.#link = undefined;
			}
			this.line.close(mark);
		}
	}

	text(text: string): void {
		if (this.line.text(text)) this.#linkHasText = true;
	}

	take(): string {
		// A link around several blocks marks only the first, or each would repeat its URL.
		if (this.#link && this.#linkHasText) this.line.close(this.#link);
		return this.line.take();
	}

	#startLink(element: Element): Mark | undefined {
		const url = this.#resolve(element);
		if (url === undefined) return undefined;
		if (this.#link) this.line.close(this.#link);
		this.#linkHasText = false;
		return (this.#link = { opener: '[', closer: `](${destination(url)})` });
	}

	#image(element: Element): void {
		if (!element.label) return;
		const url = this.#markdown ? this.#resolve(element) : undefined;
		if (url === undefined) this.line.text(` ${element.label} `);
		else this.line.image(element.label, url);
		this.#linkHasText = true;
	}
}
