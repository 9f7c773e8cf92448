import { looseName } from '../../utility/config/spelling.ts';
import { resolveAgentConfig, type AgentConfig, type ConfigInputs } from './agentConfig.ts';
import { locate, type ConfigFile } from './configFile.ts';
import { lostSettings, readLastSeen, see, type LastSeen } from './lastSeen.ts';
import { mend, type Mended } from './mend.ts';
import { operationsPorts } from './operationsApi.ts';
import { JSON_VARIABLES, parseJson } from './params.ts';
import { cautionsOn } from './policyReport.ts';
import { FROM_FILE, placeOf, type Problem } from './problems.ts';

export interface AssemblyInputs extends Partial<ConfigInputs> {
	/** Its content is the `root`, unless that is given too. */
	file?: ConfigFile;
	/** Leaves out the cautions that concern only the agent. A `base` does too. */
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

/** The file's content, set against what the plugin last saw there. `seen` is the note to keep for the next time. */
export function recall(path: string, inputs: ConfigInputs): Mended & { seen: LastSeen } {
	const before = readLastSeen(path);
	const mended = mend(inputs.root, inputs.variables ?? {}, path, before);
	const seen = see({ ...inputs, root: mended.root }, before);
	if (mended.putBack) seen.putBack = true;
	if (seen.lost) mended.problems.push(...lostSettings(path, seen, inputs));
	return { ...mended, seen };
}

/**
 * What a boot with these inputs runs with, and all that it would say of them. Boot, `set_configuration` and every
 * command get their config here. It writes nothing.
 */
export function assembleConfig({ file, withoutAgent, ...inputs }: AssemblyInputs): AssembledConfig {
	const { root: given = file?.root ?? {}, variables = {}, base } = inputs;
	const recalled = file?.problems.length === 0 ? recall(file.path, { ...inputs, root: given }) : undefined;
	const root = recalled?.root ?? given;
	// Harper reads on past some faults in the file, such as a key that is given twice.
	const found = [inputs.problems, file?.problems, recalled?.problems].flatMap((problems) => problems ?? []);
	const config = resolveAgentConfig({ ...inputs, root, problems: found });

	// Harper merges these into its config before the plugin loads, so they can move the operations API.
	const trees = [root, ...JSON_VARIABLES.map((name) => parseJson(variables[name] ?? ''))];
	const ports = [...new Set(trees.flatMap((tree) => operationsPorts(tree, variables)))];
	const cautions = [
		...unreadOperationsApi(root),
		...cautionsOn(config, {
			root: base ? undefined : root,
			variables,
			operationsPorts: ports,
			hasAgent: !base && !withoutAgent,
		}),
	];
	const problems = [...config.problems, ...cautions].map((problem) => locate(file, problem));
	return { ...config, problems, operationsPorts: ports };
}
