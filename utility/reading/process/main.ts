// The process that reads PDFs and Office files, and runs `select`. A thread works, so that this one stays free to
// watch memory and the parent.
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { codeOf } from '../../values.ts';
import { JOBS, type Answer, type Job } from './jobs.ts';
import { MAX_PROCESS_MEGABYTES } from './limits.ts';

const WATCH_MS = 5;

function shareOfLimit(): number {
	return process.memoryUsage.rss() / (MAX_PROCESS_MEGABYTES * 1e6);
}

/** `process.exit` would wait for the thread. */
function die(): void {
	process.kill(process.pid, 'SIGKILL');
}

function supervise(): void {
	// Below the limit, so that garbage is collected before it counts against a job.
	const resourceLimits = { maxOldGenerationSizeMb: MAX_PROCESS_MEGABYTES / 2, maxYoungGenerationSizeMb: 16 };
	const parser = new Worker(new URL(import.meta.url), { resourceLimits });
	let watch: NodeJS.Timeout | undefined;

	function answer(outcome: unknown, broken: boolean): void {
		clearInterval(watch);
		const message: Answer = { outcome, spent: broken || shareOfLimit() > 0.5 };
		process.send?.(message, () => broken && die());
	}

	process.on('disconnect', die);
	process.on('message', (job: Job) => {
		watch = setInterval(() => shareOfLimit() > 1 && answer({ fault: 'memory' }, true), WATCH_MS);
		parser.postMessage(job);
	});
	parser.on('message', (outcome: unknown) => answer(outcome, false));
	parser.on('error', (error) => {
		if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
		answer({ fault: 'memory' }, true);
	});
}

function work(): void {
	// pdf.js leaves promises of its own rejected when a file is damaged, and reports the damage as well.
	process.on('unhandledRejection', () => {});
	parentPort?.on('message', ({ name, input }: Job) => {
		JOBS[name](input as never).then((outcome) => parentPort?.postMessage(outcome), die);
	});
}

if (isMainThread) supervise();
else work();
