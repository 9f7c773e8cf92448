import { LRUCache } from 'lru-cache';
import type { Target } from './policy/target.ts';

const WINDOW_MS = 60_000;
/** Past this many hosts in use, a new one waits. Forgetting one instead would lift its limit. */
const MAX_HOSTS = 100_000;
const MAX_SESSIONS = 100_000;

/** All ports of a host share its budget, and so do the IPv6 forms of an IPv4 address. */
function hostOf({ host, address }: Target): string {
	return address?.inner[0]?.toString() ?? host;
}

/** `maxHostCallsPerMinute`, over a window that slides. */
export class HostBudget {
	readonly #limit: number;
	/** When each host's requests left, oldest first. */
	readonly #times = new Map<string, number[]>();
	#sweptAt = performance.now();

	constructor(limit: number) {
		this.#limit = limit;
	}

	/** How long until the host has room for a request: 0 when it has now. */
	waitMs(target: Target): number {
		const now = performance.now();
		if (now - this.#sweptAt >= WINDOW_MS) this.#sweep(now);
		const times = this.#times.get(hostOf(target));
		const since = times ? times.at(-this.#limit) : this.#times.size >= MAX_HOSTS ? this.#sweptAt : undefined;
		return since === undefined ? 0 : Math.max(0, since + WINDOW_MS - now);
	}

	/** Gives the function that takes the request back, should it never leave. */
	spend(target: Target): () => void {
		const [host, now] = [hostOf(target), performance.now()];
		const times = this.#times.get(host) ?? [];
		this.#times.set(host, times);
		times.push(now);
		return () => {
			const position = times.lastIndexOf(now);
			if (position === -1) return;
			times.splice(position, 1);
			if (times.length === 0) this.#times.delete(host);
		};
	}

	#sweep(now: number): void {
		this.#sweptAt = now;
		for (const [host, times] of this.#times) {
			times.splice(0, times.findLastIndex((time) => now - time >= WINDOW_MS) + 1);
			if (times.length === 0) this.#times.delete(host);
		}
	}
}

/** `maxSessionCalls`, for callers that store no conversation. Past the limit, the one longest unused is forgotten. */
export class SessionCalls {
	readonly #counts = new LRUCache<string, number>({ maxSize: MAX_SESSIONS, sizeCalculation: () => 1 });

	count(sessionId = ''): number {
		return this.#counts.get(sessionId) ?? 0;
	}

	add(sessionId = ''): void {
		this.#counts.set(sessionId, this.count(sessionId) + 1);
	}
}
