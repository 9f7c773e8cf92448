import { ESCAPE_STARTS, escapesAt, MAX_GROWTH } from './escapes.ts';

/** Reads the same in markdown, HTML, JSON and a URL's path, and is no part of a valid host. */
export const REDACTED = '(redacted)';

/** Shorter pieces of base64 turn up by chance. */
const MIN_BASE64_LENGTH = 6;

/** A secret's base64 on its own, and what stays the same of it at each alignment inside longer text. */
function base64Forms(secret: string): string[] {
	const bytes = Buffer.from(secret);
	const inside = [0, 1, 2].map((shift) => {
		const encoded = Buffer.concat([Buffer.alloc(shift), bytes]).toString('base64');
		return encoded.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
	});
	const forms = [bytes.toString('base64'), ...inside.filter((form) => form.length >= MIN_BASE64_LENGTH)];
	return forms.flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')]);
}

/** Headers travel as Latin-1 and bodies mostly as UTF-8, and a server may read either as the other. */
function charsetForms(secret: string): string[] {
	return [secret, Buffer.from(secret).toString('latin1'), Buffer.from(secret, 'latin1').toString()];
}

/** A node of a trie over UTF-16 units, with ASCII in lower case because hosts and header names lose theirs. */
interface Node {
	next: Map<number, Node>;
	endsSecret: boolean;
}

function unitAt(text: string, index: number): number {
	const unit = text.charCodeAt(index);
	return unit >= 0x41 && unit <= 0x5a ? unit + 0x20 : unit;
}

function insert(root: Node, needle: string): void {
	let node = root;
	for (let index = 0; index < needle.length; index++) {
		const unit = unitAt(needle, index);
		if (!node.next.has(unit)) node.next.set(unit, { next: new Map(), endsSecret: false });
		node = node.next.get(unit)!;
	}
	node.endsSecret = true;
}

function descend(from: Node, text: string): Node | undefined {
	let node: Node | undefined = from;
	for (let index = 0; node && index < text.length; index++) node = node.next.get(unitAt(text, index));
	return node;
}

/** Where the longest secret that starts at `start` ends, or 0. A `%` may be itself or an escape, so both are tried. */
function secretEnd(root: Node, text: string, start: number): number {
	let end = 0;
	let untried: [Node, number][] | undefined;
	let node: Node | undefined = root;
	let index = start;
	while (node) {
		if (node.endsSecret) end = Math.max(end, index);
		const readings = escapesAt(text, index);
		if (readings) {
			for (const [meaning, length] of readings) {
				const reached = descend(node, meaning);
				if (reached) (untried ??= []).push([reached, index + length]);
			}
		}
		node = index < text.length ? node.next.get(unitAt(text, index++)) : undefined;
		if (!node && untried?.length) [node, index] = untried.pop()!;
	}
	return end;
}

/** Two characters as 14 bits, whatever their case. Pairs that collide cost only a walk of the trie. */
function pairAt(text: string, index: number): number {
	return (((text.charCodeAt(index) & 0x7f) | 0x20) << 7) | (text.charCodeAt(index + 1) & 0x7f) | 0x20;
}

/** Marks each pair that a secret can start with, so that most of a page is passed over with one read a character. */
function openingPairs(needles: readonly string[]): Uint8Array {
	const pairs = new Uint8Array(1 << 14);
	for (const start of [...needles, ...ESCAPE_STARTS]) {
		const pair = pairAt(start.padEnd(2), 0);
		if (start.length === 1) pairs.fill(1, pair & ~0x7f, (pair | 0x7f) + 1);
		pairs[pair] = 1;
		for (const escape of ESCAPE_STARTS) pairs[pairAt(start[0] + escape, 0)] = 1;
	}
	return pairs;
}

/**
 * Removes secrets from text, whichever way a server echoes them. It acts on whole secrets only: acting on the start
 * of one would let a caller guess it a character at a time. It runs on the event loop, so one pass finds them all.
 */
export class Scrubber {
	readonly #root: Node = { next: new Map(), endsSecret: false };
	readonly #openings: Uint8Array;
	/** The length of the longest secret, in its longest plain form. */
	readonly longest: number;
	/** How far past a cut to read, so that a secret that spans the cut is seen whole. */
	readonly lookahead: number;

	constructor(secrets: readonly string[]) {
		const needles = secrets.filter(Boolean).flatMap((secret) => [...charsetForms(secret), ...base64Forms(secret)]);
		for (const needle of needles) insert(this.#root, needle);
		this.#openings = openingPairs(needles);
		this.longest = needles.reduce((most, needle) => Math.max(most, Buffer.byteLength(needle)), 0);
		this.lookahead = this.longest * MAX_GROWTH;
	}

	/** Gives the text up to `cut`. A secret that starts before the cut is replaced whole. */
	scrub(text: string, cut = text.length): string {
		let scrubbed = '';
		let position = 0;
		for (let start = 0; start < cut; start++) {
			const end = this.#openings[pairAt(text, start)] ? secretEnd(this.#root, text, start) : 0;
			if (end === 0) continue;
			if (start >= position) scrubbed += text.slice(position, start) + REDACTED;
			position = Math.max(position, end);
		}
		return scrubbed + text.slice(position, cut);
	}
}
