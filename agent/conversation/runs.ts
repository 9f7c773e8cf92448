import type { EventEmitter } from 'node:events';
import { Queue } from '../../utility/queue.ts';
import { messageOf } from '../../utility/values.ts';
import { OperationError, type Log } from '../host.ts';
import type { Approval } from '../tools/approval.ts';
import type { SessionStatus, WaitingFor } from './rows.ts';
import type { Ledger } from '../usage/ledger.ts';
import { CANCELLED, INTERRUPTED, STOPPED, type Ending } from './endings.ts';
import type { RunEvents } from './events.ts';
import type { LiveAgent } from './liveAgent.ts';
import { LiveRuns, type Rights } from './liveRuns.ts';
import { PromptKeys } from './promptKeys.ts';
import type { Side } from './run.ts';
import { noSuchSession, type Session, type SessionStore } from './session.ts';
import { parentOf } from './sessionTables.ts';
import { closeOpenCalls } from './toolCalls.ts';

export interface Prompt {
	/** Without one, it retries a run that failed. */
	message?: string;
	user: string;
	confidential?: boolean;
	/** A prompt that comes again with the same key starts nothing. */
	key?: string;
}

export interface Answer {
	id: string;
	user: string;
	approved: boolean;
	trustHost?: boolean;
	/** The answer is for what is queued too. */
	all?: boolean;
	note?: string;
	noteToModel?: boolean;
	/** For a denial that `approvalHours` makes. */
	expired?: boolean;
}

/** `by` is the operator who ended the conversation. */
type Closing = Ending & { by?: string };

interface Parts {
	agent: LiveAgent;
	store: SessionStore;
	ledger: Ledger;
	log: Log;
	access?: Rights;
}

/** The user's own prompt is not sent again, since the model would then repeat the calls that it has made already. */
const RETRY = {
	content: 'You could not finish. Go on with my last request, and give the whole answer.',
	retry: true,
} as const;
const RETRY_MS = 1000;
const CLOSED_AT_ONCE = 50;

function refuseIfBusy(status: SessionStatus | undefined): void {
	if (status === 'running') throw new OperationError(409, 'the conversation is busy: a run is under way');
	if (status === 'awaiting_approval') {
		throw new OperationError(409, 'the conversation is busy: it waits for approve_agent_action');
	}
}

/** Every change to a conversation. It has one writer at a time: its run, or else one of these calls. */
export class Runs {
	readonly events: EventEmitter<RunEvents>;
	readonly #agent: LiveAgent;
	readonly #store: SessionStore;
	readonly #log: Log;
	readonly #live: LiveRuns;
	readonly #keys: PromptKeys;
	readonly #queue = new Queue();
	/** Endings that the store has not taken yet. */
	readonly #unstored = new Map<string, Closing>();
	/** Work that comes after a stop waits for it, or it could answer an approval that the stop is about to end. */
	#stopped: Promise<unknown> = Promise.resolve();

	constructor({ agent, store, ledger, log, access }: Parts) {
		this.#agent = agent;
		this.#store = store;
		this.#log = log;
		this.#keys = new PromptKeys(store);
		this.#live = new LiveRuns({
			agent,
			ledger,
			log,
			access,
			onUnstored: (...failure) => this.#retryLater(...failure),
		});
		this.events = this.#live.events;
	}

	get size(): number {
		return this.#live.size;
	}

	/** Whether a run is under way. A conversation that is only being closed is stored as running too. */
	isLive(id: string): boolean {
		return this.#live.get(id) !== undefined;
	}

	waitingFor(id: string): WaitingFor | undefined {
		return this.#live.get(id)?.waiting.current;
	}

	/** How a conversation has ended, where the store does not say so yet. */
	unstoredEnding(id: string): Ending | undefined {
		return this.#unstored.get(id);
	}

	/** Ends the runs that the previous process left. A conversation that waits for approval goes on waiting. */
	recover(): Promise<void> {
		return this.#closeAll('running', INTERRUPTED);
	}

	async prompt(
		id: string | undefined,
		{ message, user, confidential, key }: Prompt,
		stop: AbortSignal
	): Promise<string> {
		await this.#stopped;
		const prompt = { ...(message === undefined ? RETRY : { content: message }), ...(confidential && { confidential }) };
		const begin = (reserve?: (session: Session) => Promise<void>): Promise<string> =>
			this.#continueOrCreate(id, user, async (session) => {
				if (session.isSide) throw new OperationError(409, 'that is a task, which takes no prompt');
				refuseIfBusy(session.status);
				const previousEnding = session.failure;
				if (message === undefined && (!previousEnding || session.messages.length === 0)) {
					throw new OperationError(
						409,
						'the latest run of that conversation did not fail, so there is nothing to retry'
					);
				}
				await reserve?.(session);
				const prepare = (): Promise<void> =>
					session.append({ role: 'user', ...prompt, idempotencyKey: key, previousEnding });
				await this.#live.start(session, { stop, prepare, promptedBy: user });
				return session.id;
			});
		return key === undefined
			? begin()
			: this.#keys.once({ user, id, message: { ...prompt, idempotencyKey: key } }, begin);
	}

	/**
	 * Runs a session of `SessionStore.createTask` to its end, once its user has a slot. Nothing is stored until then.
	 *
	 * @param prepare Stores its first messages.
	 * @throws When the agent is stopped or the signal aborts before the start, or when the start cannot be stored.
	 */
	runTask(session: Session, side: Side, prepare: () => Promise<void>, stop: AbortSignal): Promise<Ending> {
		return this.#live.runInTurn(session, { stop, prepare, side });
	}

	/** How many of a user's side conversations and tasks wait for a slot. */
	queuedOf(user: string): number {
		return this.#live.background.waitingOf(user);
	}

	async approve(id: string, answer: Answer, stop: AbortSignal): Promise<Approval> {
		await this.#stopped;
		return this.#change(id, async () => {
			const { approvals } = (await this.#store.load(id)) ?? noSuchSession();
			const asked = approvals.find((approval) => approval.id === answer.id);
			if (!asked) throw new OperationError(404, 'the conversation has no approval with that approval_id');
			if (asked.resolved) throw new OperationError(409, 'that approval is resolved already');
			const { approved, trustHost, all, note, noteToModel, expired, user: resolvedBy } = answer;
			if (trustHost && asked.host === undefined) {
				throw new OperationError(400, 'trust_host needs an approval with a host, which only the data guard gives');
			}
			// The run that asked has only to store its status.
			await this.#live.get(id)?.done;
			const session = await this.#loadAtRest(id);
			if (session.status !== 'awaiting_approval' || session.openCalls[0]?.id !== asked.toolCallId) {
				throw new OperationError(409, 'the conversation does not wait for that approval');
			}
			const resolution = { resolved: true, approved, resolvedAt: Date.now(), resolvedBy };
			const given = Object.entries({ trustHost, all, note, noteToModel, expired }).filter(([, value]) => value);
			const approval = { ...asked, ...resolution, ...Object.fromEntries(given), position: session.messages.length };
			const prepare = async (): Promise<void> => {
				if (noteToModel) await session.addNoteAuthor(resolvedBy);
				await session.saveApproval(approval);
				this.events.emit('approval.resolved', { id, user: session.promptedBy }, approval);
			};
			await this.#live.resume(session, { stop, prepare });
			return approval;
		});
	}

	cancel(id: string, by: string): Promise<{ cancelled: boolean; signalledLiveRun: boolean }> {
		return this.#change(id, async () => {
			const run = this.#live.get(id);
			const signalledLiveRun = run?.session.status === 'running';
			run?.controller.abort(CANCELLED.lastError);
			await run?.done;
			const session = await this.#loadAtRest(id);
			const waits = session.status === 'awaiting_approval';
			if (waits) await this.#close(session, { ...CANCELLED, by });
			return { cancelled: waits || (signalledLiveRun && session.status === 'aborted'), signalledLiveRun };
		});
	}

	/** Follows the emergency stop's signal. It waits for the runs, so it also finds those that had just begun to wait. */
	stop(by: string): Promise<void> {
		const stopping = Promise.all([this.#stopped, this.#live.settled()]).then(() =>
			this.#closeAll('awaiting_approval', { ...STOPPED, by })
		);
		this.#stopped = stopping.catch(() => {});
		return stopping;
	}

	/** Leaves a conversation that has changed after `idleSince`. */
	delete(id: string, { by, idleSince = Infinity }: { by?: string; idleSince?: number }): Promise<void> {
		return this.#change(id, async () => {
			await this.#atRest(id);
			const header = (await this.#store.header(id)) ?? noSuchSession();
			if (header.updatedAt > idleSince) return;
			if (!this.#unstored.has(id)) refuseIfBusy(header.status);
			await this.#store.hide(id);
			this.#unstored.delete(id);
			if (by) this.#log.notify(`${by} deleted conversation ${id}`);
			await this.#store.erase(id);
		});
	}

	#continueOrCreate(
		id: string | undefined,
		user: string,
		change: (session: Session) => Promise<string>
	): Promise<string> {
		if (id !== undefined) return this.#change(id, async () => change(await this.#loadAtRest(id)));
		const created = this.#store.create(user, this.#agent.settings.model);
		return this.#queue.run(created.id, () => change(created));
	}

	/** An operation's turn. A side conversation takes none: it belongs to the call that started it. */
	#change<Result>(id: string, change: () => Promise<Result>): Promise<Result> {
		return this.#queue.run(id, async () => {
			const parent = parentOf(id);
			if (parent && (await this.#store.header(id))) {
				throw new OperationError(409, `that is a side conversation; ask this of its parent, ${parent}`);
			}
			return change();
		});
	}

	async #atRest(id: string): Promise<void> {
		const run = this.#live.get(id);
		if (run?.session.status === 'running') refuseIfBusy('running');
		await run?.done;
	}

	async #loadAtRest(id: string): Promise<Session> {
		await this.#atRest(id);
		const session = (await this.#store.load(id)) ?? noSuchSession();
		const closing = this.#unstored.get(id) ?? (session.status === 'running' && INTERRUPTED);
		if (closing) await this.#close(session, closing);
		return session;
	}

	async #closeAll(status: SessionStatus, closing: Closing): Promise<void> {
		const close = async (id: string): Promise<void> => {
			const session = await this.#store.load(id);
			if (session?.status === status) await this.#close(session, closing);
		};
		const closeInTurn = (id: string): Promise<void> =>
			this.#queue.run(id, () => close(id).catch((error) => this.#retryLater(id, closing, error)));
		const ids = await this.#store.idsWithStatus(status);
		while (ids.length > 0) await Promise.all(ids.splice(-CLOSED_AT_ONCE).map(closeInTurn));
	}

	async #close(session: Session, closing: Closing): Promise<void> {
		const { by, summary: _summary, ...ending } = closing;
		try {
			// Marked as running, it is closed by the next boot if this process dies halfway.
			if (session.status !== 'running') await session.update({ status: 'running' });
			const why = ending.status === 'aborted' ? 'cancelled_by_operator' : 'interrupted';
			const run = { agent: this.#agent, session, history: this.#agent.historyOf(session) };
			const closed = await closeOpenCalls(run, why, by);
			await session.update(ending);
			this.#unstored.delete(session.id);
			this.#live.announce(session, closed);
		} catch (error) {
			this.#retryLater(session.id, closing, error);
			throw error;
		}
	}

	#retryLater(id: string, closing: Closing, error: unknown): void {
		if (this.#unstored.has(id)) return;
		this.#unstored.set(id, closing);
		this.#store.changes.emit(id);
		this.#log.error(`conversation ${id} could not be stored, and will be tried again: ${messageOf(error)}`);
		const close = async (): Promise<void> => {
			// A side conversation goes with its parent.
			if (!(await this.#store.header(id))) this.#unstored.delete(id);
			if (this.#unstored.has(id)) await this.#loadAtRest(id);
		};
		const retry = async (): Promise<void> => {
			await this.#queue.run(id, close).catch(() => {});
			if (this.#unstored.has(id)) timer.refresh();
		};
		const timer = setTimeout(() => void retry(), RETRY_MS).unref();
	}
}
