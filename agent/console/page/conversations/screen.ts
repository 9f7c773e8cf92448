import type { SessionSummary } from '../../../operations/replies.ts';
import { composer } from './composer.ts';
import { showConversation, statusBadge } from './conversation.ts';
import { fill, h, outside, refill } from '../ui/dom.ts';
import { relativeTime } from '../ui/format.ts';
import { poll } from '../poll.ts';
import { addressOf, type Context, type Screen } from '../screen.ts';
import { backLink, empty, failure, focusHeading, hint, loading, markCurrent, meta, split } from '../ui/widgets.ts';

const MAX_LISTED = 100;
const NEW = 'new';

function rowOf({ session_id, title, user, status, updatedAt }: SessionSummary): HTMLElement {
	const link = h(
		'a',
		{ href: addressOf('conversations', session_id) },
		h('span', { class: 'excerpt title' }, outside((title ?? session_id).replace(/\s+/g, ' '))),
		meta(statusBadge(status), outside(user), relativeTime(updatedAt))
	);
	return h('li', {}, link);
}

function newConversation(context: Context): HTMLElement {
	const open = (id: string): void => {
		if (!context.signal.aborted) location.hash = addressOf('conversations', id);
	};
	return h(
		'article',
		{ class: 'card' },
		h('h2', { tabindex: '-1' }, 'New conversation'),
		hint('The agent can read Harper’s data and fetch what the policy admits. Some requests wait for an approver.'),
		composer(context, undefined, open)
	);
}

export function conversationsScreen(context: Context): Screen {
	const { api, signal } = context;
	let openId: string | undefined;
	const list = h('div', {}, loading());
	const detail = h('div', { class: 'detail' });
	const start = h('a', { class: 'button primary', href: addressOf('conversations', NEW) }, 'New conversation');
	const element = split('Conversations', [start, list], detail);

	const refresh = poll({
		signal,
		async round() {
			const fields = { summary: true, titles: true, limit: MAX_LISTED };
			const { sessions } = await api<{ sessions: SessionSummary[] }>('list_agent_sessions', fields, signal);
			refill(list, sessions, () => [
				h('ul', { class: 'rows' }, sessions.map(rowOf)),
				sessions.length === 0 && empty('conversations', 'No conversations yet', 'Ask the agent something to begin.'),
				sessions.length === MAX_LISTED && hint(`These are the latest ${MAX_LISTED}.`),
			]);
			markCurrent(list, addressOf('conversations', openId));
		},
		failed: (error) => refill(list, String(error), () => failure('The conversations cannot be listed', error)),
	});

	return {
		element,
		show({ id }, left) {
			openId = id;
			element.classList.toggle('open', id !== undefined);
			markCurrent(list, addressOf('conversations', id));
			const inner = { ...context, signal: left, refresh: () => (refresh(), context.refresh()) };
			if (id !== undefined && id !== NEW) return showConversation(detail, id, inner);
			fill(detail, backLink(addressOf('conversations'), 'All conversations'), newConversation(inner));
			if (id === NEW) focusHeading(detail);
		},
	};
}
