import type { JobReply, JobRowPage } from '../agent/jobs/replies.ts';
import { serveOnLoopback, type LoopbackServer } from './loopback.ts';
import { waitFor, type ScratchHarper } from './scratchHarper.ts';
import type { Play, StandInModel } from './standInModel.ts';

const TABLE = { database: 'crm', table: 'company' };
const JOB = 'enrich';
const PAGES: Record<string, string> = {
	'/Alder': 'Alder has made chairs since 1962.',
	'/Birch': 'Birch has been baking since 2004.',
	'/Cedar': 'Cedar sells bicycles.',
};

export interface SmallJob extends LoopbackServer {
	/** As `agent.jobs`. */
	jobs: object;
}

/** Looks for a year on the page. */
const findYear: Play = (messages) => {
	const sent = messages.map(({ content }) => content).join('\n');
	const [quote, year] = /since (\d{4})/.exec(sent) ?? [];
	const sources = quote ? [{ field: 'founded', url: /^URL: (.*)/m.exec(sent)?.[1], quote }] : [];
	return { name: 'answer', arguments: { value: { founded: year ? Number(year) : null }, sources } };
};

export async function serveSmallJob(): Promise<SmallJob> {
	const site = await serveOnLoopback(({ url = '' }, response) => {
		response.writeHead(url in PAGES ? 200 : 404, { 'content-type': 'text/plain' }).end(PAGES[url]);
	});
	const job = {
		table: `${TABLE.database}.${TABLE.table}`,
		user: 'admin',
		instructions: 'In which year was this company founded?',
		url: `${site.url}/{name}`,
		output: { founded: { type: 'integer' } },
	};
	return Object.assign(site, { jobs: { [JOB]: job } });
}

export async function showSmallJob(harper: ScratchHarper, model: StandInModel): Promise<void> {
	model.play = findYear;
	const operate = async <Reply>(operation: string, fields: object = { job: JOB }): Promise<Reply> =>
		(await harper.operate({ operation, ...fields })).body as Reply;
	const records = [...['Alder', 'Birch', 'Cedar', 'Dogwood'].map((name) => ({ name })), { name: 'Elm', founded: 1890 }];
	await operate('create_table', { ...TABLE, primary_key: 'name' });
	await operate('insert', { ...TABLE, records });

	console.log(`\nA job: fill in crm.company.founded from each company's page, with nobody asked`);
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
