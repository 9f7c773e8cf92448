import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../utility/values.ts';
import { OperationError } from '../../host.ts';
import type { FetchLogRecord } from '../../operations/replies.ts';
import type { Operate } from '../operationsClient.ts';
import { pages } from '../pages.ts';
import type { Shell } from '../shell.ts';
import type { Filters } from './filters.ts';

const POLL_MS = 500;
/**
 * The log is in the order in which calls began, so a slow call's record, or another node's, arrives behind later ones.
 * Each poll therefore looks a little way back, and now and then one looks back as far as a record can be late.
 */
const NEAR_MS = 5000;
const FAR_MS = 300_000;
const POLLS_PER_SWEEP = 30;

/** Picks from overlapping reads of the log each record once, when its call has ended. */
export class Follower {
	/** The times of the records that have been given, as far back as a read can go. */
	readonly #given = new Map<string, number>();
	readonly #unfinished = new Map<string, FetchLogRecord>();
	#newest = 0;
	#polls = 0;

	has(id: string): boolean {
		return this.#given.has(id);
	}

	/** Those of `records` that are to be printed now. */
	take(records: readonly FetchLogRecord[]): FetchLogRecord[] {
		return records.filter((record) => {
			const { id, time, error } = record;
			if (this.has(id)) return false;
			// One node's fast clock must not hide the records of the others.
			this.#newest = Math.max(this.#newest, Math.min(time, Date.now()));
			// A call that was cut off by a kill stays unfinished.
			if (error === 'unfinished' && time > Date.now() - FAR_MS) {
				this.#unfinished.set(id, record);
				return false;
			}
			this.#unfinished.delete(id);
			if (time >= this.#newest - FAR_MS) this.#given.set(id, time);
			return true;
		});
	}

	/** Where the next read starts. */
	nextSince(sweep: boolean): number {
		const far = this.#newest - FAR_MS;
		if (sweep || ++this.#polls % POLLS_PER_SWEEP === 0) {
			for (const [id, time] of this.#given) if (time < far) this.#given.delete(id);
			return far;
		}
		return Math.max(
			far,
			this.unfinished().reduce((since, { time }) => Math.min(since, time), this.#newest - NEAR_MS)
		);
	}

	unfinished(): FetchLogRecord[] {
		return [...this.#unfinished.values()];
	}
}

/** Oldest first, but for a backlog without a `limit`, which may be too long to hold. Ends on Ctrl-C. */
export async function* follow(
	shell: Shell,
	operate: Operate,
	filters: Filters,
	limit?: number
): AsyncGenerator<FetchLogRecord[]> {
	const signal = shell.catchInterrupt();
	const follower = new Follower();
	const backlog: FetchLogRecord[] = [];
	for await (const { fetches } of pages(operate, 'fetches', filters, limit)) {
		if (limit === undefined) yield follower.take(fetches);
		else backlog.push(...fetches);
		if (signal.aborted) break;
	}
	/** What lies before a backlog that its limit cut is not news. */
	const first = backlog.length === limit ? backlog.at(-1) : undefined;
	yield follower.take(backlog.reverse());

	for (let lost = false; await delay(POLL_MS, true, { signal }).catch(() => false);) {
		// After an outage, the other nodes' records are late too.
		const since = Math.max(follower.nextSince(lost), first?.time ?? filters.since ?? 0);
		const news: FetchLogRecord[] = [];
		try {
			for await (const { fetches } of pages(operate, 'fetches', { ...filters, since })) {
				news.push(...fetches.filter(({ id }) => id >= (first?.id ?? '') && !follower.has(id)));
			}
			lost = false;
		} catch (error) {
			if (error instanceof OperationError && error.statusCode < 500) throw error;
			if (!lost) shell.stderr.warn(`${messageOf(error)}; trying again until it answers`);
			lost = true;
			continue;
		}
		yield follower.take(news.reverse());
		// These may have fallen behind the reads.
		yield follower.take(follower.unfinished());
	}
	yield follower.unfinished();
}
