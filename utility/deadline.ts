/** Why a call was stopped from outside. */
export class Interruption extends Error {
	/** Absent when the caller aborted. */
	readonly timeoutMs: number | undefined;

	constructor(timeoutMs: number | undefined, cause?: unknown) {
		super(timeoutMs === undefined ? 'was cancelled' : `timed out after ${timeoutMs}ms`, { cause });
		this.timeoutMs = timeoutMs;
	}
}

/** A time limit and the caller's signal, as one signal whose reason is an `Interruption`. */
export class Deadline {
	readonly #controller = new AbortController();
	readonly signal: AbortSignal = this.#controller.signal;
	readonly #endsAt: number;
	readonly #timer: NodeJS.Timeout | undefined;
	readonly #callers: AbortSignal | undefined;
	readonly #cancel = (): void => this.#end(new Interruption(undefined, this.#callers?.reason));

	constructor(timeoutMs: number | undefined, signal?: AbortSignal) {
		this.#endsAt = performance.now() + (timeoutMs ?? Infinity);
		if (timeoutMs !== undefined) this.#timer = setTimeout(() => this.#end(new Interruption(timeoutMs)), timeoutMs);
		this.#callers = signal;
		if (signal?.aborted) this.#cancel();
		else signal?.addEventListener('abort', this.#cancel);
	}

	get ended(): boolean {
		return this.signal.aborted;
	}

	get remainingMs(): number {
		return this.#endsAt - performance.now();
	}

	throwIfEnded(): void {
		this.signal.throwIfAborted();
	}

	/** Starts no work once the call is over, and then stops waiting for it, whether or not it heeds the signal. */
	async race<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
		const { signal } = this;
		signal.throwIfAborted();
		let stop!: () => void;
		return new Promise<Result>((resolve, reject) => {
			signal.addEventListener('abort', (stop = () => reject(signal.reason)));
			work(signal).then(resolve, reject);
		}).finally(() => signal.removeEventListener('abort', stop));
	}

	close(): void {
		clearTimeout(this.#timer);
		this.#callers?.removeEventListener('abort', this.#cancel);
	}

	#end(interruption: Interruption): void {
		this.close();
		this.#controller.abort(interruption);
	}
}

/** `race`, for work that has no time limit. */
export function untilAborted<Result>(signal: AbortSignal, work: () => Result): Promise<Awaited<Result>> {
	const deadline = new Deadline(undefined, signal);
	return deadline.race(async (): Promise<Awaited<Result>> => await work()).finally(() => deadline.close());
}
