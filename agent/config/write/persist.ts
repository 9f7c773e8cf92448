import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../../../utility/values.ts';
import { isBroken, type AgentConfig } from '../agentConfig.ts';
import type { ConfigFile } from '../configFile.ts';
import { originsOf, withValueAt } from '../merge.ts';
import { PROXY_URLS, withoutLogin } from '../proxyUrls.ts';
import { withAgentBlock } from './editYaml.ts';
import { replaceFile } from './replaceFile.ts';

const CREDENTIALS = ['httpFetch', 'credentials'];

/** Secrets that came from another source are never written. The file keeps those that it has. */
function withSecretsOf(before: unknown, block: Record<string, unknown>): Record<string, unknown> {
	let safe = valueAt(block, CREDENTIALS) ? withValueAt(block, CREDENTIALS, valueAt(before, CREDENTIALS)) : block;
	// The proxy itself is written, so that a boot without the variable is refused by it and does not go direct.
	for (const path of PROXY_URLS) {
		const [url, written] = [withoutLogin(valueAt(block, path)), valueAt(before, path)];
		if (url !== undefined) safe = withValueAt(safe, path, withoutLogin(written) === url ? written : url);
	}
	return safe;
}

/**
 * Writes what variables and flags set into the file, as Harper does with its own. The policy is written whole, as it
 * runs, because a part of it alone could admit more.
 */
export function persistOverrides(file: ConfigFile, config: AgentConfig): void {
	const before = file.root.agent;
	if (!isRecord(before)) return;
	const changes = Object.entries(config.block).filter(([key]) => {
		// A webhook's URL and a model's key are secrets, and the rest of their blocks is of no use without them.
		if (key === 'notify' || key === 'models') return false;
		if (isBroken(config, key) || (key === 'httpFetch' && config.policySetAside)) return false;
		return originsOf(config, [key]).some(({ kind }) => kind === 'variable' || kind === 'flag');
	});
	const block = withSecretsOf(before, { ...before, ...Object.fromEntries(changes) });
	if (!isDeepStrictEqual(block, before)) replaceFile(file.path, withAgentBlock(file, block));
}
