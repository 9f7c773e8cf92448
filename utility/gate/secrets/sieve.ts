import { mayStartEscape, nextEscape } from './escapes.ts';

/** A gram is five bits of each of four characters in a row, whatever their case. */
const GRAM_LENGTH = 4;
const GRAMS = 1 << (5 * GRAM_LENGTH);
const MAX_STRIDE = 16;

const unitOrZero = (text: string, index: number): number => (index < text.length ? text.charCodeAt(index) : 0);

function withNext(gram: number, unit: number): number {
	return ((gram << 5) | (unit & 0x1f)) & (GRAMS - 1);
}

function gramAt(text: string, start: number): number {
	let gram = 0;
	for (let index = start; index < start + GRAM_LENGTH; index++) gram = withNext(gram, unitOrZero(text, index));
	return gram;
}

/** Rules out most of a text as the start of a needle, at a cost that hardly grows with the number of needles. */
export class Sieve {
	/** No spelling of a needle is shorter. */
	shortest = Infinity;
	/** A bit for each gram that starts in the first `MAX_STRIDE` characters of a needle. */
	readonly #bits = new Int32Array(GRAMS / 32);

	add(needle: string): void {
		this.shortest = Math.min(this.shortest, needle.length);
		// A needle that is shorter than a gram has one for whatever follows it.
		const count = 32 ** Math.max(0, GRAM_LENGTH - needle.length);
		for (let start = 0; start < MAX_STRIDE && start <= Math.max(0, needle.length - GRAM_LENGTH); start++) {
			const first = gramAt(needle, start);
			for (let gram = first; gram < first + count; gram++) this.#bits[gram >> 5]! |= 1 << (gram & 31);
		}
	}

	/** Visits, in order, each place from `from` up to `cut` where a needle may start. */
	eachStart(text: string, from: number, cut: number, visit: (start: number) => void): void {
		const stride = Math.min(MAX_STRIDE, Math.max(1, this.shortest - GRAM_LENGTH + 1));
		const ahead = text.slice(0, cut + stride + GRAM_LENGTH);
		let escape = -1;
		for (let block = from; block < cut; block += stride) {
			if (escape < block) escape = nextEscape(ahead, block);
			// A needle that starts anywhere in the block covers the gram at its end, unless an escape comes first.
			const last = block + stride - 1;
			if (escape < last + GRAM_LENGTH || this.#has(gramAt(text, last))) {
				this.#sift(text, block, Math.min(cut, last + 1), visit);
			}
		}
	}

	#sift(text: string, from: number, cut: number, visit: (start: number) => void): void {
		let gram = 0;
		let lastEscape = -1;
		for (let start = from + 1 - GRAM_LENGTH, index = from; start < cut; start++, index++) {
			const unit = unitOrZero(text, index);
			gram = withNext(gram, unit);
			if (mayStartEscape(unit)) lastEscape = index;
			if (start >= from && (start <= lastEscape || this.#has(gram))) visit(start);
		}
	}

	#has(gram: number): boolean {
		return (this.#bits[gram >> 5]! & (1 << (gram & 31))) !== 0;
	}
}
