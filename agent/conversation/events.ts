import type { Approval } from '../tools/approval.ts';
import type { RunErrorCode, SessionStatus } from './rows.ts';

/** The conversation that an event is about. `user` sent its latest prompt. */
export interface EventSource {
	id: string;
	user: string;
}

/** Each is emitted once its change is stored. Side conversations emit none. */
export interface RunEvents {
	'approval.waiting': [source: EventSource, approval: Approval];
	/** However it ended: by an answer, by expiry, by a cancel or by the stop. */
	'approval.resolved': [source: EventSource, approval: Approval];
	/** A run that waits for an approval has not ended. Only one without an `errorCode` has succeeded. */
	'run.ended': [source: EventSource, status: SessionStatus, errorCode?: RunErrorCode];
}
