/** Why a call was stopped from outside. */
export class Interruption extends Error {
	/** Absent when the caller aborted. */
	readonly timeoutMs: number | undefined;

	constructor(timeoutMs: number | undefined, cause?: unknown) {
		super(timeoutMs === undefined ? 'was cancelled' : `timed out after ${timeoutMs}ms`, { cause });
		this.timeoutMs = timeoutMs;
	}
}

/**
 * One timer and the caller's signal, for a call's steps, which run one at a time. An AbortSignal for each call would
 * cost as much as all the checks together, so one is made only for a step that asks.
 */
export class Deadline {
	#interruption: Interruption | undefined;
	#stopStep: ((interruption: Interruption) => void) | undefined;
	readonly #timer: NodeJS.Timeout | undefined;
	readonly #signal: AbortSignal | undefined;

	constructor(timeoutMs: number | undefined, signal?: AbortSignal) {
		if (timeoutMs !== undefined) this.#timer = setTimeout(() => this.#end(new Interruption(timeoutMs)), timeoutMs);
		this.#signal = signal;
		if (signal?.aborted) this.handleEvent();
		else signal?.addEventListener('abort', this);
	}

	get ended(): boolean {
		return this.#interruption !== undefined;
	}

	handleEvent(): void {
		this.#end(new Interruption(undefined, this.#signal?.reason));
	}

	throwIfEnded(): void {
		if (this.#interruption) throw this.#interruption;
	}

	/** Starts a step, which `stop` ends early. Throws when the call is over already. */
	step(stop: (interruption: Interruption) => void): void {
		this.throwIfEnded();
		this.#stopStep = stop;
	}

	/** Runs a step that cannot be stopped, and stops waiting for it when the call is over. */
	wait<Result>(work: () => Promise<Result>): Promise<Result> {
		return new Promise((resolve, reject) => {
			this.step(reject);
			work().then(resolve, reject);
		});
	}

	/** Runs a step, and stops waiting for it when the call is over, whether or not it heeds the signal. */
	race<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
		return new Promise((resolve, reject) => {
			const controller = new AbortController();
			this.step((interruption) => {
				reject(interruption);
				controller.abort(interruption);
			});
			work(controller.signal).then(resolve, reject);
		});
	}

	close(): void {
		clearTimeout(this.#timer);
		this.#signal?.removeEventListener('abort', this);
		// A kept connection can refer to its last call, and the step to all that the call read.
		this.#stopStep = undefined;
	}

	#end(interruption: Interruption): void {
		const stop = this.#stopStep;
		this.close();
		this.#interruption ??= interruption;
		stop?.(this.#interruption);
	}
}

/** Starts no work once the signal is aborted, and stops waiting for work that does not heed it. */
export async function untilAborted<Result>(signal: AbortSignal, work: () => Result): Promise<Awaited<Result>> {
	const deadline = new Deadline(undefined, signal);
	try {
		return await deadline.race(async () => await work());
	} finally {
		deadline.close();
	}
}
