import type { AgentStatus, NodeAnswer } from '../../../operations/replies.ts';
import { fill, h, outside, refill, type Child } from '../ui/dom.ts';
import { clockTime, count, number } from '../ui/format.ts';
import { poll } from '../poll.ts';
import type { Context } from '../screen.ts';
import { action, button, card, checkbox, failure, hint, loading, notice } from '../ui/widgets.ts';

function statusOf({ enabled, node, runs, waitingApprovals, calls, since }: AgentStatus): Child {
	const waived = calls.waived > 0 && `, ${number(calls.waived)} waived`;
	return [
		enabled
			? h('p', {}, 'The agent is on, with ', count(runs, 'run'), ' and ', count(waitingApprovals, 'approval'), ' open.')
			: notice('bad', h('strong', {}, 'The agent is stopped'), h('p', {}, 'It takes no prompt and sends nothing.')),
		hint(
			['Calls on ', outside(node), ' since ', clockTime(since), ': '],
			[`${number(calls.allowed)} allowed, ${number(calls.refused)} refused`, waived, '.']
		),
	];
}

function nodeAnswerOf({ node, error }: NodeAnswer): HTMLElement {
	if (!error) return notice('good', outside(node), ' has stopped.');
	return notice('bad', h('strong', {}, outside(node), ' may still be running'), h('p', {}, outside(error)));
}

export function stopCard(context: Context): HTMLElement {
	const { api, signal } = context;
	const [status, outcome] = [h('div', { class: 'stack' }, loading()), h('div', { class: 'stack', role: 'status' })];
	const everywhere = checkbox('Stop the cluster’s other nodes too');

	function set(fields: object, what: string): void {
		action(outcome, what, async () => {
			const { replicated = [] } = await api<{ replicated?: NodeAnswer[] }>('set_agent_config', fields);
			fill(outcome, replicated.map(nodeAnswerOf));
			refresh();
			context.refresh();
		});
	}

	function confirmStop(): void {
		dialog.close();
		set({ enabled: false, replicated: everywhere.input.checked }, 'The stop was not confirmed');
	}

	const keep = button('Keep it on', '', () => dialog.close());
	const dialog = h(
		'dialog',
		{ 'aria-labelledby': 'stop-title' },
		h(
			'div',
			{ class: 'stack' },
			h('h2', { id: 'stop-title' }, 'Stop the agent?'),
			h('p', {}, 'Requests are cut off, and every conversation that runs or waits ends.'),
			hint('The stop lasts until you resume the agent on a node, or that node restarts.'),
			everywhere.element,
			h('div', { class: 'buttons' }, keep, button('Stop now', 'danger solid', confirmStop))
		)
	);
	// It is offered before the status is known, so that the stop waits for nothing.
	const stop = button('Stop the agent…', 'danger', () => dialog.showModal());
	const resume = button('Resume on this node', 'primary', () => set({ enabled: true }, 'The agent was not resumed'));
	resume.hidden = true;

	const refresh = poll({
		signal,
		async round() {
			const reply = await api<AgentStatus>('get_agent_status', {}, signal);
			refill(status, reply, () => statusOf(reply));
			[stop.hidden, resume.hidden] = [!reply.enabled, reply.enabled];
		},
		failed: (error) => refill(status, String(error), () => failure('The status cannot be read', error)),
	});
	return card('The stop', status, stop, resume, outcome, dialog);
}
