import type { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import { OperationError } from '../host.ts';
import type { SessionStatus } from '../conversation/rows.ts';
import type { SessionReply } from './replies.ts';

export interface Poll {
	id: string;
	user: string;
	after: number;
	waitMs: number;
	/** The status that the caller knows. */
	status?: SessionStatus;
	/** The `waitingFor.since` that the caller knows. With it, a wait for something else is news. */
	waitingSince?: number;
}

export const MAX_POLLS_OF_A_USER = 1000;
export const MAX_POLLS = 5000;
const MAX_REMEMBERED = 10_000;

function openApprovalIn({ pendingApprovals }: SessionReply): string | undefined {
	return pendingApprovals.find(({ resolved }) => !resolved)?.id;
}

/** `get_agent_session { waitMs }`. */
export class LongPolls {
	readonly #changes: EventEmitter;
	readonly #isLive: (id: string) => boolean;
	readonly #openByUser = new Map<string, number>();
	#open = 0;
	/** A run can end between two polls and add no message, so the status that each reader last got is remembered. */
	readonly #told = new LRUCache<string, SessionStatus>({ max: MAX_REMEMBERED });

	/** @param changes Emits a conversation's id when it has changed. */
	constructor(changes: EventEmitter, isLive: (id: string) => boolean) {
		this.#changes = changes;
		this.#isLive = isLive;
	}

	/** @param read Gives the conversation as it is now. `waited` says that time has passed since the request came. */
	async answer(poll: Poll, read: (waited: boolean) => Promise<SessionReply>): Promise<SessionReply> {
		const key = `${poll.id}/${poll.user}`;
		const known = poll.status ?? this.#told.get(key);
		const reply = await (poll.waitMs === 0 ? read(false) : this.#wait({ ...poll, status: known }, read));
		this.#told.set(key, reply.status);
		return reply;
	}

	async #wait(poll: Poll, read: (waited: boolean) => Promise<SessionReply>): Promise<SessionReply> {
		const { id, user, waitMs } = poll;
		if (this.#open >= MAX_POLLS || (this.#openByUser.get(user) ?? 0) >= MAX_POLLS_OF_A_USER) {
			const limits = `${MAX_POLLS_OF_A_USER} for a user, and ${MAX_POLLS} in all`;
			throw new OperationError(429, `too many requests with waitMs are open (${limits}); ask without it`);
		}
		let [over, wake] = [false, (): void => {}];
		const nextChange = (): Promise<void> => new Promise((resolve) => (wake = resolve));
		const onChange = (): void => wake();
		const timer = setTimeout(() => ((over = true), wake()), waitMs).unref();
		this.#changes.on(id, onChange);
		this.#count(user, 1);
		try {
			// Each read begins after the listening, so no change falls between the two.
			let changed = nextChange();
			let reply = await read(false);
			const isNews = newsTest(poll, reply);
			while (!isNews(reply) || this.#isHalfway(reply)) {
				await changed;
				const last = over;
				changed = nextChange();
				reply = await read(true);
				if (last) break;
			}
			return reply;
		} finally {
			clearTimeout(timer);
			this.#changes.off(id, onChange);
			this.#count(user, -1);
		}
	}

	/** Asking, answering and cancelling each take several writes, and a poll waits for the last. */
	#isHalfway(reply: SessionReply): boolean {
		return reply.status === 'running' && (!this.#isLive(reply.session_id) || openApprovalIn(reply) !== undefined);
	}

	#count(user: string, step: number): void {
		const open = (this.#openByUser.get(user) ?? 0) + step;
		if (open === 0) this.#openByUser.delete(user);
		else this.#openByUser.set(user, open);
		this.#open += step;
	}
}

function newsTest({ after, status, waitingSince }: Poll, first: SessionReply): (reply: SessionReply) => boolean {
	// To a reader of whom nothing is known, an ending is news.
	const known = status ?? (first.status === 'awaiting_approval' ? first.status : 'running');
	return (reply) => {
		if (reply.messageCount > after) return true;
		if (waitingSince !== undefined && reply.waitingFor && reply.waitingFor.since !== waitingSince) return true;
		if (known === 'awaiting_approval') return reply.status !== known || openApprovalIn(reply) !== openApprovalIn(first);
		// A run that begins is news once its prompt is stored.
		return reply.status !== known && reply.status !== 'running';
	};
}
