import { Queue } from '../../utility/queue.ts';
import { messageOf } from '../../utility/values.ts';
import type { Log } from '../host.ts';
import type { LiveAgent } from './liveAgent.ts';
import { runLoop, type Ending } from './loop.ts';
import { closeOpenCalls } from './toolCalls.ts';
import { OperationError } from '../host.ts';
import type { Session, SessionStore } from './session.ts';
import type { Approval } from '../types.ts';

interface Run {
	session: Session;
	controller: AbortController;
	/** Never rejects. */
	done: Promise<void>;
}

const CANCELLED = 'cancelled by an operator';
const MAX_LIVE_RUNS = 1000;

/** Starts, resumes and ends runs. A conversation has one writer at a time: its run, or else one of these calls. */
export class Runs {
	readonly #agent: LiveAgent;
	readonly #store: SessionStore;
	readonly #log: Log;
	readonly #live = new Map<string, Run>();
	readonly #queue = new Queue();

	constructor(agent: LiveAgent, store: SessionStore, log: Log) {
		this.#agent = agent;
		this.#store = store;
		this.#log = log;
	}

	async load(id: string): Promise<Session> {
		const session = await this.#store.load(id);
		if (!session) throw new OperationError(404, 'there is no conversation with that session_id on this node');
		return session;
	}

	/** Ends the runs that the previous process left. A conversation that waits for approval goes on waiting. */
	async recover(): Promise<void> {
		for (const session of await this.#store.withStatus('running')) await this.#closeInterrupted(session);
	}

	/** `stop` is the signal of the emergency stop, as it was when the request was admitted. */
	prompt(
		id: string | undefined,
		{ message, user }: { message: string; user: string },
		stop: AbortSignal
	): Promise<string> {
		const begin = async (session: Session): Promise<string> => {
			if (session.status === 'awaiting_approval') {
				throw new OperationError(409, 'the conversation is busy: it waits for approve_agent_action');
			}
			await this.#markRunning(session, { promptedBy: user });
			await session.append({ role: 'user', content: message });
			this.#start(session, stop);
			return session.id;
		};
		if (id !== undefined) return this.#queue.run(id, async () => begin(await this.#loadAtRest(id)));
		const created = this.#store.create(user, this.#agent.settings.model);
		return this.#queue.run(created.id, () => begin(created));
	}

	approve(id: string, answer: { id: string; approved: boolean }, stop: AbortSignal): Promise<Approval> {
		return this.#queue.run(id, async () => {
			const asked = (await this.load(id)).approvals.find((approval) => approval.id === answer.id);
			if (!asked) throw new OperationError(404, 'the conversation has no approval with that approval_id');
			if (asked.resolved) throw new OperationError(409, 'that approval is resolved already');
			// The run that asked has only to store its status.
			await this.#live.get(id)?.done;
			const session = await this.#loadAtRest(id);
			if (session.status !== 'awaiting_approval' || session.openCalls[0]?.id !== asked.toolCallId) {
				throw new OperationError(409, 'the conversation does not wait for that approval');
			}
			const approval = { ...asked, resolved: true, approved: answer.approved, resolvedAt: Date.now() };
			await this.#markRunning(session);
			await session.saveApproval(approval);
			this.#start(session, stop, answer.approved);
			return approval;
		});
	}

	cancel(id: string): Promise<{ cancelled: boolean; signalledLiveRun: boolean }> {
		return this.#queue.run(id, async () => {
			const run = this.#live.get(id);
			const signalledLiveRun = run?.session.status === 'running';
			run?.controller.abort(CANCELLED);
			await run?.done;
			const session = await this.#loadAtRest(id);
			if (session.status !== 'awaiting_approval') {
				return { cancelled: signalledLiveRun && session.status === 'aborted', signalledLiveRun };
			}
			// Marked as running, it is closed by the next boot if this process dies halfway.
			await session.update({ status: 'running' });
			await session.update(await this.#aborted(session, CANCELLED));
			return { cancelled: true, signalledLiveRun };
		});
	}

	/** Waits for the runs that are under way now. */
	async settled(): Promise<void> {
		await Promise.all([...this.#live.values()].map(({ done }) => done));
	}

	async #loadAtRest(id: string): Promise<Session> {
		const run = this.#live.get(id);
		if (run?.session.status === 'running')
			throw new OperationError(409, 'the conversation is busy: a run is under way');
		await run?.done;
		const session = await this.load(id);
		// No run has it, so a write failed.
		if (session.status === 'running') await this.#closeInterrupted(session);
		return session;
	}

	#markRunning(session: Session, changes: { promptedBy?: string } = {}): Promise<void> {
		if (this.#live.size >= MAX_LIVE_RUNS) throw new OperationError(429, `${MAX_LIVE_RUNS} runs are under way already`);
		return session.update({ ...changes, status: 'running', model: this.#agent.settings.model, lastError: undefined });
	}

	#start(session: Session, stop: AbortSignal, verdict?: boolean): void {
		const controller = new AbortController();
		const abort = (): void => controller.abort(stop.reason);
		// The stop may have come while the conversation was being stored.
		if (stop.aborted) abort();
		stop.addEventListener('abort', abort);
		const done = this.#finish(session, controller.signal, verdict)
			.catch((error) => this.#log.error(`conversation ${session.id} could not be stored: ${messageOf(error)}`))
			.finally(() => {
				stop.removeEventListener('abort', abort);
				this.#live.delete(session.id);
			});
		this.#live.set(session.id, { session, controller, done });
	}

	async #finish(session: Session, signal: AbortSignal, verdict?: boolean): Promise<void> {
		const ending = await runLoop(this.#agent, session, signal, verdict).catch(async (error): Promise<Ending> => {
			if (signal.aborted) return this.#aborted(session, String(signal.reason));
			await closeOpenCalls(this.#agent, session, 'interrupted');
			return { status: 'error', lastError: messageOf(error) };
		});
		if (ending.status === 'error')
			this.#log.warn(`conversation ${session.id} ended with an error: ${ending.lastError}`);
		await session.update(ending);
	}

	async #aborted(session: Session, lastError: string): Promise<Ending> {
		await closeOpenCalls(this.#agent, session, 'cancelled_by_operator');
		return { status: 'aborted', lastError };
	}

	async #closeInterrupted(session: Session): Promise<void> {
		await closeOpenCalls(this.#agent, session, 'interrupted');
		await session.update({ status: 'error', lastError: 'the run was interrupted; send a prompt to go on' });
	}
}
