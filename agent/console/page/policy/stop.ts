import type { AgentStatus, NodeAnswer } from '../../../operations/replies.ts';
import { poll } from '../poll.ts';
import type { Context, View } from '../screen.ts';
import { button, checkbox, confirm } from '../ui/controls.ts';
import { fill, h, outside, refill, type Child } from '../ui/dom.ts';
import { clockTime, count, number, sentence } from '../ui/format.ts';
import { card, detail, failure, hint, loading, notice } from '../ui/widgets.ts';

interface Reply {
	enabled: boolean;
	replicated?: NodeAnswer[];
	warning?: string;
}

const STOP = {
	enabled: false,
	question: 'Stop the agent?',
	effect:
		'Requests are cut off, and every conversation that runs or waits ends. It stays stopped, even across a restart, until someone resumes it.',
	decline: 'Keep it on',
	accept: { words: 'Stop now', style: 'danger solid' },
	pending: 'Stopping…',
	done: 'has stopped',
	doubt: 'may still be running',
	failed: 'The stop was not confirmed',
};

const RESUME: typeof STOP = {
	enabled: true,
	question: 'Resume the agent?',
	effect: 'It takes prompts and sends requests again. The conversations that the stop ended stay ended.',
	decline: 'Not now',
	accept: { words: 'Resume now', style: 'primary' },
	pending: 'Resuming…',
	done: 'has resumed',
	doubt: 'may still be stopped',
	failed: 'The resume was not confirmed',
};

function conditionOf({ enabled, stopped, runs, waitingApprovals }: AgentStatus): Child {
	if (enabled)
		return h('p', {}, `The agent is on, with ${count(runs, 'run')} and ${count(waitingApprovals, 'approval')} open.`);
	if (!stopped) return notice('bad', 'The agent is turned off in its settings', detail('Setting:', 'agent.enabled'));
	const cause = [
		outside(stopped.user),
		' stopped it from ',
		outside(stopped.node),
		' on ',
		clockTime(stopped.time),
		'.',
	];
	return notice('bad', 'The agent is stopped', [cause, ' It takes no prompt and sends nothing.']);
}

function statusOf(status: AgentStatus): Child {
	const { node, calls, since } = status;
	const waived = calls.waived > 0 && `, ${number(calls.waived)} waived`;
	const figures = `${number(calls.allowed)} allowed, ${number(calls.refused)} refused`;
	return [
		conditionOf(status),
		hint('Calls on ', outside(node), ' since ', clockTime(since), ': ', figures, waived, '.'),
	];
}

function answersOf(order: typeof STOP, here: string, { enabled, replicated = [], warning }: Reply): Child {
	const own: NodeAnswer = {
		node: here,
		...(enabled !== order.enabled && { error: 'its settings turn the agent off' }),
	};
	const answers = [own, ...replicated].map(({ node, error }) =>
		error
			? notice('bad', [outside(node), ` ${order.doubt}`], outside(sentence(error)))
			: notice('good', undefined, [outside(node), ` ${order.done}.`])
	);
	return [answers, warning && notice('warn', 'A restart could undo this', outside(sentence(warning)))];
}

/** Both buttons are always there: the stop waits for no status, and another node may be in the other state. */
export function stopCard(context: Context): View {
	const [status, trouble] = [h('div', { class: 'stack' }), h('div', {}, loading())];
	const outcome = h('div', { class: 'stack', role: 'status' });
	let refresh = (): void => {};
	let latest = 0;

	/** An order is sent even while an earlier one hangs. Only the latest is reported. */
	async function give(order: typeof STOP): Promise<void> {
		const everywhere = checkbox('On every node of the cluster');
		everywhere.input.checked = true;
		if (!(await confirm(order.question, [h('p', {}, order.effect), everywhere.element], order.decline, order.accept)))
			return;
		const serial = ++latest;
		fill(outcome, h('p', { class: 'working' }, order.pending));
		const report = await context
			.api<Reply>('set_agent_config', { enabled: order.enabled, replicated: everywhere.input.checked })
			.then(
				(reply) => answersOf(order, context.access.node, reply),
				(error) => failure(order.failed, error, 'It is safe to try again.')
			);
		if (serial === latest) fill(outcome, report);
		refresh();
		context.refresh();
	}

	const buttons = [button('Stop the agent…', 'danger', () => give(STOP)), button('Resume…', '', () => give(RESUME))];
	return {
		element: card('The stop', h('div', { class: 'buttons start' }, buttons), status, trouble, outcome),
		follow(signal) {
			async function round(): Promise<void> {
				const reply = await context.api<AgentStatus>('get_agent_status', {}, signal);
				refill(status, reply, () => statusOf(reply));
			}
			refresh = poll({ signal, round, trouble, failed: 'The status cannot be read' });
		},
	};
}
