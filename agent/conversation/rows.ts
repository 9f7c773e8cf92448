// A conversation as it is stored and shown.
import type { Spent } from '../../utility/gate/guard/step.ts';
import type { ModelMessage } from '../model/message.ts';
import type { ModelErrorCode } from '../model/modelError.ts';
import type { Approval } from '../tools/approval.ts';
import type { ResultLabel } from '../tools/tool.ts';

export type SessionStatus = 'idle' | 'running' | 'awaiting_approval' | 'completed' | 'aborted' | 'error';

/** Why a run gave no whole answer. With `max_turns`, its status is `completed`. */
export type RunErrorCode =
	| ModelErrorCode
	| 'max_turns'
	/** These three are a task's. */
	| 'fetch_failed'
	| 'invalid_answer'
	| 'no_answer'
	| 'max_session_tokens'
	| 'max_user_tokens_per_day'
	| 'max_cost_usd'
	/** `maxCostUsd` is set, and the model has no `pricing`. */
	| 'cost_unknown'
	| 'cancelled'
	| 'stopped'
	/** Its user may no longer prompt. */
	| 'not_authorized'
	/** The process ended while it ran. */
	| 'interrupted'
	| 'internal_error';

/** What a run waits for. Times are in epoch milliseconds. */
export type WaitingFor = { since: number } & (
	| { kind: 'slot' }
	/** `fallback` is the entry that is asked, once the chosen one has failed. */
	| { kind: 'model'; fallback?: string }
	| { kind: 'tool'; name: string }
	/** The model is asked again at `until`. `status` is the HTTP status with which it refused. */
	| { kind: 'rate_limit' | 'retry'; until: number; status?: number }
);

/** The data guard's label is on prompts and tool messages. A tool message without one counts as confidential. */
export interface Message extends ModelMessage, Partial<ResultLabel>, Spent {
	/** On the result of a call that an approver let go. */
	approved?: true;
	/** On the result of the call that was under way when its run was cut off. */
	mayHaveRun?: true;
	createdAt: number;
	/** On a prompt: how the run before it ended, unless that went well. */
	previousEnding?: Pick<SessionRow, 'status' | 'errorCode'> & { lastError: string; endedAt: number };
	/** On a prompt whose words are ours, for `agent_prompt { retry: true }`. */
	retry?: true;
	idempotencyKey?: string;
}

export interface SessionRow {
	session_id: string;
	user: string;
	status: SessionStatus;
	messages: Message[];
	pendingApprovals: Approval[];
	model: string;
	createdAt: number;
	updatedAt: number;
	lastError?: string;
	/** Beside `lastError`, except in rows of 0.3.0 and before. */
	errorCode?: RunErrorCode;
	/** For a task, the job that it works for. */
	job?: string;
	/** For a side conversation, the one whose `browse` call started it. */
	parent?: string;
}
