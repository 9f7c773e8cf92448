import { OperationError } from '../host.ts';
import type { TaskErrorCode, TaskRequest, TaskResult } from './types.ts';
import type { Usage } from '../usage/types.ts';

export interface TaskOptions {
	/** Whose share of runs and budget it takes. */
	user: string;
	/** The job that it works for. */
	job?: string;
	/** True when a row chose the host of `url`. It then gets no credential, and no private address that is not listed. */
	untrustedUrl?: boolean;
	signal?: AbortSignal;
}

/** Waits for a free slot, and then for the answer. It rejects with a `TaskError`. */
export type RunTask = (request: TaskRequest, options: TaskOptions) => Promise<TaskResult>;

const STATUS: Record<TaskErrorCode, number> = {
	invalid_task: 400,
	stopped: 409,
	invalid_answer: 422,
	no_answer: 422,
	budget_exceeded: 429,
	too_many_tasks: 429,
	fetch_failed: 502,
	model_error: 502,
	model_unavailable: 503,
	timeout: 504,
};

export class TaskError extends OperationError {
	readonly code: TaskErrorCode;
	/** These two are set once the task has begun. */
	readonly usage: Usage | undefined;
	readonly session_id: string | undefined;

	constructor(code: TaskErrorCode, message: string, begun?: { usage: Usage; session_id: string }) {
		super(STATUS[code], message, { code, ...begun });
		this.code = code;
		this.usage = begun?.usage;
		this.session_id = begun?.session_id;
	}
}
