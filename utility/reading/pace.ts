import type { Deadline } from '../deadline.ts';
import { ownTurn } from './ownTurn.ts';

const TURN_MS = 4;

/** Keeps a long loop from holding the event loop: `if (pace.due) await pace.rest()`. */
export class Pace {
	#since = performance.now();

	get due(): boolean {
		return performance.now() - this.#since > TURN_MS;
	}

	async rest(deadline?: Deadline): Promise<void> {
		await (deadline ? deadline.race(ownTurn) : ownTurn());
		this.#since = performance.now();
	}
}
