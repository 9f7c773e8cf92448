// Harper 4 writes HARPER_SET_CONFIG into the file before the plugin loads, and does not take it out when the variable
// goes. A `true` or `false` then replaces a policy, and a `$union`, which it does not know, replaces a list. A block in
// HARPER_DEFAULT_CONFIG replaces a `false`.
import { dirname, join } from 'node:path';
import type { Variables } from '../../utility/config/variables.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { ConfigInputs } from './agentConfig.ts';
import { readStateFile, settingsInFile, type Snapshot } from './snapshot.ts';
import { startsWith, unionOf, withValueAt } from './merge.ts';
import { JSON_VARIABLES, parseJson } from './params.ts';
import { FROM_FILE, placeOf, policyFault, type Problem } from './problems.ts';
import { treeSource, writtenByHarper } from './treeSources.ts';

/** Lists that admit more as they lose entries. */
const LIMITING_LISTS = ['deny', 'approve', 'rules', 'confidential'];

const LEFT_OVER =
	'HARPER_SET_CONFIG left agent.httpFetch: true in the file, and the policy that it replaced is back. If you meant true, write it again';

export interface Restored {
	root: Record<string, unknown>;
	problems: Problem[];
	/** Whether a policy took the place of a `true` or `false`. */
	putBack: boolean;
}

/** What Harper notes of the values that its variables wrote. */
function harpersState(configPath: string): unknown {
	return readStateFile(join(dirname(configPath), 'backup', '.harper-config-state.json'));
}

function policyBefore(configPath: string, snapshot: Snapshot | undefined): unknown {
	const ours = valueAt(snapshot, ['block', 'httpFetch']);
	if (snapshot?.putBack) return ours;
	// Harper notes the first value that the variable replaced, which holds even if the plugin never saw it.
	return valueAt(harpersState(configPath), ['originalValues', 'agent.httpFetch']) ?? ours;
}

function listProblem(path: readonly string[], found: boolean): Problem {
	const where = ['agent', ...path];
	const cause = `Harper 4 writes a $union over ${where.join('.')} in the file`;
	const advice = 'Write the list in the file, and put the $union in HARPER_CONFIG, which Harper 4 leaves to the plugin';
	const outcome = found
		? 'The list is back as it was when Harper last ran, without any edit made since'
		: 'What the file listed before is unknown';
	const message = `${cause}. ${outcome}. ${advice}`;
	const widens = !found && LIMITING_LISTS.includes(path.at(-1)!);
	return widens ? policyFault(message, FROM_FILE, where) : { message, ...placeOf(FROM_FILE, where) };
}

/** Whether the file's block at that path is all Harper's copy of a variable, with some of `HARPER_DEFAULT_CONFIG`. */
function isCopyOfDefaults(path: string[], inputs: ConfigInputs, configPath: string): boolean {
	if (!isRecord(valueAt(inputs.root.agent, path))) return false;
	if (settingsInFile(inputs).some((setting) => startsWith(setting.path, path))) return false;
	return Object.entries(valueAt(harpersState(configPath), ['sources']) ?? {}).some(
		([name, source]) => source === 'HARPER_DEFAULT_CONFIG' && name.startsWith(`agent.${path.join('.')}.`)
	);
}

/** Harper leaves no trace of a `false` that it wrote over, so where the snapshot cannot rule one out, it is assumed. */
function mayHaveBeenOff(inputs: ConfigInputs, snapshot: Snapshot | undefined): boolean {
	if (snapshot) return snapshot.limited === true && settingsInFile(inputs).length > 0;
	// A block that is all from variables had no `false` of the operator's.
	const { variables = {} } = inputs;
	const trees = JSON_VARIABLES.map((name) => parseJson(variables[name] ?? ''));
	const keys = Object.keys(inputs.root.agent ?? {});
	return keys.some((key) => trees.every((tree) => valueAt(tree, ['agent', key]) === undefined));
}

function restoreFalse(restored: Restored, variables: Variables, configPath: string, snapshot?: Snapshot): void {
	for (const path of [['httpFetch'], ['httpFetch', 'browse'], ['httpFetch', 'dataGuard']]) {
		const inputs = { root: restored.root, variables };
		if (!isCopyOfDefaults(path, inputs, configPath)) continue;
		const wasOff = valueAt(snapshot?.block, path) === false;
		if (!wasOff && (path.length > 1 || !mayHaveBeenOff(inputs, snapshot))) continue;
		restored.root = withValueAt(restored.root, ['agent', ...path], false);
		const found = wasOff ? 'which was false, and is so again' : 'which may have been false, so it is false now';
		const message = `Harper 4 wrote HARPER_DEFAULT_CONFIG over agent.${path.join('.')} in the file, ${found}. To use the variable's settings, delete that line and restart, or give them in HARPER_CONFIG`;
		restored.problems.push({ message });
	}
}

/** The config as it was before Harper wrote over it, as far as that is known. */
export function restore(
	root: Record<string, unknown>,
	variables: Variables,
	configPath: string,
	snapshot?: Snapshot
): Restored {
	const forced = writtenByHarper(variables).filter(({ kind, value }) => kind !== 'defaults' || unionOf(value));
	const restored: Restored = { root, problems: [], putBack: false };
	for (const { path, value } of treeSource(root, FROM_FILE).assignments) {
		const name = path.join('.');
		const given = forced.findLast((other) => other.path.join('.') === name)?.value;
		// Each worker and each of Harper's commands writes it anew, so the last write may have come after our last look.
		const leftOver = Array.isArray(snapshot?.forced) && snapshot.forced.includes(name);
		if (name === 'httpFetch' && typeof value === 'boolean' && (value === given || (value && leftOver))) {
			const policy = policyBefore(configPath, snapshot);
			if (!isRecord(policy)) continue;
			restored.putBack = true;
			restored.root = withValueAt(restored.root, ['agent', name], policy);
			if (value !== given) restored.problems.push({ message: LEFT_OVER });
		} else if (unionOf(value)) {
			const list = valueAt(snapshot?.block, path);
			const found = snapshot !== undefined && (leftOver || unionOf(given) !== undefined) && !unionOf(list);
			if (found) restored.root = withValueAt(restored.root, ['agent', ...path], list);
			restored.problems.push(listProblem(path, found));
		}
	}
	restoreFalse(restored, variables, configPath, snapshot);
	return restored;
}
