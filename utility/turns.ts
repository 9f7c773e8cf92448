import type { Deadline } from './deadline.ts';

/** Who waits for a place. The wait is put down to the queue, should the `deadline` be missed. */
export interface Taker {
	user?: string;
	deadline?: Deadline;
}

/**
 * Shares some places among users: a free one goes to whoever holds the fewest, and among equals in rotation. Work that
 * has begun is not put off, so there is one place more, only for a user who holds none.
 */
export class Turns {
	readonly #places: number;
	readonly #holders = new Set<{ user: string }>();
	/** In the order of the rotation. */
	readonly #waiting = new Map<string, Set<() => void>>();

	constructor(places: number) {
		this.#places = places;
	}

	waitingOf(user = ''): number {
		return this.#waiting.get(user)?.size ?? 0;
	}

	/** Gives the function that frees the place. Rejects with `signal.reason` on abort. */
	async take(signal: AbortSignal, { user = '', deadline }: Taker = {}): Promise<() => void> {
		signal.throwIfAborted();
		const own = this.#waiting.get(user) ?? new Set();
		this.#waiting.set(user, own);
		const turn = new Promise<() => void>((resolve, reject) => {
			const leaveQueue = (): void => {
				signal.removeEventListener('abort', abort);
				own.delete(enter);
				if (own.size === 0) this.#waiting.delete(user);
			};
			const abort = (): void => {
				leaveQueue();
				reject(signal.reason);
			};
			const enter = (): void => {
				leaveQueue();
				resolve(this.occupy(user));
			};
			signal.addEventListener('abort', abort);
			own.add(enter);
		});
		this.#advance();
		return await (deadline?.during('queue', () => turn) ?? turn);
	}

	/** Takes a place whether or not one is free. */
	occupy(user = ''): () => void {
		const holder = { user };
		this.#holders.add(holder);
		return () => {
			if (this.#holders.delete(holder)) this.#advance();
		};
	}

	#advance(): void {
		while (this.#waiting.size > 0 && this.#holders.size <= this.#places) {
			const holders = [...this.#holders];
			const heldBy = (user: string): number => holders.filter((holder) => holder.user === user).length;
			const [user, own] = [...this.#waiting].reduce((best, next) => (heldBy(next[0]) < heldBy(best[0]) ? next : best));
			if (holders.length === this.#places && heldBy(user) > 0) return;
			this.#waiting.delete(user);
			this.#waiting.set(user, own);
			const [enter] = own;
			enter!();
		}
	}
}
