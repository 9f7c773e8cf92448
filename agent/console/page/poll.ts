import { ApiError } from './api.ts';

export const POLL_MS = 2000;

export interface Poll {
	signal: AbortSignal;
	/** One round. It may give the pause before the next, or `false` to end the poll. */
	round(): Promise<number | false | void>;
	/** Told of each failure. The poll goes on, unless the request itself is at fault. */
	failed(error: unknown): void;
}

/** Runs rounds, one at a time, until the signal ends. Gives a function that cuts the pause short. */
export function poll(job: Poll): () => void {
	const { signal } = job;
	let wake = (): void => {};
	async function run(): Promise<void> {
		while (!signal.aborted) {
			const woken = new Promise<void>((resolve) => (wake = resolve));
			const pause = await job.round().catch((error) => {
				if (!signal.aborted) job.failed(error);
				return error instanceof ApiError && [400, 404].includes(error.status) ? false : POLL_MS;
			});
			if (pause === false) return;
			const timer = setTimeout(wake, pause ?? POLL_MS);
			await woken;
			clearTimeout(timer);
		}
	}
	void run();
	return () => wake();
}
