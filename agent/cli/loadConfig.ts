import { isRecord } from '../../utility/values.ts';
import { resolveAgentConfig, type AgentConfig } from '../config/agentConfig.ts';
import { locate, type ConfigFile } from '../config/configFile.ts';
import { sourcesOf } from '../config/merge.ts';
import { operationsPorts } from '../config/operationsApi.ts';
import { parseJson } from '../config/params.ts';
import { policyCautions } from '../config/policyReport.ts';
import type { Problem } from '../config/problems.ts';
import { UsageError } from './exit.ts';
import { NO_CONFIG, openConfigFile } from './openConfigFile.ts';

/** What a Harper that started now, with this process's variables, would run with. */
export interface LoadedConfig {
	file: ConfigFile | undefined;
	config: AgentConfig;
	operationsPorts: number[];
	errors: Problem[];
	warnings: Problem[];
}

/** Harper merges these into its config before the plugin loads, so they can move the operations API. */
const JSON_VARIABLES = ['HARPER_SET_CONFIG', 'HARPER_CONFIG', 'HARPER_DEFAULT_CONFIG'];

export function loadConfig(path: string | undefined): LoadedConfig {
	const variables = process.env;
	const file = openConfigFile(path);
	const root = file?.root ?? {};
	const config = resolveAgentConfig({ root, variables, problems: file?.problems });
	const problems = [...config.problems, ...policyCautions(config, root, variables)].map((one) => locate(file, one));
	const errors = problems.filter(({ breaks }) => breaks !== undefined);
	const warnings = problems.filter(({ breaks }) => breaks === undefined);

	// The default policy is open, and must not stand in for one that was merely not found.
	if (errors.length === 0 && sourcesOf(config, 'httpFetch').length === 0) {
		if (!file) throw new UsageError(`${NO_CONFIG}, or the policy in AGENT_HTTPFETCH`);
		if (!isRecord(root.agent)) warnings.push({ message: 'the config file has no agent block, so these are defaults' });
	}
	const trees = [root, ...JSON_VARIABLES.map((name) => parseJson(variables[name] ?? ''))];
	const ports = new Set(trees.flatMap((tree) => operationsPorts(tree, variables)));
	return { file, config, operationsPorts: [...ports], errors, warnings };
}
