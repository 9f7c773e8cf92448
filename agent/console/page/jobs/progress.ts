import type { JobReply, JobRun, JobRunStatus } from '../../../jobs/replies.ts';
import { tokensIn } from '../../../usage/totals.ts';
import type { Usage } from '../../../usage/types.ts';
import { h, outside, prose, type Child } from '../ui/dom.ts';
import { count, dollars, number, relativeTime, sentence } from '../ui/format.ts';
import { badge, bar, legend, meta, notice, tiles, type Tone } from '../ui/widgets.ts';

const RUNS: Record<JobRunStatus, [Tone, string]> = {
	running: ['busy', 'is under way'],
	paused: ['warn', 'is paused, and will go on by itself'],
	completed: ['good', 'has finished'],
	capped: ['warn', 'met its cap, and left rows to do'],
	cancelled: ['plain', 'was cancelled'],
};

export function isActive({ run }: JobReply): boolean {
	return run?.status === 'running' || run?.status === 'paused';
}

export function jobBadge({ problem, run, failed, pending }: JobReply): HTMLElement {
	if (problem) return badge('bad', 'Off');
	if (run?.status === 'running') return badge('busy', 'Running');
	if (run?.status === 'paused') return badge('warn', 'Paused');
	if (failed > 0) return badge('warn', `${number(failed)} failed`);
	return pending > 0 ? badge('plain', `${number(pending)} to do`) : badge('good', 'Up to date');
}

export function progressBar({ done, failed, skipped, pending }: JobReply): HTMLElement {
	return h('span', { class: 'track' }, bar({ done, skipped, failed }, done + failed + skipped + pending));
}

export function countsOf(job: JobReply): Child {
	return [
		progressBar(job),
		tiles([
			[legend('done', 'Done'), number(job.done)],
			[legend('skipped', 'Already filled'), number(job.skipped)],
			[legend('failed', 'Failed'), number(job.failed)],
			[legend('pending', 'To do'), number(job.pending)],
		]),
	];
}

export function costOf(usage: Usage): string {
	return count(tokensIn(usage), 'token') + (usage.costUsd === undefined ? '' : `, ${dollars(usage.costUsd)}`);
}

/** @param node Set for another node's run. */
export function runNotice(run: JobRun, node?: string): HTMLElement {
	const { status, reason, dryRun, startedBy, startedAt, total, done, failed, usage } = run;
	const [tone, words] = RUNS[status];
	const rows = `${number(done + failed)} of ${count(total ?? 0, 'row')}${failed > 0 ? `, of which ${number(failed)} failed` : ''}`;
	return notice(
		tone === 'good' && failed > 0 ? 'warn' : tone,
		[dryRun ? 'A dry run ' : 'A run ', node !== undefined && ['on ', outside(node), ' '], words],
		reason && prose(sentence(reason)),
		meta(total === undefined ? status === 'running' && 'Looking for rows that are due' : rows, costOf(usage), [
			'Started by ',
			startedBy === undefined ? 'the schedule' : outside(startedBy),
			' ',
			relativeTime(startedAt),
		])
	);
}
