import type { WaitingApproval } from '../../../operations/replies.ts';
import { addressOf, mayRead, type Context } from '../screen.ts';
import { button } from '../ui/controls.ts';
import { code, fill, h, outside, prose, type Child } from '../ui/dom.ts';
import { count, relativeTime } from '../ui/format.ts';
import { chips, hint, meta, notice, section } from '../ui/widgets.ts';
import { exactly, headline, hiddenTextWarning, reasons } from './description.ts';

/** Up to six lines, and 500 characters. */
const OPENING = /^(?:.*\n){0,5}.*/;
const MAX_OPENING_LENGTH = 500;

/** A long prompt would push the request out of sight, so it is cut, and says so. */
function quote(prompt: string): HTMLElement {
	const opening = OPENING.exec(prompt.slice(0, MAX_OPENING_LENGTH).toWellFormed())![0];
	const rest = prompt.trimEnd().length - opening.length;
	const more = button(`Show the other ${count(rest, 'character')}`, 'link', () => fill(element, prose(prompt)));
	const element = h('blockquote', {}, prose(opening), rest > 0 && ['… ', more]);
	return element;
}

function backgroundOf({ prompts, promptsCut, read, objections }: WaitingApproval): HTMLElement {
	const cut = promptsCut && hint('They are too long to show whole.');
	const none = hint(objections ? 'None.' : 'This approval does not list it.');
	return h(
		'div',
		{ class: 'columns' },
		section(prompts.length === 1 ? 'The prompt' : 'The prompts', prompts.map(quote), cut),
		section('Confidential data that it had read', read.length > 0 ? chips(read.map(code)) : none)
	);
}

function queuedOf({ queued }: WaitingApproval): Child {
	const items = queued.map((call, index) =>
		h(
			'li',
			{},
			h('h4', {}, `${index + 2}. `, headline(call)),
			reasons(call).map((line) => line && hint(line)),
			exactly(call)
		)
	);
	return items.length > 0 && section(`Queued behind it: ${items.length} more`, h('ol', { class: 'queued' }, items));
}

/** All that an approver answers for. None of it changes while the approval waits. */
export function requestOf(approval: WaitingApproval, { access }: Context): Child {
	const { user, createdAt, session_id } = approval;
	const calls = h('div', { class: 'stack' }, section('Exactly what is asked', exactly(approval)), queuedOf(approval));
	return [
		h('h2', { tabindex: '-1' }, headline(approval)),
		meta(
			['Asked by ', h('b', {}, outside(user))],
			relativeTime(createdAt),
			mayRead(access, user) && h('a', { href: addressOf('conversations', session_id) }, 'Open the conversation')
		),
		notice('warn', 'Why it was held', ...reasons(approval)),
		hiddenTextWarning(calls),
		backgroundOf(approval),
		calls,
	];
}
