import type { Wait } from '../model/request.ts';
import type { WaitingFor } from './rows.ts';
import type { Session } from './session.ts';

/** What a live run waits for. A wait for the model or a tool follows from its messages, so only the rest is kept. */
export class Waiting {
	readonly #session: Session;
	#delay: WaitingFor | undefined;
	#since = Date.now();

	constructor(session: Session) {
		this.#session = session;
	}

	get current(): WaitingFor {
		if (this.#delay) return this.#delay;
		const { messages, openCalls } = this.#session;
		const since = Math.max(this.#since, messages.at(-1)?.createdAt ?? 0);
		return openCalls[0] ? { kind: 'tool', since, name: openCalls[0].name } : { kind: 'model', since };
	}

	/** Takes what holds the run up, and `undefined` once nothing does. */
	readonly set = (wait?: Wait | { reason: 'slot' }): void => {
		if (!wait && !this.#delay) return;
		// A poll tells waits apart by this, so no two share it.
		const since = (this.#since = Math.max(Date.now(), this.current.since + 1));
		if (!wait) this.#delay = undefined;
		else if (wait.reason === 'slot') this.#delay = { kind: 'slot', since };
		else if (wait.reason === 'fallback') this.#delay = { kind: 'model', since, fallback: wait.model };
		else this.#delay = { kind: wait.reason, since, until: wait.until, status: wait.status };
		this.#session.wakeReaders();
	};
}
