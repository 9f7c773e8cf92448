// How a cell's number is written, whatever the file's format: with every digit, and the same in every country.

/** What Excel itself shows, and so 0.3 for the sum of 0.1 and 0.2. */
const DIGITS = 15;

export function numberText(value: number): string {
	return String(Number.isSafeInteger(value) ? value : Number(value.toPrecision(DIGITS)));
}

/** A number without its sign, and with at least so many digits on each side of its point. */
export function padded(digits: string, before: number, after: number): string {
	if (digits.includes('e')) return digits;
	const [whole = '', fraction = ''] = digits.split('.');
	return whole.padStart(before, '0') + (fraction || after > 0 ? `.${fraction.padEnd(after, '0')}` : '');
}

/** An ISO date or time, without a midnight or seconds that say nothing. */
export function isoText(iso: string): string {
	return iso
		.replace(/(?<=:\d\d:\d\d)\.0+(?!\d)/, '')
		.replace(/(?<=\d:\d\d):00(?=Z?$)/, '')
		.replace(/T00:00Z?$/, '')
		.replace(/^(?:1899-12-3[01])?T/, '')
		.replace(/(?<=\d)T(?=\d\d:)/, ' ')
		.trim();
}
