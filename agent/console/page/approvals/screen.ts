import { listSome, shorten } from '../../../../utility/text.ts';
import type { ApprovalList, WaitingApproval } from '../../../operations/replies.ts';
import { headlineOf } from '../../../tools/describeHold.ts';
import { poll } from '../poll.ts';
import { recentViews, type Context, type Screen } from '../screen.ts';
import { button } from '../ui/controls.ts';
import { excerpt, h, outside, refill, type Child } from '../ui/dom.ts';
import { number, relativeTime } from '../ui/format.ts';
import { Split } from '../ui/split.ts';
import { badge, empty, loading, meta, titleBar } from '../ui/widgets.ts';
import { ApprovalView } from './approval.ts';
import { headline } from './description.ts';

const PAGE_SIZE = 50;

function queuedOf({ queued }: WaitingApproval): Child {
	const calls = queued.map((call) => {
		const { action, subject } = headlineOf(call);
		return `${call.request ? `${call.request.method} to` : action} ${subject}`;
	});
	const list = outside(listSome([...new Set(calls)], 3));
	return queued.length > 0 && h('span', { class: 'then' }, `Then ${number(queued.length)} more: `, list);
}

function rowOf(approval: WaitingApproval): Child {
	const { user, createdAt, prompts, mayAnswer } = approval;
	return [
		headline(approval),
		queuedOf(approval),
		excerpt(shorten(prompts.at(-1) ?? '', 160)),
		meta(!mayAnswer && badge('plain', 'For someone else'), outside(user), relativeTime(createdAt)),
		h('span', { class: 'over' }, 'No longer waiting'),
	];
}

/**
 * The list only opens an approval, and never answers one. Its rows keep their places: a new one joins the end, and
 * one that no longer waits is greyed out until the reader comes back to the list.
 */
export function approvalsScreen(context: Context): Screen {
	const [footer, trouble] = [h('div', { class: 'stack' }), h('div', {}, loading())];
	const split = new Split('approvals', 'All approvals', titleBar('Approvals'), [footer, trouble]);
	let waiting = new Map<string, WaitingApproval>();
	let wanted = PAGE_SIZE;
	let refresh = (): void => {};

	const queue = {
		next: (besides: string) => [...waiting.values()].find(({ id, mayAnswer }) => mayAnswer && id !== besides)?.id,
		changed: () => (refresh(), context.refresh()),
	};
	const viewOf = recentViews((id) => new ApprovalView(id, context, queue));
	const dropAnswered = (): void => split.remove(split.ids.filter((id) => !waiting.has(id)));
	const more = button('Show later approvals', '', () => ((wanted += PAGE_SIZE), refresh()));
	const nothing = empty('done', 'Nothing is waiting', 'A request that needs an answer will appear here by itself.');

	async function round(signal: AbortSignal): Promise<void> {
		const found: typeof waiting = new Map();
		let cursor: string | undefined;
		do {
			const page = await context.api<ApprovalList>('list_agent_approvals', { limit: PAGE_SIZE, cursor }, signal);
			for (const approval of page.approvals) found.set(approval.id, approval);
			cursor = page.next;
		} while (cursor && found.size < wanted);
		waiting = found;
		for (const [id, approval] of waiting) split.put(id, approval.mayAnswer, () => rowOf(approval));
		if (document.hidden) dropAnswered();
		split.greyOut((id) => !waiting.has(id));
		split.element.classList.toggle('bare', split.ids.length === 0);
		refill(footer, [waiting.size === 0, !cursor], () => (waiting.size === 0 ? nothing : cursor && more));
	}

	return {
		element: split.element,
		show({ id }, signal) {
			refresh = poll({ signal, round: () => round(signal), trouble, failed: 'The approvals cannot be listed' });
			if (id === undefined) dropAnswered();
			const view = id === undefined ? undefined : viewOf(id);
			split.open(
				id,
				view?.element ?? empty('approvals', 'No approval is open', 'Choose one to see exactly what is asked.')
			);
			view?.follow(signal);
		},
	};
}
