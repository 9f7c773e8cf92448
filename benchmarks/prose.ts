import { Random } from './random.ts';

const SYLLABLES = 'a an be ca de el fi go ha in jo ka lo me nu or pe qui ra so ti un ve wa xe yo zu'.split(' ');

export function repeat(times: number, make: (index: number) => string): string {
	return Array.from({ length: times }, (_, index) => make(index)).join('');
}

export function word(random: Random): string {
	return repeat(1 + random.below(4), () => random.pick(SYLLABLES));
}

export function words(random: Random, count: number): string {
	return repeat(count, () => `${word(random)} `).trimEnd();
}

/** ASCII text that compresses about as well as English does, and is the same for the same length. */
export function prose(length: number): string {
	const random = new Random(length);
	const vocabulary = Array.from({ length: 2000 }, () => word(random));
	let text = '';
	while (text.length < length) text += `${vocabulary[random.below(1 + random.below(vocabulary.length))]} `;
	return text.slice(0, length);
}
