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
	maxWorkers: number;
	maxWaiting: number;
	idleMs: number;
}

interface Task<Job, Result> {
	job: Job;
	resolve(result: Result): void;
	reject(reason: unknown): void;
}

interface Slot<Job, Result> {
	worker: Converter<Job>;
	task?: Task<Job, Result>;
	idleTimer?: NodeJS.Timeout;
	/** A worker that is stopping takes no task, but holds its memory and so its place until it exits. */
	stopping: boolean;
}

/** Runs jobs off the event loop, in workers that start on demand and are ended when a job's caller gives up. */
export class ConversionPool<Job, Result> {
	readonly #options: PoolOptions<Job, Result>;
	readonly #slots = new Set<Slot<Job, Result>>();
	readonly #waiting = new Set<Task<Job, Result>>();

	constructor(options: PoolOptions<Job, Result>) {
		this.#options = options;
	}

	async convert(job: Job, signal: AbortSignal): Promise<Result> {
		signal.throwIfAborted();
		if (this.#waiting.size >= this.#options.maxWaiting) {
			throw new Error(`${this.#options.name} conversion is busy: ${this.#waiting.size} pages are already waiting`);
		}
		let task: Task<Job, Result>;
		const abort = (): void => this.#abort(task, signal.reason);
		signal.addEventListener('abort', abort);
		try {
			return await new Promise<Result>((resolve, reject) => {
				task = { job, resolve, reject };
				this.#waiting.add(task);
				this.#dispatch();
			});
		} finally {
			signal.removeEventListener('abort', abort);
		}
	}

	#abort(task: Task<Job, Result>, reason: unknown): void {
		task.reject(reason);
		this.#waiting.delete(task);
		for (const slot of this.#slots) if (slot.task === task) this.#stop(slot);
	}

	#dispatch(): void {
		for (const task of this.#waiting) {
			let slot = [...this.#slots].find((candidate) => !candidate.task && !candidate.stopping);
			if (!slot && this.#slots.size >= this.#options.maxWorkers) return;
			this.#waiting.delete(task);
			try {
				slot ??= this.#start();
			} catch (error) {
				task.reject(
					new Error(`${this.#options.name} conversion failed: ${(error as Error).message}`, { cause: error })
				);
				continue;
			}
			clearTimeout(slot.idleTimer);
			slot.task = task;
			slot.worker.hold(true);
			slot.worker.send(task.job);
		}
	}

	#start(): Slot<Job, Result> {
		const worker = this.#options.start({
			answered: (result, spent = false) => this.#finished(slot, result, spent),
			failed: (error) => {
				slot.task?.reject(error);
				this.#stop(slot);
			},
			exited: (how) => {
				slot.task?.reject(new Error(`${this.#options.name} conversion failed: its worker exited with ${how}`));
				this.#slots.delete(slot);
				this.#dispatch();
			},
		});
		const slot: Slot<Job, Result> = { worker, stopping: false };
		this.#slots.add(slot);
		return slot;
	}

	#finished(slot: Slot<Job, Result>, result: Result, spent: boolean): void {
		if (slot.stopping) return;
		slot.task?.resolve(result);
		slot.task = undefined;
		if (spent) return this.#stop(slot);
		slot.worker.hold(false);
		slot.idleTimer = setTimeout(() => this.#stop(slot), this.#options.idleMs).unref();
		this.#dispatch();
	}

	#stop(slot: Slot<Job, Result>): void {
		slot.stopping = true;
		slot.worker.stop();
	}
}
