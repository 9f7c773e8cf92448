/** Only its first call counts. */
export type Release = () => void;

/**
 * A number of slots that users share. A user gets one only while they hold fewer than are free, so alone they get half,
 * and however much they ask for, the next user need not wait for them.
 */
export class Slots {
	readonly #held = new Map<string, number>();
	/** Users in the order of their turns, and the requests of each in the order that they came. */
	readonly #waiting = new Map<string, Set<(release: Release) => void>>();
	#free: number;

	constructor(size: number) {
		this.#free = size;
	}

	heldBy(user: string): number {
		return this.#held.get(user) ?? 0;
	}

	waitingOf(user: string): number {
		return this.#waiting.get(user)?.size ?? 0;
	}

	hasRoomFor(user: string): boolean {
		return this.heldBy(user) < this.#free;
	}

	/** Takes a slot at once, even where there is no room. */
	take(user: string): Release {
		let held = true;
		this.#count(user, 1);
		return () => {
			if (!held) return;
			held = false;
			this.#count(user, -1);
			this.#grant();
		};
	}

	/** Waits for the user's turn. It rejects with the signal's reason. */
	async acquire(user: string, signal: AbortSignal): Promise<Release> {
		signal.throwIfAborted();
		if (this.hasRoomFor(user)) return this.take(user);
		const requests = this.#waiting.get(user) ?? new Set();
		this.#waiting.set(user, requests);
		return new Promise((resolve, reject) => {
			const leave = (): void => {
				signal.removeEventListener('abort', abort);
				requests.delete(grant);
				if (requests.size === 0) this.#waiting.delete(user);
			};
			const grant = (release: Release): void => (leave(), resolve(release));
			const abort = (): void => (leave(), reject(signal.reason));
			requests.add(grant);
			signal.addEventListener('abort', abort);
		});
	}

	#grant(): void {
		// Whoever is served goes to the end of the map, where this loop meets them again.
		for (const [user, requests] of this.#waiting) {
			if (!this.hasRoomFor(user)) continue;
			this.#waiting.delete(user);
			this.#waiting.set(user, requests);
			const [grant] = requests;
			grant!(this.take(user));
		}
	}

	#count(user: string, step: number): void {
		const held = this.heldBy(user) + step;
		if (held === 0) this.#held.delete(user);
		else this.#held.set(user, held);
		this.#free -= step;
	}
}
