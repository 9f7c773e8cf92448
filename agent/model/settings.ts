import { DEFINITIONS } from '../../utility/config/schema.ts';
import { expandVariables, isOnlyVariable, VariableError, type Variables } from '../../utility/config/variables.ts';
import { headerFault } from '../../utility/gate/secrets/headerSyntax.ts';
import { oneLine, shorten } from '../../utility/text.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import { blockAt, type Inputs } from '../config/otherBlocks.ts';
import type { Api } from './apis/api.ts';
import { APIS } from './apis/index.ts';
import { endpointOf, type ModelEndpoint, type WrittenEndpoint } from './backends.ts';
import type { Pricing } from './usage.ts';

export interface ModelSettings extends ModelEndpoint {
	/** Where it stands in the config, for messages. */
	entry: string;
	model: string;
	stream?: boolean;
	requestTimeoutMs: number;
	parameters?: Record<string, unknown>;
	/** By lower-case name. */
	headers?: Record<string, string>;
	/** What the credentials and headers hold that no message may repeat. */
	secrets?: string[];
	pricing?: Pricing;
	/** The names of the entries to ask, in order, when this one has an outage. */
	fallback?: string[];
}

type Written = WrittenEndpoint & Partial<Omit<ModelSettings, keyof ModelEndpoint>>;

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

function checkParameters(name: string, parameters: Record<string, unknown>, { ownFields, limitPaths }: Api): void {
	const own = ownFields.find((key) => key in parameters);
	if (own) throw new Error(`${name}.${own} is set by the agent; remove it`);
	for (const path of limitPaths) {
		const [block, limit] = [valueAt(parameters, path.slice(0, -1)), valueAt(parameters, path)];
		if (block !== undefined && !isRecord(block)) throw new Error(`${name}.${path[0]} must be a block`);
		if (limit !== undefined && !(Number.isSafeInteger(limit) && Number(limit) > 0)) {
			throw new Error(`${name}.${path.join('.')} must be a whole number above 0`);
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

/**
 * @param own `agent.models`, once it is validated. An entry there hides the one of its name under `models.generative`.
 * @throws {Error} When there is no such model, or its settings are malformed.
 */
export function modelSettings(inputs: Inputs, modelName: string, own?: unknown): ModelSettings {
	const ownBlock = valueAt(own, [modelName]) as Written | undefined;
	const path = ownBlock ? ['agent', 'models', modelName] : ['models', 'generative', modelName];
	const name = oneLine(shorten(path.join('.'), 200));
	const block = ownBlock ?? blockAt<Written>(inputs, path, 'model');
	if (!block) {
		throw new Error(`no model is configured at ${name}, or under agent.models; add one and restart Harper`);
	}
	if (block.model === undefined) throw new Error(`${name}.model must give the server's name for the model`);

	const { variables = {} } = inputs;
	/** As in Harper 5, a `${VARIABLE}` stands for a whole value, and is plain text inside one. */
	const whole = (key: string, text: string): string =>
		isOnlyVariable(text) ? expand(`${name}.${key}`, text, variables) : text;

	const endpoint = endpointOf(name, block, whole, variables);
	const { api = 'chat', baseUrl } = endpoint;
	const {
		parameters = {},
		organization,
		requestTimeoutMs = DEFINITIONS.model.properties.requestTimeoutMs.default,
	} = block;
	checkParameters(`${name}.parameters`, parameters, APIS[api]);

	const secrets: string[] = [];
	const headers = OPENAI_ORIGIN.test(baseUrl.origin) ? openAiHeaders(variables) : [];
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
		entry: name,
		model: whole('model', block.model),
		...endpoint,
		requestTimeoutMs,
		parameters,
		headers: Object.fromEntries(headers),
		secrets: secrets.filter(({ length }) => length >= MIN_SECRET_LENGTH),
		stream: block.stream,
		pricing: block.pricing,
		fallback: block.fallback,
	};
}
