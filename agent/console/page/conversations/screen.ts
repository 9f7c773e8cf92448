import { addressOf, recentViews, type Context, type Screen } from '../screen.ts';
import { h } from '../ui/dom.ts';
import { hint } from '../ui/widgets.ts';
import { Composer } from './composer.ts';
import { ConversationView } from './conversation.ts';
import { ConversationList, NEW } from './list.ts';

export function conversationsScreen(context: Context): Screen {
	const list = new ConversationList(context);
	const viewOf = recentViews((id) => new ConversationView(id, context, () => (list.refresh(), context.refresh())));

	function sent(id: string): void {
		list.restart();
		if (start.isConnected) location.hash = addressOf('conversations', id);
	}

	const start = h(
		'article',
		{ class: 'card' },
		h('h2', { tabindex: '-1' }, 'New conversation'),
		hint('The agent can read Harper’s data and fetch what the policy admits. Some requests wait for an approver.'),
		new Composer(context, { sent }).element
	);

	return {
		element: list.split.element,
		show({ id }, signal) {
			const view = id === undefined || id === NEW ? undefined : viewOf(id);
			list.follow(signal);
			list.split.open(id, view?.element ?? start);
			view?.follow(signal);
		},
	};
}
