// Harper can rewrite the `agent` block while the plugin is not looking. A snapshot beside the config file says what the
// block last held, so that a boot can tell a policy that was lost from one that was never there.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { ConfigInputs } from './agentConfig.ts';
import { flagSource, variableSource } from './flatSources.ts';
import { mergeSources, unionOf, type ConfigValue } from './merge.ts';
import { parseJson } from './params.ts';
import { FROM_FILE, policyFault, type Problem } from './problems.ts';
import { treeSource, writtenByHarper } from './treeSources.ts';

export interface Snapshot {
	/** The file's `agent` block. */
	block?: unknown;
	/** Whether the block limited `http_fetch` by more than copies of variables and flags. */
	limited?: boolean;
	/** Such a block was emptied, and nobody has written a policy since. */
	lost?: boolean;
	/** A policy has been put back after `HARPER_SET_CONFIG`, so Harper's own note of it may be out of date. */
	putBack?: boolean;
	/** The dotted paths at which that variable had a `true` or a `$union`, which Harper may have written once more. */
	forced?: string[];
}

export function snapshotPath(configPath: string): string {
	return join(dirname(configPath), 'harper-agent-state.json');
}

/** Undefined when the file is not there, or holds no object. */
export function readStateFile(path: string): Record<string, unknown> | undefined {
	try {
		const note = parseJson(readFileSync(path, 'utf8'));
		return isRecord(note) ? note : undefined;
	} catch {
		return undefined;
	}
}

export function readSnapshot(configPath: string | undefined): Snapshot | undefined {
	return configPath === undefined ? undefined : readStateFile(snapshotPath(configPath));
}

export function saveSnapshot(configPath: string, snapshot: Snapshot): void {
	const [path, text] = [snapshotPath(configPath), JSON.stringify(snapshot)];
	if (JSON.stringify(readStateFile(path)) === text) return;
	// The block may hold a secret that is written out.
	writeFileSync(`${path}.tmp`, text, { mode: 0o600, flush: true });
	renameSync(`${path}.tmp`, path);
}

function without(settings: ConfigValue[], copies: ConfigValue[]): ConfigValue[] {
	const { block } = mergeSources([{ assignments: copies, problems: [] }]);
	return settings.filter(({ path, value }) => !isDeepStrictEqual(valueAt(block, path), value));
}

/** The file's settings, apart from those that Harper copies into it at every boot. */
export function settingsInFile({ root, variables = {} }: ConfigInputs): ConfigValue[] {
	return without(treeSource(root, FROM_FILE).assignments, writtenByHarper(variables));
}

/** The file's settings that no variable or flag would bring back. */
export function ownSettings(inputs: ConfigInputs): ConfigValue[] {
	const flat = [variableSource(inputs.variables ?? {}), flagSource(inputs.flags ?? [])];
	const copies = flat.flatMap(({ assignments }) => assignments);
	return without(settingsInFile(inputs), copies);
}

/**
 * The snapshot of the file as it is now. Harper's operations leave none of our settings in the block, so a block that
 * still has one was edited by a person, who is taken at their word.
 */
export function snapshotOf(inputs: ConfigInputs, before: Snapshot = {}): Snapshot {
	const settings = settingsInFile(inputs);
	const ofPolicy = ({ path }: ConfigValue): boolean => path[0] === 'httpFetch';
	const limited = ownSettings(inputs).some((one) => ofPolicy(one) && (one.path.length > 1 || one.value !== true));
	const lost = before.lost ? !settings.some(ofPolicy) : before.limited === true && settings.length === 0;
	const forced = writtenByHarper(inputs.variables ?? {})
		.filter(({ value, kind }) => (value === true && kind !== 'defaults') || unionOf(value))
		.map(({ path }) => path.join('.'));
	return { block: lost ? before.block : inputs.root.agent, limited, lost, putBack: before.putBack, forced };
}

export function lostSettings(configPath: string, { block }: Snapshot, { root }: ConfigInputs): Problem[] {
	const message = `agent.httpFetch is gone from the config file with every other setting of the agent's, as after deploy_component or drop_component. Write it again; the old block is in ${snapshotPath(configPath)}. If you meant this, write httpFetch: true or delete that file`;
	// Without these the agent would act as whoever sent the prompt, call its model directly, and ease approvals.
	const others = ['user', 'modelProxy', 'selfApproval', 'approvalHours'].filter(
		(key) => valueAt(block, [key]) !== undefined && valueAt(root, ['agent', key]) === undefined
	);
	return [
		policyFault(message, FROM_FILE, ['agent']),
		...others.map((key) => ({ message: `agent.${key} is gone from the config file too`, breaks: key })),
	];
}
