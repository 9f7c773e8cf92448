import { serveOnLoopback } from '../../examples/loopback.ts';
import { prose } from '../prose.ts';
import { drawn, pdfFile } from '../soak/pdfFile.ts';
import type { Job, Way } from './job.ts';
import { ask, type Script } from './scriptedModel.ts';

const FACTS = { Revenue: 4211, Profit: 387, Employees: 1290, Offices: 14, Patents: 73 };
const PAGES = 40;
const LINES = 50;
const LINE_CHARS = 80;
const TABLE = { database: 'crm', table: 'report' };

function annualReport(): Buffer {
	const facts = Object.entries(FACTS).map(([name, value]) => `${name} at the year's end: ${value}.`);
	const pages = Array.from({ length: PAGES }, (_, page) => {
		const lines: string[] = prose(LINES * LINE_CHARS + page).match(new RegExp(`.{${LINE_CHARS}}`, 'g'))!;
		lines[LINES / 2] = facts[(page - 4) / 8] ?? lines[LINES / 2]!;
		return lines.map((line, index) => drawn(line, 72, 740 - index * 13)).join('');
	});
	return pdfFile(pages);
}

function* search(byRef: boolean): Script {
	const [rows] = yield* ask<{ link: string }[]>([['search_by_id', { ...TABLE, ids: [1] }]]);
	let source: object = { url: rows!.result[0]!.link };
	const found: string[] = [];
	for (const name of Object.keys(FACTS)) {
		const { result } = (yield* ask([['http_fetch', { ...source, find: `${name} at` }]]))[0]!;
		found.push(`${name}: ${/end: (\d+)/.exec(result.body)?.[1]}.`);
		if (byRef) source = { ref: result.ref };
	}
	return found.join(' ');
}

export async function reportWays(): Promise<Way[]> {
	const pdf = annualReport();
	const site = await serveOnLoopback((_, response) => response.setHeader('content-type', 'application/pdf').end(pdf));
	const job: Job = {
		name: 'Five facts from a PDF',
		prompt: `From the annual report that crm.report links to, give: ${Object.keys(FACTS).join(', ')}.`,
		sites: [site],
		facts: Object.keys(FACTS).length,
		async reset(operate) {
			await operate('describe_table', TABLE).catch(() => operate('create_table', { ...TABLE, primary_key: 'id' }));
			await operate('upsert', { ...TABLE, records: [{ id: 1, link: `${site.url}/report.pdf` }] });
		},
		score: async (answer) =>
			Object.entries(FACTS).filter(([name, value]) => answer.includes(`${name}: ${value}.`)).length,
	};
	return [
		{ job, name: '`find` by `url`', policy: {}, script: () => search(false) },
		{ job, name: '`find` by `ref`', policy: {}, script: () => search(true) },
	];
}
