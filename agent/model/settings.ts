import { showValue } from '../../utility/config/configError.ts';
import { DEFINITIONS } from '../../utility/config/schema.ts';
import { expandVariables, isOnlyVariable, VariableError, type Variables } from '../../utility/config/variables.ts';
import { headerFault } from '../../utility/gate/secrets/headerSyntax.ts';
import { oneLine, shorten } from '../../utility/text.ts';
import { blockAt, type Inputs } from '../config/otherBlocks.ts';

export interface ModelSettings {
	model: string;
	baseUrl: URL;
	apiKey?: string;
	requestTimeoutMs: number;
	parameters?: Record<string, unknown>;
	/** By lower-case name. */
	headers?: Record<string, string>;
	/** What the headers hold that no message may repeat. */
	secrets?: string[];
}

type Written = Partial<Omit<ModelSettings, 'baseUrl'> & { baseUrl: string; organization: string }>;

/** The two names that servers have for the most tokens of a reply. */
export const LIMIT_NAMES = ['max_tokens', 'max_completion_tokens'] as const;

const OWN_PARAMETERS = ['model', 'messages', 'tools', 'stream'];
const WITHOUT_EFFECT = ['fallback', 'pricing'];
/** With its regional hosts, such as eu.api.openai.com. */
const OPENAI_ORIGIN = /^https:\/\/(?:[a-z]+\.)?api\.openai\.com$/;
/** Taking a value such as `1` or `true` out of an error would only garble it. */
const MIN_SECRET_LENGTH = 5;

function expand(name: string, text: string, variables: Variables, found?: (value: string) => void): string {
	try {
		return expandVariables(text, variables, found).trim();
	} catch (error) {
		throw error instanceof VariableError ? new Error(`${name} ${error.message}`) : error;
	}
}

function checkParameters(name: string, parameters: Record<string, unknown>): void {
	for (const [key, value] of Object.entries(parameters)) {
		if (OWN_PARAMETERS.includes(key)) throw new Error(`${name}.${key} is set by the agent; remove it`);
		if (LIMIT_NAMES.some((limit) => limit === key) && !(Number.isSafeInteger(value) && Number(value) > 0)) {
			throw new Error(`${name}.${key} must be a whole number above 0`);
		}
	}
}

/** `source` is for messages. What is no header name may be a whole line, secret and all, so only its start is shown. */
function checkedHeader(source: string, written: string, value: string): [string, string] {
	const name = written.trim().toLowerCase();
	const fault = headerFault(name, value);
	if (fault) throw new Error(`${source}: the header ${shorten(/^[\w-]*/.exec(name)![0], 60)} ${fault}`);
	return [name, value];
}

/** The headers that OpenAI's own clients take from variables. */
function openAiHeaders({
	OPENAI_ORG_ID,
	OPENAI_PROJECT_ID,
	OPENAI_CUSTOM_HEADERS = '',
}: Variables): [string, string][] {
	return [
		checkedHeader('OPENAI_ORG_ID', 'openai-organization', OPENAI_ORG_ID?.trim() ?? ''),
		checkedHeader('OPENAI_PROJECT_ID', 'openai-project', OPENAI_PROJECT_ID?.trim() ?? ''),
		...[...OPENAI_CUSTOM_HEADERS.matchAll(/^(.*?):(.*)/gm)].map(([, name, value]) =>
			checkedHeader('OPENAI_CUSTOM_HEADERS', name!, value!.trim())
		),
	].filter(([, value]) => value !== '');
}

/** @throws {Error} When there is no such model, or its settings are malformed. */
export function modelSettings(inputs: Inputs, modelName: string): ModelSettings & { warnings: string[] } {
	const path = ['models', 'generative', modelName];
	const name = oneLine(shorten(path.join('.'), 200));
	const block = blockAt<Written>(inputs, path, 'model');
	if (!block) throw new Error(`no model is configured at ${name}; add one to the config file and restart Harper`);
	if (block.model === undefined) throw new Error(`${name}.model must give the server's name for the model`);

	const { variables = {} } = inputs;
	/** As in Harper 5, a `${VARIABLE}` stands for a whole value, and is plain text inside one. */
	const whole = (key: string, text: string): string =>
		isOnlyVariable(text) ? expand(`${name}.${key}`, text, variables) : text;

	const defaults = DEFINITIONS.model.properties;
	const { baseUrl = defaults.baseUrl.default, requestTimeoutMs = defaults.requestTimeoutMs.default } = block;
	const url = URL.parse(whole('baseUrl', baseUrl));
	if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
		throw new Error(`${name}.baseUrl must be an http(s) URL without a user or a query; got ${showValue(baseUrl)}`);
	}
	const apiKey = block.apiKey && whole('apiKey', block.apiKey);
	if (apiKey && !/^[ -~]+$/.test(apiKey)) throw new Error(`${name}.apiKey holds a character that no header can carry`);
	const { parameters = {}, organization } = block;
	checkParameters(`${name}.parameters`, parameters);

	const secrets: string[] = [];
	const headers = OPENAI_ORIGIN.test(url.origin) ? openAiHeaders(variables) : [];
	if (organization) {
		headers.push(checkedHeader(`${name}.organization`, 'openai-organization', whole('organization', organization)));
	}
	for (const [key, text] of Object.entries(block.headers ?? {})) {
		const value = expand(`${name}.headers`, text, variables, (secret) => secrets.push(secret.trim()));
		headers.push(checkedHeader(`${name}.headers`, key, value));
	}
	// A server may repeat a token without its scheme.
	secrets.push(...headers.flatMap(([, value]) => [value, value.replace(/^\S+ +/, '')]));

	return {
		model: whole('model', block.model),
		baseUrl: url,
		apiKey,
		requestTimeoutMs,
		parameters,
		headers: Object.fromEntries(headers),
		secrets: secrets.filter(({ length }) => length >= MIN_SECRET_LENGTH),
		warnings: WITHOUT_EFFECT.filter((key) => key in block).map(
			(key) => `${name}.${key} is a setting of Harper 5, and has no effect here`
		),
	};
}
