/** A seeded xorshift generator, so that a run can be repeated. */
export class Random {
	#state: number;

	constructor(seed: number) {
		this.#state = Math.imul(seed, 0x9e3779b1) || 1;
	}

	/** A whole number from 0 up to, but not including, `limit`. */
	below(limit: number): number {
		this.#state ^= this.#state << 13;
		this.#state ^= this.#state >>> 17;
		this.#state ^= this.#state << 5;
		return Math.floor(((this.#state >>> 0) / 2 ** 32) * limit);
	}

	pick<Item>(items: readonly Item[]): Item {
		return items[this.below(items.length)]!;
	}
}
