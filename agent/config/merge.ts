import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { Origin, Problem } from './problems.ts';

export interface ConfigValue extends Origin {
	/** Under `agent`. */
	path: readonly string[];
	value: unknown;
}

/** What one way of configuring says. */
export interface ConfigSource {
	assignments: ConfigValue[];
	problems: Problem[];
}

export interface Merged {
	/** The `agent` block, not yet validated. */
	block: Record<string, unknown>;
	/** The assignments that the block is made of. */
	winners: ConfigValue[];
	/** True when a `true` or `false` stands, or stood, in the place of a lower source's policy. */
	policySetAside: boolean;
	problems: Problem[];
}

export function startsWith(path: readonly (string | number)[], start: readonly (string | number)[]): boolean {
	return start.every((key, index) => path[index] === key);
}

/** The assignments that gave a key, or any key under it, its value. */
export function originsOf({ winners }: Merged, path: readonly string[]): ConfigValue[] {
	const under = winners.filter((winner) => startsWith(winner.path, path));
	if (under.length > 0) return under;
	return winners.filter(
		(above) => startsWith(path, above.path) && valueAt(above.value, path.slice(above.path.length)) !== undefined
	);
}

export function namesOf(origins: readonly Origin[]): string {
	return [...new Set(origins.map(({ source }) => source))].join(' and ');
}

/** A copy of a block with another value at a path. Undefined removes the key. */
export function withValueAt(block: unknown, path: readonly string[], value: unknown): Record<string, unknown> {
	const [key = '', ...rest] = path;
	const part = rest.length > 0 ? withValueAt(valueAt(block, [key]), rest, value) : value;
	const copy: Record<string, unknown> = { ...(isRecord(block) && block), [key]: part };
	if (part === undefined) delete copy[key];
	return copy;
}

/** The entries of Harper's `{ "$union": [...] }`, which adds to a list. */
export function unionOf(value: unknown): unknown[] | undefined {
	return isRecord(value) && Object.keys(value).length === 1 && Array.isArray(value.$union) ? value.$union : undefined;
}

function overridden(name: string, losers: Origin[], { source }: Origin, setsAside: boolean): Problem {
	const lasting = setsAside ? ' for this boot only; it is not replaced in the file' : '';
	return { message: `agent.${name} from ${namesOf(losers)} is overridden by ${source}${lasting}` };
}

function addToList(merged: Merged, assignment: ConfigValue, entries: unknown[], list: unknown[]): void {
	const known = new Set(list.map((entry) => JSON.stringify(entry)));
	const added = entries.filter((entry) => known.size < known.add(JSON.stringify(entry)).size);
	merged.winners = [...new Set([...merged.winners, ...originsOf(merged, assignment.path), assignment])];
	merged.block = withValueAt(merged.block, assignment.path, [...list, ...added]);
}

function assign(merged: Merged, assignment: ConfigValue): void {
	const { path, value, kind } = assignment;
	const depth = path.findIndex((_, index) => !isRecord(valueAt(merged.block, path.slice(0, index + 1))));
	const replaced = depth < 0 ? path : path.slice(0, depth + 1);
	const before = valueAt(merged.block, replaced);
	const replacesParent = replaced.length < path.length;
	// A sub-key cannot repair a parent that nobody could read, since the rest of its meaning is unknown.
	if (replacesParent && before !== undefined && typeof before !== 'boolean') return;
	// A tree sets leaves, and `dataGuard: {}` has none.
	const isTree = kind === 'file' || kind === 'json';
	if (isTree && path.length > 1 && isRecord(before) && isDeepStrictEqual(value, {})) return;

	const entries = unionOf(value);
	if (entries && Array.isArray(before)) return addToList(merged, assignment, entries, before);
	// Nor can more entries repair a list that is malformed.
	if (entries && !replacesParent && before !== undefined) return;

	const setsAside = path.join() === 'httpFetch' && typeof value === 'boolean' && isRecord(before);
	const losers = originsOf(merged, replaced).filter((loser) => loser.kind !== 'defaults');
	if (losers.length > 0 && !(before === true && replacesParent) && !isDeepStrictEqual(before, value)) {
		merged.problems.push(overridden(replaced.join('.'), losers, assignment, setsAside));
	}
	merged.policySetAside ||= setsAside;
	merged.winners = [...merged.winners.filter((winner) => !startsWith(winner.path, replaced)), assignment];
	merged.block = withValueAt(merged.block, path, entries ?? value);
}

/** Sources come lowest first. A sub-key replaces a `false` from a lower source, and loses to one from its own. */
export function mergeSources(sources: readonly ConfigSource[]): Merged {
	const problems = sources.flatMap((source) => source.problems);
	const merged: Merged = { block: {}, winners: [], policySetAside: false, problems };
	for (const { assignments } of sources) {
		const switchedOff = assignments.filter(({ value }) => value === false);
		for (const assignment of assignments.toSorted((a, b) => a.path.length - b.path.length)) {
			const off = switchedOff.find(
				({ path }) => path.length < assignment.path.length && startsWith(assignment.path, path)
			);
			if (off) {
				problems.push({ message: `${assignment.source} has no effect, because ${off.source} is false` });
			} else assign(merged, assignment);
		}
	}
	return merged;
}
