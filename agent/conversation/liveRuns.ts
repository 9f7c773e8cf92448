import { messageOf } from '../../utility/values.ts';
import { OperationError, type Log } from '../host.ts';
import type { LiveAgent } from './liveAgent.ts';
import { runLoop, type Ending } from './loop.ts';
import type { Session } from './session.ts';
import { closeOpenCalls } from './toolCalls.ts';

export interface Run {
	session: Session;
	controller: AbortController;
	/** Never rejects. */
	done: Promise<void>;
}

export interface Start {
	/** The signal of the emergency stop, as it was when the request was admitted. */
	stop: AbortSignal;
	/** Stores what the run starts from: a prompt, or the answer to an approval. */
	prepare(): Promise<void>;
	promptedBy?: string;
	verdict?: boolean;
}

export const MAX_LIVE_RUNS = 1000;

/** The runs that are under way. One counts from before its first write, so requests that come together cannot pass the cap. */
export class LiveRuns {
	readonly #agent: LiveAgent;
	readonly #log: Log;
	readonly #onUnstored: (id: string, ending: Ending, error: unknown) => void;
	readonly #runs = new Map<string, Run>();

	/** @param onUnstored Told of a run that is over while its conversation is still stored as running. */
	constructor(agent: LiveAgent, log: Log, onUnstored: (id: string, ending: Ending, error: unknown) => void) {
		this.#agent = agent;
		this.#log = log;
		this.#onUnstored = onUnstored;
	}

	get size(): number {
		return this.#runs.size;
	}

	get(id: string): Run | undefined {
		return this.#runs.get(id);
	}

	/** Waits for the runs that are under way now. */
	async settled(): Promise<void> {
		await Promise.all([...this.#runs.values()].map(({ done }) => done));
	}

	/** Settles when the start is stored. */
	start(session: Session, start: Start): Promise<void> {
		const { stop, promptedBy = session.promptedBy, verdict } = start;
		if (stop.aborted) throw new OperationError(409, String(stop.reason));
		if (this.size >= MAX_LIVE_RUNS) throw new OperationError(429, `${MAX_LIVE_RUNS} runs are under way already`);
		const controller = new AbortController();
		const { signal } = controller;
		const abort = (): void => controller.abort(stop.reason);
		stop.addEventListener('abort', abort);

		const { model } = this.#agent.settings;
		const marked = session.update({ status: 'running', promptedBy, model, lastError: undefined });
		const prepared = marked.then(() => start.prepare());
		const run = (): Promise<void> =>
			prepared
				.then(() => this.#finish(session, signal, verdict))
				.catch((error) => this.#onUnstored(session.id, failed(signal, error), error));
		// When the first write fails nothing has changed, and the caller is told.
		const done = marked
			.then(run, () => {})
			.finally(() => {
				stop.removeEventListener('abort', abort);
				this.#runs.delete(session.id);
			});
		this.#runs.set(session.id, { session, controller, done });
		return prepared;
	}

	async #finish(session: Session, signal: AbortSignal, verdict?: boolean): Promise<void> {
		const ending = await runLoop(this.#agent, session, signal, verdict).catch(async (error): Promise<Ending> => {
			await closeOpenCalls(this.#agent, session, signal.aborted ? 'cancelled_by_operator' : 'interrupted');
			return failed(signal, error);
		});
		if (ending.status === 'error') {
			this.#log.warn(`conversation ${session.id} ended with an error: ${ending.lastError}`);
		}
		await session.update(ending);
		const asked = ending.status === 'awaiting_approval' && !signal.aborted && session.approvals.at(-1);
		// Harper's log has more readers than the conversation, so nothing that the model chose goes there, not even a host.
		if (asked) this.#log.notify(`conversation ${session.id} waits for approval ${asked.id}, to use ${asked.toolName}`);
	}
}

function failed(signal: AbortSignal, error: unknown): Ending {
	if (signal.aborted) return { status: 'aborted', lastError: String(signal.reason) };
	return { status: 'error', lastError: messageOf(error) };
}
