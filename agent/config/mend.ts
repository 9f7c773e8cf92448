// Harper 4 writes HARPER_SET_CONFIG into the file before the plugin loads, and does not take it out when the variable
// goes. A `true` or `false` then replaces a policy, and a `$union`, which it does not know, replaces a list.
import { dirname, join } from 'node:path';
import type { Variables } from '../../utility/config/variables.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import { readNote, type LastSeen } from './lastSeen.ts';
import { unionOf, withValueAt } from './merge.ts';
import { FROM_FILE, placeOf, policyFault, type Problem } from './problems.ts';
import { treeSource, writtenByHarper } from './treeSources.ts';

/** Lists that admit more as they lose entries. */
const LIMITING_LISTS = ['deny', 'approve', 'rules', 'confidential'];

const LEFT_OVER =
	'HARPER_SET_CONFIG left agent.httpFetch: true in the file, and the policy that it replaced is back. If you meant true, write it again';

export interface Mended {
	root: Record<string, unknown>;
	problems: Problem[];
	/** Whether a policy took the place of a `true` or `false`. */
	putBack: boolean;
}

function policyBefore(configPath: string, seen: LastSeen | undefined): unknown {
	const ours = valueAt(seen, ['block', 'httpFetch']);
	if (seen?.putBack) return ours;
	// Harper notes the first value that the variable replaced, which holds even if the plugin never saw it.
	const harpers = readNote(join(dirname(configPath), 'backup', '.harper-config-state.json'));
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
export function mend(root: Record<string, unknown>, variables: Variables, configPath: string, seen?: LastSeen): Mended {
	const forced = writtenByHarper(variables).filter(({ kind, value }) => kind !== 'defaults' || unionOf(value));
	const mended: Mended = { root, problems: [], putBack: false };
	for (const { path, value } of treeSource(root, FROM_FILE).assignments) {
		const name = path.join('.');
		const given = forced.findLast((other) => other.path.join('.') === name)?.value;
		// Each worker and each of Harper's commands writes it anew, so the last write may have come after our last look.
		const leftOver = Array.isArray(seen?.forced) && seen.forced.includes(name);
		if (name === 'httpFetch' && typeof value === 'boolean' && (value === given || (value && leftOver))) {
			const policy = policyBefore(configPath, seen);
			if (!isRecord(policy)) continue;
			mended.putBack = true;
			mended.root = withValueAt(mended.root, ['agent', name], policy);
			if (value !== given) mended.problems.push({ message: LEFT_OVER });
		} else if (unionOf(value)) {
			const list = valueAt(seen?.block, path);
			const found = seen !== undefined && (leftOver || unionOf(given) !== undefined) && !unionOf(list);
			if (found) mended.root = withValueAt(mended.root, ['agent', ...path], list);
			mended.problems.push(listProblem(path, found));
		}
	}
	return mended;
}
