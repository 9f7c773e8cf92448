import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 5;

let lastInLine: Promise<void> = Promise.resolve();

/**
 * Cuts a long loop into short turns, since the main thread also serves the agent's other work and the stop. However
 * many loops wait, one of them runs in each round of the event loop.
 */
export class Turns {
	#ends = performance.now() + TURN_MS;

	get isOver(): boolean {
		return performance.now() >= this.#ends;
	}

	async next(signal?: AbortSignal): Promise<void> {
		await (lastInLine = lastInLine.then(() => nextTurn()));
		signal?.throwIfAborted();
		this.#ends = performance.now() + TURN_MS;
	}
}
