import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../../../utility/values.ts';
import { isBroken, type AgentConfig } from '../agentConfig.ts';
import type { ConfigFile } from '../configFile.ts';
import { withAgentBlock } from './editYaml.ts';
import { sourcesOf } from '../merge.ts';
import { replaceFile } from './replaceFile.ts';

/** Credentials that came by another route are never written. The file keeps those that it has. */
function withCredentialsOf(file: ConfigFile, value: unknown): unknown {
	if (!isRecord(value) || value.credentials === undefined) return value;
	const { credentials: _, ...rest } = value;
	const credentials = valueAt(file.root, ['agent', 'httpFetch', 'credentials']);
	return credentials === undefined ? rest : { ...rest, credentials };
}

/**
 * Writes what variables and flags set into the file, as Harper does with its own. The policy is written whole, as it
 * runs, because a part of it alone could admit more.
 */
export function persistOverrides(file: ConfigFile, config: AgentConfig): void {
	const before = file.root.agent;
	if (!isRecord(before)) return;
	const block = { ...before };
	for (const [key, value] of Object.entries(config.block)) {
		const overridden = sourcesOf(config, key).some((source) => /^(?:variable|flag) /.test(source));
		if (overridden && !isBroken(config, key)) block[key] = withCredentialsOf(file, value);
	}
	if (!isDeepStrictEqual(block, before)) replaceFile(file.path, withAgentBlock(file, block));
}
