import { showKey } from '../../utility/config/configError.ts';
import { keysOf, schemaError } from '../../utility/config/schema.ts';
import { closestName, spellingAdvice } from '../../utility/config/spelling.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { ConfigInputs } from './agentConfig.ts';
import { unionOf } from './merge.ts';
import { JSON_VARIABLES, parseJson } from './params.ts';

export type Inputs = Pick<ConfigInputs, 'root' | 'variables'>;

export interface OperationGlobs {
	allow?: string[];
	deny?: string[];
}

/** Leaf by leaf, as Harper merges its JSON variables. */
function deepMerge(lower: unknown, upper: unknown): unknown {
	const added = unionOf(upper);
	if (added) return lower === undefined || Array.isArray(lower) ? [...new Set([...(lower ?? []), ...added])] : lower;
	if (!isRecord(upper) || !isRecord(lower)) return upper;
	const leaves = Object.entries(upper).map(([key, value]) => [key, deepMerge(valueAt(lower, [key]), value)]);
	return { ...lower, ...Object.fromEntries(leaves) };
}

/** A block outside `agent`, from the file and the JSON variables, validated. */
export function blockAt<Block>(inputs: Inputs, path: string[], definition: 'model' | 'operations'): Block | undefined {
	const { root, variables = {} } = inputs;
	const [defaults, ...overrides] = JSON_VARIABLES.map((name) => parseJson(variables[name] ?? ''));
	const layers = [defaults, root, ...overrides]
		.map((tree) => valueAt(tree, path))
		.filter((layer) => layer !== undefined);
	if (layers.length === 0) return undefined;
	if (!layers.every(isRecord)) throw new Error(`${path.join('.')} must be a block of settings`);
	const block = layers.reduce(deepMerge, {}) as Record<string, unknown>;
	const known = keysOf(definition);
	for (const [key, value] of Object.entries(block)) {
		const name = `${path.join('.')}.${showKey(key)}`;
		if (known.includes(key)) {
			const error = schemaError(definition, [...path, key], value);
			if (error) throw error;
		} else if (definition === 'model' || closestName(key, known)) {
			// A slip in `baseUrl` would send the conversation to OpenAI. Harper 5 has more keys under `mcp.operations`.
			throw new Error(`${name} is not a setting; ${spellingAdvice(key, known)}`);
		}
	}
	return block as Block;
}

/** @throws {Error} When `mcp.operations` is malformed. */
export function operationGlobs(inputs: Inputs): OperationGlobs {
	if (unionOf(valueAt(inputs.root, ['mcp', 'operations', 'deny']))) {
		throw new Error(
			'Harper 4 wrote a $union over mcp.operations.deny in the file; write the list again, and put the $union in HARPER_CONFIG'
		);
	}
	const { allow, deny } = blockAt<OperationGlobs>(inputs, ['mcp', 'operations'], 'operations') ?? {};
	return { allow, deny };
}

/** False where `mcp.operations` plainly leaves the model none of Harper's operations. */
export function offersOperations(inputs: Inputs): boolean {
	try {
		const { allow, deny } = operationGlobs(inputs);
		return allow?.length !== 0 && !deny?.some((glob) => /^\*+$/.test(glob));
	} catch {
		return false;
	}
}
