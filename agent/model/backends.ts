import { showValue } from '../../utility/config/configError.ts';
import { DEFINITIONS } from '../../utility/config/schema.ts';
import type { Variables } from '../../utility/config/variables.ts';
import type { ApiName } from './apis/index.ts';
import { bedrockLogin, bedrockUrl, regionOf, type AwsLogin } from './aws.ts';

/** Where an entry's calls go, in which format, and as whom. */
export interface ModelEndpoint {
	/** By default, `chat`. */
	api?: ApiName;
	baseUrl: URL;
	apiKey?: string;
	aws?: AwsLogin;
}

type Backend = 'openai' | 'anthropic' | 'bedrock' | 'ollama';
type TextKey = 'baseUrl' | 'apiKey' | 'organization' | 'host' | 'region';

export interface WrittenEndpoint extends Partial<Record<TextKey, string>> {
	backend?: Backend;
	api?: 'chat' | 'responses';
	awsCredentials?: 'variables' | 'chain';
}

/** Under another backend each is an error: a `host` that lacks its `backend` would send the conversation to OpenAI. */
const ONLY_FOR = {
	api: 'openai',
	organization: 'openai',
	host: 'ollama',
	region: 'bedrock',
	awsCredentials: 'bedrock',
};
const DEFAULT_URLS = {
	openai: 'https://api.openai.com/v1',
	anthropic: 'https://api.anthropic.com',
	ollama: DEFINITIONS.model.properties.host.default,
};
/** The start of the API's own paths, which people also write into its address. */
const REPEATED_PATH: Partial<Record<Backend, RegExp>> = { anthropic: /\/v1\/*$/, ollama: /\/(?:v1|api)\/*$/ };

/** As in Harper 5, the scheme may be left out. Beside a port that does not suggest https, that would be a guess. */
function urlOf(backend: Backend, text: string): URL | undefined {
	const scheme = backend === 'ollama' ? 'http' : /^[^/]*:\d+(?<!443)(?:\/|$)/.test(text) ? '' : 'https';
	const url = URL.parse(/^https?:|:\/\//i.test(text) ? text : `${scheme}://${text}`);
	if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) return undefined;
	// The start of a path, or a scheme without its colon, would be taken for the host.
	if (/^(?:https?)?\//i.test(text)) return undefined;
	url.pathname = url.pathname.replace(REPEATED_PATH[backend] ?? '', '');
	return url;
}

/**
 * @param entry Its name, for messages.
 * @param expand Gives a key's value, where that is a variable.
 */
export function endpointOf(
	entry: string,
	written: WrittenEndpoint,
	expand: (key: string, text: string) => string,
	variables: Variables
): ModelEndpoint {
	const { backend = 'openai' } = written;
	const textAt = (key: TextKey): string | undefined => written[key] && expand(key, written[key]);
	for (const [key, owner] of Object.entries(ONLY_FOR)) {
		if (key in written && owner !== backend) throw new Error(`${entry}.${key} is only for backend: ${owner}`);
	}
	if (written.host && written.baseUrl) throw new Error(`${entry} has both host and baseUrl; remove one`);

	const region = backend === 'bedrock' ? regionOf(entry, textAt('region'), variables) : '';
	const urlKey = written.host ? 'host' : 'baseUrl';
	const address = textAt(urlKey) ?? (backend === 'bedrock' ? bedrockUrl(region) : DEFAULT_URLS[backend]);
	const baseUrl = urlOf(backend, address.trim());
	if (!baseUrl) {
		const got = showValue(written[urlKey]);
		throw new Error(`${entry}.${urlKey} must be an http(s) URL without a user or a query; got ${got}`);
	}

	const apiKey = textAt('apiKey');
	if (apiKey && !/^[ -~]+$/.test(apiKey)) throw new Error(`${entry}.apiKey holds a character that no header can carry`);
	if (written.awsCredentials === 'chain') {
		if (apiKey) throw new Error(`${entry} has both apiKey and awsCredentials: chain; remove one`);
		return { api: 'bedrock', baseUrl, aws: { region } };
	}
	const login = backend === 'bedrock' && !apiKey ? bedrockLogin(entry, region, variables) : { apiKey };
	return { api: backend === 'openai' ? written.api : backend, baseUrl, ...login };
}
