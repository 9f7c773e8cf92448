import { messageOf } from '../../utility/values.ts';
import { ModelError } from '../model/modelError.ts';
import type { RunErrorCode, SessionRow } from './rows.ts';
import { DISABLED } from './liveAgent.ts';

export interface Ending extends Pick<SessionRow, 'status' | 'lastError' | 'errorCode'> {
	/** For Harper's log, in place of a `lastError` that may quote the model's server, and so what was sent to it. */
	summary?: string;
}

/** The reason with which a run is aborted once its user may no longer prompt. */
export class NotAuthorized extends Error {}

export function failure(errorCode: RunErrorCode, lastError: string, summary?: string): Ending {
	return { status: 'error', errorCode, lastError, summary };
}

export const CANCELLED = { status: 'aborted', errorCode: 'cancelled', lastError: 'cancelled by an operator' } as const;
export const STOPPED = { status: 'aborted', errorCode: 'stopped', lastError: DISABLED } as const;
export const INTERRUPTED = failure('interrupted', 'the run was interrupted; send a prompt to go on');

/** The ending of a run that threw. */
export function endingAfter({ aborted, reason }: AbortSignal, error: unknown): Ending {
	if (aborted) {
		if (reason === DISABLED) return STOPPED;
		const errorCode = reason instanceof NotAuthorized ? 'not_authorized' : 'cancelled';
		return { status: 'aborted', errorCode, lastError: messageOf(reason) };
	}
	if (error instanceof ModelError) return failure(error.code, error.message, error.summary);
	return failure('internal_error', messageOf(error));
}
