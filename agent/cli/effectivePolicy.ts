import { maskConfig, maskNotify, maskProxy } from '../../utility/gate/secrets/masking.ts';
import { METHODS } from '../../utility/config/options.ts';
import { DEFINITIONS, keysOf } from '../../utility/config/schema.ts';
import { valueAt } from '../../utility/values.ts';
import { isBroken, policySource } from '../config/agentConfig.ts';
import { withAgentDefaults } from '../config/agentDefaults.ts';
import type { JobSettings } from '../config/jobSettings.ts';
import { namesOf, originsOf } from '../config/merge.ts';
import type { LoadedConfig } from './loadConfig.ts';

export interface EffectiveSetting {
	/** Under `agent`. */
	key: string;
	/** With secrets masked. Null where it is not set, which for `allow` admits any host. */
	value: unknown;
	source: string;
	line?: number;
}

/** What an absent list means, which the schema has no default for. */
const ABSENT: Record<string, unknown> = { allow: null, methods: METHODS };

function defaultOf(key: string): unknown {
	if (key in ABSENT) return ABSENT[key];
	const schema = valueAt(DEFINITIONS.httpFetch.properties, [key]);
	return valueAt(schema, ['default']) ?? (valueAt(schema, ['type']) === 'array' ? [] : null);
}

function jobSummary({ table, output, user, schedule }: JobSettings): string {
	return `fills ${Object.keys(output).join(', ')} in ${table} as ${user}${schedule ? `, at ${schedule} UTC` : ''}`;
}

/** The agent's switch, every key of the policy and the agent's other limits, each with where its value came from. */
export function effectivePolicy({ file, config }: LoadedConfig): EffectiveSetting[] {
	function setting(key: string, value: unknown, source?: string): EffectiveSetting {
		const path = key.split('.');
		const origins = originsOf(config, path);
		const inFile = origins.some(({ kind }) => kind === 'file');
		const line = inFile ? file?.lineOf(['agent', ...path]) : undefined;
		return { key, value, source: source ?? (namesOf(origins) || 'default'), line };
	}

	const { maxSessionTokens, maxUserTokensPerDay, maxCostUsd, contextTokens, modelProxy, auditors, sessionDays } =
		config.settings;
	const { prompters, approvers, selfApproval, approvalHours, notify } = config.settings;
	const others = {
		maxSessionTokens,
		maxUserTokensPerDay,
		maxCostUsd,
		contextTokens,
		modelProxy: modelProxy && maskProxy(modelProxy),
		auditors,
		sessionDays,
		taskDays: config.settings.taskDays,
		prompters,
		approvers,
		selfApproval,
		approvalHours,
		notify: notify && maskNotify(notify),
		console: config.settings.console,
	};
	const policy = maskConfig(config.httpFetch);
	const ofAgent = (key: string, value: unknown): EffectiveSetting =>
		setting(key, value ?? null, isBroken(config, key) ? 'a malformed setting' : undefined);
	const whole = typeof policy === 'boolean' ? [setting('httpFetch', policy, policySource(config))] : [];
	const keys = policy === false ? [] : keysOf('httpFetch');
	return [
		ofAgent('enabled', config.settings.enabled),
		...whole,
		...keys.map((key) =>
			setting(`httpFetch.${key}`, valueAt(maskConfig(withAgentDefaults(config.httpFetch)), [key]) ?? defaultOf(key))
		),
		...Object.entries(others).map(([key, value]) => ofAgent(key, value)),
		...[...config.jobs].map(([name, job]) => setting(`jobs.${name}`, job instanceof Error ? 'off' : jobSummary(job))),
	];
}
