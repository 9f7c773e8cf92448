import { ConfigError, type ConfigPath } from '../../config/configError.ts';
import type { ProxyOptions } from '../../config/options.ts';
import { expandVariables, VariableError, type Variables } from '../../config/variables.ts';
import { formsOf, type Address } from './addresses.ts';
import { isOwnAddress } from './builtIn.ts';
import { hostRulesAt, POLICY_PATH, type HostRules } from './hostRules.ts';
import { namesLoopback, targetOf, type Target } from './target.ts';

export interface ProxyServer {
	target: Target;
	/** The value of `Proxy-Authorization`. */
	authorization: string | undefined;
	secrets: string[];
}

/** It has a `fault` in place of a `server` when its variable is not set. */
export type Proxy = { resolve: 'local' | 'proxy'; bypass: HostRules } & (
	{ server: ProxyServer; fault?: undefined } | { server?: undefined; fault: ConfigError }
);

const URL_SHAPE =
	'must be http://HOST:PORT or https://HOST:PORT, with no path; in a user or password, write / ? # and % as %2F %3F %23 and %25';

function percentDecoded(text: string): string | undefined {
	try {
		return decodeURIComponent(text);
	} catch {
		return undefined;
	}
}

function serverAt(text: string): ProxyServer | undefined {
	const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
	const target = url?.pathname === '/' && !url.search && !url.hash ? targetOf(url) : undefined;
	if (!url || !target?.port) return undefined;
	const [username, password] = [percentDecoded(url.username), percentDecoded(url.password)];
	if (username === undefined || password === undefined) return undefined;
	if (!username && !password) return { target, authorization: undefined, secrets: [] };
	const pair = Buffer.from(`${username}:${password}`).toString('base64');
	return { target, authorization: `Basic ${pair}`, secrets: [pair, password || username] };
}

/** No message shows the URL, which may hold a password. */
export function compileProxy(
	{ url, resolve = 'local', bypass }: ProxyOptions,
	variables: Variables,
	path: ConfigPath = [...POLICY_PATH, 'proxy']
): Proxy {
	const common = { resolve, bypass: hostRulesAt(['bypass'], bypass, path) };
	const faultOf = (words: string): ConfigError => new ConfigError([...path, 'url'], `${path.join('.')}.url ${words}`);
	try {
		const server = serverAt(expandVariables(url, variables).trim());
		if (!server) throw faultOf(URL_SHAPE);
		return { ...common, server };
	} catch (error) {
		if (!(error instanceof VariableError)) throw error;
		return { ...common, fault: faultOf(error.message) };
	}
}

/** The proxy that a request to the target goes through, if any. */
export function proxyFor({ proxy }: { proxy: Proxy | undefined }, { host, port }: Target): Proxy | undefined {
	return proxy && !proxy.bypass.match(host, port) ? proxy : undefined;
}

/** Whether the target, at that address, is the proxy. One on this machine may listen on each of its addresses. */
export function isProxyItself(
	policy: { proxy: Proxy | undefined; ownAddresses(): string[] },
	target: Target,
	address: Address | undefined,
	proxyAnswers: readonly Address[] = []
): boolean {
	const proxy = policy.proxy?.server?.target;
	if (proxy?.port !== target.port) return false;
	if (proxy.host === target.host) return true;
	const proxyAddresses = proxy.address ? [proxy.address] : proxyAnswers;
	const isHere = namesLoopback(proxy) || proxyAddresses.some((each) => isOwnAddress(policy, each));
	if (isHere && (namesLoopback(target) || isOwnAddress(policy, address))) return true;
	const spellings = proxyAddresses.flatMap(formsOf);
	return address !== undefined && formsOf(address).some((spelling) => spellings.includes(spelling));
}
