import { messageOf } from '../../utility/values.ts';
import type { ConfigInputs } from './agentConfig.ts';
import { assembleConfig, type AssembledConfig } from './assemble.ts';
import { readConfigFile, type ConfigFile } from './configFile.ts';
import type { Problem } from './problems.ts';
import { persistOverrides } from './write/persist.ts';
import { updateSnapshot } from './write/updateSnapshot.ts';

export interface BootInputs extends Required<Omit<ConfigInputs, 'base' | 'secretsOptional'>> {
	/** Of the config file, where it was found. */
	path: string | undefined;
}

/** Resolves the config for this process, and writes what variables and flags set into the file. */
export function bootConfig(inputs: BootInputs): AssembledConfig {
	const { path } = inputs;
	const warnings: Problem[] = [];
	function attempt<Result>(failure: string, work: () => Result): Result | undefined {
		try {
			return work();
		} catch (error) {
			warnings.push({ message: `${failure}: ${messageOf(error)}` });
			return undefined;
		}
	}

	const file = attempt('the config file cannot be checked or written', (): ConfigFile => {
		if (path === undefined) throw new Error('it was not found');
		return readConfigFile(path);
	});
	const config = assembleConfig({ ...inputs, file });
	if (file) {
		// First, since a variable that is written into an emptied block would pass for the operator's new policy.
		const updated = attempt('a later boot cannot tell if the policy is lost', () => updateSnapshot(file, inputs).file);
		attempt(`variables and flags apply, but were not written to ${path}`, () =>
			persistOverrides(updated ?? file, config)
		);
	}
	return { ...config, problems: [...config.problems, ...warnings] };
}
