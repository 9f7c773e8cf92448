import type { Budget } from './limits.ts';

const PIECES_PER_CHUNK = 1024;

/** The body, cut at its end when it outgrows the budget. */
export class Output {
	readonly #budget: Budget;
	// Joined as they come, since millions of short strings weigh many times their text.
	readonly #chunks: string[] = [];
	#pieces: string[] = [];
	#cut = false;

	constructor(budget: Budget) {
		this.#budget = budget;
	}

	get cut(): boolean {
		return this.#cut;
	}

	write(text: string): void {
		if (this.#cut) return;
		if (text.length > this.#budget.bodyCharacters) {
			text = text.slice(0, this.#budget.bodyCharacters);
			this.#cut = this.#budget.lossy = true;
		}
		this.#budget.bodyCharacters -= text.length;
		if (this.#pieces.push(text) === PIECES_PER_CHUNK) {
			this.#chunks.push(this.#pieces.join(''));
			this.#pieces = [];
		}
	}

	finish(): string {
		const body = [...this.#chunks, ...this.#pieces].join('');
		return this.#cut && /[\ud800-\udbff]/.test(body.slice(-1)) ? body.slice(0, -1) : body;
	}
}
