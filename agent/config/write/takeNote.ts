import { isRecord } from '../../../utility/values.ts';
import type { ConfigInputs } from '../agentConfig.ts';
import { recall } from '../assemble.ts';
import { readConfigFile, type ConfigFile } from '../configFile.ts';
import { saveLastSeen } from '../lastSeen.ts';
import { withAgentBlock } from './editYaml.ts';
import { replaceFile } from './replaceFile.ts';

/** Notes what the file holds, and puts back what `HARPER_SET_CONFIG` wrote over. Gives the file as it then is. */
export function takeNote(file: ConfigFile, inputs: Omit<ConfigInputs, 'root'>): { file: ConfigFile; lost: boolean } {
	if (file.problems.length > 0) return { file, lost: false };
	const { root, seen } = recall(file.path, { ...inputs, root: file.root });
	const block = root === file.root ? undefined : root.agent;
	if (isRecord(block)) replaceFile(file.path, withAgentBlock(file, block));
	saveLastSeen(file.path, seen);
	return { file: block ? readConfigFile(file.path) : file, lost: seen.lost === true };
}
