// JMESPath answers most mistakes with null, an empty list or 0, which a model takes for the answer. This watches an
// evaluation for the signs of one, and changes no result.
import { isRecord } from '../../values.ts';
import { equal, typeOf } from './functions.ts';
import { MissingKeys } from './missingKeys.ts';
import { digitsOf, isNumeric } from './numbers.ts';
import { amountOf, misordered, misorderedBy } from './textOrder.ts';
import { nodesIn, type Node, type Slip, type Watcher } from './types.ts';

const MAX_SLIPS = 3;
const ORDERING = /^(?:sort|max|min)(?:_by)?$/;
const PROJECTION = /Projection$/;
const MAX_LOOSE_CHARS = 1000;

/** What one comparison met, over all the items that it was made for. */
interface Comparison {
	matched: boolean;
	sameType: boolean;
	otherTypes?: Slip;
	/** Two values differed in nothing but their type. */
	missedByType?: boolean;
	nearMatch?: boolean;
}

/** Without what a person would overlook: case, accents, quotes, spaces at the ends, and how a number is written. */
function loosely(value: unknown): string {
	const text = isNumeric(value) ? digitsOf(value) : String(value).slice(0, MAX_LOOSE_CHARS);
	const bare = text
		.normalize('NFKD')
		.replace(/\p{M}|^["']|["']$/gu, '')
		.trim()
		.toLowerCase();
	return /^-?\d+\.\d+$/.test(bare) ? bare.replace(/\.?0*$/, '') : bare;
}

/** The parts of a condition that are each taken as true or false. */
function testsIn(node: Node): Node[] {
	if (node.type === 'NotExpression') return testsIn(node.child);
	return node.type === 'AndExpression' || node.type === 'OrExpression'
		? [node.left, node.right].flatMap(testsIn)
		: [node];
}

export class SlipFinder implements Watcher {
	readonly #root: Node;
	readonly #tests: Set<Node>;
	readonly #projected: Set<Node>;
	readonly #keys = new MissingKeys();
	readonly #comparisons = new Map<Node, Comparison>();
	readonly #slips = new Map<Node, Slip>();

	constructor(root: Node) {
		this.#root = root;
		this.#projected = new Set(
			nodesIn(root).flatMap((node) =>
				node.type === 'FilterProjection' || node.type === 'Projection' ? [node.right] : []
			)
		);
		this.#tests = new Set(
			nodesIn(root).flatMap((node) => (node.type === 'FilterProjection' ? testsIn(node.condition) : []))
		);
	}

	visited(node: Node, within: unknown, result: unknown): void {
		if (node.type === 'Field') {
			this.#keys.looked(node, within, isRecord(within) && Object.hasOwn(within, node.name));
		} else if (node.type === 'Index') {
			this.#keys.looked(node, within, Array.isArray(within));
		}
		if (!this.#tests.has(node)) return;
		if (node.type === 'Literal' && typeof result !== 'boolean') this.#slips.set(node, { kind: 'constant' });
		else if (result === 0 || result === 'false' || result === '0') this.#slips.set(node, { kind: 'truthy' });
	}

	compared(node: Node & { type: 'Comparator' }, left: unknown, right: unknown): void {
		if (node.left.type === 'Literal' && node.right.type === 'Literal') this.#slips.set(node, { kind: 'constant' });
		if (node.right.type === 'Literal' && right === null) this.#keys.testedForNull(node.left);
		if (node.left.type === 'Literal' && left === null) this.#keys.testedForNull(node.right);
		if (node.name === 'EQ' || node.name === 'NE') return this.#equated(node, left, right);
		if (left === null || right === null || this.#slips.has(node)) return;
		if (typeof left === 'string' && typeof right === 'string') {
			const texts = misordered(left, right);
			if (texts) this.#slips.set(node, { kind: 'textOrder', texts });
		} else if (
			!this.#sameType(node, left, right) &&
			[left, right].every((side) => isNumeric(side) || (typeof side === 'string' && amountOf(side) !== undefined))
		) {
			this.#slips.set(node, this.#comparisons.get(node)!.otherTypes!);
		}
	}

	called(node: Node & { type: 'Function' }, [first, second]: unknown[], keys: unknown[], result: unknown): void {
		const { name, children } = node;
		if (this.#slips.has(node)) return;
		if (
			children.some((child) => child.type === 'ExpressionReference' && child.child.type === 'Literal') &&
			name !== 'map'
		)
			this.#slips.set(node, { kind: 'constant' });
		else if (ORDERING.test(name)) {
			const values = name.endsWith('_by') ? keys : (first as unknown[]);
			const texts = typeof values[0] === 'string' && misorderedBy(name, values as string[]);
			if (texts) this.#slips.set(node, { kind: 'textOrder', texts });
		} else if (name === 'to_number') {
			if (result === null && typeof first === 'string' && amountOf(first) !== undefined)
				this.#slips.set(node, { kind: 'notNumber' });
		} else if (name === 'length') this.#counted(node, children[0]!, first);
		else if (name === 'contains' && Array.isArray(first)) {
			if (result) this.#comparison(node).matched = true;
			else for (const item of first) this.#equated(node, item, second);
		} else if (name === 'contains' || name === 'starts_with' || name === 'ends_with') {
			const comparison = this.#comparison(node);
			comparison.matched ||= result === true;
			if (comparison.matched || typeof first !== 'string' || second === null || !this.#sameType(node, first, second))
				return;
			const method = name === 'contains' ? 'includes' : name === 'starts_with' ? 'startsWith' : 'endsWith';
			comparison.nearMatch ||= first.toLowerCase()[method]((second as string).toLowerCase());
		}
	}

	slips(data: unknown): Slip[] {
		const slips = [...this.#slips.values(), ...this.#keys.slips(this.#root, data)];
		const subjectOf = (node: Node): string => JSON.stringify(node.type === 'Comparator' ? node.left : node);
		// One who is unsure of a type or a spelling tries both, as in `id == '7' || id == \`7\``.
		const hedged = nodesIn(this.#root).flatMap((node) =>
			node.type === 'OrExpression'
				? testsIn(node)
						.filter((test) => this.#comparisons.get(test)?.matched)
						.map(subjectOf)
				: []
		);
		for (const [node, { matched, sameType, otherTypes, missedByType, nearMatch }] of this.#comparisons) {
			if (!matched && !nearMatch && hedged.includes(subjectOf(node))) continue;
			if (otherTypes && (missedByType || !(sameType || matched))) slips.push(otherTypes);
			else if (nearMatch && !matched) slips.push({ kind: 'nearMatch' });
		}
		return [...new Map(slips.map((slip) => [JSON.stringify(slip), slip])).values()].slice(0, MAX_SLIPS);
	}

	#comparison(node: Node): Comparison {
		if (!this.#comparisons.has(node)) this.#comparisons.set(node, { matched: false, sameType: false });
		return this.#comparisons.get(node)!;
	}

	#sameType(node: Node, left: unknown, right: unknown): boolean {
		const comparison = this.#comparison(node);
		if (typeOf(left) === typeOf(right)) return (comparison.sameType = true);
		comparison.otherTypes ??= { kind: 'types', types: [typeOf(left), typeOf(right)] };
		return false;
	}

	#equated(node: Node, left: unknown, right: unknown): void {
		const comparison = this.#comparison(node);
		if (left === null || right === null) {
			if (left === 'null' || right === 'null') this.#slips.set(node, { kind: 'types', types: ['null', 'string'] });
		} else if (this.#sameType(node, left, right)) {
			comparison.matched ||= equal(left, right);
			if (!comparison.matched && typeof left === 'string') comparison.nearMatch ||= loosely(left) === loosely(right);
		} else if (typeof left !== 'object' && typeof right !== 'object' && loosely(left) === loosely(right)) {
			comparison.missedByType = true;
		}
	}

	#counted(node: Node, argument: Node, value: unknown): void {
		if (argument.type === 'Literal' && typeof value === 'string') this.#slips.set(node, { kind: 'constant' });
		else if (Array.isArray(value)) {
			const nested =
				PROJECTION.test(argument.type) &&
				'right' in argument &&
				nodesIn(argument.right).some(({ type }) => PROJECTION.test(type));
			if (nested && value.length > 0 && value.every(Array.isArray)) this.#slips.set(node, { kind: 'countsLists' });
		} else if (isRecord(value) && argument.type !== 'Function') {
			const lists = Object.values(value).filter((member) => Array.isArray(member) && isRecord(member[0]));
			const ofEachItem = argument.type === 'Current' && this.#projected.has(node);
			if (lists.length === 1 || ofEachItem) this.#slips.set(node, { kind: 'countsKeys' });
		}
	}
}
