import type { SessionReply } from '../../agent/operations/replies.ts';
import { CHECKOUT, waitFor, type ScratchHarper } from '../../examples/scratchHarper.ts';
import { reportWays } from './annualReport.ts';
import { companyWays } from './companies.ts';
import type { Operate, Way } from './job.ts';
import { revenueWays } from './revenue.ts';
import { startScriptedModel, type ScriptedModel } from './scriptedModel.ts';
import { ticketWays } from './tickets.ts';

export interface Counts {
	job: string;
	way: string;
	/** How many facts were right, and how many there are. */
	found: [number, number];
	approvals: number;
	requests: number;
	/** In characters sent to the model, those of side conversations included. */
	largest: number;
	total: number;
}

export interface JobOptions {
	only?: (way: Way) => boolean;
}

const MAX_APPROVALS = 200;

async function measure(way: Way, model: ScriptedModel, operate: Operate): Promise<Counts> {
	const { job, all } = way;
	await job.reset(operate);
	for (const site of job.sites) site.requests = 0;
	Object.assign(model, { sizes: [], scriptFor: way.script });

	const { session_id } = await operate<SessionReply>('agent_prompt', { message: job.prompt });
	const read = (after: number): Promise<SessionReply> => operate('get_agent_session', { session_id, after });
	for (let approvals = 0; approvals <= MAX_APPROVALS; approvals++) {
		await waitFor('the run to end', async () => !(await read(Number.MAX_SAFE_INTEGER)).runInFlight);
		const { pendingApprovals, messages, lastError } = await read(0);
		if (lastError) throw new Error(`${job.name}, ${way.name}: ${lastError}`);
		const waiting = pendingApprovals.find(({ resolved }) => !resolved);
		if (waiting) {
			await operate('approve_agent_action', { session_id, approval_id: waiting.id, all });
			continue;
		}
		return {
			job: job.name,
			way: way.name,
			found: [await job.score(messages.at(-1)!.content, operate), job.facts],
			approvals,
			requests: job.sites.reduce((sum, { requests }) => sum + requests, 0),
			largest: Math.max(...model.sizes),
			total: model.sizes.reduce((sum, size) => sum + size, 0),
		};
	}
	throw new Error(`${job.name}, ${way.name}: over ${MAX_APPROVALS} approvals`);
}

/** Does each job in each way, in an installed Harper, which it boots once for each policy. */
export async function runJobs(harper: ScratchHarper, { only }: JobOptions = {}): Promise<Counts[]> {
	const model = await startScriptedModel();
	const known = [...(await companyWays()), ...(await reportWays()), ...(await ticketWays()), ...revenueWays()];
	const sites = [...new Set(known.flatMap(({ job }) => job.sites))];
	const hosts = sites.map(({ host }) => host);
	const ways = known.filter((way) => only?.(way) ?? true);
	const policyOf = ({ policy }: Way): string => JSON.stringify(policy);

	async function operate<Reply>(operation: string, fields?: object): Promise<Reply> {
		const { status, body } = await harper.operate({ operation, ...fields });
		if (status !== 200) throw new Error(`${operation} answered ${status}: ${JSON.stringify(body)}`);
		return body as Reply;
	}

	async function boot(policy: Way['policy']): Promise<void> {
		// The sites are on loopback, and stand for the public web.
		const httpFetch = { ...policy, allow: hosts, dataGuard: { ...policy.dataGuard, public: hosts } };
		await harper.stop();
		harper.configure({
			agent: {
				package: `file:${CHECKOUT}`,
				enabled: true,
				allowDestructive: true,
				autoApprove: true,
				httpFetch,
			},
			models: { generative: { default: { model: 'scripted', baseUrl: model.url } } },
			mcp: { operations: { allow: ['describe_*', 'search_*', 'aggregate', 'update'] } },
		});
		await harper.start();
	}

	const counts: Counts[] = [];
	try {
		for (const policy of new Set(ways.map(policyOf))) {
			await boot(JSON.parse(policy));
			for (const [index, way] of ways.entries()) {
				if (policyOf(way) === policy) counts[index] = await measure(way, model, operate);
			}
		}
		return counts;
	} finally {
		await harper.stop();
		await Promise.all([model, ...sites].map((server) => server.close()));
	}
}
