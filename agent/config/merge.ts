import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { Problem } from './problems.ts';

export interface Assignment {
	/** Under `agent`: a key, or `httpFetch` and one of its keys. */
	path: readonly string[];
	value: unknown;
	source: string;
}

/** What one way of configuring says. */
export interface Route {
	assignments: Assignment[];
	problems: Problem[];
	/** Its values are there to be overridden. */
	defaults?: boolean;
}

export interface Merged {
	/** The `agent` block, not yet validated. */
	block: Record<string, unknown>;
	/** Where each value came from, by its dotted path under `agent`. */
	sources: Map<string, string>;
	problems: Problem[];
}

function holders({ sources }: Merged, name: string): string[] {
	return [...sources.keys()].filter((other) => `${other}.`.startsWith(`${name}.`));
}

/** The routes that gave a key, or any key under it, its value. */
export function sourcesOf(merged: Merged, name: string): string[] {
	return [...new Set(holders(merged, name).map((holder) => merged.sources.get(holder)!))];
}

function assign(merged: Merged, { path, value, source }: Assignment, quiet: ReadonlySet<string>): void {
	const { block, sources, problems } = merged;
	const [key = '', subKey] = path;
	const parent = block[key];
	// A sub-key cannot mend a parent that nobody could read, since the rest of its meaning is unknown.
	if (subKey !== undefined && parent !== undefined && typeof parent !== 'boolean' && !isRecord(parent)) return;

	const replaced = subKey === undefined || isRecord(parent) ? path : [key];
	const name = replaced.join('.');
	const before = valueAt(block, replaced);
	const losers = sourcesOf(merged, name).filter((loser) => !quiet.has(loser));
	const narrowsDefault = before === true && replaced !== path;
	if (losers.length > 0 && !narrowsDefault && !isDeepStrictEqual(before, value)) {
		problems.push({ message: `agent.${name} from ${losers.join(' and ')} is overridden by ${source}` });
	}

	for (const holder of holders(merged, name)) sources.delete(holder);
	block[key] = subKey === undefined ? value : { ...(isRecord(parent) && parent), [subKey]: value };
	const parts = subKey === undefined && isRecord(value) ? Object.keys(value) : [];
	for (const holder of parts.length > 0 ? parts.map((part) => `${key}.${part}`) : [path.join('.')]) {
		sources.set(holder, source);
	}
}

/** Routes come lowest first. A sub-key replaces a `false` from a lower route, and loses to one from its own. */
export function mergeRoutes(routes: readonly Route[]): Merged {
	const merged: Merged = { block: {}, sources: new Map(), problems: routes.flatMap(({ problems }) => problems) };
	const quiet = new Set(routes.flatMap((route) => (route.defaults ? route.assignments : [])).map((one) => one.source));
	for (const { assignments } of routes) {
		const off = assignments.find(({ path, value }) => path.join() === 'httpFetch' && value === false);
		for (const assignment of assignments.toSorted((a, b) => a.path.length - b.path.length)) {
			if (off && assignment.path.length > 1) {
				merged.problems.push({ message: `${assignment.source} has no effect, because ${off.source} is false` });
			} else assign(merged, assignment, quiet);
		}
	}
	return merged;
}
