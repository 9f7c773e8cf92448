import type { EventEmitter } from 'node:events';
import { Queue } from '../../utility/queue.ts';
import { messageOf } from '../../utility/values.ts';
import { OperationError, type Log } from '../host.ts';
import type { Approval, SessionStatus } from '../types.ts';
import type { RunEvents } from './events.ts';
import { DISABLED, type LiveAgent } from './liveAgent.ts';
import { LiveRuns, type Authorize } from './liveRuns.ts';
import type { Ending } from './loop.ts';
import { noSuchSession, type Session, type SessionStore } from './session.ts';
import { parentOf } from './sessionTables.ts';
import { closeOpenCalls } from './toolCalls.ts';

export interface Prompt {
	message: string;
	user: string;
	confidential?: boolean;
}

export interface Answer {
	id: string;
	user: string;
	approved: boolean;
	trustHost?: boolean;
	/** The answer is for what is queued too. */
	all?: boolean;
	note?: string;
	/** For a denial that `approvalHours` makes. */
	expired?: boolean;
}

/** `by` is the operator who ended the conversation. */
type Closing = Ending & { by?: string };

const CANCELLED = 'cancelled by an operator';
const INTERRUPTED: Ending = { status: 'error', lastError: 'the run was interrupted; send a prompt to go on' };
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
	readonly #queue = new Queue();
	/** Endings that the store has not taken yet. */
	readonly #unstored = new Map<string, Closing>();
	/** Work that comes after a stop waits for it, or it could answer an approval that the stop is about to end. */
	#stopped: Promise<unknown> = Promise.resolve();

	constructor(agent: LiveAgent, store: SessionStore, log: Log, authorize?: Authorize) {
		this.#agent = agent;
		this.#store = store;
		this.#log = log;
		this.#live = new LiveRuns({ agent, log, authorize, onUnstored: (...failure) => this.#retryLater(...failure) });
		this.events = this.#live.events;
	}

	get size(): number {
		return this.#live.size;
	}

	/** Whether a run is under way. A conversation that is only being closed is stored as running too. */
	isLive(id: string): boolean {
		return this.#live.get(id) !== undefined;
	}

	/** How a conversation has ended, where the store does not say so yet. */
	unstoredEnding(id: string): Ending | undefined {
		return this.#unstored.get(id);
	}

	/** Ends the runs that the previous process left. A conversation that waits for approval goes on waiting. */
	recover(): Promise<void> {
		return this.#closeAll('running', INTERRUPTED);
	}

	async prompt(id: string | undefined, { message, user, confidential }: Prompt, stop: AbortSignal): Promise<string> {
		await this.#stopped;
		const begin = async (session: Session): Promise<string> => {
			refuseIfBusy(session.status);
			const prepare = (): Promise<void> =>
				session.append({ role: 'user', content: message, ...(confidential && { confidential }) });
			await this.#live.start(session, { stop, prepare, promptedBy: user });
			return session.id;
		};
		if (id !== undefined) return this.#change(id, async () => begin(await this.#loadAtRest(id)));
		const created = this.#store.create(user, this.#agent.settings.model);
		return this.#queue.run(created.id, () => begin(created));
	}

	async approve(id: string, answer: Answer, stop: AbortSignal): Promise<Approval> {
		await this.#stopped;
		return this.#change(id, async () => {
			const { approvals } = (await this.#store.load(id)) ?? noSuchSession();
			const asked = approvals.find((approval) => approval.id === answer.id);
			if (!asked) throw new OperationError(404, 'the conversation has no approval with that approval_id');
			if (asked.resolved) throw new OperationError(409, 'that approval is resolved already');
			const { approved, trustHost, all, note, expired, user: resolvedBy } = answer;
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
			const given = Object.entries({ trustHost, all, note, expired }).filter(([, value]) => value);
			const approval = { ...asked, ...resolution, ...Object.fromEntries(given), position: session.messages.length };
			const prepare = async (): Promise<void> => {
				await session.saveApproval(approval);
				this.events.emit('approval.resolved', { id, user: session.promptedBy }, approval);
			};
			await this.#live.start(session, { stop, prepare });
			return approval;
		});
	}

	cancel(id: string, by: string): Promise<{ cancelled: boolean; signalledLiveRun: boolean }> {
		return this.#change(id, async () => {
			const run = this.#live.get(id);
			const signalledLiveRun = run?.session.status === 'running';
			run?.controller.abort(CANCELLED);
			await run?.done;
			const session = await this.#loadAtRest(id);
			const waits = session.status === 'awaiting_approval';
			if (waits) await this.#close(session, { status: 'aborted', lastError: CANCELLED, by });
			return { cancelled: waits || (signalledLiveRun && session.status === 'aborted'), signalledLiveRun };
		});
	}

	/** Follows the emergency stop's signal. It waits for the runs, so it also finds those that had just begun to wait. */
	stop(by: string): Promise<void> {
		const stopping = Promise.all([this.#stopped, this.#live.settled()]).then(() =>
			this.#closeAll('awaiting_approval', { status: 'aborted', lastError: DISABLED, by })
		);
		this.#stopped = stopping.catch(() => {});
		return stopping;
	}

	/** Leaves a conversation that has changed after `idleSince`. */
	delete(id: string, { by, idleSince = Infinity }: { by: string; idleSince?: number }): Promise<void> {
		return this.#change(id, async () => {
			await this.#atRest(id);
			const header = (await this.#store.header(id)) ?? noSuchSession();
			if (header.updatedAt > idleSince) return;
			if (!this.#unstored.has(id)) refuseIfBusy(header.status);
			await this.#store.hide(id);
			this.#unstored.delete(id);
			this.#log.notify(`${by} deleted conversation ${id}`);
			await this.#store.erase(id);
		});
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
