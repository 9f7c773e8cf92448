import { randomUUID } from 'node:crypto';
import { Cron } from 'croner';
import { DAY_MS } from '../../utility/config/time.ts';
import { Queue } from '../../utility/queue.ts';
import { messageOf } from '../../utility/values.ts';
import { OperationError } from '../host.ts';
import type { Notices } from '../notify/notices.ts';
import { addUsage, NO_USAGE } from '../usage/totals.ts';
import type { Work } from './fillRow.ts';
import type { JobCounts, JobProgress, JobReply, JobRun } from './replies.ts';
import { Runner, type RunnerParts } from './runner.ts';
import type { Order, RunRecords } from './runRecords.ts';
import { countRows, NO_COUNTS, prune } from './scans.ts';

export interface JobParts extends Pick<RunnerParts, 'node' | 'log' | 'agent'> {
	notices: Pick<Notices, 'jobEnded'>;
}

export interface RunOptions {
	limit?: number;
	dryRun?: boolean;
	retryFailed?: boolean;
}

const LOOK_FOR_ORDERS_MS = 1000;
const PRUNE_EVERY_MS = 3_600_000;
/** While a run is polled, counting takes no more than a fifth of the time. */
const COUNTS_LAST_FOR = 4;

/** One job on this node: its schedule, its one run at a time, and its part in other nodes' runs. */
export class Job {
	readonly work: Work;
	readonly #records: RunRecords;
	readonly #parts: JobParts;
	readonly #countings = new Queue();
	#cron: Cron | undefined;
	#active: { runner: Runner; ended: Promise<void> } | undefined;
	#counted = { counts: NO_COUNTS, from: -1, until: -1 };
	#prunedAt = -Infinity;
	#lastFault = '';

	constructor(work: Work, records: RunRecords, parts: JobParts) {
		this.work = work;
		this.#records = records;
		this.#parts = parts;
	}

	/** Goes on with the run that the last process left, and starts the timers. */
	boot(): void {
		const { schedule, nodes } = this.work.job;
		const { run } = this.#records.own;
		if (!this.#worksHere) return;
		if (run && run.endedAt === undefined) this.#launch(Object.assign(run, { status: 'running', reason: undefined }));
		if (schedule) this.#cron = new Cron(schedule, { timezone: 'UTC', unref: true }, () => this.#tick());
		if (nodes) setInterval(() => void this.#obey().catch(this.#report), LOOK_FOR_ORDERS_MS).unref();
	}

	async start(user: string, { limit, dryRun = false, retryFailed = false }: RunOptions): Promise<JobRun> {
		const { name, job, rows } = this.work;
		if (!this.#worksHere) throw new OperationError(409, `the job ${name} runs only on ${job.nodes!.join(', ')}`);
		await rows.check().catch((error) => {
			throw new OperationError(409, `the job ${name} cannot run: ${messageOf(error)}`, { code: 'job_off' });
		});
		// A scheduled run that has found no row yet gives way.
		if (this.#active && this.#active.runner.run !== this.#records.own.run) {
			this.#active.runner.cancel();
			await this.#active.ended;
		}
		this.#parts.agent.admit();
		if (this.#active) {
			const { runner } = this.#active;
			runner.wake();
			const isSame = limit === undefined && runner.run.dryRun === dryRun && !retryFailed;
			if (runner.run.status === 'paused' && isSame) return runner.run;
			throw new OperationError(409, `the job ${name} has a run already`, { code: 'job_running' });
		}
		const order = { id: randomUUID(), startedBy: user, startedAt: Date.now(), retryFailed, limit };
		if (job.nodes && !dryRun) this.#records.own.order = order;
		const run = (this.#records.own.run = this.#newRun(order, dryRun));
		this.#launch(run);
		await this.#records.save();
		return run;
	}

	/** Ends the run here, and on the nodes that share it. Their rows under way stay due. */
	async cancel(): Promise<JobRun> {
		const { own } = this.#records;
		const active = this.#active;
		const others = this.work.job.nodes ? await this.#records.others() : [];
		const run = active?.runner.run ?? others.find((other) => other.run && !other.run.endedAt && !other.run.dryRun)?.run;
		if (!run) throw new OperationError(409, `the job ${this.work.name} has no run`);
		if (!run.dryRun) own.cancelledAt = Math.max(Date.now(), run.startedAt);
		active?.runner.cancel();
		await Promise.all([active?.ended, this.#records.save()]);
		return run;
	}

	async progress(): Promise<JobProgress> {
		const { table, user, schedule, nodes } = this.work.job;
		const { run, usage } = structuredClone(this.#records.own);
		const others = await this.#records.others();
		const otherRuns = others.flatMap((other) => (other.run ? { node: other.node, run: other.run } : []));
		return {
			job: this.work.name,
			table,
			user,
			schedule,
			nodes,
			nextRunAt: this.#cron?.nextRun()?.getTime(),
			running: run?.status === 'running',
			usage: others.reduce((sum, other) => addUsage(sum, other.usage), usage),
			run,
			...(otherRuns.length > 0 && { otherRuns }),
		};
	}

	async describe(): Promise<JobReply> {
		// First, so that the counts beside a run that has ended are final.
		const progress = await this.progress();
		try {
			await this.work.rows.check();
			return { ...progress, ...(await this.#count()) };
		} catch (error) {
			return { ...progress, ...NO_COUNTS, problem: messageOf(error) };
		}
	}

	get #worksHere(): boolean {
		return this.work.job.nodes?.includes(this.#parts.node) ?? true;
	}

	/** Those who ask during a count share the next one. */
	#count(): Promise<JobCounts> {
		const [asked, isRunning] = [performance.now(), this.#records.own.run?.status === 'running'];
		return this.#countings.run('', async () => {
			if (asked > (isRunning ? this.#counted.until : this.#counted.from)) {
				const from = performance.now();
				const counts = await countRows(this.work);
				this.#counted = { counts, from, until: performance.now() + (performance.now() - from) * COUNTS_LAST_FOR };
			}
			return this.#counted.counts;
		});
	}

	#newRun({ id, startedBy, startedAt, retryFailed, limit: all }: Order, dryRun = false): JobRun {
		const { nodes, maxRunRows } = this.work.job;
		const sharers = (!dryRun && nodes?.toSorted()) || [this.#parts.node];
		const limit = all ? Math.floor((all + sharers.indexOf(this.#parts.node)) / sharers.length) : maxRunRows;
		const progress = { done: 0, failed: 0, usage: NO_USAGE };
		return { id, status: 'running', startedBy, dryRun, retryFailed, limit, ...progress, startedAt };
	}

	async #tick(): Promise<void> {
		if (!this.#parts.agent.settings.enabled) return;
		try {
			await this.work.rows.check();
			this.#lastFault = '';
			if (!this.#active) this.#launch(this.#newRun({ id: randomUUID(), startedAt: Date.now(), retryFailed: false }));
		} catch (error) {
			this.#report(error);
		}
	}

	/** Harper has no way to call another node, so an order travels in its sender's record. */
	async #obey(): Promise<void> {
		const { own } = this.#records;
		const others = await this.#records.others();
		const cancelledAt = Math.max(...[own, ...others].map((record) => record.cancelledAt ?? 0));
		const runner = this.#active?.runner;
		if (runner && !runner.run.dryRun && runner.run.startedAt <= cancelledAt) runner.cancel();
		for (const { node, order } of others) {
			const obeyed = new Map(own.obeyed);
			if (!order || order.startedAt <= Math.max(cancelledAt, Date.now() - DAY_MS)) continue;
			if (this.#active || obeyed.get(node) === order.startedAt) continue;
			own.obeyed = [...obeyed.set(node, order.startedAt)];
			this.#launch((own.run = this.#newRun(order)));
		}
	}

	/** A scheduled run enters the record with its first rows, so one that finds none leaves no trace. */
	#launch(run: JobRun): void {
		const { own } = this.#records;
		const runner = new Runner(this.work, run, {
			...this.#parts,
			save: () => ((own.run = run), this.#records.save()),
			spend: (usage) => void (own.usage = addUsage(own.usage, usage)),
		});
		const finish = async (): Promise<void> => {
			const ending = await runner.finish();
			if (!run.dryRun && ending.status !== 'cancelled') await this.#prune(run).catch(this.#report);
			Object.assign(run, { reason: undefined, ...ending, endedAt: Date.now() });
			this.#active = undefined;
			if (own.run !== run) return;
			await this.#records.save().catch(this.#report);
			if (run.reason) this.#parts.log.warn(`the job ${this.work.name} has stopped short: ${run.reason}`);
			if (run.done + run.failed > 0) this.#parts.notices.jobEnded(this.work.name, run);
		};
		this.#active = { runner, ended: finish() };
	}

	async #prune({ startedBy }: JobRun): Promise<void> {
		if (startedBy === undefined && performance.now() - this.#prunedAt < PRUNE_EVERY_MS) return;
		this.#prunedAt = performance.now();
		await prune(this.work, this.#parts.node);
	}

	/** A schedule may meet the same fault every minute. */
	readonly #report = (error: unknown): void => {
		const fault = `the job ${this.work.name} is held up: ${messageOf(error)}`;
		if (fault !== this.#lastFault) this.#parts.log.warn(fault);
		this.#lastFault = fault;
	};
}
