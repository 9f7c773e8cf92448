import { BROWSE } from '../../../../utility/hdbTerms.ts';
import type { SessionReply, SessionSummary } from '../../../operations/replies.ts';
import { endingOf } from '../../../tools/describeOutcome.ts';
import type { Message } from '../../../conversation/rows.ts';
import { endingNotice } from '../approvals/outcome.ts';
import { copyButton } from '../ui/controls.ts';
import { add, h, outside, prose, type Child } from '../ui/dom.ts';
import { relativeTime } from '../ui/format.ts';
import { badge, hint } from '../ui/widgets.ts';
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
	const text = markdown(content);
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
		text,
		text.querySelector('mark') ? hint('The red marks stand for characters that cannot be seen.') : undefined,
		incomplete && h('p', { class: 'divider' }, 'The reply breaks off here')
	);
}

/** A conversation's messages and answered approvals, in order and each once. */
export class Transcript {
	readonly element = h('div', { class: 'transcript', role: 'log', 'aria-label': 'Messages' });
	length = 0;
	browses = false;
	/**
	 * By the position of the message that answers each, which approvals and side conversations name too. Ids do not tell
	 * calls apart, since a model can repeat one.
	 */
	readonly #calls = new Map<number | undefined, CallView>();
	readonly #shownApprovals = new Set<string>();

	add({ messages, pendingApprovals }: SessionReply): void {
		const answered = pendingApprovals.filter(({ id, resolved }) => resolved && !this.#shownApprovals.has(id));
		const showAnswersUpTo = (time: number): void => {
			for (let next; (next = answered[0]) && (next.resolvedAt ?? 0) <= time; answered.shift()) {
				this.#shownApprovals.add(next.id);
				const ending = endingNotice(next, { ending: endingOf(next), by: next.resolvedBy });
				// One that 0.2.0 stored has no position.
				const call = this.#calls.get(next.position);
				if (call) call.annotate(ending);
				else add(this.element, ending);
			}
		};
		for (const message of messages) {
			showAnswersUpTo(message.createdAt);
			this.#addMessage(message, this.length++);
		}
		showAnswersUpTo(Infinity);
	}

	showSides(sides: SessionSummary[]): void {
		const groups = Map.groupBy(sides, ({ session_id }) => Number(session_id.split('.').at(-2)));
		for (const [position, group] of groups) {
			const byIndex: SessionSummary[] = [];
			for (const side of group) byIndex[Number(side.session_id.split('.').at(-1))] = side;
			this.#calls.get(position)?.showSides(byIndex);
		}
	}

	#addMessage(message: Message, position: number): void {
		const { role, toolCalls = [], previousEnding } = message;
		if (role === 'tool') return this.#calls.get(position)?.end(message);
		add(this.element, previousEnding && failureNotice(previousEnding), (role === 'user' ? promptOf : replyOf)(message));
		for (const [index, call] of toolCalls.entries()) {
			const view = new CallView(call, call.name === 'answer');
			this.#calls.set(position + 1 + index, view);
			this.browses ||= call.name === BROWSE;
			add(this.element, view.element);
		}
	}
}
