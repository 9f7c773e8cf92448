import { Parser } from 'htmlparser2';

/** Word nests tables about 20 deep, at three elements each. The readers recurse, and so need a bound. */
const MAX_DEPTH = 256;
const STEP_BYTES = 32 * 1024;
/** V8 copies a slice up to this length. */
const MAX_UNSHARED_SLICE = 12;
/** Formatting that changes no word, and is most of a file. Extensions hold such things as a chart's hidden series. */
const UNREAD = new Set(
	'color sz szCs bCs iCs lang kern noProof spacing ind jc shd tcW tcBorders proofErr spPr extLst'.split(' ')
);

/** An element. Names are local, since writers choose their own prefixes, and the strict formats have other namespaces. */
export class Xml {
	readonly name: string;
	readonly attributes: Record<string, string | undefined>;
	readonly parent: Xml | undefined;
	content: (Xml | string)[] = [];

	constructor(name: string, attributes: Xml['attributes'] = {}, parent?: Xml) {
		this.name = name;
		this.attributes = attributes;
		this.parent = parent;
	}

	get text(): string {
		return this.content.map((item) => (typeof item === 'string' ? item : item.text)).join('');
	}

	children(name?: string): Xml[] {
		return this.content.filter((item): item is Xml => typeof item !== 'string' && (!name || item.name === name));
	}

	/** The first child of each name in turn. */
	child(name: string, ...path: string[]): Xml | undefined {
		const found = this.content.find((item): item is Xml => typeof item !== 'string' && item.name === name);
		return path.length > 0 ? found?.child(...(path as [string])) : found;
	}

	/** The `val` of a child, which is how Office Open XML gives most properties. */
	value(name: string): string | undefined {
		return this.child(name)?.attributes.val;
	}

	/** A property that is on by being there, unless its `val` says otherwise. */
	flag(name: string): boolean | undefined {
		const found = this.child(name);
		return found && isTrue(found.attributes.val ?? '1');
	}

	/** The outermost descendants with one of these names. */
	find(...names: string[]): Xml[] {
		return this.children().flatMap((child) => (names.includes(child.name) ? child : child.find(...names)));
	}

	ancestors(): Xml[] {
		const all = [];
		for (let above = this.parent; above; above = above.parent) all.push(above);
		return all;
	}
}

export function isTrue(value: string | undefined): boolean {
	return value === '1' || value === 'true' || value === 'on';
}

/** A whole number from an attribute, kept within bounds. */
export function integer(value: string | undefined, fallback: number, least = 0, most = 2 ** 31): number {
	const number = Number.parseInt(value ?? '', 10);
	return Number.isNaN(number) ? fallback : Math.min(most, Math.max(least, number));
}

function encodingOf(bytes: Buffer): string {
	const mark = bytes.toString('hex', 0, 2);
	if (mark === 'fffe' || mark === '3c00') return 'utf-16le';
	if (mark === 'feff' || mark === '003c') return 'utf-16be';
	// Some writers declare UTF-16 and write UTF-8.
	return /^<\?xml[^>]*encoding=["']((?:iso|windows)-[\d-]+)/i.exec(bytes.toString('latin1', 0, 100))?.[1] ?? 'utf-8';
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/**
 * Yields the outermost elements that have one of `names`, and keeps none of them, so that a part of any size takes
 * little memory. Last comes the root, with all else. Throws where the part breaks off or nests too deeply.
 */
export function* scanXml(bytes: Buffer, names: readonly string[]): Generator<Xml> {
	const ready: Xml[] = [];
	/** For each open tag, what its content goes into. */
	const open: Xml[] = [];
	/** For each open `AlternateContent`, whether a branch was taken. */
	const chosen: boolean[] = [];
	let taken: Xml | undefined;
	let root: Xml | undefined;

	function onopentag(tag: string, written: Record<string, string>): void {
		const name = localName(tag);
		const parent = open.at(-1);
		if (open.length >= MAX_DEPTH) throw new Error('the part nests too deeply');
		if (parent && UNREAD.has(name)) return void open.push(new Xml(name));
		// Its branches say the same in several ways, so the first takes its place (ECMA-376, part 3).
		if (parent && name === 'AlternateContent') {
			chosen.push(false);
			return void open.push(parent);
		}
		if (parent && (name === 'Choice' || name === 'Fallback')) {
			open.push(chosen.pop() ? new Xml(name) : parent);
			return void chosen.push(true);
		}
		const attributes: Xml['attributes'] = {};
		for (const key in written) {
			// `r:id` outweighs `id`.
			if (key.includes(':')) attributes[localName(key)] = written[key];
			else attributes[key] ??= written[key];
		}
		const element = new Xml(name, attributes, parent);
		root ??= element;
		if (!taken && names.includes(name) && (element.ancestors().at(-1) ?? element) === root) taken = element;
		else parent?.content.push(element);
		open.push(element);
	}

	function onclosetag(tag: string): void {
		const element = open.pop();
		// An array that has grown keeps room for 16 more, which would be most of a long cell's memory.
		if (element?.content.length && element !== open.at(-1)) element.content = element.content.slice();
		if (localName(tag) === 'AlternateContent') chosen.pop();
		if (!taken || element !== taken || open.at(-1) === taken) return;
		ready.push(taken);
		taken = undefined;
	}

	function ontext(slice: string): void {
		const content = open.at(-1)?.content;
		// A long slice would keep its whole step of the part in memory.
		const text = slice.length > MAX_UNSHARED_SLICE ? Buffer.from(slice).toString() : slice;
		const last = content?.at(-1);
		if (typeof last === 'string') content![content!.length - 1] = last + text;
		else content?.push(text);
	}

	const parser = new Parser({ onopentag, onclosetag, ontext }, { xmlMode: true });
	const decoder = new TextDecoder(encodingOf(bytes));
	for (let at = 0; at < bytes.length; at += STEP_BYTES) {
		try {
			parser.write(decoder.decode(bytes.subarray(at, at + STEP_BYTES), { stream: true }));
		} finally {
			yield* ready.splice(0);
		}
	}
	if (!root || open.length > 0) throw new Error('the part ends too soon');
	yield root;
}
