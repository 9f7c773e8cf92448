/** Counts by name. */
export class Tally {
	readonly #counts = new Map<string, number>();

	add(name: string): void {
		this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
	}

	get total(): number {
		return [...this.#counts.values()].reduce((sum, count) => sum + count, 0);
	}

	/** The commonest first. */
	lines(most = Infinity): string[] {
		const sorted = [...this.#counts].sort(([, a], [, b]) => b - a).slice(0, most);
		return sorted.map(([name, count]) => `${String(count).padStart(10)}  ${name}`);
	}
}
