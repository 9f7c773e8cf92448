import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JobProgress, JobReply } from '../../../agent/jobs/replies.ts';
import { clusterNodes, HOSTNAMES, link, replicationOf } from '../../../examples/scratchCluster.ts';
import { CHECKOUT, ScratchHarper, waitFor } from '../../../examples/scratchHarper.ts';
import { serveDirectory, yearOf, type Company, type Directory } from './directory.ts';

export interface Scenario {
	name: string;
	rows: number;
	/** One company in so many has its year a link away. */
	linkEvery?: number;
	kill?: boolean;
	twoNodes?: boolean;
	sampleHeap?: boolean;
}

export interface Filled {
	/** On every node. */
	right: number;
	failed: number;
	approvals: number;
	calls: number;
	/** The rows that took more model calls than their site needs. */
	repeated: number;
	characters: number;
	/** The rows that each node took. */
	shares: number[];
	/** The most that the main thread held after a collection. */
	heapMB?: number;
}

export const SCENARIOS: Record<string, Scenario[]> = {
	companies: [
		{ name: 'the year on the first page', rows: 300 },
		{ name: 'a link away on one site in ten', rows: 300, linkEvery: 10 },
	],
	kill: [{ name: 'killed halfway', rows: 300, kill: true }],
	nodes: [{ name: 'two nodes', rows: 300, twoNodes: true }],
	memory: [3000, 30_000].map((rows) => ({ name: 'memory', rows, sampleHeap: true })),
};

const TABLE = { database: 'crm', table: 'company' };
const JOB = { job: 'enrich' };
const RUN_TIMEOUT_MS = 1_800_000;

async function operate<Reply>(harper: ScratchHarper, operation: string, fields: object): Promise<Reply> {
	const { status, body } = await harper.operate({ operation, ...fields });
	if (status !== 200) throw new Error(`${operation} answered ${status}: ${JSON.stringify(body)}`);
	return body as Reply;
}

function configOf({ rows, twoNodes, sampleHeap }: Scenario, { hosts, modelUrl }: Directory): Record<string, unknown> {
	const enrich = {
		table: 'crm.company',
		user: 'admin',
		instructions: 'In which year was this company founded?',
		url: '{website}',
		publicInput: ['name'],
		output: { founded: { type: 'integer' } },
		maxRunRows: rows,
		maxRunTokens: rows * 10_000,
		...(sampleHeap && { concurrency: 32 }),
		...(twoNodes && { nodes: HOSTNAMES }),
	};
	// The sites are on loopback, and stand for the public web.
	const httpFetch = { allow: hosts, dataGuard: { public: hosts } };
	const toolModules = sampleHeap ? [join(CHECKOUT, 'dist/benchmarks/jobs/rows/heapProbe.js')] : [];
	return {
		agent: { package: `file:${CHECKOUT}`, enabled: true, httpFetch, toolModules, jobs: { enrich } },
		models: { generative: { default: { backend: 'openai', model: 'scripted', baseUrl: modelUrl } } },
		'threads.count': 1,
	};
}

async function runToEnd(harpers: ScratchHarper[], scenario: Scenario, directory: Directory): Promise<JobReply[]> {
	const [first] = harpers as [ScratchHarper];
	const replies = (): Promise<JobReply[]> =>
		Promise.all(harpers.map((one) => operate<JobReply>(one, 'get_agent_job', JOB)));
	await operate(first, 'create_table', { ...TABLE, primary_key: 'id' });
	await operate(first, 'insert', { ...TABLE, records: directory.companies });
	await waitFor('the rows', async () => (await replies()).every(({ pending }) => pending === scenario.rows));
	await operate(first, 'run_agent_job', JOB);
	if (scenario.kill) {
		await waitFor('half of the rows', () => directory.calls[scenario.rows / 2]);
		await first.stop('SIGKILL');
		await first.start();
	}
	const hasEnded = async (harper: ScratchHarper): Promise<unknown> =>
		(await operate<JobProgress>(harper, 'get_agent_job', { ...JOB, counts: false })).run?.endedAt;
	for (const harper of harpers) await waitFor('the run', () => sleep(500).then(() => hasEnded(harper)), RUN_TIMEOUT_MS);
	// The rows and their states replicate apart.
	if (scenario.twoNodes) await sleep(1000);
	return replies();
}

/** Fills a table of companies with a job, on Harpers of its own. */
export async function fillRows(scenario: Scenario): Promise<Filled> {
	const isLinked = (id: number): boolean => id % (scenario.linkEvery ?? NaN) === 0;
	const directory = await serveDirectory(scenario.rows, isLinked);
	const first = new ScratchHarper();
	const harpers = scenario.twoNodes ? [first, new ScratchHarper(first.password)] : [first];
	const HEAP_SAMPLES = join(first.home, 'heap');
	try {
		const nodes = await clusterNodes();
		for (const [index, harper] of harpers.entries()) {
			await harper.install(HOSTNAMES[index]);
			harper.configure({
				...configOf(scenario, directory),
				...(scenario.twoNodes && { replication: replicationOf(nodes[index]!) }),
			});
			await harper.start({ HEAP_SAMPLES });
		}
		if (harpers[1]) await link(first, harpers[1], nodes[1]!);
		const replies = await runToEnd(harpers, scenario, directory);

		const samples = scenario.sampleHeap ? readFileSync(HEAP_SAMPLES, 'utf8').trim().split('\n').map(Number) : [];
		const everyRow = { ...TABLE, attribute: 'id', value: '*', get_attributes: ['id', 'founded'] };
		const tables = await Promise.all(harpers.map((harper) => operate<Company[]>(harper, 'search_by_value', everyRow)));
		return {
			right: Math.min(...tables.map((rows) => rows.filter(({ id, founded }) => founded === yearOf(id)).length)),
			failed: replies[0]!.failed,
			approvals: (await operate<{ approvals: unknown[] }>(first, 'list_agent_approvals', {})).approvals.length,
			calls: directory.calls.reduce((sum, calls) => sum + calls),
			repeated: directory.calls.filter((calls, id) => calls > (isLinked(id) ? 2 : 1)).length,
			characters: directory.characters,
			shares: replies.map(({ run }) => run!.done + run!.failed),
			heapMB: samples.length > 0 ? Math.round(Math.max(...samples) / 1e6) : undefined,
		};
	} finally {
		await Promise.all([directory.close(), ...harpers.map((harper) => harper.remove())]);
	}
}
