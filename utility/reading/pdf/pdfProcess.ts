// The process in which PDFs are read. A thread parses, so that this one stays free to watch memory and the parent.
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { codeOf } from '../../values.ts';
import { MAX_PDF_MEGABYTES, type PdfAnswer, type PdfOutcome } from './types.ts';

const WATCH_MS = 5;

function shareOfLimit(): number {
	return process.memoryUsage.rss() / (MAX_PDF_MEGABYTES * 1e6);
}

/** `process.exit` would wait for the thread. */
function die(): void {
	process.kill(process.pid, 'SIGKILL');
}

function supervise(): void {
	// Below the limit, so that garbage is collected before it counts against a file.
	const resourceLimits = { maxOldGenerationSizeMb: MAX_PDF_MEGABYTES / 2, maxYoungGenerationSizeMb: 16 };
	const parser = new Worker(new URL(import.meta.url), { resourceLimits });
	let watch: NodeJS.Timeout | undefined;

	function answer(outcome: PdfOutcome, broken: boolean): void {
		clearInterval(watch);
		const message: PdfAnswer = { outcome, spent: broken || shareOfLimit() > 0.5 };
		process.send?.(message, () => broken && die());
	}

	process.on('disconnect', die);
	process.on('message', (bytes: Uint8Array) => {
		watch = setInterval(() => shareOfLimit() > 1 && answer({ fault: 'pdf_memory' }, true), WATCH_MS);
		parser.postMessage(bytes);
	});
	parser.on('message', (outcome: PdfOutcome) => answer(outcome, false));
	parser.on('error', (error) => {
		if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
		answer({ fault: 'pdf_memory' }, true);
	});
}

async function parse(): Promise<void> {
	const { readPdf } = await import('./readPdf.ts');
	// pdf.js leaves promises of its own rejected when a file is damaged, and reports the damage as well.
	process.on('unhandledRejection', () => {});
	parentPort?.on('message', (bytes: Uint8Array) => void readPdf(bytes).then((read) => parentPort?.postMessage(read)));
}

if (isMainThread) supervise();
else await parse();
