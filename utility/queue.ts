/** Runs the tasks of one key one at a time, in the order that they came. */
export class Queue {
	readonly #tails = new Map<string, Promise<unknown>>();

	run<Result>(key: string, task: () => Promise<Result>): Promise<Result> {
		const result = (this.#tails.get(key) ?? Promise.resolve()).then(task);
		const forget = (): boolean => this.#tails.get(key) === tail && this.#tails.delete(key);
		const tail: Promise<unknown> = result.then(forget, forget);
		this.#tails.set(key, tail);
		return result;
	}
}
