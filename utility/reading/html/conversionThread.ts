import { Worker } from 'node:worker_threads';
import type { Converter, ConverterEvents } from '../conversionPool.ts';
import type { ConversionJob, Converted } from '../types.ts';

/** Bytes that have their buffer to themselves are moved rather than copied. */
function movable(html: ConversionJob['html']): ArrayBuffer[] {
	if (typeof html === 'string') return [];
	const { buffer, length } = html.bytes;
	return buffer instanceof ArrayBuffer && buffer.byteLength === length ? [buffer] : [];
}

export function startThread(
	file: string | URL,
	heapMegabytes: number,
	events: ConverterEvents<Converted>
): Converter<ConversionJob> {
	const worker = new Worker(file, {
		// The host's flags and NODE_OPTIONS can be invalid in a worker (`--input-type`) or preload its agents.
		execArgv: [],
		env: {},
		resourceLimits: { maxOldGenerationSizeMb: heapMegabytes, maxYoungGenerationSizeMb: 16 },
	});
	worker.on('message', (converted: Converted) => events.answered(converted));
	worker.on('error', (cause: NodeJS.ErrnoException) => {
		const message =
			cause.code === 'ERR_WORKER_OUT_OF_MEMORY'
				? `HTML conversion ran out of memory: the limit is ${heapMegabytes} MB`
				: `HTML conversion failed: ${cause.message}`;
		events.failed(new Error(message, { cause }));
	});
	worker.on('exit', (code) => events.exited(`code ${code}`));
	return {
		send: (job) => worker.postMessage(job, movable(job.html)),
		hold: (held) => (held ? worker.ref() : worker.unref()),
		stop: () => void worker.terminate(),
	};
}
