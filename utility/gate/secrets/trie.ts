/**
 * A node of a trie over UTF-16 units, with ASCII in lower case because hosts and header names lose theirs. It stands
 * for a run without branches, which ends after `end` units of `text`, so a long secret costs no more than its text.
 */
export interface Node {
	text: string;
	end: number;
	next: Map<number, Node> | undefined;
	endsSecret: boolean;
}

export const emptyTrie = (): Node => ({ text: '', end: 0, next: undefined, endsSecret: false });

export function unitAt(text: string, index: number): number {
	const unit = text.charCodeAt(index);
	return unit >= 0x41 && unit <= 0x5a ? unit + 0x20 : unit;
}

/** Where one more unit leads, after `depth` units have led to `node`. */
export function step(node: Node, depth: number, unit: number): Node | undefined {
	if (depth === node.end) return node.next?.get(unit);
	return unitAt(node.text, depth) === unit ? node : undefined;
}

export function descend(from: Node, depth: number, text: string): Node | undefined {
	let node: Node | undefined = from;
	for (let index = 0; node && index < text.length; index++) node = step(node, depth + index, unitAt(text, index));
	return node;
}

export function insert(root: Node, needle: string): void {
	let node = root;
	let depth = 0;
	for (; depth < needle.length; depth++) {
		const reached = step(node, depth, unitAt(needle, depth));
		if (!reached) break;
		node = reached;
	}
	if (depth < node.end) {
		node.next = new Map([[unitAt(node.text, depth), { ...node }]]);
		node.end = depth;
		node.endsSecret = false;
	}
	if (depth === needle.length) node.endsSecret = true;
	else {
		const leaf: Node = { text: needle, end: needle.length, next: undefined, endsSecret: true };
		(node.next ??= new Map()).set(unitAt(needle, depth), leaf);
	}
}
