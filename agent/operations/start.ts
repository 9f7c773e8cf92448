import { AGENT_OPERATIONS, type AgentOperation } from '../../utility/hdbTerms.ts';
import type { AgentConfig } from '../config/agentConfig.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import { Runs } from '../conversation/runs.ts';
import { SessionStore } from '../conversation/session.ts';
import type { Host, Operation } from '../host.ts';
import { Jobs } from '../jobs/jobs.ts';
import type { Notices } from '../notify/notices.ts';
import { tasksOn } from '../tasks/tasks.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import { Ledger } from '../usage/ledger.ts';
import { Access } from './access.ts';
import { approvalOperations } from './approvalOperations.ts';
import { ApprovalReader } from './approvalReader.ts';
import { controlOperations } from './controlOperations.ts';
import { startExpiry } from './expiry.ts';
import type { FetchLog } from './fetchLog.ts';
import { fetchOperations } from './fetchOperations.ts';
import { jobOperations } from './jobOperations.ts';
import { startRetention } from './retention.ts';
import { sessionOperations } from './sessionOperations.ts';
import { SessionReader } from './sessionReader.ts';
import { EmergencyStop } from './stop/emergencyStop.ts';
import { taskOperations } from './taskOperations.ts';
import { usageOperations } from './usageOperations.ts';

interface Parts {
	host: Host;
	agent: LiveAgent;
	fetchLog: FetchLog;
	httpFetchTool: HttpFetchTool | undefined;
	/** What `get_agent_config` says beside the settings. */
	bootReport: object;
	notices: Notices;
	jobs: AgentConfig['jobs'];
}

/** Opens the stored conversations, and offers the agent's operations. */
export async function startOperations(given: Parts): Promise<EmergencyStop> {
	const { host, agent } = given;
	const { log } = host;
	const access = new Access(host, agent.settings);
	const sessions = new SessionStore(host);
	const ledger = new Ledger(host);
	const runs = new Runs({ agent, store: sessions, ledger, log, access });
	const approvals = await ApprovalReader.open(sessions, agent);
	const reader = new SessionReader(sessions, runs);
	// Before the first event, which may be of a run that the last process left.
	given.notices.listen(runs.events);
	await runs.recover();
	const stop = await EmergencyStop.open({ host, agent, runs });
	startRetention({ runs, sessions, log }, agent.settings);
	startExpiry({ agent, runs, approvals, log }, agent.settings.approvalHours);

	const tasks = tasksOn({ agent, runs, sessions });
	const jobs = await Jobs.start(given.jobs, { host, agent, sessions, notices: given.notices, runTask: tasks.run });
	const parts = { ...given, tasks, access, runs, sessions, approvals, reader, stop };
	const operations: Record<AgentOperation, Operation['execute']> = {
		...sessionOperations(parts),
		...taskOperations(parts),
		...approvalOperations(parts),
		...controlOperations(parts),
		...fetchOperations(parts),
		...usageOperations(host, ledger),
		...jobOperations(host, jobs),
	};
	for (const name of AGENT_OPERATIONS) host.registerOperation(access.protect(name, operations[name]));
	return stop;
}
