import { looseName } from '../../utility/config/spelling.ts';
import { resolveAgentConfig, type AgentConfig, type ConfigInputs } from './agentConfig.ts';
import { locate, type ConfigFile } from './configFile.ts';
import { lostSettings, readSnapshot, snapshotOf, type Snapshot } from './snapshot.ts';
import { restore, type Restored } from './restore.ts';
import { operationsPorts } from './operationsApi.ts';
import { JSON_VARIABLES, parseJson } from './params.ts';
import { configWarnings } from './policyReport.ts';
import { FROM_FILE, placeOf, type Problem } from './problems.ts';

export interface AssemblyInputs extends Partial<ConfigInputs> {
	/** Its content is the `root`, unless that is given too. */
	file?: ConfigFile;
	/** Leaves out the warnings that concern only the agent. A `base` does too. */
	withoutAgent?: boolean;
}

export interface AssembledConfig extends AgentConfig {
	operationsPorts: number[];
}

/** A block that only looks right, as with a no-break space, would drop the operations ports from every verdict. */
function unreadOperationsApi(root: Record<string, unknown>): Problem[] {
	const key = Object.keys(root).find((name) => looseName(name) === looseName('operationsApi'));
	if (key === undefined || operationsPorts(root).length > 0) return [];
	const message =
		'no port can be read at operationsApi.network.port or securePort; if one is there, look for a misspelt key or a no-break space';
	return [{ message, ...placeOf(FROM_FILE, [key]) }];
}

/** The file's content, set against what the plugin last saw there. `seen` is the one to keep for the next time. */
export function reconcile(path: string, inputs: ConfigInputs): Restored & { snapshot: Snapshot } {
	const before = readSnapshot(path);
	const restored = restore(inputs.root, inputs.variables ?? {}, path, before);
	const snapshot = snapshotOf({ ...inputs, root: restored.root }, before);
	if (restored.putBack) snapshot.putBack = true;
	if (snapshot.lost) restored.problems.push(...lostSettings(path, snapshot, inputs));
	return { ...restored, snapshot };
}

/**
 * What a boot with these inputs runs with, and all that it would say of them. Boot, `set_configuration` and every
 * command get their config here. It writes nothing.
 */
export function assembleConfig({ file, withoutAgent, ...inputs }: AssemblyInputs): AssembledConfig {
	const { root: given = file?.root ?? {}, variables = {}, base } = inputs;
	const reconciled = file?.problems.length === 0 ? reconcile(file.path, { ...inputs, root: given }) : undefined;
	const root = reconciled?.root ?? given;
	// Harper reads on past some faults in the file, such as a key that is given twice.
	const found = [inputs.problems, file?.problems, reconciled?.problems].flatMap((problems) => problems ?? []);
	const config = resolveAgentConfig({ ...inputs, root, problems: found });

	// Harper merges these into its config before the plugin loads, so they can move the operations API.
	const trees = [root, ...JSON_VARIABLES.map((name) => parseJson(variables[name] ?? ''))];
	const ports = [...new Set(trees.flatMap((tree) => operationsPorts(tree, variables)))];
	const warnings = [
		...unreadOperationsApi(root),
		...configWarnings(config, {
			root: base ? undefined : root,
			variables,
			operationsPorts: ports,
			hasAgent: !base && !withoutAgent,
		}),
	];
	const problems = [...config.problems, ...warnings].map((problem) => locate(file, problem));
	return { ...config, problems, operationsPorts: ports };
}
