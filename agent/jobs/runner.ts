import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { anySignal } from '../../utility/anySignal.ts';
import { Semaphore } from '../../utility/semaphore.ts';
import { codeOf, messageOf } from '../../utility/values.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { Log } from '../host.ts';
import type { Usage } from '../usage/types.ts';
import { toJson } from '../tools/toolResult.ts';
import { addUsage, tokensIn } from '../usage/totals.ts';
import { fillRow, type Work } from './fillRow.ts';
import type { JobRun } from './replies.ts';
import { dueKeys, takenBy } from './scans.ts';

export interface RunnerParts {
	node: string;
	log: Log;
	agent: Pick<LiveAgent, 'admit' | 'settings'>;
	/** Stores the run as it now stands. */
	save(this: void): Promise<void>;
	spend(this: void, usage: Usage): void;
}

const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 300_000;

/** Takes one run to its end, in passes. A pass is a scan and its rows, and only a pause or a restart makes for another. */
export class Runner {
	readonly run: JobRun;
	readonly #work: Work;
	readonly #parts: RunnerParts;
	readonly #cancel = new AbortController();
	#wake = new AbortController();
	#pauseMs = 0;
	#answers = 0;
	#isResumed: boolean;
	/** The rows that met an outage, each with the count of answers by then. */
	readonly #suspects = new Map<string, number>();

	constructor(work: Work, run: JobRun, parts: RunnerParts) {
		this.run = run;
		this.#work = work;
		this.#parts = parts;
		this.#isResumed = run.total !== undefined;
	}

	/** Ends a pause early. */
	wake(): void {
		this.#wake.abort();
	}

	cancel(): void {
		this.#cancel.abort();
		this.wake();
	}

	/** Gives how the run ends, and never rejects. */
	async finish(): Promise<Pick<JobRun, 'status' | 'cap' | 'reason'>> {
		const cancelled = this.#cancel.signal;
		while (!cancelled.aborted) {
			try {
				const stop = anySignal([this.#parts.agent.admit(), cancelled]);
				const cap = await this.#pass(stop.signal).finally(() => stop.close());
				return cap ? { status: 'capped', cap, reason: this.#describeCap(cap) } : { status: 'completed' };
			} catch (error) {
				if (!cancelled.aborted) await this.#pause(error);
			}
		}
		return { status: 'cancelled' };
	}

	/** Gives the cap that it met, if it met one. */
	async #pass(signal: AbortSignal): Promise<JobRun['cap']> {
		const { run } = this;
		const { job } = this.#work;
		setMaxListeners(0, signal);
		// The last process may have ended between storing a row and counting it.
		if (this.#isResumed) Object.assign(run, await takenBy(this.#work, run, this.#parts.node));
		this.#isResumed = false;
		const room = Math.max(0, run.limit - run.done - run.failed);
		const due = await dueKeys(this.#work, run, this.#parts.node, signal);
		const isSuspect = (key: unknown): number => Number(this.#suspects.has(toJson(key)));
		// A stack, with the rows that met an outage at its bottom.
		const keys = due
			.slice(0, room)
			.sort((a, b) => isSuspect(a) - isSuspect(b))
			.reverse();
		run.total = run.done + run.failed + keys.length;
		if (keys.length > 0) await this.#parts.save();

		const errors = new Map<string, unknown>();
		const places = new Semaphore(job.concurrency);
		const underWay = new Set<Promise<unknown>>();
		while (keys.length > 0) {
			const release = await places.acquire();
			const tokens = tokensIn({ ...run.usage, estimatedTokens: run.estimatedTokens });
			if (errors.size > 0 || tokens >= job.maxRunTokens) break;
			const key = keys.pop();
			const taking: Promise<unknown> = this.#take(key, signal, release)
				.catch((error) => errors.set(toJson(key), error))
				.finally(() => (release(), underWay.delete(taking)));
			underWay.add(taking);
			// One row at a time finds out whether an outage is over.
			if (run.status === 'paused') await taking;
		}
		await Promise.all(underWay);
		signal.throwIfAborted();
		for (const id of errors.keys()) this.#suspects.set(id, this.#answers);
		if (errors.size > 0) throw errors.values().next().value;
		if (keys.length > 0) return 'tokens';
		return due.length > room ? 'rows' : undefined;
	}

	async #take(key: unknown, signal: AbortSignal, release: () => void): Promise<void> {
		const { run } = this;
		const id = toJson(key);
		const spend = (usage: Usage, estimatedTokens: number): void => {
			if (estimatedTokens > 0) run.estimatedTokens = (run.estimatedTokens ?? 0) + estimatedTokens;
			run.usage = addUsage(run.usage, usage);
			this.#parts.spend(usage);
		};
		// A server can fail on one row's text alone. The run must not wait for ever on that row while it answers others.
		const isToBlame = (): boolean => this.#answers > (this.#suspects.get(id) ?? Infinity);
		signal.throwIfAborted();
		const result = await fillRow(this.#work, key, { run, signal, release, spend, isToBlame });
		this.#suspects.delete(id);
		if (result) run[result]++;
		else run.total!--;
		if (result === 'done') {
			this.#answers++;
			this.#pauseMs = 0;
			Object.assign(run, { status: 'running', reason: undefined });
		}
		await this.#parts.save();
	}

	async #pause(error: unknown): Promise<void> {
		const { agent, log, save } = this.#parts;
		// A task's message may hold a model server's words, which stay out of Harper's log.
		if (this.#pauseMs === 0) log.warn(`the job ${this.#work.name} is paused: ${codeOf(error) ?? messageOf(error)}`);
		Object.assign(this.run, { status: 'paused', reason: messageOf(error) });
		this.#pauseMs = Math.min(MAX_PAUSE_MS, this.#pauseMs * 2 || FIRST_PAUSE_MS);
		this.#wake = new AbortController();
		const { signal } = this.#wake;
		const wait = (ms: number): Promise<void> => sleep(ms, undefined, { ref: false, signal }).catch(() => {});
		// The store may be what failed. The run then goes on from memory.
		await save().catch(() => {});
		if (agent.settings.enabled) await wait(this.#pauseMs);
		while (!agent.settings.enabled && !signal.aborted) await wait(FIRST_PAUSE_MS / 4);
	}

	#describeCap(cap: JobRun['cap']): string {
		const { name, job } = this.#work;
		const { limit } = this.run;
		const setting = (key: 'maxRunRows' | 'maxRunTokens'): string => `agent.jobs.${name}.${key} (${job[key]})`;
		const rows = limit === job.maxRunRows ? setting('maxRunRows') : `its limit of rows (${limit})`;
		return `the run reached ${cap === 'rows' ? rows : setting('maxRunTokens')}, and more rows are due`;
	}
}
