import { explainWithoutTool } from '../../utility/fetch/explain.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import { Runs } from '../conversation/runs.ts';
import { SessionStore } from '../conversation/session.ts';
import type { Host } from '../host.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import type { FetchLog } from './fetchLog.ts';
import { agentOperations } from './operations.ts';

interface Parts {
	host: Host;
	agent: LiveAgent;
	fetchLog: FetchLog;
	httpFetchTool: HttpFetchTool | undefined;
	/** What `get_agent_config` says beside the settings. */
	bootReport: object;
}

/** Opens the stored conversations, and offers the agent's operations. */
export async function startOperations({ host, ...parts }: Parts): Promise<void> {
	const { log } = host;
	const sessions = new SessionStore(host);
	const runs = new Runs(parts.agent, sessions, log);
	await runs.recover();

	const explain = parts.httpFetchTool?.explain.bind(parts.httpFetchTool) ?? explainWithoutTool;
	for (const [name, execute] of Object.entries(agentOperations({ ...parts, runs, sessions, explain, log }))) {
		host.registerOperation({ name, execute, requiresSuperUser: true });
	}
}
