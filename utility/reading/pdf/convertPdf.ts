import { inProcess } from '../process/pools.ts';
import type { PdfOutcome } from './types.ts';

export async function convertPdf(bytes: Uint8Array, signal: AbortSignal): Promise<PdfOutcome> {
	const outcome = await inProcess('pdf', bytes, signal);
	return 'fault' in outcome && outcome.fault === 'memory' ? { fault: 'pdf_memory' } : (outcome as PdfOutcome);
}
