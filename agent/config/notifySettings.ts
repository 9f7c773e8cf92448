import { ConfigError } from '../../utility/config/configError.ts';
import type { NotifyOptions } from '../../utility/config/options.ts';
import { expandVariables, VariableError, type Variables } from '../../utility/config/variables.ts';
import { parseHostRule } from '../../utility/gate/policy/hostRules.ts';
import { compileProxy } from '../../utility/gate/policy/proxy.ts';

export interface NotifySettings extends Omit<NotifyOptions, 'url' | 'secret'> {
	url: URL;
	/** The key that signs. */
	key?: Buffer;
}

const PATH = ['agent', 'notify'];
const SECRET = /^(?:whsec_)?([A-Za-z\d+/]{2,}={0,2})$/;

/** No message shows a value, since the URL is a secret too. */
function fault(key: string, words: string, cause?: VariableError): ConfigError {
	return Object.assign(new ConfigError([...PATH, key], `agent.notify.${key} ${words}`), { cause });
}

function expanded(key: string, text: string, variables: Variables): string {
	try {
		return expandVariables(text, variables).trim();
	} catch (error) {
		throw error instanceof VariableError ? fault(key, error.message, error) : error;
	}
}

/** As an entry of `allow`. */
export function hostEntryOf({ hostname, port, protocol }: URL): string {
	return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

function namesOneHost(url: URL): boolean {
	try {
		return !parseHostRule(hostEntryOf(url)).wildcard;
	} catch {
		return false;
	}
}

function urlAt(key: string, text: string, variables: Variables): URL {
	const url = URL.parse(expanded(key, text, variables));
	if (!url || !/^https?:$/.test(url.protocol) || !namesOneHost(url)) {
		throw fault(key, 'must be a whole URL that starts with https:// or http://');
	}
	if (url.username || url.password) throw fault(key, 'must not hold a user name or password');
	url.hash = '';
	return url;
}

function keyOf(secret: string, variables: Variables): Buffer {
	const base64 = SECRET.exec(expanded('secret', secret, variables))?.[1];
	if (base64) return Buffer.from(base64, 'base64');
	throw fault('secret', 'must be whsec_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)');
}

/** Throws a `ConfigError` for what the schema cannot see. */
export function compileNotify(options: NotifyOptions, variables: Variables): NotifySettings {
	const { url, secret, consoleUrl, proxy, events, format } = options;
	const settings: NotifySettings = { url: urlAt('url', url, variables), proxy, events, format };
	if (secret !== undefined) settings.key = keyOf(secret, variables);
	if (consoleUrl !== undefined) settings.consoleUrl = urlAt('consoleUrl', consoleUrl, variables).href;
	const unset = proxy && compileProxy(proxy, variables, [...PATH, 'proxy']).fault;
	if (unset) throw Object.assign(unset, { cause: new VariableError() });
	return settings;
}

/** With `secretsOptional`, a variable that is not set is no fault. */
export function notifyError(
	options: NotifyOptions,
	{ variables = process.env, secretsOptional }: { variables?: Variables; secretsOptional?: boolean }
): ConfigError | undefined {
	try {
		compileNotify(options, variables);
		return undefined;
	} catch (error) {
		if (!(error instanceof ConfigError)) throw error;
		return secretsOptional && error.cause instanceof VariableError ? undefined : error;
	}
}
