import { setImmediate as nextTurn } from 'node:timers/promises';

/** Decoding or scrubbing this many bytes or characters can take a millisecond or two. */
export const COSTLY_LENGTH = 256 * 1024;

let lastTurn: Promise<void> = Promise.resolve();

/** Gives each caller a different turn of the event loop, so that costly steps that fall due together do not add up. */
export function ownTurn(): Promise<void> {
	return (lastTurn = lastTurn.then(() => nextTurn()));
}
