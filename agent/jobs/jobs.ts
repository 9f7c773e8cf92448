import { ConfigError, showKey } from '../../utility/config/configError.ts';
import { spellingAdvice } from '../../utility/config/spelling.ts';
import { shorten } from '../../utility/text.ts';
import { messageOf, valueAt } from '../../utility/values.ts';
import { inputsOf, type JobSettings } from '../config/jobSettings.ts';
import { attributesIn, isWholeUrl } from '../config/urlTemplate.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import { OperationError, type Host } from '../host.ts';
import { NO_USAGE } from '../usage/totals.ts';
import type { Work } from './fillRow.ts';
import { Job, type JobParts } from './job.ts';
import type { JobReply } from './replies.ts';
import { openStates, RowStates } from './rowStates.ts';
import { openRecords, RunRecords } from './runRecords.ts';
import { NO_COUNTS } from './scans.ts';

interface Parts extends Pick<JobParts, 'notices'>, Pick<Work, 'runTask' | 'sessions'> {
	agent: LiveAgent;
	host: Host;
}

type Configured = ReadonlyMap<string, JobSettings | ConfigError>;

/** Each `database.table.attribute` whose URL is fetched, at any host, with nobody asked. */
function fetchedAttributes(configured: Configured, { policy }: LiveAgent): string[] {
	const ofJobs = [...configured.values()].flatMap((job) =>
		job instanceof ConfigError || !isWholeUrl(job.url ?? '') ? [] : `${job.table}.${attributesIn(job.url!)[0]}`
	);
	return [...ofJobs, ...(policy?.dataGuard?.tables.storedUrls ?? [])];
}

/** What would fail every row or let its input out, and cannot change before the next boot. */
function unmetNeed(name: string, job: JobSettings, configured: Configured, { agent }: Parts): ConfigError | undefined {
	const { url, model, table, input, output } = job;
	const fault = (key: string, words: string): ConfigError =>
		new ConfigError(['agent', 'jobs', name, key], `agent.jobs.${name}.${key} ${words}`);
	const fetched = fetchedAttributes(configured, agent);
	const outlet = Object.keys(output).find((attribute) => fetched.includes(`${table}.${attribute}`));
	if (outlet !== undefined && input.length > 0) {
		const risk = "which is a job's url or is in dataGuard.storedUrls, so any site could learn this job's input from it";
		return fault('output', `names ${showKey(outlet)}, ${risk}; use publicInput if sites may learn that`);
	}
	try {
		if (model !== undefined) agent.model(model);
	} catch (error) {
		return fault('model', `cannot be used: ${messageOf(error)}`);
	}
	return url && !agent.httpFetchTool
		? fault('url', 'needs http_fetch, which agent.httpFetch does not offer')
		: undefined;
}

/** The jobs of the config, by name. A malformed one is off, and stands here as its fault. */
export class Jobs {
	readonly #jobs = new Map<string, Job | ConfigError>();

	static async start(configured: Configured, parts: Parts): Promise<Jobs> {
		const { host, runTask, sessions, agent, notices } = parts;
		const { node, log } = host;
		const [states, records] = [openStates(host), openRecords(host)];
		const jobs = new Jobs();
		for (const [name, given] of configured) {
			const job = given instanceof ConfigError ? given : (unmetNeed(name, given, configured, parts) ?? given);
			if (job instanceof ConfigError) {
				if (job !== given) log.error(job.message);
				jobs.#jobs.set(name, job);
				continue;
			}
			const { table, user, where, nodes, schedule } = job;
			if (nodes && !nodes.includes(node)) log.notify(`the job ${name} does not run here, as its nodes lack ${node}`);
			if (schedule && !nodes && host.otherNodes?.().length) {
				log.warn(`set agent.jobs.${name}.nodes, or each node that has this job pays for the same rows`);
			}
			const write = Object.keys(job.output);
			const types = Object.fromEntries(write.map((output) => [output, valueAt(job.output, [output, 'type'])]));
			const rows = host.userRows({ table, user, where, read: inputsOf(job), write, types });
			const work = { name, job, rows, states: new RowStates(states, name, table), runTask, sessions };
			const started = new Job(work, await RunRecords.open(records, name, node), { node, log, agent, notices });
			jobs.#jobs.set(name, started);
			started.boot();
		}
		return jobs;
	}

	get names(): string[] {
		return [...this.#jobs.keys()];
	}

	/** @throws {OperationError} For a job that is unknown or malformed. */
	working(name: string): Job {
		const job = this.#named(name);
		if (job instanceof Job) return job;
		throw new OperationError(409, `the job is off: ${job.message}`, { code: 'job_off' });
	}

	async describe(name: string): Promise<JobReply> {
		const job = this.#named(name);
		if (job instanceof Job) return job.describe();
		return { job: name, problem: job.message, running: false, ...NO_COUNTS, usage: NO_USAGE };
	}

	#named(name: string): Job | ConfigError {
		const job = this.#jobs.get(name);
		if (job) return job;
		const advice = this.#jobs.size > 0 ? spellingAdvice(name, this.names) : 'agent.jobs had none at the boot';
		throw new OperationError(404, `there is no job named ${shorten(name, 100)}; ${advice}`);
	}
}
