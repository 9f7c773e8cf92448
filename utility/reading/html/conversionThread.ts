import { Worker } from 'node:worker_threads';
import type { Converter, ConverterEvents } from '../conversionPool.ts';
import type { ConversionJob, Converted } from '../types.ts';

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
		send: (job) => worker.postMessage(job),
		hold: (held) => (held ? worker.ref() : worker.unref()),
		stop: () => void worker.terminate(),
	};
}
