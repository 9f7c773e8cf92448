import type { ApprovalReply } from '../../../operations/replies.ts';
import { headlineOf } from '../../../tools/describeHold.ts';
import { describeDelivery, describeEnding, type ApprovalOutcome } from '../../../tools/describeOutcome.ts';
import type { Approval } from '../../../tools/approval.ts';
import { code, h, outside, prose, type Child } from '../ui/dom.ts';
import { relativeTime } from '../ui/format.ts';
import { notice, type Tone } from '../ui/widgets.ts';

type Ending = Pick<ApprovalOutcome, 'ending' | 'by' | 'at'>;

/** An approval whose call then went wrong must not look like success. */
export function toneOf({ ending, deliveries: [own] = [] }: Ending & Partial<ApprovalOutcome>): Tone {
	if (ending !== 'approved') return 'plain';
	return own === 'failed' || own === 'not_sent' || own === 'unknown' ? 'warn' : 'good';
}

export function endingWords(outcome: Ending): Child {
	return outside(describeEnding(outcome));
}

export function endingNotice({ trustHost, note }: Approval, outcome: Ending, ...more: Child[]): HTMLElement {
	return notice(
		toneOf(outcome),
		[endingWords(outcome), outcome.at !== undefined && h('small', {}, ' ', relativeTime(outcome.at))],
		...more,
		trustHost && 'The host is trusted for the rest of the conversation.',
		note && ['Note: ', prose(note)]
	);
}

/** What became of the call, and of each that was queued behind it. */
export function outcomeNotice(approval: ApprovalReply, outcome: ApprovalOutcome): HTMLElement {
	const calls = [approval, ...approval.queued];
	const lines = calls.slice(0, outcome.deliveries.length).map((call, index) => {
		const { action, subject } = headlineOf(call);
		const name = calls.length > 1 && h('small', {}, `${index + 1}. `, outside(action), ' ', code(subject));
		return h('span', { class: 'delivery' }, name, describeDelivery(outcome.deliveries[index]!, call));
	});
	return endingNotice(approval, outcome, ...lines);
}
