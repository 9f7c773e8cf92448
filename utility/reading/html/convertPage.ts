import { createRequire } from 'node:module';
import type { ConversionJob, Converted } from '../types.ts';
import { ConversionPool } from './conversionPool.ts';
import { convertHtml } from './convertHtml.ts';

/** The costliest pages of this length hold the event loop for a few milliseconds. */
export const MAX_INLINE_LENGTH = 4096;

let pool: ConversionPool | undefined;

/** Converts without stalling the event loop. Rejects with `signal.reason` on abort. */
export async function convertPage(job: ConversionJob, signal: AbortSignal): Promise<Converted> {
	signal.throwIfAborted();
	const { length } = typeof job.html === 'string' ? job.html : job.html.bytes;
	if (length <= MAX_INLINE_LENGTH) return convertHtml(job);
	pool ??= new ConversionPool({
		// Always the compiled file, because a worker starts without the host's TypeScript loader.
		workerFile: createRequire(import.meta.url).resolve('#conversionWorker'),
		maxWorkers: 2,
		maxWaiting: 256,
		heapMegabytes: 768,
		idleMs: 5000,
	});
	return pool.convert(job, signal);
}
