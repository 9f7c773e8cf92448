import { fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { ConversionPool, type Converter, type ConverterEvents } from '../conversionPool.ts';
import type { PdfAnswer, PdfOutcome } from './types.ts';

/**
 * A process, where HTML has a thread: a PDF's streams inflate into buffers, which a thread's heap limit does not
 * count. It gets none of the host's variables, which hold secrets, and none of its output, which may carry a protocol.
 */
function startProcess(events: ConverterEvents<PdfOutcome>): Converter<Uint8Array> {
	const child = fork(createRequire(import.meta.url).resolve('#pdfProcess'), {
		execArgv: ['--disallow-code-generation-from-strings'],
		env: {},
		stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
		serialization: 'advanced',
	});
	child.on('message', ({ outcome, spent }: PdfAnswer) => events.answered(outcome, spent));
	child.on('error', (cause) => events.failed(new Error(`PDF conversion failed: ${cause.message}`, { cause })));
	child.on('close', (code, signal) => events.exited(signal ?? `code ${code}`));
	return {
		// A process that could not start has no channel, and says why in its error.
		send: (bytes) => (child.connected ? child.send(bytes) : undefined),
		hold: (held) => [child, child.channel].forEach((handle) => (held ? handle?.ref() : handle?.unref())),
		stop: () => void child.kill('SIGKILL'),
	};
}

/** Apart from HTML's, so that a slow PDF holds up no web page. */
const pool = new ConversionPool({ name: 'PDF', start: startProcess, maxWorkers: 4, maxWaiting: 256, idleMs: 5000 });

/** Rejects with `signal.reason` on abort, and ends the work. */
export function convertPdf(bytes: Uint8Array, signal: AbortSignal): Promise<PdfOutcome> {
	return pool.convert(bytes, signal);
}
