import { END, type Element, type Part } from '../elements.ts';
import { MAX_BOXES } from '../limits.ts';
import { Hint } from './hints.ts';

/** How much a character counts as prose, where it counts less than one. Labels are short, and so are most links. */
const LABEL = { length: 20, weight: 0.27 };
const LONG_LINK = { past: 25, weight: 0.3 };
const SENTENCE_LENGTH = 50;
const LINKED_HEADING_WEIGHT = 0.7;

const HINT_BY_NAME = new Map([
	['h1', Hint.title],
	['pre', Hint.code],
	['th', Hint.table],
]);

/** A block, or an inline element with hints. Its amounts count all that is still in it. */
export class Box {
	readonly element: Element;
	readonly parent?: Box;
	readonly hints: number;
	/** The indexes of its start and its end among the parts. */
	readonly from: number;
	to: number;
	/** Characters, and those of them that are in links. */
	text = 0;
	linked = 0;
	links = 0;
	/** Characters, weighed by how much they read as content. */
	prose = 0;
	/** Unlinked characters that are in no inner box. */
	own = 0;
	/** Its hints, and those of all that the page put in it. */
	held: number;
	/** Its hints, and those of all that it is in. */
	readonly within: number;
	readonly depth: number;
	firstWords = '';
	dropped = false;

	constructor(element: Element, hints: number, from: number, parent?: Box) {
		this.element = element;
		this.parent = parent;
		this.hints = hints;
		this.from = this.to = from;
		const byName = hints & Hint.field ? 0 : (HINT_BY_NAME.get(element.name) ?? 0);
		this.held = hints | byName | (element.kind === 'heading' ? Hint.heading : 0);
		this.within = hints | (parent?.within ?? 0);
		this.depth = (parent?.depth ?? 0) + 1;
	}

	is(hints: number): boolean {
		return (this.hints & hints) !== 0;
	}

	holds(hints: number): boolean {
		return (this.held & hints) !== 0;
	}

	get isProse(): boolean {
		return this.linked < 0.3 * this.text;
	}

	/** Without it a sentence, a heading or a row would have a gap. */
	get isInText(): boolean {
		const { own, element } = this.parent!;
		return !this.element.block && (own > SENTENCE_LENGTH || element.kind === 'heading' || element.kind === 'cell');
	}

	/** Adds the amounts of an inner box, or takes them away. */
	count(inner: Box, sign: 1 | -1): void {
		this.text += sign * inner.text;
		this.linked += sign * inner.linked;
		this.links += sign * inner.links;
		this.prose += sign * inner.prose;
	}

	contains(other: Box | undefined): boolean {
		return other !== undefined && this.from <= other.from && this.to >= other.to;
	}
}

/** The boxes of a page that have not been dropped. Each operation takes one pass over them. */
export class Outline {
	readonly page: Box;
	/** In the order of their starts, without the page itself. */
	boxes: Box[];
	/** The outermost of those that were dropped. */
	readonly dropped: Box[] = [];

	constructor(page: Box, boxes: Box[]) {
		this.page = page;
		this.boxes = boxes;
	}

	share(box: Box): number {
		return box.prose / this.page.prose;
	}

	/** Every test sees the amounts as they were before the first of them. */
	drop(test: (box: Box) => boolean): void {
		const before = this.dropped.length;
		for (const box of this.boxes) {
			if (box.parent!.dropped) box.dropped = true;
			else if ((box.dropped = test(box))) this.dropped.push(box);
		}
		if (this.dropped.length === before) return;
		for (const box of this.boxes) box.parent!.count(box, -1);
		this.boxes = this.boxes.filter((box) => !box.dropped);
		for (const box of this.boxes.toReversed()) box.parent!.count(box, 1);
	}

	/** The prose in the boxes of each group, counted once where they nest. Group 0 is none. */
	proseBy(groupOf: (box: Box) => number): number[] {
		const sums: number[] = [];
		const ends: number[] = [];
		for (const box of this.boxes) {
			const group = groupOf(box);
			if (group === 0 || box.from < (ends[group] ?? 0)) continue;
			ends[group] = box.to;
			sums[group] = (sums[group] ?? 0) + box.prose;
		}
		return sums;
	}
}

/** Undefined for a page of too many boxes. */
export function outlineOf(parts: readonly Part[]): Outline | undefined {
	const page = new Box({ name: 'body', kind: 'block', block: true }, 0, -1);
	page.to = parts.length;
	const boxes: Box[] = [];
	const open: Element[] = [];
	const depth = { link: 0, code: 0, heading: 0 };
	let box = page;
	let lineLength = 0;

	for (let index = 0; index < parts.length; index++) {
		const part = parts[index]!;
		if (typeof part === 'string') {
			const words = part.trim();
			if (words === '') continue;
			addWords(box, words, depth, lineLength);
			if (depth.link === 0) lineLength += words.length;
			continue;
		}
		const element = part ?? open.pop()!;
		const { kind, block } = element;
		if (part !== END) open.push(part);
		if (block && kind !== 'cell') lineLength = 0;
		if (block || element.hints) {
			// In code, `comment` is the name of a colour, and in a row, `author` is that of a column.
			const hints = depth.code > 0 || kind === 'cell' ? 0 : (element.hints ?? 0);
			if (part === END) box = close(box, index);
			else if (boxes.push((box = new Box(element, hints, index, box))) > MAX_BOXES) return undefined;
		}
		const step = part === END ? -1 : 1;
		if (kind === 'link' && element.url !== undefined) {
			depth.link += step;
			if (part !== END) box.links++;
		} else if (kind === 'preformatted' || kind === 'code') depth.code += step;
		else if (kind === 'heading') depth.heading += step;
	}
	return new Outline(page, boxes);
}

function addWords(box: Box, words: string, depth: Record<'link' | 'code' | 'heading', number>, before: number): void {
	const { length } = words;
	box.text += length;
	box.firstWords ||= words;
	if (depth.link === 0) {
		const label = depth.code > 0 ? 0 : Math.max(0, Math.min(length, LABEL.length - before));
		box.prose += length - label * (1 - LABEL.weight);
		box.own += length;
	} else {
		box.linked += length;
		box.prose +=
			depth.heading > 0 ? length * LINKED_HEADING_WEIGHT : Math.max(0, length - LONG_LINK.past) * LONG_LINK.weight;
	}
}

function close(box: Box, index: number): Box {
	const parent = box.parent!;
	box.to = index;
	parent.count(box, 1);
	parent.held |= box.held;
	parent.firstWords ||= box.firstWords;
	return parent;
}
