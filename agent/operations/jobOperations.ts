import { DEFINITIONS } from '../../utility/config/schema.ts';
import type { Host, Operations } from '../host.ts';
import type { Jobs } from '../jobs/jobs.ts';
import {
	JOB_ROW_STATUSES,
	type JobList,
	type JobProgress,
	type JobRow,
	type JobRowPage,
	type JobRunReply,
} from '../jobs/replies.ts';
import { listRows } from '../jobs/scans.ts';
import {
	BOOLEAN,
	callerOf,
	choice,
	CURSOR,
	DEFAULT_LIMIT,
	fields,
	LIMIT,
	NAME,
	optional,
	text,
	whole,
} from './fields.ts';
import { Page } from './page.ts';

const jobFields = fields({ job: NAME });
const getFields = fields({ job: NAME, counts: optional(BOOLEAN) });
const runFields = fields({
	job: NAME,
	limit: optional(whole(1, DEFINITIONS.job.properties.maxRunRows.maximum)),
	dryRun: optional(BOOLEAN),
	retryFailed: optional(BOOLEAN),
});
const rowFields = fields({
	job: NAME,
	status: optional(choice(JOB_ROW_STATUSES)),
	limit: optional(LIMIT),
	cursor: optional({ ...text(200), expected: CURSOR.expected }),
});

export function jobOperations({ log }: Pick<Host, 'log'>, jobs: Jobs) {
	return {
		async run_agent_job(body): Promise<JobRunReply> {
			const { job, ...options } = runFields(body);
			const run = await jobs.working(job).start(callerOf(body), options);
			log.notify(`${callerOf(body)} started a ${run.dryRun ? 'dry run' : 'run'} of the job ${job}`);
			return { job, run };
		},

		async cancel_agent_job(body): Promise<JobRunReply> {
			const { job } = jobFields(body);
			const run = await jobs.working(job).cancel();
			log.notify(`${callerOf(body)} cancelled the run of the job ${job}`);
			return { job, run };
		},

		async get_agent_job(body): Promise<JobProgress> {
			const { job, counts = true } = getFields(body);
			return counts ? jobs.describe(job) : jobs.working(job).progress();
		},

		async list_agent_jobs(): Promise<JobList> {
			return { jobs: await Promise.all(jobs.names.map((name) => jobs.describe(name))) };
		},

		async list_agent_job_rows(body): Promise<JobRowPage> {
			const { job, limit = DEFAULT_LIMIT, ...query } = rowFields(body);
			const page = new Page<JobRow>(limit);
			for await (const [row, next] of listRows(jobs.working(job).work, query)) {
				if (!page.add(row)) return { rows: page.rows, next };
			}
			return { rows: page.rows };
		},
	} satisfies Operations;
}
