import type { ApprovalReply } from '../../../operations/replies.ts';
import type { ApprovalOutcome } from '../../../tools/describeOutcome.ts';
import { hasStatus } from '../api.ts';
import { poll, POLL_MS, report } from '../poll.ts';
import { addressOf, type Context, type View } from '../screen.ts';
import { armLater } from '../ui/controls.ts';
import { fill, h, refill, type Child } from '../ui/dom.ts';
import { relativeTime } from '../ui/format.ts';
import { detail, empty, focusHeading, loading, notice } from '../ui/widgets.ts';
import { answerForm } from './answerForm.ts';
import { endingWords, outcomeNotice, toneOf } from './outcome.ts';
import { requestOf } from './request.ts';

const WHILE_SENDING_MS = 500;

export interface Queue {
	/** The id of another approval that this user may answer. */
	next(besides: string): string | undefined;
	changed(): void;
}

function standingOf({ outcome, expiresAt, mayAnswer }: ApprovalReply): HTMLElement {
	if (outcome) return h('p', { class: toneOf(outcome) }, h('strong', {}, endingWords(outcome)));
	const expiry = expiresAt !== undefined && h('span', {}, 'Expires ', relativeTime(expiresAt, 'future'));
	return h('p', { class: 'busy' }, h('strong', {}, mayAnswer ? 'Waiting for you' : 'Waiting for someone else'), expiry);
}

/** Shows one approval, and only ever that one: it is drawn once, and when it stops waiting its buttons go. */
export class ApprovalView implements View {
	readonly #trouble = h('div', {}, loading());
	readonly #article = h('article', { class: 'card approval', hidden: true });
	readonly element = h('div', { class: 'stack' }, this.#article, this.#trouble);
	/** It stays in view, however far the reader has scrolled. */
	readonly #standing = h('div', { class: 'standing' });
	readonly #footer = h('div', { class: 'answer' });
	readonly #outcome = h('div', { class: 'stack', role: 'status', tabindex: '-1' });
	readonly #onward = h('div');
	readonly #id: string;
	readonly #context: Context;
	readonly #queue: Queue;
	#latest: ApprovalReply | undefined;
	#form: HTMLElement | undefined;
	/** What this user last tried to answer. */
	#tried: ApprovalOutcome['ending'] | undefined;
	#wake = (): void => {};

	constructor(id: string, context: Context, queue: Queue) {
		[this.#id, this.#context, this.#queue] = [id, context, queue];
	}

	follow(signal: AbortSignal): void {
		if (this.#form) armLater(this.#form);
		this.#wake = poll({
			signal,
			trouble: this.#trouble,
			round: async () => {
				const reply = await this.#context.api<ApprovalReply>('get_agent_approval', { approval_id: this.#id }, signal);
				this.#show(reply);
				return reply.outcome?.deliveries.includes('pending') ? WHILE_SENDING_MS : POLL_MS;
			},
			failed: (error) => {
				if (!hasStatus(error, 404)) return report(this.#trouble, 'The approval cannot be read', error);
				const why = 'Its conversation was deleted, or it is on another node of the cluster.';
				this.#article.hidden = true;
				fill(this.#trouble, empty('approvals', 'There is no such approval here', why));
			},
		});
	}

	#show(reply: ApprovalReply): void {
		const before = this.#latest;
		// A poll that left before the answer can come back after it.
		if (before?.outcome && !reply.outcome) return;
		[this.#latest, this.#article.hidden] = [reply, false];
		if (!before) this.#draw(reply);
		refill(this.#standing, [reply.outcome, reply.mayAnswer], () => standingOf(reply));
		if (!reply.outcome) return;
		if (!before?.outcome) this.#close();
		this.#showOutcome(reply, reply.outcome);
	}

	#draw(approval: ApprovalReply): void {
		fill(this.#article, this.#standing, requestOf(approval, this.#context), this.#footer);
		focusHeading(this.#article);
		if (approval.outcome) return;
		if (!approval.mayAnswer) {
			const why = 'You prompted this conversation, or gave its model a note.';
			return fill(
				this.#footer,
				notice('plain', 'Someone else must answer', why, detail('Setting:', 'agent.selfApproval'))
			);
		}
		this.#form = answerForm(approval, this.#context, {
			sending: (approved) => void (this.#tried = approved ? 'approved' : 'denied'),
			ended: (outcome) => {
				if (!this.#latest?.outcome) this.#show({ ...approval, outcome });
				this.#wake();
			},
		});
		fill(this.#footer, armLater(this.#form));
	}

	#close(): void {
		const hadFocus = this.#tried !== undefined || this.#footer.contains(document.activeElement);
		// A shorter page would scroll, and bring something else under the finger.
		this.#footer.style.minHeight = `${this.#footer.offsetHeight}px`;
		fill(this.#footer, this.#outcome, this.#onward);
		if (hadFocus) focusHeading(this.#footer);
		if (this.#form) this.#queue.changed();
		this.#form = undefined;
	}

	#tooLate({ ending, by }: ApprovalOutcome): Child {
		if (!this.#tried || (ending === this.#tried && by === this.#context.access.user)) return undefined;
		const title = `Your ${this.#tried === 'approved' ? 'approval' : 'denial'} came too late, and was not used`;
		return notice(ending === this.#tried ? 'plain' : 'bad', title);
	}

	#showOutcome(approval: ApprovalReply, outcome: ApprovalOutcome): void {
		refill(this.#outcome, [outcome, approval.resolved, this.#tried], () => [
			this.#tooLate(outcome),
			outcomeNotice(approval, outcome),
		]);
		const other = outcome.next ?? this.#queue.next(this.#id);
		const label = outcome.next ? 'Open this conversation’s next approval' : 'Open the next approval';
		// The lines above it move it, so it is armed anew with them.
		refill(this.#onward, [other, outcome], () =>
			armLater(h('a', { class: 'button', href: addressOf('approvals', other) }, other ? label : 'Back to the list'))
		);
	}
}
