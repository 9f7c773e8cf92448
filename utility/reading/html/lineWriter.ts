import { PIECE_LENGTH } from './limits.ts';
import { codeSpan, destination, escapeLineStart, escapeText } from './markdownSyntax.ts';
import { TextBuilder } from './textBuilder.ts';
import { collapse, trim } from './whitespace.ts';

export interface Mark {
	readonly opener: string;
	readonly closer: string;
}

const NO_MARKS: readonly Mark[] = [];

/**
 * Builds one line. A mark is written only when words arrive, so none is empty or has a space just inside it, and equal
 * neighbours merge. Text is escaped only when a mark follows, so syntax cannot be assembled from several elements.
 */
export class LineWriter {
	/** In a table cell a pipe is syntax, and the start of a line is not. */
	inCell = false;
	readonly #markdown: boolean;
	#wanted = NO_MARKS;
	#written = NO_MARKS;
	readonly #line = new TextBuilder();
	#pending = '';
	#pendingIsCode = false;
	#codeDepth = 0;
	#codeEnded = false;
	#spaceDue = false;

	constructor(markdown: boolean) {
		this.#markdown = markdown;
	}

	get empty(): boolean {
		return this.#line.empty && this.#pending === '';
	}

	has(mark: Mark): boolean {
		return this.#wanted.includes(mark);
	}

	open(mark: Mark): void {
		this.#wanted = this.#wanted.length === 0 ? [mark] : [...this.#wanted, mark];
	}

	close(mark: Mark): void {
		const only = this.#wanted.length === 1 && this.#wanted[0] === mark;
		this.#wanted = only ? NO_MARKS : this.#wanted.filter((other) => other !== mark);
	}

	openCode(): void {
		this.#codeDepth++;
	}

	closeCode(): void {
		this.#codeEnded = --this.#codeDepth === 0;
	}

	space(): void {
		this.#spaceDue = true;
	}

	/** False when the text held no words. */
	text(text: string): boolean {
		const words = trim(text);
		const padded = words.length < text.length;
		if (padded && (words === '' || words.charCodeAt(0) !== text.charCodeAt(0))) this.#spaceDue = true;
		if (words === '') return false;
		this.#prepare(this.#codeDepth > 0);
		this.#pending += collapse(words);
		this.#spaceDue = padded && words.charCodeAt(words.length - 1) !== text.charCodeAt(text.length - 1);
		return true;
	}

	image(description: string, url: string): void {
		this.#prepare(false);
		this.#flush();
		this.#line.add(`![${this.#escapePipes(escapeText(description))}](${destination(url)})`);
	}

	/** A mark that is meant as syntax, such as a footnote's. */
	verbatim(mark: string): void {
		this.#prepare(false);
		this.#flush(true);
		this.#line.add(this.#markdown ? this.#escapePipes(mark) : mark);
	}

	/** The spaces around it keep its brackets from becoming part of a link. */
	checkbox(state: string): void {
		this.#spaceDue = true;
		this.#prepare(false);
		this.#flush();
		this.#line.add(state);
		this.#spaceDue = true;
	}

	/** Ends the line. Marks that are still open start again on the next. */
	take(): string {
		if (this.empty) return '';
		this.#flush();
		this.#closeDownTo(0);
		this.#written = NO_MARKS;
		return this.#line.take();
	}

	#prepare(code: boolean): void {
		const wanted = this.#wanted;
		let kept = 0;
		while (kept < wanted.length && wanted[kept] === this.#written[kept]) kept++;
		const closing = kept < this.#written.length;
		const startsLink = wanted[kept]?.opener === '[';
		const space = this.#spaceDue && !this.empty;

		// Code spans that touched would read as one longer run of backticks, so only a space parts them.
		if (closing || (this.#pendingIsCode && (!code || (space && (this.#codeEnded || kept < wanted.length))))) {
			this.#flush(startsLink && !space && !closing);
			this.#closeDownTo(kept);
		}
		if (space) this.#pending += ' ';
		if (kept < wanted.length || code !== this.#pendingIsCode || (!code && this.#pending.length > PIECE_LENGTH)) {
			this.#flush(startsLink);
			for (let index = kept; index < wanted.length; index++) this.#line.add(wanted[index]!.opener);
		}
		this.#written = wanted;
		this.#pendingIsCode = code;
		this.#spaceDue = this.#codeEnded = false;
	}

	#closeDownTo(count: number): void {
		for (let index = this.#written.length - 1; index >= count; index--) this.#line.add(this.#written[index]!.closer);
	}

	#flush(beforeLink = false): void {
		const text = this.#pending;
		const code = this.#pendingIsCode;
		this.#pending = '';
		this.#pendingIsCode = false;
		if (!this.#markdown || text === '') this.#line.add(text);
		else if (code && this.#fitsCodeSpan(text)) this.#line.add(this.#escapePipes(codeSpan(text)));
		else {
			for (let start = 0; start < text.length; start += PIECE_LENGTH) {
				let escaped = this.#escapePipes(escapeText(text.slice(start, start + PIECE_LENGTH)));
				if (this.#line.empty && !this.inCell) escaped = escapeLineStart(escaped);
				const makesImage = beforeLink && start + PIECE_LENGTH >= text.length && escaped.endsWith('!');
				this.#line.add(makesImage ? `${escaped.slice(0, -1)}\\!` : escaped);
			}
		}
	}

	/** Cells and link definitions are found before code spans are, so these two could break out of one. */
	#fitsCodeSpan(code: string): boolean {
		if (code.length > PIECE_LENGTH || (this.inCell && code.includes('\\|'))) return false;
		return !(code.includes(']:') && this.#written.some((mark) => mark.opener === '['));
	}

	#escapePipes(text: string): string {
		return this.inCell && text.includes('|') ? text.replaceAll('|', '\\|') : text;
	}
}
