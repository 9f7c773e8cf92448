// Harper 4 writes HARPER_SET_CONFIG into the file before the plugin loads, and does not take it out when the variable
// goes. A `true` or `false` then replaces a policy, and a `$union`, which it does not know, replaces a list.
import { dirname, join } from 'node:path';
import type { Variables } from '../../utility/config/variables.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import { readStateFile, type Snapshot } from './snapshot.ts';
import { unionOf, withValueAt } from './merge.ts';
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

function policyBefore(configPath: string, snapshot: Snapshot | undefined): unknown {
	const ours = valueAt(snapshot, ['block', 'httpFetch']);
	if (snapshot?.putBack) return ours;
	// Harper notes the first value that the variable replaced, which holds even if the plugin never saw it.
	const harpers = readStateFile(join(dirname(configPath), 'backup', '.harper-config-state.json'));
	return valueAt(harpers, ['originalValues', 'agent.httpFetch']) ?? ours;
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

/** The config as it was before Harper wrote over it, as far as that is known. */
export function restore(root: Record<string, unknown>, variables: Variables, configPath: string, snapshot?: Snapshot): Restored {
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
	return restored;
}
