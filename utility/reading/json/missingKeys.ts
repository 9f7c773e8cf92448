import { closestName } from '../../config/spelling.ts';
import { isRecord } from '../../values.ts';
import { typeOf } from './functions.ts';
import { nodesIn, type Node, type Slip } from './types.ts';

const MAX_COMPARED_KEYS = 200;

/** The keys of all the objects that stand where `object` does, in any item of the lists on the way there. */
function keysBeside(object: object, values: readonly unknown[]): string[] | undefined {
	const records = values.flat(Infinity).filter(isRecord);
	const members = new Map<string, unknown[]>();
	for (const record of records)
		for (const key in record) if (!members.get(key)?.push(record[key])) members.set(key, [record[key]]);
	if (records.includes(object as never)) return [...members.keys()];
	for (const member of members.values()) {
		const keys = keysBeside(object, member);
		if (keys) return keys;
	}
	return undefined;
}

/** The operands whose absence the expression tests for, or has a fallback for. */
function optionalIn(node: Node): Node[] {
	if (node.type === 'NotExpression') return [node.child];
	if (node.type === 'OrExpression') return [node.left];
	if (node.type === 'Ternary') return [node.condition];
	return node.type === 'Function' && node.name === 'not_null' ? node.children.slice(0, -1) : [];
}

/** The steps that lead to an operand's value. What it compares or passes to a function is not among them. */
function pathOf(node: Node): Node[] {
	if (node.type === 'Flatten') return pathOf(node.child);
	return 'left' in node && node.type !== 'Comparator' ? [node.left, node.right].flatMap(pathOf) : [node];
}

/** Keys and indexes that an expression asked for and never got. A key that only some items have is no slip. */
export class MissingKeys {
	readonly #found = new Set<Node>();
	/** With a value that it was looked for in. */
	readonly #missed = new Map<Node, unknown>();
	readonly #testedForNull = new Set<Node>();

	looked(node: Node, within: unknown, found: boolean): void {
		if (found) this.#found.add(node);
		else if (within !== null && !isRecord(this.#missed.get(node))) this.#missed.set(node, within);
	}

	testedForNull(operand: Node): void {
		this.#testedForNull.add(operand);
	}

	*slips(root: Node, data: unknown): Generator<Slip> {
		const nodes = nodesIn(root);
		const optional = new Set([...nodes.flatMap(optionalIn), ...this.#testedForNull].flatMap(pathOf));
		const meantAsText = new Set(
			nodes.flatMap((node) => {
				if (node.type === 'Function') return node.name === 'contains' ? node.children.slice(1) : [];
				if (node.type !== 'Comparator' || node.right.type === 'Literal') return [];
				return this.#found.has(node.right) ? [node.left] : [node.right];
			})
		);
		for (const [node, within] of this.#missed) {
			if (this.#found.has(node)) continue;
			if (node.type !== 'Field') {
				if (!optional.has(node)) yield { kind: 'notList', type: typeOf(within) };
				continue;
			}
			const key = node.name;
			if (Array.isArray(within)) {
				if (!optional.has(node)) yield { kind: 'keyOfList', key };
				continue;
			}
			const known = isRecord(within) ? (keysBeside(within, [data]) ?? Object.keys(within)) : [];
			if (known.includes(key)) continue;
			// Any two short names are a few letters apart.
			const plain = known.filter(
				(name) => /^[\w -]{1,64}$/.test(name) && (name.length > 3 || name.toLowerCase() === key.toLowerCase())
			);
			const closest = closestName(key, plain.slice(0, MAX_COMPARED_KEYS));
			if (meantAsText.has(node)) yield { kind: 'keyForText', key };
			else if (!optional.has(node) || (closest && Math.abs(closest.length - key.length) <= 1))
				yield { kind: 'missingKey', key, closest };
		}
	}
}
