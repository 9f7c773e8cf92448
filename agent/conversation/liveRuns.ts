import { EventEmitter, setMaxListeners } from 'node:events';
import { untilAborted } from '../../utility/deadline.ts';
import { messageOf } from '../../utility/values.ts';
import { OperationError, type Log } from '../host.ts';
import { ModelError } from '../model/client.ts';
import type { Approval } from '../types.ts';
import type { RunEvents } from './events.ts';
import type { LiveAgent } from './liveAgent.ts';
import { runLoop, type Ending } from './loop.ts';
import type { LiveRun, Side } from './run.ts';
import type { Session } from './session.ts';
import { closeOpenCalls } from './toolCalls.ts';

export interface RunUnderWay {
	session: Session;
	controller: AbortController;
	/** Gives how it ended, if it began. Never rejects. */
	done: Promise<Ending | undefined>;
}

export interface Start {
	/** The signal of the emergency stop, as it was when the request was admitted. For a side conversation, its parent's. */
	stop: AbortSignal;
	/** Stores what the run starts from: a prompt, or the answer to an approval. */
	prepare(): Promise<void>;
	promptedBy?: string;
	side?: Side;
}

/** Throws when a user's runs may not go on. */
export type Authorize = (user: string) => Promise<void>;

interface Parts {
	agent: LiveAgent;
	log: Log;
	authorize?: Authorize;
	/** Told of a run that is over while its conversation is still stored as running. */
	onUnstored(id: string, ending: Ending, error: unknown): void;
}

export const MAX_LIVE_RUNS = 1000;

function failed(signal: AbortSignal, error: unknown): Ending {
	if (signal.aborted) return { status: 'aborted', lastError: String(signal.reason) };
	return {
		status: 'error',
		lastError: messageOf(error),
		...(error instanceof ModelError && { summary: error.summary }),
	};
}

/** The runs that are under way. One counts from before its first write, so requests that come together cannot pass the cap. */
export class LiveRuns {
	readonly events = new EventEmitter<RunEvents>();
	readonly #parts: Parts;
	readonly #runs = new Map<string, RunUnderWay>();

	constructor(parts: Parts) {
		this.#parts = parts;
	}

	get size(): number {
		return this.#runs.size;
	}

	get(id: string): RunUnderWay | undefined {
		return this.#runs.get(id);
	}

	/** Waits for the runs that are under way now: all of them, or the side conversations of one. */
	async settled(parent?: string): Promise<void> {
		const runs = [...this.#runs.values()].filter(({ session }) => parent === undefined || session.parent === parent);
		await Promise.all(runs.map(({ done }) => done));
	}

	/** Settles when the start is stored. */
	start(session: Session, start: Start): Promise<void> {
		const { stop, promptedBy = session.promptedBy, side } = start;
		if (stop.aborted) throw new OperationError(409, String(stop.reason));
		if (this.size >= MAX_LIVE_RUNS) throw new OperationError(429, `${MAX_LIVE_RUNS} runs are under way already`);
		const controller = new AbortController();
		setMaxListeners(0, controller.signal);
		const abort = (): void => controller.abort(stop.reason);
		stop.addEventListener('abort', abort);

		const prompters = [...new Set([...session.prompters, promptedBy])];
		const { model } = this.#parts.agent.settings;
		const marked = session.update({ status: 'running', promptedBy, prompters, model, lastError: undefined });
		const prepared = marked.then(() => start.prepare());
		const run = (): Promise<Ending> =>
			prepared
				.then(() => this.#finish(this.#runOf(session, controller, side)))
				.catch((error) => {
					const ending = failed(controller.signal, error);
					this.#parts.onUnstored(session.id, ending, error);
					return ending;
				});
		// When the first write fails nothing has changed, and the caller is told.
		const done = marked
			.then(run, () => undefined)
			.finally(() => {
				stop.removeEventListener('abort', abort);
				this.#runs.delete(session.id);
			});
		this.#runs.set(session.id, { session, controller, done });
		return prepared;
	}

	/** Tells listeners of a conversation that has come to rest, and of the approvals that ended with it. */
	announce({ id, promptedBy: user, parent, status, approvals }: Session, closed: readonly Approval[]): void {
		if (parent) return;
		for (const approval of closed) this.events.emit('approval.resolved', { id, user }, approval);
		if (status === 'awaiting_approval') this.events.emit('approval.waiting', { id, user }, approvals.at(-1)!);
		else this.events.emit('run.ended', { id, user }, status);
	}

	#runOf(session: Session, controller: AbortController, side: Side | undefined): LiveRun {
		const { agent, authorize } = this.#parts;
		const { signal } = controller;
		const authorized = async (): Promise<void> =>
			authorize?.(session.promptedBy).catch((error) => controller.abort(messageOf(error)));
		return {
			agent,
			session,
			history: agent.historyOf(session),
			signal,
			side,
			beforeStep: () => untilAborted(signal, () => (side ? side.beforeStep() : authorized())),
			runSide: async (child, childSide, prepare) => {
				const started = this.start(child, { stop: signal, prepare, side: childSide });
				const { done } = this.#runs.get(child.id)!;
				const [, ending] = await Promise.all([started, done]);
				return ending?.lastError;
			},
		};
	}

	async #finish(run: LiveRun): Promise<Ending> {
		const { session, signal } = run;
		const { log } = this.#parts;
		let closed: Approval[] = [];
		const { summary, ...ending } = await runLoop(run).catch(async (error): Promise<Ending> => {
			await this.settled(session.id);
			closed = await closeOpenCalls(run, signal.aborted ? 'cancelled_by_operator' : 'interrupted');
			return failed(signal, error);
		});
		if (ending.status === 'error') {
			log.warn(`conversation ${session.id} ended with an error: ${summary ?? ending.lastError}`);
		}
		await session.update(ending);
		this.announce(session, closed);
		const asked = ending.status === 'awaiting_approval' && !signal.aborted && session.approvals.at(-1);
		// Harper's log has more readers than the conversation, so nothing that the model chose goes there, not even a host.
		if (asked) log.notify(`conversation ${session.id} waits for approval ${asked.id}, to use ${asked.toolName}`);
		return ending;
	}
}
