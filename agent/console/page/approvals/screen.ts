import { shorten } from '../../../../utility/text.ts';
import type { ApprovalList, WaitingApproval } from '../../../operations/replies.ts';
import { showApproval } from './approval.ts';
import { fill, h, outside, refill } from '../ui/dom.ts';
import { count, number, relativeTime } from '../ui/format.ts';
import { headline } from './heldCall.ts';
import { poll } from '../poll.ts';
import { addressOf, type Context, type Screen } from '../screen.ts';
import { empty, failure, hint, loading, markCurrent, meta, split } from '../ui/widgets.ts';

const MAX_LISTED = 50;

function rowOf(approval: WaitingApproval): HTMLElement {
	const { approval_id, user, createdAt, prompts, queued } = approval;
	const { verb, subject } = headline(approval);
	const link = h(
		'a',
		{ href: addressOf('approvals', approval_id) },
		h('span', { class: 'verb' }, verb),
		h('strong', {}, subject),
		h('span', { class: 'excerpt' }, outside(shorten(prompts.at(-1) ?? '', 160).replace(/\s+/g, ' '))),
		meta(outside(user), relativeTime(createdAt), queued.length > 0 && `${number(queued.length)} more queued`),
		h('span', { class: 'over' }, 'No longer waiting')
	);
	return h('li', {}, link);
}

/**
 * The list only opens an approval, and never answers one. Its rows keep their places: a new one joins the end, and
 * one that no longer waits is greyed out until the reader comes back to the list.
 */
export function approvalsScreen(context: Context): Screen {
	const { api, signal } = context;
	const rows = new Map<string, HTMLElement>();
	let waiting: string[] | undefined;
	let openId: string | undefined;

	const list = h('ul', { class: 'rows' });
	const footer = h('div', {}, loading());
	const detail = h('div', { class: 'detail' });
	const element = split('Approvals', [list, footer], detail);

	function dropAnswered(): void {
		for (const [id, row] of rows) {
			if (waiting?.includes(id)) continue;
			row.remove();
			rows.delete(id);
		}
	}

	const refresh = poll({
		signal,
		async round() {
			const { approvals, total } = await api<ApprovalList>('list_agent_approvals', { limit: MAX_LISTED }, signal);
			waiting = approvals.map(({ approval_id }) => approval_id);
			for (const approval of approvals) {
				if (!rows.has(approval.approval_id)) rows.set(approval.approval_id, list.appendChild(rowOf(approval)));
			}
			for (const [id, row] of rows) row.classList.toggle('gone', !waiting.includes(id));
			if (document.hidden) dropAnswered();
			markCurrent(list, addressOf('approvals', openId));
			element.classList.toggle('bare', rows.size === 0);
			const more = total - approvals.length;
			refill(footer, total, () =>
				total === 0
					? empty('done', 'Nothing is waiting', 'A request that needs an answer will appear here by itself.')
					: more > 0 && hint(`${count(more, 'later approval')} will appear as these are answered.`)
			);
		},
		failed: (error) => refill(footer, String(error), () => failure('The approvals cannot be listed', error)),
	});

	return {
		element,
		show({ id }, left) {
			openId = id;
			element.classList.toggle('open', id !== undefined);
			markCurrent(list, addressOf('approvals', id));
			if (id === undefined) {
				dropAnswered();
				return fill(detail, empty('approvals', 'No approval is open', 'Choose one to see exactly what would be sent.'));
			}
			const onAnswer = (): void => (refresh(), context.refresh());
			const next = (): string | undefined => waiting?.find((other) => other !== id);
			showApproval(detail, id, { ...context, signal: left, refresh: onAnswer }, next);
		},
	};
}
