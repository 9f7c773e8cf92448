import { codeOf } from '../../../../utility/values.ts';
import type { LateAnswer, WaitingApproval } from '../../../operations/replies.ts';
import { freedByTrust, mayAskAgain } from '../../../tools/describeHold.ts';
import { endingOf, type ApprovalOutcome } from '../../../tools/describeOutcome.ts';
import type { Approval } from '../../../tools/approval.ts';
import { ApiError, hasStatus } from '../api.ts';
import type { Context } from '../screen.ts';
import { act, button, checkbox, field } from '../ui/controls.ts';
import { code, h, outside, type Child } from '../ui/dom.ts';
import { count, number } from '../ui/format.ts';
import { failure, hint, notice } from '../ui/widgets.ts';

const MAX_NOTE_LENGTH = 2000;

export interface AnswerEvents {
	sending(approved: boolean): void;
	ended(outcome: ApprovalOutcome): void;
}

function trustWords(approval: WaitingApproval, host: string): Child {
	const freed = freedByTrust(approval);
	const methods = [...new Set(freed.map(({ request }) => request?.method))].join(', ');
	const warning = [
		`Ticking this also sends ${count(freed.length, 'queued request')} (`,
		outside(methods),
		') at once.',
	];
	return [
		['Also trust ', code(host), ': this conversation may then send it anything, without asking. '],
		freed.length > 0 && h('strong', { class: 'caution' }, warning),
	];
}

/** What became of the calls is not known yet. */
function outcomeSoFar(answered: Approval): ApprovalOutcome {
	return { ending: endingOf(answered), by: answered.resolvedBy, at: answered.resolvedAt, deliveries: [] };
}

/** An approval that had ended says how, and that may have been by this user's own earlier try. */
function lateOutcome(error: unknown): ApprovalOutcome {
	if (error instanceof ApiError && codeOf(error.reply) === 'already_resolved')
		return (error.reply as LateAnswer).outcome;
	throw error;
}

function failed(error: unknown): Child {
	if (!hasStatus(error, 0)) return failure('Your answer was not taken', error);
	const advice = 'It may have arrived, and this page will say so once it knows. Answering again is safe.';
	return h('div', { role: 'alert' }, notice('warn', 'Your answer was not confirmed', advice));
}

/** It is no form element, so that Enter in the note answers nothing. */
export function answerForm(approval: WaitingApproval, { api, access }: Context, on: AnswerEvents): HTMLElement {
	const { session_id, approval_id, host, queued, user } = approval;
	const note = h('textarea', { rows: '1', name: 'note', maxlength: String(MAX_NOTE_LENGTH) });
	const trust = host ? checkbox(trustWords(approval, host)) : undefined;
	const outcome = h('div');

	async function send(approved: boolean, all: true | undefined): Promise<void> {
		const trust_host = (approved && trust?.input.checked) || undefined;
		const fields = { session_id, approval_id, approved, all, trust_host, note: note.value.trim() || undefined };
		on.sending(approved);
		on.ended(await api<Approval>('approve_agent_action', fields).then(outcomeSoFar, lateOutcome));
	}

	function choice(label: string, approved: boolean, all?: true): HTMLElement {
		const pending = approved ? 'Approving…' : 'Denying…';
		return button(label, approved ? 'primary' : 'danger', (pressed) =>
			act({ pressed, pending, locks: controls, outcome, failed }, () => send(approved, all))
		);
	}

	const [several, total] = [queued.length > 0, number(queued.length + 1)];
	const doubtful = mayAskAgain(approval).length;
	const steers = access.may.administer || access.user === user;
	const reader = steers ? 'the model reads it if you deny' : ['for ', outside(user), ', and not for the model'];
	const controls = h(
		'fieldset',
		{ 'aria-label': 'Your answer' },
		trust?.element,
		field(['Note ', h('small', {}, 'optional; ', reader)], note),
		doubtful > 0 &&
			hint(`Other calls come between these. If one reads confidential data, ${number(doubtful)} will ask again.`),
		h(
			'div',
			{ class: 'buttons' },
			choice(several ? 'Deny the first' : 'Deny', false),
			several && choice(`Deny all ${total}`, false, true),
			choice(several ? 'Approve the first' : 'Approve', true),
			several && choice(`Approve all ${total}`, true, true)
		),
		outcome
	);
	return controls;
}
