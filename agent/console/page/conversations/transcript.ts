import { BROWSE } from '../../../../utility/hdbTerms.ts';
import type { SessionReply, SessionSummary } from '../../../operations/replies.ts';
import { endingOf } from '../../../tools/describeOutcome.ts';
import type { Message } from '../../../types.ts';
import { endingNotice } from '../approvals/outcome.ts';
import { copyButton } from '../ui/controls.ts';
import { add, h, outside, prose, type Child } from '../ui/dom.ts';
import { relativeTime } from '../ui/format.ts';
import { badge } from '../ui/widgets.ts';
import { CallView, resultOf } from './call.ts';
import { markdown } from './markdown.ts';
import { failureNotice } from './status.ts';

/** A task's messages, which no person typed. */
const KINDS: Record<NonNullable<Message['kind']>, string> = {
	instructions: 'Instructions',
	page: 'The page that it was given',
	publicInput: 'Public input',
	input: 'Input',
	reminder: 'Reminder to the model',
};

function heading(speaker: Child, { confidential, createdAt }: Message, ...more: Child[]): HTMLElement {
	const label = confidential && badge('warn', 'Confidential');
	return h('div', { class: 'byline' }, h('h3', {}, speaker), relativeTime(createdAt), label, more);
}

function promptOf(message: Message): HTMLElement {
	const { content, kind, retry, createdAt } = message;
	if (retry) return h('p', { class: 'divider' }, 'Retried ', relativeTime(createdAt));
	if (kind === 'page') {
		const page = h('details', {}, h('summary', {}, KINDS.page), h('div', {}, resultOf(content)));
		return h('div', { class: 'call' }, page);
	}
	const title = heading(kind ? KINDS[kind] : 'Prompt', message);
	return h('div', { class: 'message user' }, title, h('p', {}, prose(content.trim())));
}

function replyOf(message: Message): Child {
	const { content, incomplete, model } = message;
	if (!content.trim()) return undefined;
	const speaker = model ? ['Agent, by the fallback ', outside(model)] : 'Agent';
	return h(
		'div',
		{ class: 'message assistant' },
		heading(
			speaker,
			message,
			incomplete && badge('warn', 'Incomplete'),
			copyButton('Copy', () => content)
		),
		markdown(content),
		incomplete && h('p', { class: 'divider' }, 'The reply breaks off here')
	);
}

/** A conversation's messages and answered approvals, in order and each once. */
export class Transcript {
	readonly element = h('div', { class: 'transcript', role: 'log', 'aria-label': 'Messages' });
	length = 0;
	/** Results come in the order of their calls. Ids do not tell them apart, since a model can repeat one. */
	#unanswered: CallView[] = [];
	/** By the position of the message that answers each, which is part of its side conversations' ids. */
	readonly #browses = new Map<number, CallView>();
	readonly #shownApprovals = new Set<string>();

	get browses(): boolean {
		return this.#browses.size > 0;
	}

	add({ messages, pendingApprovals }: SessionReply): void {
		const answered = pendingApprovals.filter(({ id, resolved }) => resolved && !this.#shownApprovals.has(id));
		const showAnswersUpTo = (time: number): void => {
			for (let next; (next = answered[0]) && (next.resolvedAt ?? 0) <= time; answered.shift()) {
				this.#shownApprovals.add(next.id);
				add(this.element, endingNotice(next, { ending: endingOf(next), by: next.resolvedBy }));
			}
		};
		for (const message of messages) {
			showAnswersUpTo(message.createdAt);
			this.length++;
			this.#addMessage(message);
		}
		showAnswersUpTo(Infinity);
	}

	showSides(sides: SessionSummary[]): void {
		const groups = Map.groupBy(sides, ({ session_id }) => Number(session_id.split('.').at(-2)));
		for (const [position, group] of groups) {
			const byIndex: SessionSummary[] = [];
			for (const side of group) byIndex[Number(side.session_id.split('.').at(-1))] = side;
			this.#browses.get(position)?.showSides(byIndex);
		}
	}

	#addMessage(message: Message): void {
		const { role, toolCalls = [], previousEnding } = message;
		if (role === 'tool') return this.#unanswered.shift()?.end(message);
		add(this.element, previousEnding && failureNotice(previousEnding), (role === 'user' ? promptOf : replyOf)(message));
		this.#unanswered = toolCalls.map((call, index) => {
			const view = new CallView(call, call.name === 'answer');
			if (call.name === BROWSE) this.#browses.set(this.length + index, view);
			add(this.element, view.element);
			return view;
		});
	}
}
