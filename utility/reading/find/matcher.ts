export interface Span {
	start: number;
	end: number;
}

/** Knuth-Morris-Pratt over folded text that arrives a character at a time, each with its place in the original. */
export class Matcher {
	/** None overlaps another. */
	readonly found: Span[] = [];
	readonly #needle: string;
	/** For each length matched, the length that is still matched when the next unit differs. */
	readonly #fallbacks = [0, 0];
	/** A ring of where the latest units came from. */
	readonly #starts: Uint32Array;
	#next = 0;
	#matched = 0;

	constructor(needle: string) {
		this.#needle = needle;
		this.#starts = new Uint32Array(needle.length);
		for (let at = 1; at < needle.length; at++) {
			this.#fallbacks.push(this.#advance(this.#fallbacks[at]!, needle.charCodeAt(at)));
		}
	}

	add(folded: string, start: number, end: number): void {
		const { length } = this.#needle;
		for (let index = 0; index < folded.length; index++) {
			const unit = folded.charCodeAt(index);
			this.#matched = this.#advance(this.#matched, unit);
			if (this.#matched === 0) continue;
			this.#starts[this.#next] = start;
			this.#next = (this.#next + 1) % length;
			if (this.#matched < length) continue;
			// A match may end inside a ligature, but not inside a syllable of Hangul or kana.
			const whole = unit < 128 || index === folded.length - 1;
			if (whole) this.found.push({ start: this.#starts[this.#next]!, end });
			this.#matched = whole ? 0 : this.#fallbacks[length]!;
		}
	}

	#advance(from: number, unit: number): number {
		let matched = from;
		while (matched > 0 && this.#needle.charCodeAt(matched) !== unit) matched = this.#fallbacks[matched]!;
		return this.#needle.charCodeAt(matched) === unit ? matched + 1 : 0;
	}
}
