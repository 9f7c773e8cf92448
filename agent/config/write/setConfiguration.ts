import { isDeepStrictEqual } from 'node:util';
import { looseName } from '../../../utility/config/spelling.ts';
import { Queue } from '../../../utility/queue.ts';
import { isRecord, messageOf, valueAt } from '../../../utility/values.ts';
import { OperationError } from '../../host.ts';
import type { ConfigInputs } from '../agentConfig.ts';
import { isAgentKey } from '../agentKeys.ts';
import { assembleConfig } from '../assemble.ts';
import { readConfigFile, type ConfigFile } from '../configFile.ts';
import { withAgentBlock } from './editYaml.ts';
import { flatSource } from '../flatSources.ts';
import { readSnapshot, saveSnapshot, snapshotOf } from '../snapshot.ts';
import { mergeSources, namesOf, startsWith, unionOf, type Merged, type ConfigSource } from '../merge.ts';
import { isSourceVariable } from '../params.ts';
import { CONFIG_FILE, describeProblem, FROM_FILE, type Problem } from '../problems.ts';
import { assertWritable, replaceFile } from './replaceFile.ts';
import { treeSource } from '../treeSources.ts';

export interface SetConfigurationContext extends Pick<ConfigInputs, 'variables' | 'flags'> {
	path: string | undefined;
	/** Runs Harper's own `set_configuration`. */
	applyHarpers(request: Record<string, unknown>): Promise<unknown>;
}

function refuse(status: number, problems: readonly Problem[]): void {
	if (problems.length > 0) throw new OperationError(status, problems.map(describeProblem).join('; '));
}

function touchingFile<Result>(path: string | undefined, work: (path: string) => Result): Result {
	try {
		if (path === undefined) throw new Error('it was not found');
		return work(path);
	} catch (error) {
		throw new OperationError(
			500,
			`the agent's settings cannot be written to ${path ?? CONFIG_FILE}: ${messageOf(error)}`
		);
	}
}

/** The file's new text, or a refusal when the next boot would not run with the change. */
function plan(file: ConfigFile, change: ConfigSource, { variables, flags }: SetConfigurationContext): string {
	refuse(400, file.problems);
	const changed = mergeSources([treeSource(file.root, FROM_FILE), change]).block;
	const block = { ...(isRecord(file.root.agent) && file.root.agent), ...changed };
	const root = { ...file.root, agent: block };
	const keys = new Set(change.assignments.map(({ path }) => path[0]));
	const errorsOf = ({ problems }: Merged): Problem[] => problems.filter(({ breaks }) => keys.has(breaks));
	// An error in a value that this request gave must not be blamed on the file.
	const blame = (problem: Problem): Problem => {
		const at = problem.path?.slice(0, 3) ?? [];
		const given = problem.path && !isDeepStrictEqual(valueAt(file.root, at), valueAt(root, at));
		return given ? { message: problem.message } : problem;
	};
	// The file must hold by itself, with the variables that its values name and none that overrides it.
	const named = Object.entries(variables ?? {}).filter(([name]) => !isSourceVariable(name));
	refuse(400, errorsOf(assembleConfig({ file, root, variables: Object.fromEntries(named) })).map(blame));

	const next = assembleConfig({ file, root, variables, flags });
	for (const { path } of change.assignments) {
		const winners = next.winners.filter(
			(winner) =>
				winner.kind !== 'file' &&
				winner.kind !== 'defaults' &&
				!unionOf(winner.value) &&
				(startsWith(winner.path, path) || startsWith(path, winner.path))
		);
		if (winners.length === 0 || isDeepStrictEqual(valueAt(next.block, path), valueAt(block, path))) continue;
		const message = `agent.${path.join('.')} would be overridden by ${namesOf(winners)}; nothing was written`;
		refuse(409, [{ message }]);
	}
	refuse(400, errorsOf(next));
	return touchingFile(file.path, () => withAgentBlock(file, block));
}

/** What this operation wrote was meant, even where it looks like the work of `HARPER_SET_CONFIG`. */
function snapshotOwnWrite({ path, variables, flags }: SetConfigurationContext): void {
	const before = readSnapshot(path);
	if (path === undefined || !before) return;
	saveSnapshot(path, snapshotOf({ root: readConfigFile(path).root, variables, flags }, { ...before, limited: false }));
}

async function apply(request: Record<string, unknown>, context: SetConfigurationContext): Promise<unknown> {
	const entries = Object.entries(request);
	const ours = entries.filter(([key]) => isAgentKey(key));
	if (ours.length === 0) return context.applyHarpers(request);
	if (request.replicated !== undefined && request.replicated !== false) {
		refuse(400, [{ message: "the agent's settings are per node; send them to each node, without replicated" }]);
	}
	const unwritable = ours.filter(([key]) => /^(?:models|mcp)/.test(looseName(key)));
	if (unwritable.length > 0)
		refuse(400, [{ message: 'models and mcp are set in the config file, not by this operation' }]);

	const change = flatSource('set_configuration', ours);
	refuse(400, change.problems);
	const currentPlan = (): string => plan(touchingFile(context.path, readConfigFile), change, context);
	let text = currentPlan();
	touchingFile(context.path, assertWritable);

	const harpers = entries.filter(([key]) => !isAgentKey(key));
	if (harpers.some(([key]) => key !== 'operation' && key !== 'replicated')) {
		await context.applyHarpers(Object.fromEntries(harpers));
		text = currentPlan();
	}
	touchingFile(context.path, (path) => replaceFile(path, text));
	snapshotOwnWrite(context);
	const warnings = mergeSources([change]).problems.map(describeProblem);
	return { message: ['Configuration successfully set. Restart Harper for it to take effect.', ...warnings].join(' ') };
}

const writes = new Queue();

/**
 * `set_configuration`, for keys of the agent's, of Harper's or of both. Requests go one at a time, so that none changes
 * the file between another's validation and its write.
 */
export function setConfiguration(request: Record<string, unknown>, context: SetConfigurationContext): Promise<unknown> {
	return writes.run(CONFIG_FILE, () => apply(request, context));
}
