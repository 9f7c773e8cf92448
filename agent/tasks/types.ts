// What an application needs to know of tasks.
import type { Usage } from '../usage/types.ts';

/** What `agent_task` and `harperAgent.task` take. */
export interface TaskRequest {
	instructions: string;
	/** A JSON Schema for the answer. */
	schema: Record<string, unknown>;
	/** Confidential data for the model. No site can learn it. */
	input?: unknown;
	/** Data for the model that any site which the task visits may learn. */
	publicInput?: unknown;
	/** The page to start from. Without it, the task cannot fetch. */
	url?: string;
	/** An entry of the config's models. */
	model?: string;
	timeoutMs?: number;
}

/** Where the value of a field was found. The quote was in a response that the task got from that URL. */
export interface Source {
	field: string;
	url: string;
	quote: string;
}

export interface TaskResult<Value = unknown> {
	value: Value;
	sources: Source[];
	usage: Usage;
	session_id: string;
}

export type TaskErrorCode =
	/** The request or its schema is malformed, or over a limit. */
	| 'invalid_task'
	/** The page at `url` could not be fetched, and no model was called. */
	| 'fetch_failed'
	/** The model's answers did not fit the schema, or their sources were not found. */
	| 'invalid_answer'
	/** The model used up its turns without an answer. */
	| 'no_answer'
	| 'timeout'
	/** The model's server is down, busy or misconfigured, so any other task would fail too. */
	| 'model_unavailable'
	/** The model's server refused this task, or gave a reply that cannot be used. */
	| 'model_error'
	| 'budget_exceeded'
	/** The user has too many tasks waiting. */
	| 'too_many_tasks'
	/** The agent was stopped, or the caller gave up. */
	| 'stopped';

export interface HarperAgent {
	/** Rejects with an `Error` that has a `code`, a `statusCode` and, once the task has begun, `usage` and `session_id`. */
	task<Value = unknown>(request: TaskRequest): Promise<TaskResult<Value>>;
}

declare global {
	/** Set by the plugin, for the resources.js of Harper's applications. */
	var harperAgent: HarperAgent;
}
