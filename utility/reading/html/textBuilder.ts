const SHORT_LENGTH = 1024;
const PIECES_PER_CHUNK = 1024;

/**
 * A string that grows by short pieces. With `+=` alone each piece stays an object until the string is read, so a long
 * one weighs many times its text and the collector's work grows faster than the page.
 */
export class TextBuilder {
	#text = '';
	#pieces: string[] = [];

	get empty(): boolean {
		return this.#text === '';
	}

	add(piece: string): void {
		if (this.#text.length < SHORT_LENGTH) this.#text += piece;
		else if (this.#pieces.push(piece) === PIECES_PER_CHUNK) this.#join();
	}

	/** Gives the text, and starts again. */
	take(): string {
		if (this.#pieces.length > 0) this.#join();
		const text = this.#text;
		this.#text = '';
		return text;
	}

	#join(): void {
		this.#text += this.#pieces.join('');
		this.#pieces = [];
	}
}
