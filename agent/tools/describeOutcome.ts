// How an approval ended. The console runs this file, so it uses nothing of Node's.
import type { Approval } from './approval.ts';

/** A cancel, the stop and a restart all end one as `cancelled`. */
export type ApprovalEnding = 'approved' | 'denied' | 'expired' | 'cancelled';

/** What became of one call. It says nothing of the result, not even a status, since an approver may read none. */
export type Delivery = 'pending' | 'done' | 'failed' | 'not_sent' | 'unknown' | 'asked_again';

export interface ApprovalOutcome {
	ending: ApprovalEnding;
	by?: string;
	at?: number;
	/** Of the approval's own call, and then of each in `queued`. */
	deliveries: Delivery[];
	/** The id of the approval that the conversation waits for now. */
	next?: string;
}

const ENDINGS: Record<ApprovalEnding, string> = {
	approved: 'Approved',
	denied: 'Denied',
	expired: 'Expired, since nobody answered in time',
	cancelled: 'Cancelled',
};

const DELIVERIES: Record<Delivery, [request: string, tool: string]> = {
	pending: ['It has not finished yet.', 'It has not finished yet.'],
	done: ['It was sent, and the server answered.', 'It ran.'],
	failed: ['It was sent and got no answer, so it may have taken effect.', 'It ran, and ended with an error.'],
	not_sent: ['It was not sent.', 'It did not run.'],
	unknown: ['It may have been sent.', 'It may have run.'],
	asked_again: ['It was left to a later approval.', 'It was left to a later approval.'],
};

/** For an approval that is resolved. */
export function endingOf({ approved, expired, cancelled }: Approval): ApprovalEnding {
	return approved ? 'approved' : expired ? 'expired' : cancelled ? 'cancelled' : 'denied';
}

/** Such as `Denied by lee`. */
export function describeEnding({ ending, by }: Pick<ApprovalOutcome, 'ending' | 'by'>): string {
	return ENDINGS[ending] + (by === undefined || ending === 'expired' ? '' : ` by ${by}`);
}

export function describeDelivery(delivery: Delivery, { request }: Pick<Approval, 'request'>): string {
	return DELIVERIES[delivery][request ? 0 : 1];
}
