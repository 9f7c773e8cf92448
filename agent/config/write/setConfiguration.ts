import { isDeepStrictEqual } from 'node:util';
import { looseName } from '../../../utility/config/spelling.ts';
import { Queue } from '../../../utility/queue.ts';
import { isRecord, messageOf, valueAt } from '../../../utility/values.ts';
import { OperationError } from '../../host.ts';
import { resolveAgentConfig, type ConfigInputs } from '../agentConfig.ts';
import { isAgentKey } from '../agentKeys.ts';
import { locate, readConfigFile, type ConfigFile } from '../configFile.ts';
import { withAgentBlock } from './editYaml.ts';
import { flatRoute } from '../flatSources.ts';
import { mergeRoutes, sourcesOf, type Route } from '../merge.ts';
import { CONFIG_FILE, describeProblem, type Problem } from '../problems.ts';
import { assertWritable, replaceFile } from './replaceFile.ts';
import { treeRoute } from '../treeSources.ts';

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
function plan(file: ConfigFile, change: Route, { variables, flags }: SetConfigurationContext): string {
	refuse(400, file.problems);
	const changed = mergeRoutes([treeRoute(file.root, CONFIG_FILE), change]).block;
	const block = { ...(isRecord(file.root.agent) && file.root.agent), ...changed };
	const root = { ...file.root, agent: block };
	const keys = new Set(change.assignments.map(({ path }) => path[0]));
	const errorsOf = (inputs: ConfigInputs): Problem[] =>
		resolveAgentConfig(inputs).problems.filter(({ breaks }) => keys.has(breaks));
	// An error in a value that this request gave must not be blamed on the file.
	const blame = (problem: Problem): Problem => {
		const at = problem.path?.slice(0, 3) ?? [];
		const wasThere = isDeepStrictEqual(valueAt(file.root, at), valueAt(root, at));
		return wasThere || problem.source !== CONFIG_FILE ? locate(file, problem) : { ...problem, source: undefined };
	};
	refuse(400, errorsOf({ root }).map(blame));

	const next = resolveAgentConfig({ root, variables, flags });
	for (const { path } of change.assignments) {
		if (isDeepStrictEqual(valueAt(next.block, path), valueAt(block, path))) continue;
		const [name, key = ''] = [path.join('.'), ...path];
		const winners = sourcesOf(next, next.sources.has(name) ? name : key).filter((source) => source !== CONFIG_FILE);
		refuse(409, [{ message: `agent.${name} would be overridden by ${winners.join(' and ')}; nothing was written` }]);
	}
	refuse(400, errorsOf({ root, variables, flags }));
	return touchingFile(file.path, () => withAgentBlock(file, block));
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

	const change = flatRoute('set_configuration', ours);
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
	const warnings = mergeRoutes([change]).problems.map(describeProblem);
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
