import { showValue } from '../../utility/config/configError.ts';
import { DEFINITIONS } from '../../utility/config/schema.ts';
import { shorten } from '../../utility/text.ts';
import { blockAt, type Inputs } from '../config/otherBlocks.ts';

export interface ModelSettings {
	model: string;
	baseUrl: URL;
	apiKey?: string;
	requestTimeoutMs: number;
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
