import { Worker } from 'node:worker_threads';
import type { ConversionJob, Converted } from '../types.ts';

export interface PoolOptions {
	workerFile: string | URL;
	maxWorkers: number;
	maxWaiting: number;
	heapMegabytes: number;
	idleMs: number;
}

interface Task {
	job: ConversionJob;
	resolve(converted: Converted): void;
	reject(reason: unknown): void;
}

interface Slot {
	worker: Worker;
	task?: Task;
	idleTimer?: NodeJS.Timeout;
	/** A worker that is stopping takes no task, but holds its memory and so its place until it exits. */
	stopping: boolean;
}

/** Bytes that have their buffer to themselves are moved rather than copied. */
function movable(html: ConversionJob['html']): ArrayBuffer[] {
	if (typeof html === 'string') return [];
	const { buffer, length } = html.bytes;
	return buffer instanceof ArrayBuffer && buffer.byteLength === length ? [buffer] : [];
}

export class ConversionPool {
	readonly #options: PoolOptions;
	readonly #slots = new Set<Slot>();
	readonly #waiting = new Set<Task>();

	constructor(options: PoolOptions) {
		this.#options = options;
	}

	async convert(job: ConversionJob, signal: AbortSignal): Promise<Converted> {
		signal.throwIfAborted();
		if (this.#waiting.size >= this.#options.maxWaiting) {
			throw new Error(`HTML conversion is busy: ${this.#waiting.size} pages are already waiting`);
		}
		let task: Task;
		const abort = (): void => this.#abort(task, signal.reason);
		signal.addEventListener('abort', abort);
		try {
			return await new Promise<Converted>((resolve, reject) => {
				task = { job, resolve, reject };
				this.#waiting.add(task);
				this.#dispatch();
			});
		} finally {
			signal.removeEventListener('abort', abort);
		}
	}

	#abort(task: Task, reason: unknown): void {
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
				task.reject(this.#failure(error as Error));
				continue;
			}
			clearTimeout(slot.idleTimer);
			slot.task = task;
			slot.worker.ref();
			const { html, format, url } = task.job;
			slot.worker.postMessage({ html, format, url }, movable(html));
		}
	}

	#start(): Slot {
		const worker = new Worker(this.#options.workerFile, {
			// The host's flags and NODE_OPTIONS can be invalid in a worker (`--input-type`) or preload its agents.
			execArgv: [],
			env: {},
			resourceLimits: { maxOldGenerationSizeMb: this.#options.heapMegabytes, maxYoungGenerationSizeMb: 16 },
		});
		const slot: Slot = { worker, stopping: false };
		worker.on('message', (converted: Converted) => this.#finished(slot, converted));
		worker.on('error', (error: Error) => {
			slot.stopping = true;
			slot.task?.reject(this.#failure(error));
		});
		worker.on('exit', (code) => {
			slot.task?.reject(new Error(`HTML conversion failed: its worker exited with code ${code}`));
			this.#slots.delete(slot);
			this.#dispatch();
		});
		this.#slots.add(slot);
		return slot;
	}

	#finished(slot: Slot, converted: Converted): void {
		if (slot.stopping) return;
		slot.task?.resolve(converted);
		slot.task = undefined;
		slot.worker.unref();
		slot.idleTimer = setTimeout(() => this.#stop(slot), this.#options.idleMs).unref();
		this.#dispatch();
	}

	#stop(slot: Slot): void {
		slot.stopping = true;
		void slot.worker.terminate();
	}

	#failure(cause: NodeJS.ErrnoException): Error {
		const message =
			cause.code === 'ERR_WORKER_OUT_OF_MEMORY'
				? `HTML conversion ran out of memory: the limit is ${this.#options.heapMegabytes} MB`
				: `HTML conversion failed: ${cause.message}`;
		return new Error(message, { cause });
	}
}
