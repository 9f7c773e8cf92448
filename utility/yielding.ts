import { setImmediate as nextTurn } from 'node:timers/promises';

/** Decoding this many bytes can take a millisecond or two. */
export const COSTLY_BYTES = 256 * 1024;

let lastTurn: Promise<void> = Promise.resolve();

/** Gives each caller a different turn of the event loop, so that costly steps that fall due together do not add up. */
export function yieldToEventLoop(): Promise<void> {
	return (lastTurn = lastTurn.then(() => nextTurn()));
}
