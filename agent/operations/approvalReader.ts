import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { shorten } from '../../utility/text.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { SessionStore } from '../conversation/session.ts';
import { entriesFrom, type Header } from '../conversation/sessionTables.ts';
import type { Approval } from '../types.ts';
import type { WaitingApproval } from './replies.ts';

export interface Waiting {
	header: Header;
	approval: Approval;
}

/** What an approver is shown of the conversation. It cannot change while the approval waits. */
type Background = Pick<WaitingApproval, 'prompts' | 'promptsCut' | 'read'>;

/** For each approval in a listing, so that one user's long prompts cannot make the list too large to read. */
export const MAX_LISTED_PROMPT_CHARS = 20_000;
const MAX_CACHED_CHARS = 20_000_000;
/** A long listing gives way this often, so that the stop is heard. */
const APPROVALS_PER_TURN = 50;

function charsIn(texts: readonly string[]): number {
	return texts.reduce((sum, { length }) => sum + length, 0);
}

function shortened({ prompts, read }: Background): Background {
	if (charsIn(prompts) <= MAX_LISTED_PROMPT_CHARS) return { prompts, read };
	const share = Math.ceil(MAX_LISTED_PROMPT_CHARS / prompts.length);
	// A copy, since a slice would keep the whole prompt in memory.
	return { prompts: structuredClone(prompts.map((prompt) => shorten(prompt, share))), promptsCut: true, read };
}

/** The approvals that wait, as the store has them. */
export class ApprovalReader {
	readonly #store: SessionStore;
	readonly #agent: LiveAgent;
	readonly #backgrounds = new LRUCache<string, Background>({
		maxSize: MAX_CACHED_CHARS,
		sizeCalculation: ({ prompts, read }) => 200 + charsIn(prompts) + charsIn(read),
	});

	constructor(store: SessionStore, agent: LiveAgent) {
		this.#store = store;
		this.#agent = agent;
	}

	/** Of every conversation that waits, or only of that one. */
	async headers(id?: string): Promise<Header[]> {
		const status = 'awaiting_approval';
		const rows =
			id === undefined
				? this.#store.headers({ attribute: 'status', from: status, to: status })
				: [await this.#store.header(id)];
		const found = new Map<string, Header>();
		for await (const header of rows) if (header?.status === status) found.set(header.session_id, header);
		return [...found.values()];
	}

	/** Only a conversation's last approval can be open. */
	async openApproval({ session_id, pendingApprovals }: Header): Promise<Approval | undefined> {
		let last = pendingApprovals?.at(-1);
		const range = { ...entriesFrom(session_id, 'pendingApprovals', 0), descending: true };
		for await (const { json } of this.#store.entries(range)) {
			last = JSON.parse(json);
			break;
		}
		return last?.resolved ? undefined : last;
	}

	/** Oldest first. */
	async waiting(id?: string): Promise<Waiting[]> {
		const waiting: Waiting[] = [];
		for (const header of await this.headers(id)) {
			const approval = await this.openApproval(header);
			if (approval) waiting.push({ header, approval });
			if (waiting.length % APPROVALS_PER_TURN === 0) await nextTurn();
		}
		return waiting.sort((a, b) => a.approval.createdAt - b.approval.createdAt);
	}

	async background({ header, approval }: Waiting): Promise<Background> {
		await nextTurn();
		const session = await this.#store.open(header);
		const prompts = session.messages.filter(({ role }) => role === 'user').map(({ content }) => content);
		// Only an approval under the data guard stores what had been read, and an older one never did.
		return { prompts, read: approval.read ?? [...this.#agent.historyOf(session).read] };
	}

	/** A console lists every few seconds, and reads each conversation once. */
	async listedBackground(waiting: Waiting): Promise<Background> {
		const background = this.#backgrounds.get(waiting.approval.id) ?? shortened(await this.background(waiting));
		this.#backgrounds.set(waiting.approval.id, background);
		return background;
	}
}
