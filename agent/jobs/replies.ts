import type { Source } from '../tasks/types.ts';
import type { Usage } from '../usage/types.ts';

/** A run that is `paused` goes on by itself. One that is `capped` has ended, and has left rows that are due. */
export type JobRunStatus = 'running' | 'paused' | 'completed' | 'capped' | 'cancelled';

export interface JobRun {
	id: string;
	status: JobRunStatus;
	/** Why it is paused, or which cap it met. */
	reason?: string;
	cap?: 'rows' | 'tokens';
	/** Absent when the schedule started it. */
	startedBy?: string;
	dryRun: boolean;
	retryFailed: boolean;
	/** The most rows that it takes. */
	limit: number;
	/** The rows that it takes. Absent until it has scanned the table. */
	total?: number;
	done: number;
	failed: number;
	usage: Usage;
	/** For the tasks whose tokens the model's server did not count. It is not in `usage`, and counts toward the cap. */
	estimatedTokens?: number;
	startedAt: number;
	endedAt?: number;
}

/** Of the rows that match `where`, over all runs and nodes. */
export interface JobCounts {
	done: number;
	failed: number;
	/** Due, and not among the failed. */
	pending: number;
	/** Every output holds a value that the job did not write. */
	skipped: number;
}

/** Of `get_agent_job`. */
export interface JobReply extends JobCounts {
	job: string;
	/** Why the job cannot run: its settings, its table or its user's rights. The counts are then 0. */
	problem?: string;
	/** These two are absent where the settings are malformed. */
	table?: string;
	user?: string;
	schedule?: string;
	nextRunAt?: number;
	nodes?: string[];
	/** On this node. It is false while the run is paused. */
	running: boolean;
	/** Over all runs and nodes, dry runs included. */
	usage: Usage;
	/** This node's current run, or else its last. A scheduled run that found nothing to do is not kept. */
	run?: JobRun;
	/** The same of each other node, as far as it has reached this one. */
	otherRuns?: { node: string; run: JobRun }[];
}

/** Of `get_agent_job` with `counts: false`, which does not read the table. */
export type JobProgress = Omit<JobReply, keyof JobCounts>;

/** Of `list_agent_jobs`. */
export interface JobList {
	jobs: JobReply[];
}

/** Of `run_agent_job` and `cancel_agent_job`. */
export interface JobRunReply {
	job: string;
	run: JobRun;
}

export const JOB_ROW_STATUSES = ['done', 'failed', 'dry_run'] as const;
export type JobRowStatus = (typeof JOB_ROW_STATUSES)[number];

/** What became of one row. It has `value` and `sources`, or `error`. */
export interface JobRow {
	/** The row's primary key. */
	key: unknown;
	status: JobRowStatus;
	/** The task's answer, by output attribute. */
	value?: Record<string, unknown>;
	sources?: Source[];
	/** The outputs that were left alone, since they held someone else's value. */
	kept?: string[];
	/** `code` is a task's, or `invalid_url` or `write_failed`. */
	error?: { code: string; message: string };
	/** For a failed row: its failures in a row, and when it is due again. */
	tries?: number;
	retryAt?: number;
	/** The task's conversation, where one began. */
	session_id?: string;
	updatedAt: number;
}

/** Of `list_agent_job_rows`. */
export interface JobRowPage {
	rows: JobRow[];
	/** The `cursor` of the following page, while there is one. */
	next?: string;
}
