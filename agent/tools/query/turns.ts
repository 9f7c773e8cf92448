import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 5;

let lastInLine: Promise<void> = Promise.resolve();

/**
 * Gives the items in short turns, since the main thread also serves the agent's other work and the stop. However many
 * loops use this at once, one of them runs in each round of the event loop.
 *
 * @param check Called before each turn, and throws to end the loop.
 */
export async function* inTurns<Item>(
	items: Iterable<Item> | AsyncIterable<Item>,
	check: () => void
): AsyncIterable<Item> {
	let turnEnds = performance.now() + TURN_MS;
	for await (const item of items) {
		yield item;
		if (performance.now() < turnEnds) continue;
		await (lastInLine = lastInLine.then(() => nextTurn()));
		check();
		turnEnds = performance.now() + TURN_MS;
	}
}
