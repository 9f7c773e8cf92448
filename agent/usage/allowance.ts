import { EventEmitter, once } from 'node:events';

export interface Claim {
	user: string;
	/** The most that the request is expected to use. */
	tokens: number;
	limit: number;
	signal: AbortSignal;
	/** Told when it has to wait. */
	onWait(this: void): void;
}

/**
 * Admits a user's requests while their day's tokens last. Those under way count at their estimate, or hundreds that
 * start together would all pass. One that only they stand in the way of waits for their true count.
 */
export class Allowance {
	readonly #spentBy: (user: string) => Promise<number>;
	readonly #claimed = new Map<string, number>();
	readonly #releases = new EventEmitter().setMaxListeners(0);

	constructor(spentBy: (user: string) => Promise<number>) {
		this.#spentBy = spentBy;
	}

	/** Gives the function to call once the request's use is recorded, or undefined when the tokens are spent. */
	async claim({ user, tokens, limit, signal, onWait }: Claim): Promise<(() => void) | undefined> {
		// A user's name could be one of the emitter's own events.
		const event = `released ${user}`;
		for (let tries = 0; ; tries++) {
			const spent = await this.#spentBy(user);
			if (spent >= limit) return undefined;
			if (spent + (this.#claimed.get(user) ?? 0) < limit) break;
			if (tries === 0) onWait();
			await once(this.#releases, event, { signal });
		}
		this.#add(user, tokens);
		return () => {
			this.#add(user, -tokens);
			this.#releases.emit(event);
		};
	}

	#add(user: string, tokens: number): void {
		const claimed = (this.#claimed.get(user) ?? 0) + tokens;
		if (claimed === 0) this.#claimed.delete(user);
		else this.#claimed.set(user, claimed);
	}
}
