import { Turns, type Taker } from '../turns.ts';
import { messageOf } from '../values.ts';

/** A thread or a process that answers each job once. */
export interface Converter<Job> {
	send(job: Job): void;
	/** Sets whether it keeps this process alive. */
	hold(held: boolean): void;
	stop(): void;
}

export interface ConverterEvents<Result> {
	/** One that is `spent` is replaced. */
	answered(result: Result, spent?: boolean): void;
	/** It will answer no more. */
	failed(error: Error): void;
	/** Its memory is free. */
	exited(how: string): void;
}

export interface PoolOptions<Job, Result> {
	/** What it converts, for messages. */
	name: string;
	start(events: ConverterEvents<Result>): Converter<Job>;
	/** One more is started for a user who has none. */
	maxWorkers: number;
	/** For each user. */
	maxWaiting: number;
	idleMs: number;
}

interface Worker<Job, Result> {
	converter: Converter<Job>;
	task?: { resolve(result: Result): void; reject(reason: unknown): void; freePlace(): void };
	idleTimer?: NodeJS.Timeout;
	stopping?: true;
}

/** Runs jobs off the event loop, in workers that start on demand and are ended when a job's caller gives up. */
export class ConversionPool<Job, Result> {
	readonly #options: PoolOptions<Job, Result>;
	readonly #turns: Turns;
	readonly #idle = new Set<Worker<Job, Result>>();

	constructor(options: PoolOptions<Job, Result>) {
		this.#options = options;
		this.#turns = new Turns(options.maxWorkers);
	}

	async convert(job: Job, signal: AbortSignal, taker?: Taker): Promise<Result> {
		const { name, maxWaiting } = this.#options;
		if (this.#turns.waitingOf(taker?.user) >= maxWaiting)
			throw new Error(`${name} conversion is busy: ${maxWaiting} of this user's responses are already waiting`);
		const freePlace = await this.#turns.take(signal, taker);
		let worker: Worker<Job, Result>;
		try {
			signal.throwIfAborted();
			worker = [...this.#idle].at(-1) ?? this.#start();
		} catch (cause) {
			freePlace();
			throw signal.aborted ? cause : new Error(`${name} conversion failed: ${messageOf(cause)}`, { cause });
		}
		this.#idle.delete(worker);
		clearTimeout(worker.idleTimer);
		const abort = (): void => this.#stop(worker, signal.reason);
		signal.addEventListener('abort', abort);
		return new Promise<Result>((resolve, reject) => {
			worker.task = { resolve, reject, freePlace };
			worker.converter.hold(true);
			worker.converter.send(job);
		}).finally(() => signal.removeEventListener('abort', abort));
	}

	#start(): Worker<Job, Result> {
		const converter = this.#options.start({
			answered: (result, spent) => {
				worker.task?.resolve(result);
				if (spent || worker.stopping) return this.#stop(worker);
				converter.hold(false);
				worker.idleTimer = setTimeout(() => this.#stop(worker), this.#options.idleMs).unref();
				this.#idle.add(worker);
				worker.task?.freePlace();
				worker.task = undefined;
			},
			failed: (error) => this.#stop(worker, error),
			exited: (how) => {
				this.#idle.delete(worker);
				worker.task?.reject(new Error(`${this.#options.name} conversion failed: its worker exited with ${how}`));
				worker.task?.freePlace();
			},
		});
		const worker: Worker<Job, Result> = { converter };
		return worker;
	}

	/** It holds its memory, and so its task's place, until it exits. */
	#stop(worker: Worker<Job, Result>, reason?: unknown): void {
		worker.stopping = true;
		this.#idle.delete(worker);
		worker.task?.reject(reason);
		worker.converter.stop();
	}
}
