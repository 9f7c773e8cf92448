import { parseArgs } from 'node:util';
import { ScratchHarper } from '../examples/scratchHarper.ts';
import { termsAccepted, TERMS_NOTICE } from '../examples/terms.ts';
import { fillRows, SCENARIOS } from './jobs/rows/fillRows.ts';
import { runJobs } from './jobs/runJobs.ts';

const HEADINGS = ['Job', 'Way', 'Found', 'Approvals', 'Requests', 'Largest request to the model', 'Characters in all'];

function printLine(cells: readonly (string | number)[]): void {
	console.log(`| ${cells.map((cell) => cell.toLocaleString('en-US')).join(' | ')} |`);
}

function printHeadings(headings: readonly string[]): void {
	printLine(headings);
	printLine(headings.map(() => '---'));
}

async function printConversations(): Promise<void> {
	const harper = new ScratchHarper();
	try {
		await harper.install();
		const counts = await runJobs(harper);
		printHeadings(HEADINGS);
		for (const { job, way, found, approvals, requests, largest, total } of counts) {
			printLine([job, way, found.join(' of '), approvals, requests, largest, total]);
		}
		console.log();
	} finally {
		await harper.remove();
	}
}

async function printRows(names: string[]): Promise<void> {
	printHeadings([
		'A job',
		'Rows',
		'Right',
		'Failed',
		'Approvals',
		'Model calls',
		'Repeated',
		'Characters in all',
		'By node',
		'Heap, MB',
	]);
	for (const scenario of names.flatMap((name) => SCENARIOS[name] ?? [])) {
		const { right, failed, approvals, calls, repeated, characters, shares, heapMB = '' } = await fillRows(scenario);
		printLine([
			scenario.name,
			scenario.rows,
			right,
			failed,
			approvals,
			calls,
			repeated,
			characters,
			shares.join(' + '),
			heapMB,
		]);
	}
}

const PARTS = ['conversations', ...Object.keys(SCENARIOS)];
const { positionals } = parseArgs({ allowPositionals: true });
const parts = positionals.length > 0 ? positionals : PARTS;
if (!termsAccepted() || parts.some((part) => !PARTS.includes(part))) {
	console.error(termsAccepted() ? `Name any of ${PARTS.join(', ')}, or nothing for all.` : TERMS_NOTICE);
	process.exit(2);
}
if (parts.includes('conversations')) await printConversations();
if (parts.some((part) => part in SCENARIOS)) await printRows(parts);
