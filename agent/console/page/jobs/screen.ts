import type { JobList, JobReply } from '../../../jobs/replies.ts';
import { poll, POLL_MS } from '../poll.ts';
import { recentViews, type Context, type Screen } from '../screen.ts';
import { code, fill, h, outside, type Child } from '../ui/dom.ts';
import { Split } from '../ui/split.ts';
import { empty, loading, meta, titleBar } from '../ui/widgets.ts';
import { jobView } from './job.ts';
import { isActive, jobBadge, progressBar } from './progress.ts';

const IDLE_POLL_MS = 10_000;
/** Each read scans the jobs' tables, so the pause after one is this many times as long as it took. */
const REST = 10;

function rowOf(job: JobReply): Child {
	return [h('b', {}, outside(job.job)), progressBar(job), meta(jobBadge(job), job.table && code(job.table))];
}

export function jobsScreen(context: Context): Screen {
	const [none, trouble] = [h('div'), h('div', {}, loading())];
	const split = new Split('jobs', 'All jobs', titleBar('Jobs'), [none, trouble]);
	const viewOf = recentViews((name) => jobView(name, context, () => refresh()));
	const advice = [
		'A job fills in a table’s rows, with nobody watching. Add one under ',
		code('agent.jobs'),
		', and restart Harper.',
	];
	let jobs: JobReply[] | undefined;
	let refresh = (): void => {};

	function open(id: string | undefined, signal: AbortSignal): void {
		const job = id === undefined ? jobs?.[0] : jobs?.find((each) => each.job === id);
		if (!job)
			return split.open(id, jobs ? empty('jobs', 'There is no such job', 'Choose one from the list.') : loading());
		const view = viewOf(job.job);
		view.show(job);
		split.open(id, view.element, job.job);
		view.follow(signal);
	}

	return {
		element: split.element,
		show({ id }, signal) {
			async function round(): Promise<number> {
				const [began, known] = [Date.now(), jobs];
				({ jobs } = await context.api<JobList>('list_agent_jobs', {}, signal));
				for (const job of jobs) {
					split.put(job.job, job, () => rowOf(job));
					if (job.job === (id ?? jobs[0]?.job)) viewOf(job.job).show(job);
				}
				if (!known) open(id, signal);
				split.element.classList.toggle('bare', jobs.length === 0);
				fill(none, jobs.length === 0 && empty('jobs', 'There are no jobs', advice));
				return Math.max(jobs.some(isActive) ? POLL_MS : IDLE_POLL_MS, REST * (Date.now() - began));
			}
			open(id, signal);
			refresh = poll({ signal, round, trouble, failed: 'The jobs cannot be listed' });
		},
	};
}
