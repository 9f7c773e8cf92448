import { isRecord } from '../../../utility/values.ts';
import type { ConfigInputs } from '../agentConfig.ts';
import { reconcile } from '../assemble.ts';
import { readConfigFile, type ConfigFile } from '../configFile.ts';
import { saveSnapshot } from '../snapshot.ts';
import { withAgentBlock } from './editYaml.ts';
import { replaceFile } from './replaceFile.ts';

/** Records what the file holds, and puts back what `HARPER_SET_CONFIG` wrote over. Gives the file as it then is. */
export function updateSnapshot(
	file: ConfigFile,
	inputs: Omit<ConfigInputs, 'root'>
): { file: ConfigFile; lost: boolean } {
	if (file.problems.length > 0) return { file, lost: false };
	const { root, snapshot } = reconcile(file.path, { ...inputs, root: file.root });
	const block = root === file.root ? undefined : root.agent;
	if (isRecord(block)) replaceFile(file.path, withAgentBlock(file, block));
	saveSnapshot(file.path, snapshot);
	return { file: block ? readConfigFile(file.path) : file, lost: snapshot.lost === true };
}
