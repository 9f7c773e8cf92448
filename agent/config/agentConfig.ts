import { ConfigError } from '../../utility/config/configError.ts';
import type { HttpFetchConfig } from '../../utility/config/options.ts';
import { resolveHttpFetchConfig } from '../../utility/policy/resolveConfig.ts';
import { keysOf, schemaError } from '../../utility/config/schema.ts';
import { valueAt } from '../../utility/values.ts';
import { flagRoute, variableRoute, type Variables } from './flatSources.ts';
import { mergeRoutes, sourcesOf, type Merged } from './merge.ts';
import { CONFIG_FILE, type Problem } from './problems.ts';
import { DEFAULT_SETTINGS, FALLBACK_SETTINGS, type AgentSettings } from './settings.ts';
import { jsonRoute, treeRoute } from './treeSources.ts';

export interface ConfigInputs {
	/** The whole config file. */
	root: Record<string, unknown>;
	variables?: Variables;
	flags?: readonly string[];
	/** Found while reading the file. */
	problems?: readonly Problem[];
}

export interface AgentConfig extends Merged {
	settings: AgentSettings;
	/** False when it is malformed. */
	httpFetch: HttpFetchConfig;
}

export function isBroken({ problems }: Merged, key: string): boolean {
	return problems.some(({ breaks }) => breaks === key);
}

function problemOf(merged: Merged, { message, path }: ConfigError): Problem {
	const [, key = '', subKey] = path.map(String);
	const source = merged.sources.get(`${key}.${subKey}`) ?? sourcesOf(merged, key).join(' and ');
	const textForList = typeof valueAt({ agent: merged.block }, path) === 'string' && message.includes(' a list of ');
	const inVariable = textForList && path.length <= 3 && source !== CONFIG_FILE;
	return { message: inVariable ? `${message}; a list is JSON, as in '["a","b"]'` : message, breaks: key, source, path };
}

function resolvePolicy(merged: Merged): HttpFetchConfig {
	try {
		const policy = resolveHttpFetchConfig(merged.block.httpFetch);
		return isBroken(merged, 'httpFetch') ? false : policy;
	} catch (error) {
		if (!(error instanceof ConfigError)) throw error;
		merged.problems.push(problemOf(merged, error));
		return false;
	}
}

/** Never throws over a value: what is malformed is among the problems, and is replaced by what is safe. */
export function validateConfig(merged: Merged): AgentConfig {
	const settings = { ...DEFAULT_SETTINGS };
	for (const key of keysOf('agent').filter((name) => name !== 'httpFetch')) {
		const given = merged.block[key];
		const error = given === undefined ? undefined : schemaError('agent', ['agent', key], given);
		if (error) merged.problems.push(problemOf(merged, error));
		const value = isBroken(merged, key) ? valueAt(FALLBACK_SETTINGS, [key]) : given;
		if (value !== undefined) Object.assign(settings, { [key]: value });
	}
	return { ...merged, settings, httpFetch: resolvePolicy(merged) };
}

/** What a boot with these inputs runs with. It does no I/O. */
export function resolveAgentConfig({ root, variables = {}, flags = [], problems = [] }: ConfigInputs): AgentConfig {
	const merged = mergeRoutes([
		{ ...jsonRoute(variables, 'HARPER_DEFAULT_CONFIG'), defaults: true },
		treeRoute(root, CONFIG_FILE),
		jsonRoute(variables, 'HARPER_CONFIG'),
		variableRoute(variables),
		flagRoute(flags),
		jsonRoute(variables, 'HARPER_SET_CONFIG'),
	]);
	merged.problems.unshift(...problems);
	return validateConfig(merged);
}

/** The route or routes that decided the policy, in words. */
export function policySource(config: AgentConfig): string {
	if (isBroken(config, 'httpFetch')) return 'a malformed setting';
	return sourcesOf(config, 'httpFetch').join(' and ') || 'default';
}
