import { messageOf } from '../../utility/values.ts';
import { resolveAgentConfig, type AgentConfig, type ConfigInputs } from './agentConfig.ts';
import { locate, readConfigFile, type ConfigFile } from './configFile.ts';
import { persistOverrides } from './write/persist.ts';
import { policyCautions } from './policyReport.ts';
import type { Problem } from './problems.ts';

export interface BootInputs extends Required<ConfigInputs> {
	/** Of the config file, where it was found. */
	path: string | undefined;
}

/** Resolves the config for this process, and writes what variables and flags set into the file. */
export function bootConfig(inputs: BootInputs): AgentConfig {
	const { root, variables, path } = inputs;
	const warnings: Problem[] = [];
	let file: ConfigFile | undefined;
	try {
		if (path === undefined) throw new Error('it was not found');
		file = readConfigFile(path);
	} catch (error) {
		warnings.push({ message: `the config file cannot be checked or written: ${messageOf(error)}` });
	}

	// Harper reads on past some faults in the file, such as a key that is given twice.
	const config = resolveAgentConfig({ ...inputs, problems: [...inputs.problems, ...(file?.problems ?? [])] });
	try {
		if (file) persistOverrides(file, config);
	} catch (error) {
		warnings.push({ message: `variables and flags apply, but were not written to ${path}: ${messageOf(error)}` });
	}
	const problems = config.problems.map((problem) => locate(file, problem));
	return { ...config, problems: [...problems, ...warnings, ...policyCautions(config, root, variables)] };
}
