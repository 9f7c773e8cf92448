import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { JobReply, JobRowPage } from '../agent/jobs/replies.ts';
import { serveOnLoopback } from './loopback.ts';
import { waitFor, type ScratchHarper } from './scratchHarper.ts';

const TABLE = { database: 'crm', table: 'company' };
const JOB = 'enrich';
const PAGES: Record<string, string> = {
	'/Alder': 'Alder has made chairs since 1962.',
	'/Birch': 'Birch has been baking since 2004.',
	'/Cedar': 'Cedar sells bicycles.',
};

export interface SmallJob {
	/** Its site, as an `allow` entry names it. */
	host: string;
	/** For `agent.jobs` and `models.generative`. */
	jobs: object;
	models: object;
	close(): Promise<unknown>;
}

/** Stands in for a model, so that the job needs no key and costs nothing. It looks for a year on the page. */
async function standInReply(request: IncomingMessage): Promise<string> {
	const sent = await text(request);
	const [quote, year] = /since (\d{4})/.exec(sent) ?? [];
	const sources = quote ? [{ field: 'founded', url: /URL: ([^\\]+)/.exec(sent)?.[1], quote }] : [];
	const args = JSON.stringify({ value: { founded: year ? Number(year) : null }, sources });
	const tool_calls = [{ id: 'call_1', type: 'function', function: { name: 'answer', arguments: args } }];
	return JSON.stringify({ choices: [{ message: { role: 'assistant', tool_calls }, finish_reason: 'tool_calls' }] });
}

export async function serveSmallJob(): Promise<SmallJob> {
	const site = await serveOnLoopback(({ url = '' }, response) => {
		response.writeHead(url in PAGES ? 200 : 404, { 'content-type': 'text/plain' }).end(PAGES[url]);
	});
	const model = await serveOnLoopback((request, response) => {
		standInReply(request).then(
			(reply) => response.writeHead(200, { 'content-type': 'application/json' }).end(reply),
			() => response.destroy()
		);
	});
	const job = {
		table: `${TABLE.database}.${TABLE.table}`,
		user: 'admin',
		instructions: 'In which year was this company founded?',
		url: `${site.url}/{name}`,
		output: { founded: { type: 'integer' } },
		model: 'standIn',
	};
	return {
		host: site.host,
		jobs: { [JOB]: job },
		models: { standIn: { backend: 'openai', model: 'stand-in', baseUrl: model.url } },
		close: () => Promise.all([site.close(), model.close()]),
	};
}

export async function showSmallJob(harper: ScratchHarper): Promise<void> {
	const operate = async <Reply>(operation: string, fields: object = { job: JOB }): Promise<Reply> =>
		(await harper.operate({ operation, ...fields })).body as Reply;
	const records = [...['Alder', 'Birch', 'Cedar', 'Dogwood'].map((name) => ({ name })), { name: 'Elm', founded: 1890 }];
	await operate('create_table', { ...TABLE, primary_key: 'name' });
	await operate('insert', { ...TABLE, records });

	console.log(`\nA job: fill in crm.company.founded from each company's page, with a stand-in for the model`);
	const { error } = await operate<{ error?: string }>('run_agent_job');
	if (error) return console.log(`  ${error}`);
	await waitFor('the job', async () => !(await operate<JobReply>('get_agent_job')).running);
	const { rows } = await operate<JobRowPage>('list_agent_job_rows');
	for (const { name } of records) {
		const [{ founded }] = await operate<[{ founded: number | null }]>('search_by_id', {
			...TABLE,
			ids: [name],
			get_attributes: ['founded'],
		});
		const row = rows.find(({ key }) => key === name);
		const quote = row?.sources?.[0]?.quote;
		const outcome = row?.error
			? `failed: ${row.error.message}`
			: quote
				? `the page says "${quote}"`
				: 'not on the page';
		console.log(
			`  ${name.padEnd(8)} ${String(founded ?? '-').padEnd(5)} ${row ? outcome : "a person's value, left alone"}`
		);
	}
}
