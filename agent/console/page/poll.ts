import { hasStatus } from './api.ts';
import { fill, refill } from './ui/dom.ts';
import { failure } from './ui/widgets.ts';

export const POLL_MS = 2000;

export interface Poll {
	signal: AbortSignal;
	/** One round. It may give the pause before the next, or `false` to end the poll. */
	round(): Promise<number | false | void>;
	/** Emptied by a round that succeeds, so it may start with a placeholder. */
	trouble?: HTMLElement;
	/** What `trouble` says of a round that failed, or else what to do about one. */
	failed?: string | ((error: unknown) => void);
}

/** Whether the request itself is at fault, so that another try would fail too. */
function isFinal(error: unknown): boolean {
	return hasStatus(error, 400, 404);
}

export function report(trouble: HTMLElement, what: string, error: unknown): void {
	// The header says that Harper is out of reach, and what is on the page stays where it is.
	if (hasStatus(error, 0) && !trouble.hasChildNodes()) return;
	refill(trouble, String(error), () => failure(what, error, isFinal(error) ? undefined : 'Trying again…'));
}

/** Runs rounds, one at a time, until the signal ends. Gives a function that cuts the pause short. */
export function poll(job: Poll): () => void {
	const { signal, trouble, failed } = job;
	let wake = (): void => {};
	async function round(): Promise<number | false | void> {
		try {
			const pause = await job.round();
			if (trouble) fill(trouble);
			return pause;
		} catch (error) {
			if (signal.aborted) return false;
			if (typeof failed !== 'string') failed?.(error);
			else if (trouble) report(trouble, failed, error);
			return isFinal(error) ? false : POLL_MS;
		}
	}
	async function run(): Promise<void> {
		while (!signal.aborted) {
			const woken = new Promise<void>((resolve) => (wake = resolve));
			const pause = await round();
			if (pause === false) return;
			const timer = setTimeout(wake, pause ?? POLL_MS);
			await woken;
			clearTimeout(timer);
		}
	}
	void run();
	return () => wake();
}

/** Reads something once, however many tries the network makes that take. */
export function load(job: Omit<Poll, 'round'>, read: () => Promise<unknown>): void {
	poll({ ...job, round: () => read().then(() => false) });
}
