import { ConfigError, showKey, showValue } from '../../config/configError.ts';
import { methodNamed, type HttpFetchConfig, type HttpFetchOptions } from '../../config/options.ts';
import { keysOf, schemaError } from '../../config/schema.ts';
import { spellingAdvice } from '../../config/spelling.ts';
import { isRecord } from '../../values.ts';
import { POLICY_PATH } from './hostRules.ts';
import { checkTokenUrls } from './credentials.ts';
import { compilePolicy, type SecretSources } from './policy.ts';

function checkKey(key: string, value: unknown): void {
	const known = keysOf('httpFetch');
	if (!known.includes(key)) {
		const name = `agent.httpFetch.${showKey(key)}`;
		const message = `${name} (${showValue(value, key)}) is not a setting; ${spellingAdvice(key, known)}`;
		throw new ConfigError([...POLICY_PATH, key], message);
	}
	const error = schemaError('httpFetch', [...POLICY_PATH, key], value);
	if (error) throw error;
}

/** Settings that are each valid, and together would admit more than their author may think. */
function checkTogether(options: HttpFetchOptions): void {
	const { allow, publicOnly, reportOnly, proxy } = options;
	// Otherwise one variable, such as AGENT_HTTPFETCH_TIMEOUTMS, would turn `false` into any host.
	if (allow === undefined && publicOnly === undefined) {
		const message = `agent.httpFetch must say which hosts it reaches, with allow: [...], or with publicOnly: true or false; got ${showValue(options)}`;
		throw new ConfigError(POLICY_PATH, message);
	}
	if (reportOnly && publicOnly === undefined) {
		const message =
			'agent.httpFetch.reportOnly waives allow, so it needs publicOnly: true or false to say which addresses can be reached';
		throw new ConfigError([...POLICY_PATH, 'reportOnly'], message);
	}
	if (publicOnly && proxy?.resolve === 'proxy') {
		const message =
			'agent.httpFetch.proxy has resolve: proxy, so no address is learned here and publicOnly: true cannot hold; use resolve: local, or publicOnly: false with an allow list';
		throw new ConfigError([...POLICY_PATH, 'proxy', 'resolve'], message);
	}
}

/** Validates the object form, and gives a copy that later changes to `raw` do not reach. */
export function resolveOptions(raw: Record<string, unknown>, sources?: SecretSources): HttpFetchOptions {
	const given = Object.entries(raw).filter(([, value]) => value !== undefined);
	for (const [key, value] of given) checkKey(key, value);
	const options: HttpFetchOptions = structuredClone(Object.fromEntries(given));
	const canonical = (methods: readonly string[]): string[] => methods.map((method) => methodNamed(method)!);
	if (options.approve) options.approve = canonical(options.approve);
	for (const holder of [options, ...(options.rules ?? [])])
		if (holder.methods) holder.methods = canonical(holder.methods);
	checkTokenUrls(compilePolicy(options, sources));
	checkTogether(options);
	return options;
}

/**
 * Validates a value of `agent.httpFetch`. An absent value is `true`, and an empty `allow` list is `false`.
 * A `${VARIABLE}` must be set, and is left unexpanded. A file that it names must be readable.
 *
 * @throws {Error} When the value is malformed. The message names the key and the value, with secrets masked.
 */
export function resolveHttpFetchConfig(raw: unknown, sources?: SecretSources): HttpFetchConfig {
	if (raw === undefined) return true;
	if (typeof raw === 'boolean') return raw;
	if (!isRecord(raw)) {
		const message = `agent.httpFetch must be true, false, or { allow: [...] }; got ${showValue(raw)}`;
		throw new ConfigError(POLICY_PATH, message);
	}
	const options = resolveOptions(raw, sources);
	return options.allow?.length === 0 ? false : options;
}
