import { EventEmitter, setMaxListeners } from 'node:events';
import { untilAborted } from '../../utility/deadline.ts';
import { messageOf } from '../../utility/values.ts';
import { OperationError, type Log } from '../host.ts';
import type { Approval } from '../tools/approval.ts';
import type { Ledger } from '../usage/ledger.ts';
import { endingAfter, NotAuthorized, type Ending } from './endings.ts';
import type { RunEvents } from './events.ts';
import type { LiveAgent } from './liveAgent.ts';
import { runLoop } from './loop.ts';
import type { LiveRun, Side } from './run.ts';
import type { Session } from './session.ts';
import { Slots } from './slots.ts';
import { closeOpenCalls } from './toolCalls.ts';
import { Waiting } from './waiting.ts';

export interface RunUnderWay {
	session: Session;
	controller: AbortController;
	waiting: Waiting;
	/** Settles when the start is stored. */
	started: Promise<void>;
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

/** A user's rights as they are now. */
export interface Rights {
	/** Throws when their runs may not go on. */
	authorize(user: string): Promise<void>;
	isSuperUser(user: string): Promise<boolean>;
}

interface Parts {
	agent: LiveAgent;
	ledger: Ledger;
	log: Log;
	access?: Rights;
	/** Told of a run that is over while its conversation is still stored as running. */
	onUnstored(id: string, ending: Ending, error: unknown): void;
}

const PROMPTED_RUNS = 1000;
const RESUMED_RUNS = 100;
const BACKGROUND_RUNS = 200;

/** The runs that are under way. One counts from before its first write, so requests that come together cannot pass a share. */
export class LiveRuns {
	/** For side conversations and tasks, which wait their turn. None starts another, so none waits while it holds a slot. */
	readonly background = new Slots(BACKGROUND_RUNS);
	readonly #prompted = new Slots(PROMPTED_RUNS);
	/** For runs that go on after an approval while their user's share is full. */
	readonly #resumed = new Slots(RESUMED_RUNS);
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

	/** Starts a prompt's run, or refuses it when its user's share is full. Settles when the start is stored. */
	start(session: Session, start: Start): Promise<void> {
		const { promptedBy: user = session.promptedBy } = start;
		if (!this.#hasShare(user)) {
			const message = `you have ${this.#prompted.heldBy(user)} runs under way, which is your share; prompt again when one has ended`;
			throw new OperationError(429, message, { code: 'too_many_runs' });
		}
		const { started, done } = this.#begin(session, start);
		void done.then(this.#prompted.take(user));
		return started;
	}

	/** The same for the answer to an approval, which is never refused. It is stored, and the run then waits if it must. */
	resume(session: Session, start: Start): Promise<void> {
		const user = session.promptedBy;
		if (this.#hasShare(user)) return this.start(session, start);
		const takeTurn = async ({ controller, waiting, done }: RunUnderWay): Promise<void> => {
			waiting.set({ reason: 'slot' });
			const release = await this.#resumed.acquire(user, controller.signal).finally(() => waiting.set());
			void done.then(release);
		};
		return this.#begin(session, start, takeTurn).started;
	}

	/**
	 * Runs a side conversation or a task to its end, once its user has a slot of `background`. Nothing is stored until then.
	 *
	 * @throws The reason of `start.stop` if that aborts before the start, or what kept the start from being stored.
	 */
	async runInTurn(session: Session, start: Start): Promise<Ending> {
		const release = await this.background.acquire(start.promptedBy ?? session.promptedBy, start.stop);
		try {
			start.side?.onSlot?.(release);
			const { started, done } = this.#begin(session, start);
			const [, ending] = await Promise.all([started, done]);
			return ending!;
		} finally {
			release();
		}
	}

	/** Tells listeners of a conversation that has come to rest, and of the approvals that ended with it. */
	announce({ id, promptedBy: user, isSide, status, errorCode, approvals }: Session, closed: readonly Approval[]): void {
		if (isSide) return;
		for (const approval of closed) this.events.emit('approval.resolved', { id, user }, approval);
		if (status === 'awaiting_approval') this.events.emit('approval.waiting', { id, user }, approvals.at(-1)!);
		else this.events.emit('run.ended', { id, user }, status, errorCode);
	}

	/** Everyone may have one run, however many the others have. */
	#hasShare(user: string): boolean {
		return this.#prompted.heldBy(user) === 0 || this.#prompted.hasRoomFor(user);
	}

	#begin(session: Session, start: Start, takeTurn?: (run: RunUnderWay) => Promise<void>): RunUnderWay {
		const { stop, promptedBy = session.promptedBy, side } = start;
		if (stop.aborted) throw new OperationError(409, messageOf(stop.reason));
		const controller = new AbortController();
		const { signal } = controller;
		setMaxListeners(0, signal);
		const abort = (): void => controller.abort(stop.reason);
		stop.addEventListener('abort', abort);
		const waiting = new Waiting(session);

		const prompters = [...new Set([...session.prompters, promptedBy])];
		const model = side?.model ?? this.#parts.agent.settings.model;
		const noError = { lastError: undefined, errorCode: undefined };
		const marked = session.update({ status: 'running', promptedBy, prompters, model, ...noError });
		const started = marked.then(() => start.prepare());
		const finish = (): Promise<Ending> => {
			const run = this.#runOf(session, controller, side);
			return this.#finish(
				run,
				Promise.resolve(takeTurn?.(underWay)).then(() => runLoop(run, this.#parts.ledger, waiting))
			);
		};
		const unstored = (error: unknown): Ending => {
			const ending = endingAfter(signal, error);
			this.#parts.onUnstored(session.id, ending, error);
			return ending;
		};
		// When the first write fails nothing has changed, and the caller is told.
		const done = marked
			.then(
				() => started.then(finish).catch(unstored),
				() => undefined
			)
			.finally(() => {
				stop.removeEventListener('abort', abort);
				this.#runs.delete(session.id);
			});
		const underWay: RunUnderWay = { session, controller, waiting, started, done };
		this.#runs.set(session.id, underWay);
		return underWay;
	}

	#runOf(session: Session, controller: AbortController, side: Side | undefined): LiveRun {
		const { agent, access } = this.#parts;
		const { signal } = controller;
		const beforeStep = async (): Promise<void> => {
			const user = session.promptedBy;
			if (side) await side.beforeStep();
			else await access?.authorize(user).catch((error) => controller.abort(new NotAuthorized(messageOf(error))));
			if (agent.policy?.localPorts.size) run.superUser = await access?.isSuperUser(user);
		};
		const run: LiveRun = {
			agent,
			session,
			history: agent.historyOf(session),
			signal,
			side,
			beforeStep: () => untilAborted(signal, beforeStep),
			runSide: (child, childSide, prepare) => this.runInTurn(child, { stop: signal, prepare, side: childSide }),
		};
		return run;
	}

	async #finish(run: LiveRun, turns: Promise<Ending>): Promise<Ending> {
		const { session, signal } = run;
		const { log } = this.#parts;
		let closed: Approval[] = [];
		const { summary, ...ending } = await turns.catch(async (error): Promise<Ending> => {
			await this.settled(session.id);
			closed = await closeOpenCalls(run, signal.aborted ? 'cancelled_by_operator' : 'interrupted');
			return endingAfter(signal, error);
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
