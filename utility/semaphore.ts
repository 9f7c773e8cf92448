/** Admits so many holders at a time, in the order that they came. */
export class Semaphore {
	readonly #waiting: (() => void)[] = [];
	#free: number;

	constructor(places: number) {
		this.#free = places;
	}

	/** Gives the function that releases the place. Only its first call counts. */
	async acquire(): Promise<() => void> {
		if (--this.#free < 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
		let held = true;
		return () => {
			if (!held) return;
			held = false;
			this.#free++;
			this.#waiting.shift()?.();
		};
	}
}
