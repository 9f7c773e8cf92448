import type { TreeInterpreter } from '@jmespath-community/jmespath';

export const MAX_JSON_NESTING = 1000;
/** How much longer than the JSON a selected value may be. */
export const MAX_SELECT_GROWTH = 1_000_000;

/** Text that may be JSON. It must hold no secret, since an expression can take a string apart. */
export type JsonSource =
	/** `lines` says that even a single line is a list. */
	| { text: string; lines: boolean }
	/** A page's JSON-LD. */
	| { scripts: readonly string[] };

/** A part of a parsed expression. */
export type Node = Parameters<(typeof TreeInterpreter)['visit']>[0];

/** The node and all below it. */
export function nodesIn(node: Node): Node[] {
	const members: unknown[] = node.type === 'Literal' ? [] : Object.values(node).flat();
	return [node, ...members.flatMap((member) => (typeof member === 'object' && member ? nodesIn(member as Node) : []))];
}

/** Is told each step of an evaluation. */
export interface Watcher {
	visited(node: Node, within: unknown, result: unknown): void;
	compared?(node: Node & { type: 'Comparator' }, left: unknown, right: unknown): void;
	/** @param keys What the function's `&key` gave for each item. */
	called?(node: Node & { type: 'Function' }, values: unknown[], keys: unknown[], result: unknown): void;
}

/** Why a value is most likely not the answer that was meant. */
export type Slip =
	| { kind: 'missingKey'; key: string; closest?: string }
	| { kind: 'keyForText' | 'keyOfList'; key: string }
	| { kind: 'notList'; type: string }
	| { kind: 'types'; types: [string, string] }
	| { kind: 'textOrder'; texts: TextKind }
	| { kind: 'constant' | 'truthy' | 'nearMatch' | 'notNumber' | 'countsLists' | 'countsKeys' };

export type TextKind = 'numbers' | 'versions' | 'dates';

export interface SelectJob {
	source: JsonSource;
	expression: string;
	/** The response's `Link` header names a next page. */
	linksOn?: boolean;
}

export interface Selection {
	/** The value, as JSON. */
	body: string;
	/** That of the value, or that of the data when the value is empty. */
	shape: string;
	/** It is null, or a list or object with nothing else in it. */
	empty: boolean;
	/** Scripts of JSON-LD that are not JSON. */
	skipped: number;
	slips: Slip[];
	/** The value comes from one page of a list, and does not show that more follow. */
	morePages?: { total?: number };
}

/** `detail` is in our own words or the library's, and quotes none of the data. */
export interface SelectFault {
	fault: 'not_json' | 'json_nesting' | 'select_failed';
	detail: string;
}
