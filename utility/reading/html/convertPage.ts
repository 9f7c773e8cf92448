import { createRequire } from 'node:module';
import type { Taker } from '../../turns.ts';
import { ConversionPool } from '../conversionPool.ts';
import type { ConversionJob, Converted } from '../types.ts';
import { startThread } from './conversionThread.ts';
import { convertHtml } from './convertHtml.ts';

/** The costliest pages of this length hold the event loop for a few milliseconds. */
export const MAX_INLINE_LENGTH = 4096;
const HEAP_MEGABYTES = 768;

const pool = new ConversionPool<ConversionJob, Converted>({
	name: 'HTML',
	// Always the compiled file, because a worker starts without the host's TypeScript loader.
	start: (events) => startThread(createRequire(import.meta.url).resolve('#conversionWorker'), HEAP_MEGABYTES, events),
	maxWorkers: 2,
	maxWaiting: 4096,
	idleMs: 5000,
});

/** Converts without stalling the event loop. Rejects with `signal.reason` on abort. */
export async function convertPage(job: ConversionJob, signal: AbortSignal, taker?: Taker): Promise<Converted> {
	signal.throwIfAborted();
	return job.html.length <= MAX_INLINE_LENGTH ? convertHtml(job) : pool.convert(job, signal, taker);
}
