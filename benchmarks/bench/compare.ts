import { inLanes } from '../lanes.ts';

export interface Plan {
	rounds: number;
	/** Rounds before those, which are not counted. */
	warmUpRounds: number;
	/** For each contender in each round. */
	calls: number;
	atOnce?: number;
}

export function median(values: readonly number[]): number {
	const sorted = values.toSorted((a, b) => a - b);
	const middle = (sorted.length - 1) / 2;
	return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

/**
 * Each contender's milliseconds per call, as the median of its rounds. Every round runs them all, starting one further
 * along, so that a change in the machine's load falls on them alike.
 */
export async function compare<Name extends string>(
	contenders: Record<Name, () => Promise<unknown>>,
	{ rounds, warmUpRounds, calls, atOnce = 1 }: Plan
): Promise<Record<Name, number>> {
	const entries = (Object.keys(contenders) as Name[]).map((name) => ({ name, times: [] as number[] }));
	for (let round = -warmUpRounds; round < rounds; round++) {
		for (const { name, times } of entries) {
			const start = performance.now();
			await inLanes(calls, atOnce, contenders[name]);
			if (round >= 0) times.push((performance.now() - start) / calls);
		}
		entries.push(entries.shift()!);
	}
	return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}
