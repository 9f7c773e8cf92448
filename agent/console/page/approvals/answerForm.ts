import type { WaitingApproval } from '../../../operations/replies.ts';
import type { Approval } from '../../../types.ts';
import type { Api } from '../api.ts';
import { code, h } from '../ui/dom.ts';
import { number } from '../ui/format.ts';
import { action, button, checkbox, field } from '../ui/widgets.ts';

/** A click that comes this soon after an approval appears was meant for whatever stood there before. */
const ARM_AFTER_MS = 1000;
const MAX_NOTE_LENGTH = 2000;

/**
 * It is no form element, so that Enter in the note answers nothing.
 * @param outcome Gets a failure, which must stay in view when the form has gone.
 */
export function answerForm(
	approval: WaitingApproval,
	api: Api,
	outcome: HTMLElement,
	onAnswer: (answered: Approval) => void
): HTMLElement {
	const { session_id, approval_id, host, queued } = approval;
	const note = h('textarea', { rows: '1', name: 'note', maxlength: String(MAX_NOTE_LENGTH) });
	const trust = host
		? checkbox('Also trust ', code(host), ': this conversation may then send it anything, without asking')
		: undefined;

	function answer(approved: boolean, all?: true): void {
		const trust_host = (approved && trust?.input.checked) || undefined;
		const fields = { session_id, approval_id, approved, all, trust_host, note: note.value.trim() || undefined };
		action(outcome, 'Your answer was not confirmed', () =>
			api<Approval>('approve_agent_action', fields).then(onAnswer)
		);
	}

	const [several, total] = [queued.length > 0, number(queued.length + 1)];
	const controls = h(
		'fieldset',
		{ disabled: true, 'aria-label': 'Your answer' },
		trust?.element,
		field(['Note ', h('small', {}, 'optional; the model reads it if you deny')], note),
		h(
			'div',
			{ class: 'buttons' },
			button(several ? 'Deny the first' : 'Deny', 'danger', () => answer(false)),
			several && button(`Deny all ${total}`, 'danger', () => answer(false, true)),
			button(several ? 'Approve the first' : 'Approve', 'primary', () => answer(true)),
			several && button(`Approve all ${total}`, 'primary', () => answer(true, true))
		)
	);
	setTimeout(() => (controls.disabled = false), ARM_AFTER_MS);
	return controls;
}
