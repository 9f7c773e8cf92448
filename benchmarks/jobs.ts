import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ScratchHarper } from '../examples/scratchHarper.ts';
import { termsAccepted, TERMS_NOTICE } from '../examples/terms.ts';
import { runJobs } from './jobs/runJobs.ts';

const HEADINGS = ['Job', 'Way', 'Found', 'Approvals', 'Requests', 'Largest request to the model', 'Characters in all'];

function printLine(cells: readonly (string | number)[]): void {
	console.log(`| ${cells.map((cell) => cell.toLocaleString('en-US')).join(' | ')} |`);
}

const { values } = parseArgs({ options: { released: { type: 'string' } } });
if (!termsAccepted()) {
	console.error(TERMS_NOTICE);
	process.exit(2);
}

const harper = new ScratchHarper();
try {
	await harper.install();
	const counts = await runJobs(harper, { released: values.released && resolve(values.released) });
	printLine(HEADINGS);
	printLine(HEADINGS.map(() => '---'));
	for (const { job, way, found, approvals, requests, largest, total } of counts) {
		printLine([job, way, found.join(' of '), approvals, requests, largest, total]);
	}
} finally {
	await harper.remove();
}
