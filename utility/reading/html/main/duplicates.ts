import type { Part } from '../elements.ts';
import { Hint } from './hints.ts';
import type { Box, Outline } from './outline.ts';

const DUPLICATE_LENGTH = 100;

/** Drops a second copy of a block, as made for another screen size. A manual repeats itself on purpose. */
export function dropDuplicates(outline: Outline, parts: readonly Part[]): void {
	if (outline.page.holds(Hint.code)) return;
	const firsts = new Map<string, Box>();
	const textOf = ({ from, to }: Box): string =>
		parts
			.slice(from, to)
			.map((part) => (typeof part === 'string' ? part.trim() : ''))
			.join('');
	// Boxes that only look alike could otherwise be compared again at each level.
	let allowance = 4 * parts.length;
	outline.drop((box) => {
		const { element, text, parent } = box;
		if (text < DUPLICATE_LENGTH || element.kind !== 'block' || element.name === 'p' || text === parent!.text)
			return false;
		const key = `${text} ${box.firstWords.slice(0, 40)}`;
		const first = firsts.get(key);
		if (!first) firsts.set(key, box);
		if (!first || (allowance -= box.to - box.from + first.to - first.from + text / 100) < 0) return false;
		return textOf(first) === textOf(box);
	});
}
