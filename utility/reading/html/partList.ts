import { END, type Element, type Part } from './elements.ts';
import { MAX_PARTS, PIECE_LENGTH, type Budget } from './limits.ts';

/** Two things are neighbours when no words, and at most this much markup and space, lie between them. */
const MAX_BETWEEN = { parts: 32, characters: 1000 };

export interface Range {
	from: number;
	to: number;
}

/** The parts of the page so far. A part that is taken back becomes empty text, so that positions hold. */
export class PartList {
	readonly parts: Part[] = [];
	readonly #budget: Budget;
	readonly #hasControls: boolean;
	#text = '';
	#apart = false;
	/** The latest text of the current line. */
	#latest = '';

	/** `hasControls` says whether the page holds a carriage return or a NUL anywhere. */
	constructor(budget: Budget, hasControls: boolean) {
		this.#hasControls = hasControls;
		this.#budget = budget;
	}

	get full(): boolean {
		if (this.parts.length < MAX_PARTS) return false;
		this.#budget.lossy = true;
		return true;
	}

	text(text: string): void {
		if (this.full) return;
		if (this.#apart && /^[\p{L}\p{N}]/u.test(text)) this.#text += ' ';
		this.#apart = false;
		this.#text += text;
		if (text !== '') this.#latest = text;
		if (this.#text.length >= PIECE_LENGTH) this.position();
	}

	/** These two keep something from running into a word, and leave it close to punctuation. */
	spaceAfterWord(): void {
		const last = this.parts[this.position() - 1];
		if (typeof last !== 'string' || !/[\s([]/.test(last.slice(-1))) this.text(' ');
	}

	spaceBeforeWord(): void {
		this.#apart = true;
	}

	/** Whether the last character of the current line fits `pattern`. */
	endsWith(pattern: RegExp): boolean {
		return pattern.test(this.#latest.slice(-1));
	}

	/** Parts two words or numbers, and leaves `$5` and `5.99` whole. */
	separateWords(): void {
		this.#apart ||= this.endsWith(/[\p{L}\p{N}%]/u);
	}

	add(part: Element | typeof END): void {
		if (part?.block) this.#latest = '';
		this.position();
		this.parts.push(part);
	}

	/** Ends the current run of text, and gives the index of the next part. */
	position(): number {
		const text = this.#text;
		this.#text = '';
		if (text.length <= PIECE_LENGTH && !this.#hasControls)
			return text === '' ? this.parts.length : this.parts.push(text);
		for (let start = 0; start < text.length;) {
			const end = start + PIECE_LENGTH + (text[start + PIECE_LENGTH - 1] === '\r' ? 1 : 0);
			const piece = text.slice(start, end);
			this.parts.push(this.#hasControls ? piece.replace(/\r\n?/g, '\n').replaceAll('\0', '') : piece);
			start = end;
		}
		return this.parts.length;
	}

	/** The text from a position on. A block or a break is a new line, and an image is its description. */
	textFrom(from: number, to = this.position()): string {
		let text = '';
		for (let index = from; index < to; index++) {
			const part = this.parts[index];
			if (typeof part === 'string') text += part;
			else if (part?.block || part?.kind === 'break') text += '\n';
			else if (part?.kind === 'image') text += part.label ?? '';
		}
		return text;
	}

	/** Whether what comes next is the neighbour of what ended at `position`. */
	follows(position: number | undefined): boolean {
		if (position === undefined) return false;
		const end = this.position();
		if (end - position > MAX_BETWEEN.parts) return false;
		const between = this.textFrom(position, end);
		return between.length <= MAX_BETWEEN.characters && !/\S/.test(between);
	}

	/** Whether the part at `position` is the first thing in its block. */
	startsBlock(position: number): boolean {
		return /\n\s*$/.test(this.textFrom(Math.max(0, position - 2), position).slice(-80));
	}

	/** The range must hold whole elements. */
	erase(from: number, to = this.position()): void {
		this.parts.fill('', from, to);
	}
}
