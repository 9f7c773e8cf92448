import type { Deadline } from './deadline.ts';
import { yieldToEventLoop } from './yielding.ts';

const TURN_MS = 4;

/** Keeps a long loop from holding the event loop: `if (slice.expired) await slice.yield()`. */
export class TimeSlice {
	#since = performance.now();

	get expired(): boolean {
		return performance.now() - this.#since > TURN_MS;
	}

	async yield(deadline?: Deadline): Promise<void> {
		await (deadline ? deadline.race(yieldToEventLoop) : yieldToEventLoop());
		this.#since = performance.now();
	}
}
