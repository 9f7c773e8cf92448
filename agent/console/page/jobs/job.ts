import type { JobReply } from '../../../jobs/replies.ts';
import type { Context, View } from '../screen.ts';
import { act, button, checkbox, confirm, field, textInput } from '../ui/controls.ts';
import { code, h, outside, prose, refill, type Child } from '../ui/dom.ts';
import { relativeTime, sentence } from '../ui/format.ts';
import { meta, notice } from '../ui/widgets.ts';
import { costOf, countsOf, isActive, jobBadge, runNotice } from './progress.ts';
import { jobRows } from './rows.ts';

const DRY_RUN_ROWS = 5;

function factsOf(job: JobReply): Child {
	const { table, user, schedule, nextRunAt, usage } = job;
	return meta(
		jobBadge(job),
		table && ['Fills ', code(table), user && [' as ', outside(user)]],
		schedule && ['Schedule ', code(schedule)],
		nextRunAt !== undefined && ['Next ', relativeTime(nextRunAt, 'future')],
		`${costOf(usage)} in all`
	);
}

function runsOf({ problem, run, otherRuns = [] }: JobReply): Child {
	if (problem) return notice('bad', 'This job cannot run', prose(sentence(problem)));
	return [run && runNotice(run), otherRuns.map((other) => runNotice(other.run, other.node))];
}

/** Gives the fields of `run_agent_job`, unless the user declines. */
async function askFor(dryRun: boolean, { table = '', failed }: JobReply): Promise<object | undefined> {
	const limit = textInput({
		type: 'number',
		min: '1',
		placeholder: 'The job’s own cap',
		value: dryRun && String(DRY_RUN_ROWS),
	});
	const retry = checkbox('Try the failed rows again now');
	const effect = dryRun
		? 'The model is asked, and that is paid for, but nothing is written. The answers are listed under Results.'
		: ['The model is asked about each row that is due, and its answers are written to ', code(table), '.'];
	const body = [h('p', {}, effect), field('The most rows to take', limit), failed > 0 && retry.element];
	const title = dryRun ? 'Start a dry run?' : 'Run the job?';
	if (!(await confirm(title, body, 'Not now', { words: 'Start', style: 'primary' }))) return undefined;
	// What is no number must not pass for no limit.
	const most = limit.value === '' && !limit.validity.badInput ? undefined : limit.valueAsNumber || 0;
	return { dryRun, limit: most, retryFailed: retry.input.checked };
}

/** One job. The screen reads it, since counting a table's rows is long work that the list needs too. */
export function jobView(name: string, context: Context, changed: () => void): View & { show(job: JobReply): void } {
	const [facts, counts, runs] = [h('div'), h('div', { class: 'stack close' }), h('div', { class: 'stack close' })];
	const outcome = h('div');
	const rows = jobRows(name, context);
	let latest: JobReply | undefined;

	const send = (operation: string, fields?: object) =>
		context.api(operation, { job: name, ...fields }).finally(changed);

	function startButton(label: string, dryRun: boolean): HTMLElement {
		return button(label, dryRun ? '' : 'primary', async (pressed) => {
			const fields = latest && (await askFor(dryRun, latest));
			const action = { pressed, pending: 'Starting…', outcome, failed: 'The start was not confirmed' };
			if (fields) await act(action, () => send('run_agent_job', fields));
		});
	}

	const cancel = button('Cancel the run', 'danger', (pressed) =>
		act({ pressed, pending: 'Cancelling…', outcome, failed: 'The cancel was not confirmed' }, () =>
			send('cancel_agent_job')
		)
	);
	// Each keeps its place and is only disabled, so that none comes to stand where another was.
	const starting = h('fieldset', { class: 'buttons' }, startButton('Run…', false), startButton('Dry run…', true));
	const cancelling = h('fieldset', {}, cancel);
	const buttons = h('div', { class: 'buttons start' }, starting, cancelling);
	const title = h('h2', { tabindex: '-1' }, outside(name));

	function show(job: JobReply): void {
		const finished = ({ run }: JobReply): string => `${run?.id} ${run?.done} ${run?.failed}`;
		if (latest && !job.problem && finished(latest) !== finished(job)) rows.changed();
		latest = job;
		refill(facts, job, () => factsOf(job));
		refill(counts, job, () => !job.problem && countsOf(job));
		refill(runs, job, () => runsOf(job));
		[starting.disabled, cancelling.disabled] = [isActive(job), !isActive(job)];
		buttons.hidden = rows.element.hidden = job.problem !== undefined;
	}

	const overview = h('article', { class: 'card' }, title, facts, buttons, outcome, counts, runs);
	return {
		element: h('div', { class: 'stack' }, overview, rows.element),
		follow(signal) {
			if (!latest?.problem) rows.follow(signal);
		},
		show,
	};
}
