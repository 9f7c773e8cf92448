import type { Budget } from './limits.ts';
import { TextBuilder } from './textBuilder.ts';

/** The body, cut at its end when it outgrows the budget. */
export class Output {
	readonly #budget: Budget;
	readonly #body = new TextBuilder();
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
		this.#body.add(text);
	}

	finish(): string {
		const body = this.#body.take();
		return this.#cut && /[\ud800-\udbff]/.test(body.slice(-1)) ? body.slice(0, -1) : body;
	}
}
