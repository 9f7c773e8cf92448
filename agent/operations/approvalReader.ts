import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { shorten } from '../../utility/text.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { SessionStore } from '../conversation/session.ts';
import { entriesFrom, type Header } from '../conversation/sessionTables.ts';
import type { Approval } from '../tools/approval.ts';
import type { Found } from './approvalOutcome.ts';
import type { WaitingApproval } from './replies.ts';

type Asked = Pick<Found, 'header' | 'approval'>;

/** What an approver is shown of the conversation. It cannot change while the approval waits. */
type Background = Pick<WaitingApproval, 'prompts' | 'promptsCut' | 'read'>;

/** For each approval in a listing, so that one user's long prompts cannot make the list too large to read. */
export const MAX_LISTED_PROMPT_CHARS = 20_000;
const MAX_CACHED_CHARS = 20_000_000;
const MAX_PROMPT_CHARS = 4_000_000;

function charsIn(texts: readonly string[]): number {
	return texts.reduce((sum, { length }) => sum + length, 0);
}

function shortened({ prompts, read }: Background, maxChars: number): Background {
	if (charsIn(prompts) <= maxChars) return { prompts, read };
	const share = Math.ceil(maxChars / prompts.length);
	// A copy, since a slice would keep the whole prompt in memory.
	return { prompts: structuredClone(prompts.map((prompt) => shorten(prompt, share))), promptsCut: true, read };
}

/** Approvals, as the store has them. */
export class ApprovalReader {
	readonly #store: SessionStore;
	readonly #agent: LiveAgent;
	readonly #backgrounds = new LRUCache<string, Background>({
		maxSize: MAX_CACHED_CHARS,
		sizeCalculation: ({ prompts, read }) => 200 + charsIn(prompts) + charsIn(read),
	});

	/** The conversation of each approval that waited at the boot. One that 0.3.0 stored has no key until it ends. */
	readonly #atBoot = new Map<string, string>();

	private constructor(store: SessionStore, agent: LiveAgent) {
		this.#store = store;
		this.#agent = agent;
	}

	static async open(store: SessionStore, agent: LiveAgent): Promise<ApprovalReader> {
		const reader = new ApprovalReader(store, agent);
		for (const header of await reader.headers()) {
			const approval = await reader.openApproval(header);
			if (approval) reader.#atBoot.set(approval.id, header.session_id);
		}
		return reader;
	}

	async sessionOf(id: string): Promise<string | undefined> {
		return this.#atBoot.get(id) ?? (await this.#store.tables.approvalKeys.get(id))?.session_id;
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
	async openApproval(header: Header): Promise<Approval | undefined> {
		for await (const last of this.#latestFirst(header)) return last.resolved ? undefined : last;
		return undefined;
	}

	/** Whether it waits or not. */
	async find(id: string, sessionId?: string): Promise<Found | undefined> {
		sessionId ??= await this.sessionOf(id);
		const header = sessionId === undefined ? undefined : await this.#store.header(sessionId);
		if (!header) return undefined;
		const later: Found['later'] = [];
		for await (const approval of this.#latestFirst(header)) {
			if (approval.id === id) return { header, approval, later };
			later.unshift({ id: approval.id, position: approval.position, resolved: approval.resolved });
		}
		return undefined;
	}

	/** A console asks every few seconds, and reads each conversation once. A listing has less room for prompts. */
	async background(asked: Asked, { listed }: { listed: boolean }): Promise<Background> {
		const maxChars = listed ? MAX_LISTED_PROMPT_CHARS : MAX_PROMPT_CHARS;
		const key = `${asked.approval.id}/${maxChars}`;
		const background = this.#backgrounds.get(key) ?? (await this.#readBackground(asked, maxChars));
		this.#backgrounds.set(key, background);
		return background;
	}

	async #readBackground({ header, approval }: Asked, maxChars: number): Promise<Background> {
		await nextTurn();
		const session = await this.#store.open(header);
		// What came after the question is no approver's business.
		const before = session.messages.filter(({ createdAt }, at) =>
			approval.position === undefined ? createdAt <= approval.createdAt : at < approval.position
		);
		const prompts = before.filter(({ role }) => role === 'user').map(({ content }) => content);
		// Only an approval under the data guard stores what had been read, and an older one never did.
		const read = approval.read ?? (approval.resolved ? [] : this.#agent.historyOf(session).read());
		return shortened({ prompts, read }, maxChars);
	}

	async *#latestFirst({ session_id, pendingApprovals = [] }: Header): AsyncIterable<Approval> {
		const range = { ...entriesFrom(session_id, 'pendingApprovals', 0), descending: true };
		for await (const { json } of this.#store.entries(range)) yield JSON.parse(json);
		yield* pendingApprovals.toReversed();
	}
}
