import type { JSONValue } from '@jmespath-community/jmespath';
import { isRecord } from '../../values.ts';
import { jmespath, tokensOf } from './checkSelect.ts';
import { parseExact } from './exactJson.ts';
import { compare, equal, FUNCTIONS } from './functions.ts';
import { calculate, EvaluationError } from './numbers.ts';
import type { Node, Watcher } from './types.ts';

type Interpreter = ReturnType<typeof jmespath>['TreeInterpreter'];

const ORDERS = {
	GT: (order: number) => order > 0,
	GTE: (order: number) => order >= 0,
	LT: (order: number) => order < 0,
	LTE: (order: number) => order <= 0,
};

function call(name: string, values: unknown[], runtime: Interpreter['runtime']): unknown {
	const own = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined;
	if (!own) {
		// The library checks the type of all but our long numbers and keys.
		if (name !== 'not_null' && values.some((value) => typeof value === 'symbol' || typeof value === 'function'))
			throw new EvaluationError(`${name}() takes no such number or &key`);
		return runtime.callFunction(name, values as JSONValue[]);
	}
	if (values.length !== own.length)
		throw new EvaluationError(`${name}() takes ${own.length} argument${own.length > 1 ? 's' : ''}`);
	try {
		return own(...values);
	} catch (error) {
		throw error instanceof EvaluationError ? new EvaluationError(`${name}(): ${error.message}`) : error;
	}
}

/** The library's interpreter, with our own numbers, comparisons and keys. `literals` are those written in backticks. */
function exact(interpreter: Interpreter, literals: readonly unknown[], watchers: readonly Watcher[]): Interpreter {
	const inherited = interpreter.visit.bind(interpreter);
	const withScope = interpreter.withScope.bind(interpreter);
	function visit(node: Node, value: unknown): unknown {
		const result = resultOf(node, value);
		for (const watcher of watchers) watcher.visited(node, value, result);
		return result;
	}
	function resultOf(node: Node, value: unknown): unknown {
		switch (node.type) {
			case 'Literal':
				return typeof node.value === 'number' ? literals[node.value] : node.value;
			case 'Field':
				return isRecord(value) && Object.hasOwn(value, node.name) ? value[node.name] : null;
			case 'Comparator': {
				const [left, right] = [visit(node.left, value), visit(node.right, value)];
				for (const watcher of watchers) watcher.compared?.(node, left, right);
				if (node.name === 'EQ' || node.name === 'NE') return equal(left, right) === (node.name === 'EQ');
				const order = compare(left, right);
				return order === undefined ? null : ORDERS[node.name](order);
			}
			case 'Arithmetic': {
				const operator = String(node.operator) === 'Star' ? 'Multiply' : (node.operator as 'Plus');
				return calculate(operator, visit(node.left, value), visit(node.right, value));
			}
			case 'Unary':
				return calculate(node.operator, 0, visit(node.operand, value));
			case 'Function': {
				const keys: unknown[] = [];
				const keyOf = (key: Node) => (item: unknown) => keys[keys.push(visit(key, item)) - 1];
				const values = node.children.map((child) =>
					child.type === 'ExpressionReference' ? keyOf(child.child) : visit(child, value)
				);
				const result = call(node.name, values, interpreter.runtime);
				for (const watcher of watchers) watcher.called?.(node, values, keys, result);
				return result;
			}
			case 'ExpressionReference':
				throw new EvaluationError('&key belongs in a function such as sort_by, and "and" is written &&');
			default:
				return inherited(node, value as JSONValue);
		}
	}
	return Object.assign(interpreter, {
		visit,
		withScope: (scope: never) => exact(withScope(scope), literals, watchers),
	});
}

export interface Compiled {
	root: Node;
	literals: unknown[];
}

/** For an expression that `checkSelect` has passed. */
export function compile(expression: string): Compiled {
	const literals: unknown[] = [];
	let numbered = expression;
	for (const { text, index } of tokensOf(expression).reverse()) {
		if (!text.startsWith('`')) continue;
		const place = literals.push(parseExact(text.slice(1, -1).replaceAll('\\`', '`'))) - 1;
		numbered = `${numbered.slice(0, index)}\`${place}\`${numbered.slice(index + text.length)}`;
	}
	return { root: jmespath().compile(numbered), literals };
}

/** It can take any time and memory. */
export function evaluate({ root, literals }: Compiled, data: unknown, watchers: readonly Watcher[]): unknown {
	return exact(jmespath().TreeInterpreter.withScope({}), literals, watchers).search(root, data as JSONValue);
}
