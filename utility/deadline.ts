/** Where a call spends time that is not its server's: behind other calls, or in making text of the response. */
export type Stage = 'queue' | 'reading';

/** Why a call was stopped from outside. */
export class Interruption extends Error {
	/** Absent when the caller aborted. */
	readonly timeoutMs: number | undefined;
	/** Where more of the time went than anywhere else. */
	stage: Stage | undefined;

	constructor(timeoutMs: number | undefined, cause?: unknown) {
		super(timeoutMs === undefined ? 'was cancelled' : `timed out after ${timeoutMs}ms`, { cause });
		this.timeoutMs = timeoutMs;
	}
}

/**
 * A time limit and the caller's signal, as one. It is no AbortSignal, which takes Node 20 longer to make than a small
 * request takes to judge.
 */
export class Deadline {
	#interruption: Interruption | undefined;
	readonly #listeners = new Set<(interruption: Interruption) => void>();
	readonly #endsAt: number;
	#stage: Stage | 'other' = 'other';
	#stageSince = performance.now();
	readonly #spentMs = { queue: 0, reading: 0, other: 0 };
	readonly #timer: NodeJS.Timeout | undefined;
	readonly #signal: AbortSignal | undefined;
	readonly #cancel = (): void => this.#end(new Interruption(undefined, this.#signal?.reason));

	constructor(timeoutMs: number | undefined, signal?: AbortSignal) {
		this.#endsAt = this.#stageSince + (timeoutMs ?? Infinity);
		if (timeoutMs !== undefined) this.#timer = setTimeout(() => this.#end(new Interruption(timeoutMs)), timeoutMs);
		this.#signal = signal;
		if (signal?.aborted) this.#cancel();
		else signal?.addEventListener('abort', this.#cancel);
	}

	get ended(): boolean {
		return this.#interruption !== undefined;
	}

	get remainingMs(): number {
		return this.#endsAt - performance.now();
	}

	throwIfEnded(): void {
		if (this.#interruption) throw this.#interruption;
	}

	/** Gives the function that removes the listener. Throws when the call is over already. */
	onEnd(listener: (interruption: Interruption) => void): () => void {
		this.throwIfEnded();
		this.#listeners.add(listener);
		return () => this.#listeners.delete(listener);
	}

	/** Starts no work once the call is over, and then stops waiting for it, whether or not it heeds the signal. */
	race<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
		return new Promise((resolve, reject) => {
			const controller = new AbortController();
			const remove = this.onEnd((interruption) => {
				reject(interruption);
				controller.abort(interruption);
			});
			void work(controller.signal).then(resolve, reject).finally(remove);
		});
	}

	/** Puts the time that `work` takes down to a stage, so that a timeout can name its cause. */
	async during<Result>(stage: Stage, work: () => Promise<Result>): Promise<Result> {
		const outer = this.#enter(stage);
		try {
			return await work();
		} finally {
			this.#enter(outer);
		}
	}

	close(): void {
		clearTimeout(this.#timer);
		this.#signal?.removeEventListener('abort', this.#cancel);
	}

	/** Gives the stage that it leaves. */
	#enter(stage: Stage | 'other'): Stage | 'other' {
		const [left, now] = [this.#stage, performance.now()];
		this.#spentMs[left] += now - this.#stageSince;
		this.#stage = stage;
		this.#stageSince = now;
		return left;
	}

	#end(interruption: Interruption): void {
		this.close();
		this.#enter('other');
		const { queue, reading, other } = this.#spentMs;
		if (Math.max(queue, reading) > other) interruption.stage = queue > reading ? 'queue' : 'reading';
		this.#interruption = interruption;
		for (const listener of this.#listeners) listener(interruption);
	}
}

/** `race`, for work that has no time limit. */
export function untilAborted<Result>(signal: AbortSignal, work: () => Result): Promise<Awaited<Result>> {
	const deadline = new Deadline(undefined, signal);
	return deadline.race(async (): Promise<Awaited<Result>> => await work()).finally(() => deadline.close());
}
