import type { SessionReply } from '../../../operations/replies.ts';
import type { Approval } from '../../../tools/approval.ts';
import { headline, reasons } from '../approvals/description.ts';
import { addressOf, type Context } from '../screen.ts';
import { act, armLater, button } from '../ui/controls.ts';
import { fill, h, refill, type Child } from '../ui/dom.ts';
import { elapsedTime } from '../ui/format.ts';
import { notice } from '../ui/widgets.ts';
import { newKey, promptFailure, type Target } from './composer.ts';
import { failureNotice, waitWords } from './status.ts';

export function isBusy({ status }: SessionReply): boolean {
	return status === 'running' || status === 'awaiting_approval';
}

/** An approval is answered on its own screen alone, where all of it is in view. */
function approvalNotice(approval: Approval, { access }: Context): HTMLElement {
	const review =
		access.may.approve && h('a', { class: 'button', href: addressOf('approvals', approval.id) }, 'Review it');
	return notice(
		'warn',
		'Waiting for an approver',
		headline(approval),
		...reasons(approval),
		review && armLater(review)
	);
}

/**
 * What a run waits for or why it failed, with Cancel or Retry.
 * @param target Absent for a task, which takes neither.
 */
export function runState(context: Context, target: Required<Target> | undefined) {
	const [words, outcome] = [h('div', { role: 'status' }), h('div')];
	const session_id = target?.session_id;
	const cancel = button('Cancel the run', 'danger small', (pressed) =>
		act({ pressed, pending: 'Cancelling…', outcome, failed: 'The cancel was not confirmed' }, () =>
			context.api('cancel_agent_run', { session_id })
		)
	);
	cancel.hidden = true;

	function retryButton(): Child {
		if (!target) return undefined;
		const fields = { session_id, retry: true, idempotency_key: newKey() };
		const send = (): Promise<void> => context.api('agent_prompt', fields).then(() => target.sent(target.session_id));
		const retry = button('Retry', '', async (pressed) => {
			if (await target.mayPrompt()) await act({ pressed, pending: 'Retrying…', outcome, failed: promptFailure }, send);
		});
		return armLater(retry);
	}

	function wordsFor(reply: SessionReply): Child {
		const { status, waitingFor, pendingApprovals, lastError } = reply;
		if (status === 'running') {
			return h(
				'p',
				{ class: 'working' },
				h('span', {}, waitWords(waitingFor)),
				waitingFor && elapsedTime(waitingFor.since)
			);
		}
		const approval = status === 'awaiting_approval' && pendingApprovals.find(({ resolved }) => !resolved);
		return approval ? approvalNotice(approval, context) : lastError && failureNotice(reply, retryButton());
	}

	function show(reply: SessionReply): void {
		const { status, waitingFor, pendingApprovals, lastError, messageCount } = reply;
		const open = pendingApprovals.find(({ resolved }) => !resolved)?.id;
		refill(words, [status, waitingFor, open, lastError && [lastError, messageCount]], () => {
			fill(outcome);
			return wordsFor(reply);
		});
		const mayCancel = target !== undefined && isBusy(reply);
		if (mayCancel && cancel.hidden) armLater(cancel);
		cancel.hidden = !mayCancel;
	}

	return { element: h('div', { class: 'run' }, words, cancel, outcome), show };
}
