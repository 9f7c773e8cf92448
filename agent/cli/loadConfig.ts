import type { Variables } from '../../utility/config/variables.ts';
import { isRecord } from '../../utility/values.ts';
import type { AgentConfig } from '../config/agentConfig.ts';
import { assembleConfig, type AssemblyInputs } from '../config/assemble.ts';
import type { ConfigFile } from '../config/configFile.ts';
import { originsOf } from '../config/merge.ts';
import type { Problem } from '../config/problems.ts';
import { UsageError } from './exit.ts';
import { NO_CONFIG, openConfigFile } from './openConfigFile.ts';

/** What a Harper that started now, with these variables, would run with. */
export interface LoadedConfig {
	file: ConfigFile | undefined;
	config: AgentConfig;
	operationsPorts: number[];
	errors: Problem[];
	warnings: Problem[];
}

export function loadConfig(
	path: string | undefined,
	variables: Variables,
	leeway?: Pick<AssemblyInputs, 'secretsOptional' | 'withoutAgent'>
): LoadedConfig {
	const file = openConfigFile(path, variables);
	const config = assembleConfig({ file, variables, ...leeway });
	const errors = config.problems.filter(({ breaks }) => breaks !== undefined);
	const warnings = config.problems.filter(({ breaks }) => breaks === undefined);

	// The default policy is open, and must not stand in for one that was merely not found.
	if (errors.length === 0 && originsOf(config, ['httpFetch']).length === 0) {
		if (!file) throw new UsageError(`${NO_CONFIG}, or the policy in AGENT_HTTPFETCH`);
		if (!isRecord(file.root.agent))
			warnings.unshift({ message: 'the config file has no agent block, so these are defaults' });
	}
	return { file, config, operationsPorts: config.operationsPorts, errors, warnings };
}
