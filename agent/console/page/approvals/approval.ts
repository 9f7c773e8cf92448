import type { ApprovalList, WaitingApproval } from '../../../operations/replies.ts';
import type { Approval } from '../../../types.ts';
import { answerForm } from './answerForm.ts';
import { code, fill, h, outside, refill, type Child } from '../ui/dom.ts';
import { count, relativeTime } from '../ui/format.ts';
import { exactly, headline } from './heldCall.ts';
import { poll } from '../poll.ts';
import { addressOf, mayRead, type Context } from '../screen.ts';
import { backLink, chips, empty, failure, focusHeading, hint, loading, meta, notice, section } from '../ui/widgets.ts';

const GONE = 'It was answered or has expired, or its conversation was cancelled.';

export function outcomeOf({ approved, expired, all, trustHost, resolvedBy, note }: Approval): HTMLElement {
	if (expired)
		return notice('plain', h('strong', {}, 'Expired'), h('p', {}, 'Nobody answered in time, so it was denied.'));
	return notice(
		approved ? 'good' : 'plain',
		h('strong', {}, approved ? 'Approved' : 'Denied', resolvedBy && [' by ', outside(resolvedBy)]),
		all && h('p', {}, 'The answer covers the queued requests too.'),
		trustHost && h('p', {}, 'The host is trusted for the rest of the conversation.'),
		note && h('p', {}, 'Note: ', outside(note, { keepLines: true }))
	);
}

function queuedOf({ queued }: WaitingApproval): Child {
	const items = queued.map((call) => {
		const { verb, subject } = headline(call);
		return h('li', {}, h('h4', {}, verb, ' ', subject), hint(outside(call.reason)), exactly(call));
	});
	const title = `Queued behind it: ${count(items.length, 'request')}`;
	return items.length > 0 && section(title, h('ol', { class: 'queued' }, items));
}

function articleOf(approval: WaitingApproval, { access }: Context): HTMLElement {
	const { user, createdAt, expiresAt, session_id, reason, prompts, read, request, browse } = approval;
	const { verb, subject } = headline(approval);
	const quotes = prompts.map((prompt) => h('blockquote', { tabindex: '0' }, outside(prompt, { keepLines: true })));
	return h(
		'article',
		{ class: 'card approval' },
		h('h2', { tabindex: '-1' }, h('span', { class: 'verb' }, verb), ' ', h('span', { class: 'subject' }, subject)),
		meta(
			['Asked by ', h('b', {}, outside(user))],
			relativeTime(createdAt),
			expiresAt !== undefined && ['Expires ', relativeTime(expiresAt, 'future')],
			mayRead(access, user) && h('a', { href: addressOf('conversations', session_id) }, 'Open the conversation')
		),
		notice('warn', h('strong', {}, 'Why it was held'), h('p', {}, outside(reason))),
		h(
			'div',
			{ class: 'columns' },
			section(prompts.length === 1 ? 'The prompt' : 'The prompts', quotes),
			section(
				'Confidential data that it had read',
				read.length > 0
					? chips(read.map(code))
					: hint(approval.objections ? 'None.' : 'This approval does not list it.')
			)
		),
		section(request ? 'The exact request' : browse ? 'What the side conversations get' : 'The call', exactly(approval)),
		queuedOf(approval)
	);
}

/**
 * Shows one approval, and only ever that one: it is drawn once, and when it stops waiting its buttons go.
 * @param next Gives the id of another that waits.
 */
export function showApproval(pane: HTMLElement, id: string, context: Context, next: () => string | undefined): void {
	const { api, signal } = context;
	const body = h('div', {}, loading());
	const footer = h('div', { class: 'answer' });
	const trouble = h('div');
	let state: 'loading' | 'waiting' | 'ended' = 'loading';
	fill(pane, backLink(addressOf('approvals'), 'All approvals'), body);

	function end(outcome: HTMLElement): void {
		state = 'ended';
		const other = next();
		const hadFocus = footer.contains(document.activeElement);
		const label = other ? 'Open the next approval' : 'Back to the list';
		const onward = h('a', { class: 'button', href: addressOf('approvals', other) }, label);
		fill(footer, h('div', { role: 'status', tabindex: '-1' }, outcome), onward);
		if (hadFocus) focusHeading(footer);
		context.refresh();
	}

	function draw(approval: WaitingApproval): void {
		state = 'waiting';
		const article = articleOf(approval, context);
		article.append(footer, trouble);
		fill(body, article);
		focusHeading(body);
		const others = notice('plain', 'You prompted this conversation, so someone else must answer.');
		fill(
			footer,
			approval.mayAnswer ? answerForm(approval, api, trouble, (answered) => end(outcomeOf(answered))) : others
		);
	}

	poll({
		signal,
		async round() {
			const [approval] = (await api<ApprovalList>('list_agent_approvals', { approval_id: id }, signal)).approvals;
			if (state === 'ended') return false;
			if (approval && state === 'loading') draw(approval);
			if (approval) return undefined;
			if (state === 'waiting') end(notice('plain', h('strong', {}, 'No longer waiting'), h('p', {}, GONE)));
			else fill(body, empty('approvals', 'This approval is not waiting', `${GONE} Or it is on another node.`));
			return false;
		},
		failed(error) {
			if (state === 'loading') refill(body, String(error), () => failure('The approval cannot be shown', error));
		},
	});
}
