import { ConfigError, type ConfigPath } from '../../config/configError.ts';
import type { ProxyOptions } from '../../config/options.ts';
import { expandVariables, VariableError, type Variables } from '../../config/variables.ts';
import { formsOf, type Address } from './addresses.ts';
import { isOwnAddress } from './builtIn.ts';
import { POLICY_PATH } from './hostRules.ts';
import { compileBypass, type Bypass } from './proxyBypass.ts';
import { namesLoopback, targetOf, type Target } from './target.ts';

export interface ProxyServer {
	target: Target;
	/** The value of `Proxy-Authorization`. */
	authorization: string | undefined;
	secrets: string[];
}

/** It has a `fault` in place of a `server` when a variable that it names is not set. */
export type Proxy = { resolve: 'local' | 'proxy'; bypass: Bypass } & (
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
	{ url, resolve = 'local', bypass: direct = [] }: ProxyOptions,
	variables: Variables,
	path: ConfigPath = [...POLICY_PATH, 'proxy']
): Proxy {
	const faultOf = (key: string, words: string): ConfigError =>
		new ConfigError([...path, key], `${path.join('.')}.${key} ${words}`);
	let bypass: Bypass | undefined;
	try {
		bypass = compileBypass(direct, variables, path);
		const server = serverAt(expandVariables(url, variables).trim());
		if (!server) throw faultOf('url', URL_SHAPE);
		return { resolve, bypass, server };
	} catch (error) {
		if (!(error instanceof VariableError)) throw error;
		return { resolve, bypass: bypass ?? (() => false), fault: faultOf(bypass ? 'url' : 'bypass', error.message) };
	}
}

/** The proxy that a request to the target goes through, if any. */
export function proxyFor({ proxy }: { proxy: Proxy | undefined }, target: Target): Proxy | undefined {
	return proxy && !proxy.bypass(target) ? proxy : undefined;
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
