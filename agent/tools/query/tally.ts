import { compare } from './order.ts';

/** A longer text is no date, name or code, and one for each group could fill the memory. */
const MAX_ORDERED_TEXT = 100;
/** All that a double holds for certain, so that 0.1 and 0.2 make 0.3. */
const DIGITS = 15;

export const OPS = ['count', 'sum', 'avg', 'min', 'max'] as const;
export type Op = (typeof OPS)[number];

function rounded(value: number): number {
	return Number.isInteger(value) ? value : Number(value.toPrecision(DIGITS));
}

/** The values of one attribute, in one group. */
export class Tally {
	/** Those that are not null, of which `numbers` and `texts` are parts. A date counts as a text. */
	values = 0;
	numbers = 0;
	texts = 0;
	#sum = 0;
	/** What rounding has taken from the sum, as in Neumaier's summation. */
	#lost = 0;
	#bigSum = 0n;
	#min: unknown;
	#max: unknown;
	#firstText: unknown;
	#lastText: unknown;

	add(value: unknown): void {
		if (value === null || value === undefined) return;
		this.values++;
		if (typeof value === 'bigint' || (typeof value === 'number' && Number.isFinite(value))) this.#addNumber(value);
		else if (value instanceof Date || (typeof value === 'string' && value.length <= MAX_ORDERED_TEXT)) {
			this.texts++;
			if (compare(value, this.#firstText) < 0) this.#firstText = value;
			if (compare(value, this.#lastText, true) < 0) this.#lastText = value;
		}
	}

	#addNumber(value: number | bigint): void {
		this.numbers++;
		if (compare(value, this.#min) < 0) this.#min = value;
		if (compare(value, this.#max, true) < 0) this.#max = value;
		if (typeof value === 'bigint') return void (this.#bigSum += value);
		const [before, sum] = [this.#sum, this.#sum + value];
		this.#lost += Math.abs(before) >= Math.abs(value) ? before - sum + value : value - sum + before;
		this.#sum = sum;
	}

	/** @param ofTexts Whether `min` and `max` are of the texts, as where no group has a number. */
	result(op: Op, ofTexts: boolean): unknown {
		if (op === 'count') return this.values;
		if (op === 'min') return (ofTexts ? this.#firstText : this.#min) ?? null;
		if (op === 'max') return (ofTexts ? this.#lastText : this.#max) ?? null;
		if (this.numbers === 0) return null;
		const small = this.#sum + this.#lost;
		const sum = small + Number(this.#bigSum);
		if (op === 'avg') return rounded(sum / this.numbers);
		if (!Number.isFinite(sum)) throw new Error('a sum is too large for a number');
		const needsBigInt = this.#bigSum !== 0n && Number.isInteger(small) && !Number.isSafeInteger(sum);
		return needsBigInt ? this.#bigSum + BigInt(small) : rounded(sum);
	}
}
