import type { SessionList, SessionReply, SessionSummary } from '../../../operations/replies.ts';
import { tokensIn } from '../../../usage/totals.ts';
import { hasStatus } from '../api.ts';
import { poll, POLL_MS, report } from '../poll.ts';
import { addressOf, logAddress, type Context, type View } from '../screen.ts';
import { confirm } from '../ui/controls.ts';
import { fill, h, outside, refill, type Child } from '../ui/dom.ts';
import { count, dollars, relativeTime } from '../ui/format.ts';
import { empty, focusHeading, loading, meta } from '../ui/widgets.ts';
import { Composer } from './composer.ts';
import { isBusy, runState } from './runState.ts';
import { statusBadge } from './status.ts';
import { Transcript } from './transcript.ts';

/** Below the 30 s after which many proxies give up on a request. */
const WAIT_MS = 25_000;
const BETWEEN_WAITS_MS = 100;
/** Room for a phone's navigation. */
const NAVIGATION_PX = 72;

const NOT_FOUND =
	'It was deleted, is someone else’s or is on another node. One that a super user has continued is theirs.';

function titleOf({ session_id, parent }: SessionReply): string {
	return parent ? 'Side conversation' : session_id.startsWith('task-') ? 'Task' : 'Conversation';
}

function factsOf(reply: SessionReply, { access }: Context): Child {
	const { session_id, user, createdAt, usage, parent, job } = reply;
	return meta(
		statusBadge(reply),
		outside(user),
		relativeTime(createdAt),
		count(tokensIn(usage), 'token'),
		usage.costUsd !== undefined && dollars(usage.costUsd),
		access.may.audit && h('a', { href: logAddress({ session_id }) }, 'Its fetch log'),
		parent && h('a', { href: addressOf('conversations', parent) }, 'Its main conversation'),
		job && access.may.administer && h('a', { href: addressOf('jobs', job) }, 'Its job')
	);
}

function confirmTakeOver(owner: string): Promise<boolean> {
	const why = 'The agent will read with your rights, so from then on only super users can open this conversation.';
	const body = h('p', {}, 'It is ', outside(owner), '’s. ', why);
	return confirm('Take over this conversation?', body, 'Leave it', { words: 'Take it over', style: 'danger solid' });
}

/** A conversation, followed by long poll. */
export class ConversationView implements View {
	readonly #trouble = h('div', {}, loading());
	readonly #article = h('article', { class: 'card', hidden: true });
	readonly element = h('div', { class: 'stack' }, this.#article, this.#trouble);
	readonly #facts = h('div');
	readonly #transcript = new Transcript();
	readonly #id: string;
	readonly #context: Context;
	readonly #changed: () => void;
	#latest: SessionReply | undefined;
	#state: ReturnType<typeof runState> | undefined;
	#composer: Composer | undefined;

	constructor(id: string, context: Context, changed: () => void) {
		[this.#id, this.#context, this.#changed] = [id, context, changed];
	}

	follow(signal: AbortSignal): void {
		const refreshSides = poll({ signal, round: () => this.#readSides(signal) });
		// After a failure the next read does not wait, so that the failure's notice goes at once.
		let inStep = false;
		poll({
			signal,
			trouble: this.#trouble,
			round: async () => {
				const { status, waitingFor } = this.#latest ?? {};
				const wait = inStep && { status, waitingSince: waitingFor?.since, waitMs: WAIT_MS };
				const fields = { session_id: this.#id, after: this.#transcript.length, ...wait };
				inStep = false;
				this.#show(await this.#context.api<SessionReply>('get_agent_session', fields, signal));
				inStep = true;
				refreshSides();
				return BETWEEN_WAITS_MS;
			},
			failed: (error) => {
				if (!hasStatus(error, 404)) return report(this.#trouble, 'The conversation cannot be read', error);
				this.#article.hidden = true;
				fill(this.#trouble, empty('conversations', 'You have no such conversation', NOT_FOUND));
			},
		});
	}

	async #readSides(signal: AbortSignal): Promise<number> {
		if (!this.#transcript.browses) return WAIT_MS;
		const sides: SessionSummary[] = [];
		let cursor: string | undefined;
		do {
			const fields = { parent: this.#id, summary: true, limit: 1000, cursor };
			const page = await this.#context.api<SessionList>('list_agent_sessions', fields, signal);
			sides.push(...page.sessions);
			cursor = page.next;
		} while (cursor);
		this.#transcript.showSides(sides);
		return this.#latest?.status === 'running' ? POLL_MS : WAIT_MS;
	}

	#draw(reply: SessionReply): void {
		const title = titleOf(reply);
		let isMine = reply.user === this.#context.access.user;
		const target = {
			session_id: this.#id,
			mayPrompt: async () => (isMine ||= await confirmTakeOver(reply.user)),
			sent: this.#changed,
		};
		if (title === 'Conversation') this.#composer = new Composer(this.#context, target);
		this.#state = runState(this.#context, this.#composer && target);
		const parts = [this.#facts, this.#transcript.element, this.#state.element, this.#composer?.element];
		fill(this.#article, h('h2', { tabindex: '-1' }, title), parts);
		focusHeading(this.#article);
	}

	#show(reply: SessionReply): void {
		const before = this.#latest;
		const { status, usage, messages } = (this.#latest = reply);
		this.#article.hidden = false;
		if (!before) this.#draw(reply);
		// A reader who has gone up to an older message is left there.
		const follows = !before || this.#transcript.element.getBoundingClientRect().bottom <= innerHeight;
		this.#transcript.add(reply);
		refill(this.#facts, [status, usage], () => factsOf(reply, this.#context));
		this.#state?.show(reply);
		if (this.#composer) this.#composer.busy = isBusy(reply);
		for (const { idempotencyKey } of messages) this.#composer?.arrived(idempotencyKey);
		if (follows && (messages.length > 0 || status !== before?.status)) this.#revealEnd();
		if (before && status !== before.status) this.#changed();
	}

	/** As much of the end as leaves the start of the last message in view, so that a long answer is read from there. */
	#revealEnd(): void {
		const toLast = (this.#transcript.element.lastElementChild?.getBoundingClientRect().top ?? 0) - innerHeight / 2;
		const toEnd = this.#article.getBoundingClientRect().bottom - innerHeight + NAVIGATION_PX;
		const needsAction = this.#latest?.lastError ?? this.#latest?.status === 'awaiting_approval';
		scrollBy(0, Math.max(0, needsAction ? toEnd : Math.min(toLast, toEnd)));
	}
}
