import { ConfigError } from '../../utility/config/configError.ts';
import type { HttpFetchConfig, HttpFetchOptions, NotifyOptions, ProxyOptions } from '../../utility/config/options.ts';
import { DEFINITIONS, keysOf, schemaError } from '../../utility/config/schema.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { compileProxy } from '../../utility/gate/policy/proxy.ts';
import { resolveHttpFetchConfig } from '../../utility/gate/policy/resolveConfig.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import { notifyError } from './notifySettings.ts';
import { flagSource, variableSource } from './flatSources.ts';
import { compileJob, type JobSettings } from './jobSettings.ts';
import { mergeSources, namesOf, originsOf, type Merged } from './merge.ts';
import { isList } from './params.ts';
import { FROM_FILE, type Problem } from './problems.ts';
import { DEFAULT_SETTINGS, FALLBACK_SETTINGS, type AgentSettings } from './settings.ts';
import { jsonSource, treeSource } from './treeSources.ts';

export interface ConfigInputs {
	/** The whole config file. */
	root: Record<string, unknown>;
	variables?: Variables;
	flags?: readonly string[];
	/** Found while reading the file. */
	problems?: readonly Problem[];
	/** Where no Harper runs: the policy that the sources are laid over, key by key. */
	base?: HttpFetchOptions;
	/** A secret that is missing is then no fault of the policy. */
	secretsOptional?: boolean;
}

export interface AgentConfig extends Merged {
	settings: AgentSettings;
	/** False when it is malformed. */
	httpFetch: HttpFetchConfig;
	/** A malformed job is off, and stands here as its fault. */
	jobs: Map<string, JobSettings | ConfigError>;
}

export function isBroken(merged: Pick<Merged, 'problems'>, key: string): boolean {
	// A budget that cannot be read must not become no budget.
	if (key === 'httpFetch' && isBroken(merged, 'maxSessionTokens')) return true;
	return merged.problems.some(({ breaks, meant }) => breaks === key || meant?.includes(key));
}

function problemOf(merged: Merged, { message, path }: ConfigError): Problem {
	const keys = path.slice(1).map(String);
	const [key = ''] = keys;
	// The sources of the value at fault, or else of the nearest block around it.
	const origins =
		keys.map((_, depth) => originsOf(merged, keys.slice(0, depth + 1))).findLast(({ length }) => length) ?? [];
	const inFile = origins.every(({ kind }) => kind === 'file');
	const textForList = typeof valueAt(merged.block, keys) === 'string' && isList(keys);
	return {
		message: textForList && !inFile ? `${message}; a list is JSON, as in '["a","b"]'` : message,
		breaks: key,
		source: namesOf(origins),
		path: inFile ? path : undefined,
	};
}

/** What the schema cannot see: the URL's shape, its variable, and the host entries. */
function modelProxyError(proxy: ProxyOptions, inputs: ConfigInputs): ConfigError | undefined {
	try {
		const { fault } = compileProxy(proxy, inputs.variables ?? process.env, ['agent', 'modelProxy']);
		return inputs.secretsOptional ? undefined : fault;
	} catch (error) {
		if (error instanceof ConfigError) return error;
		throw error;
	}
}

function resolvePolicy(merged: Merged, { base, variables, secretsOptional }: ConfigInputs): HttpFetchConfig {
	const { httpFetch: given = true } = merged.block;
	// Even a whole object is laid over the base, so that naming one key does not lift another.
	const raw = base && (given === true || isRecord(given)) ? { ...base, ...(isRecord(given) && given) } : given;
	try {
		const policy = resolveHttpFetchConfig(raw, { variables, lenient: secretsOptional });
		return isBroken(merged, 'httpFetch') ? false : policy;
	} catch (error) {
		if (!(error instanceof ConfigError)) throw error;
		merged.problems.push(problemOf(merged, error));
		return false;
	}
}

/** Each job stands or falls by itself. */
function resolveJobs(merged: Merged): AgentConfig['jobs'] {
	const { jobs: given = {} } = merged.block;
	if (!isRecord(given) || Object.keys(given).length > DEFINITIONS.agent.properties.jobs.maxProperties) {
		merged.problems.push(problemOf(merged, schemaError('agent', ['agent', 'jobs'], given)!));
		return new Map();
	}
	const jobs = new Map(Object.entries(given).map(([name, job]) => [name, compileJob(name, job)]));
	for (const job of jobs.values()) if (job instanceof ConfigError) merged.problems.push(problemOf(merged, job));
	return jobs;
}

/** Never throws over a value: what is malformed is among the problems, and is replaced by what is safe. */
function validateConfig(merged: Merged, inputs: ConfigInputs): AgentConfig {
	const settings = { ...DEFAULT_SETTINGS };
	for (const key of keysOf('agent').filter((name) => name !== 'httpFetch' && name !== 'jobs')) {
		const given = merged.block[key];
		let error = given === undefined ? undefined : schemaError('agent', ['agent', key], given);
		if (given && key === 'modelProxy') error ??= modelProxyError(given as ProxyOptions, inputs);
		if (given && key === 'notify') error ??= notifyError(given as NotifyOptions, inputs);
		if (error) merged.problems.push(problemOf(merged, error));
		const value = isBroken(merged, key) ? valueAt(FALLBACK_SETTINGS, [key]) : given;
		// The settings are shown to clients, and a model's entry can hold a key.
		if (value !== undefined && key !== 'models') Object.assign(settings, { [key]: value });
		if (isBroken(merged, key) && ['selfApproval', 'approvalHours', 'maxUserTokensPerDay', 'maxCostUsd'].includes(key)) {
			merged.problems.push({ message: `until that is corrected, agent.${key} is ${JSON.stringify(value)}` });
		}
	}
	return { ...merged, settings, httpFetch: resolvePolicy(merged, inputs), jobs: resolveJobs(merged) };
}

/** Merges every source, lowest first, and validates the result. */
export function resolveAgentConfig(inputs: ConfigInputs): AgentConfig {
	const { root, variables = {}, flags = [], problems = [] } = inputs;
	const merged = mergeSources([
		jsonSource(variables, 'HARPER_DEFAULT_CONFIG'),
		treeSource(root, FROM_FILE),
		jsonSource(variables, 'HARPER_CONFIG'),
		variableSource(variables),
		flagSource(flags),
		jsonSource(variables, 'HARPER_SET_CONFIG'),
	]);
	merged.problems.unshift(...problems);
	return validateConfig(merged, inputs);
}

/** The source or sources that decided the policy, in words. */
export function policySource(config: AgentConfig): string {
	if (isBroken(config, 'httpFetch')) return 'a malformed setting';
	return namesOf(originsOf(config, ['httpFetch'])) || 'default';
}
