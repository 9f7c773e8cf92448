import { escapesAt, MAX_GROWTH } from './escapes.ts';
import { descend, emptyTrie, insert, step, unitAt, type Node } from './trie.ts';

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

/**
 * Headers travel as Latin-1 and bodies mostly as UTF-8, and a server may read either as the other. A URL parser turns
 * a backslash into a slash.
 */
function plainForms(secret: string): string[] {
	return [
		secret,
		Buffer.from(secret).toString('latin1'),
		Buffer.from(secret, 'latin1').toString(),
		secret.replaceAll('\\', '/'),
	];
}

/** Gives where the longest secret that starts at `start` ends, or 0. A `%` may be itself or an escape, so both are tried. */
function secretEnd(root: Node, text: string, start: number): number {
	let untried: [node: Node, depth: number, index: number][] | undefined;
	let end = 0;
	let node: Node | undefined = root;
	let depth = 0;
	let index = start;
	while (node) {
		if (node.endsSecret && depth === node.end) end = Math.max(end, index);
		for (const [meaning, length] of escapesAt(text, index)) {
			const reached = descend(node, depth, meaning);
			if (reached) (untried ??= []).push([reached, depth + meaning.length, index + length]);
		}
		node = index < text.length ? step(node, depth++, unitAt(text, index++)) : undefined;
		if (!node && untried?.length) [node, depth, index] = untried.pop()!;
	}
	return end;
}

/**
 * Removes secrets from text, whichever way a server echoes them. It acts on whole secrets only: acting on the start
 * of one would let a caller guess it a character at a time. It runs on the event loop, so one pass finds them all.
 */
export class Scrubber {
	#root = emptyTrie();
	#longest = 0;
	readonly #refresh: (() => void) | undefined;

	/** `refresh` is called before each use, and may add secrets. */
	constructor(secrets: readonly string[], refresh?: () => void) {
		this.#refresh = refresh;
		this.add(secrets);
	}

	/** The length of the longest secret, in its longest plain form. */
	get longest(): number {
		this.#refresh?.();
		return this.#longest;
	}

	/** How far past a cut to read, so that a secret that spans the cut is seen whole. */
	get lookahead(): number {
		return this.longest * MAX_GROWTH;
	}

	add(secrets: readonly string[]): void {
		const needles = secrets.filter(Boolean).flatMap((secret) => [...plainForms(secret), ...base64Forms(secret)]);
		for (const needle of new Set(needles)) {
			insert(this.#root, needle);
			this.#longest = Math.max(this.#longest, Buffer.byteLength(needle));
		}
	}

	/** Forgets every other secret. */
	replace(secrets: readonly string[]): void {
		this.#root = emptyTrie();
		this.add(secrets);
	}

	/** Gives the text up to `cut`. A secret that starts before the cut is replaced whole. */
	scrub(text: string, cut = text.length): string {
		return this.scrubPart(text, 0, cut, { position: 0 });
	}

	/** For a long text that is taken in consecutive parts. `done.position` starts at 0, and carries how far a secret ran. */
	scrubPart(text: string, from: number, cut: number, done: { position: number }): string {
		this.#refresh?.();
		let scrubbed = '';
		let { position } = done;
		for (let start = from; start < Math.min(cut, text.length); start++) {
			const end = secretEnd(this.#root, text, start);
			if (end === 0) continue;
			if (start >= position) scrubbed += text.slice(position, start) + REDACTED;
			position = Math.max(position, end);
		}
		done.position = Math.max(position, cut);
		return scrubbed + text.slice(position, cut);
	}
}
