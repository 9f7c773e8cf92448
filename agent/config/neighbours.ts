import { showValue } from '../../utility/policy/configError.ts';
import { DEFINITIONS, keysOf, schemaError } from '../../utility/policy/schema.ts';
import { closestName, spellingAdvice } from '../../utility/policy/spelling.ts';
import { shorten } from '../../utility/text.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { ConfigInputs } from './agentConfig.ts';
import { JSON_VARIABLES, parseJson } from './params.ts';

type Inputs = Pick<ConfigInputs, 'root' | 'variables'>;

export interface ModelSettings {
	model: string;
	baseUrl: URL;
	apiKey?: string;
	requestTimeoutMs: number;
}

export interface OperationGlobs {
	allow?: string[];
	deny?: string[];
}

/** A block outside `agent`, from the file and the JSON variables, validated. */
function blockAt<Block>(inputs: Inputs, path: string[], definition: 'model' | 'operations'): Block | undefined {
	const { root, variables = {} } = inputs;
	const [defaults, ...overrides] = JSON_VARIABLES.map((name) => parseJson(variables[name] ?? ''));
	const layers = [defaults, root, ...overrides]
		.map((tree) => valueAt(tree, path))
		.filter((layer) => layer !== undefined);
	if (layers.length === 0) return undefined;
	if (!layers.every(isRecord)) throw new Error(`${path.join('.')} must be a block of settings`);
	const block = Object.assign({}, ...layers);
	const known = keysOf(definition);
	for (const [key, value] of Object.entries(block)) {
		const name = `${path.join('.')}.${shorten(key, 100)}`;
		if (known.includes(key)) {
			const error = schemaError(definition, [...path, key], value);
			if (error) throw error;
		} else if (definition === 'model' || closestName(key, known)) {
			// A slip in `baseUrl` would send the conversation to OpenAI. Harper 5 has more keys under `mcp.operations`.
			throw new Error(`${name} is not a setting; ${spellingAdvice(key, known)}`);
		}
	}
	return block;
}

/** As in Harper 5, a `${VARIABLE}` stands for a whole value. */
function expand(name: string, text: string, { variables = {} }: Inputs): string {
	const variable = /^\$\{(\w+)\}$/.exec(text)?.[1];
	if (variable === undefined) return text;
	const value = variables[variable]?.trim();
	if (!value) throw new Error(`${name} names the variable ${variable}, which is not set or is empty`);
	return value;
}

/** @throws {Error} When there is no such model, or its settings are malformed. */
export function modelSettings(inputs: Inputs, modelName: string): ModelSettings {
	const path = ['models', 'generative', modelName];
	const name = shorten(path.join('.'), 200);
	type Written = Partial<Omit<ModelSettings, 'baseUrl'> & { baseUrl: string }>;
	const block = blockAt<Written>(inputs, path, 'model');
	if (!block) throw new Error(`no model is configured at ${name}; add one to the config file and restart Harper`);
	if (block.model === undefined) throw new Error(`${name}.model must give the server's name for the model`);

	const defaults = DEFINITIONS.model.properties;
	const { baseUrl = defaults.baseUrl.default, requestTimeoutMs = defaults.requestTimeoutMs.default } = block;
	const url = URL.parse(expand(`${name}.baseUrl`, baseUrl, inputs));
	if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
		throw new Error(`${name}.baseUrl must be an http(s) URL without a user or a query; got ${showValue(baseUrl)}`);
	}
	const apiKey = block.apiKey && expand(`${name}.apiKey`, block.apiKey, inputs);
	if (apiKey && !/^[ -~]+$/.test(apiKey)) throw new Error(`${name}.apiKey holds a character that no header can carry`);
	return { model: expand(`${name}.model`, block.model, inputs), baseUrl: url, apiKey, requestTimeoutMs };
}

/** @throws {Error} When `mcp.operations` is malformed. */
export function operationGlobs(inputs: Inputs): OperationGlobs {
	const { allow, deny } = blockAt<OperationGlobs>(inputs, ['mcp', 'operations'], 'operations') ?? {};
	return { allow, deny };
}
