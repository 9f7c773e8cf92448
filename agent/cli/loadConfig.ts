import { looseName } from '../../utility/config/spelling.ts';
import { isRecord } from '../../utility/values.ts';
import { resolveAgentConfig, type AgentConfig } from '../config/agentConfig.ts';
import { locate, type ConfigFile } from '../config/configFile.ts';
import type { Variables } from '../config/flatSources.ts';
import { sourcesOf } from '../config/merge.ts';
import { operationsPorts } from '../config/operationsApi.ts';
import { JSON_VARIABLES, parseJson } from '../config/params.ts';
import { policyCautions } from '../config/policyReport.ts';
import { CONFIG_FILE, type Problem } from '../config/problems.ts';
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

/** A block that only looks right, as with a no-break space, would drop the operations ports from every verdict. */
function unreadOperationsApi(root: Record<string, unknown>): Problem[] {
	const key = Object.keys(root).find((name) => looseName(name) === looseName('operationsApi'));
	if (key === undefined || operationsPorts(root).length > 0) return [];
	const message =
		'no port can be read at operationsApi.network.port or securePort; if one is there, look for a misspelt key or a no-break space';
	return [{ message, source: CONFIG_FILE, path: [key] }];
}

export function loadConfig(path: string | undefined, variables: Variables): LoadedConfig {
	const file = openConfigFile(path, variables);
	const root = file?.root ?? {};
	const config = resolveAgentConfig({ root, variables, problems: file?.problems });
	const problems = [...config.problems, ...unreadOperationsApi(root), ...policyCautions(config, root, variables)].map(
		(one) => locate(file, one)
	);
	const errors = problems.filter(({ breaks }) => breaks !== undefined);
	const warnings = problems.filter(({ breaks }) => breaks === undefined);

	// The default policy is open, and must not stand in for one that was merely not found.
	if (errors.length === 0 && sourcesOf(config, 'httpFetch').length === 0) {
		if (!file) throw new UsageError(`${NO_CONFIG}, or the policy in AGENT_HTTPFETCH`);
		if (!isRecord(root.agent)) warnings.push({ message: 'the config file has no agent block, so these are defaults' });
	}
	// Harper merges these into its config before the plugin loads, so they can move the operations API.
	const trees = [root, ...JSON_VARIABLES.map((name) => parseJson(variables[name] ?? ''))];
	const ports = new Set(trees.flatMap((tree) => operationsPorts(tree, variables)));
	return { file, config, operationsPorts: [...ports], errors, warnings };
}
