import { createHook } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

export type Kind = 'sockets' | 'timers' | 'workers';

const KINDS = new Map<string, Kind>([
	['TCPWRAP', 'sockets'],
	['Timeout', 'timers'],
	['WORKER', 'workers'],
	['PROCESSWRAP', 'workers'],
]);
const POLL_MS = 200;

/** Counts what is opened from now on. `process.getActiveResourcesInfo` would miss whatever is unreferenced. */
export class Resources {
	readonly #open = new Map<number, Kind>();

	constructor() {
		createHook({
			init: (id, type) => {
				const kind = KINDS.get(type);
				if (kind) this.#open.set(id, kind);
			},
			destroy: (id) => void this.#open.delete(id),
		}).enable();
	}

	/** Waits until nothing of these kinds is open, or patience ends, and gives what is left. */
	async drain(kinds: readonly Kind[], patienceMs: number): Promise<Kind[]> {
		for (let waited = 0; ; waited += POLL_MS) {
			await sleep(POLL_MS);
			// The end of that very timer is reported a turn later.
			await new Promise(setImmediate);
			const left = [...this.#open.values()].filter((kind) => kinds.includes(kind));
			if (left.length === 0 || waited >= patienceMs) return left;
		}
	}
}

/** The bytes still reachable, in the heap and in buffers. */
export async function retainedBytes(collect: () => void): Promise<number> {
	// What one collection finalizes is freed by the next.
	for (let pass = 0; pass < 3; pass++) {
		collect();
		await sleep(20);
	}
	const { heapUsed, arrayBuffers } = process.memoryUsage();
	return heapUsed + arrayBuffers;
}
