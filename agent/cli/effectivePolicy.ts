import { maskConfig } from '../../utility/policy/credentials.ts';
import { METHODS } from '../../utility/config/options.ts';
import { DEFINITIONS, keysOf } from '../../utility/config/schema.ts';
import { valueAt } from '../../utility/values.ts';
import { isBroken, policySource } from '../config/agentConfig.ts';
import { CONFIG_FILE } from '../config/problems.ts';
import type { LoadedConfig } from './loadConfig.ts';

export interface EffectiveSetting {
	/** Under `agent`. */
	key: string;
	/** With secrets masked. Null for an `allow` that is absent, and so admits any host. */
	value: unknown;
	source: string;
	line?: number;
}

/** What an absent list means, which the schema has no default for. */
const ABSENT: Record<string, unknown> = { allow: null, methods: METHODS };

function defaultOf(key: string): unknown {
	return key in ABSENT ? ABSENT[key] : (valueAt(DEFINITIONS.httpFetch.properties, [key, 'default']) ?? []);
}

/** The agent's switch and every key of the policy, each with where its value came from. */
export function effectivePolicy({ file, config }: LoadedConfig): EffectiveSetting[] {
	function setting(key: string, value: unknown, source = config.sources.get(key) ?? 'default'): EffectiveSetting {
		const line = source === CONFIG_FILE ? file?.lineOf(['agent', ...key.split('.')]) : undefined;
		return { key, value, source, line };
	}

	const policy = maskConfig(config.httpFetch);
	const enabled = setting(
		'enabled',
		config.settings.enabled,
		isBroken(config, 'enabled') ? 'a malformed setting' : undefined
	);
	const whole = typeof policy === 'boolean' ? [setting('httpFetch', policy, policySource(config))] : [];
	const keys = policy === false ? [] : keysOf('httpFetch');
	return [
		enabled,
		...whole,
		...keys.map((key) => setting(`httpFetch.${key}`, valueAt(policy, [key]) ?? defaultOf(key))),
	];
}
