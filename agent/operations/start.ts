import type { AgentOperation } from '../../utility/hdbTerms.ts';
import { valueAt } from '../../utility/values.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import { Runs } from '../conversation/runs.ts';
import { SessionStore } from '../conversation/session.ts';
import { OperationError, type Host, type Operation, type OperationBody } from '../host.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import { controlOperations } from './controlOperations.ts';
import type { FetchLog } from './fetchLog.ts';
import { fetchOperations } from './fetchOperations.ts';
import { startRetention } from './retention.ts';
import { sessionOperations } from './sessionOperations.ts';

interface Parts {
	host: Host;
	agent: LiveAgent;
	fetchLog: FetchLog;
	httpFetchTool: HttpFetchTool | undefined;
	/** What `get_agent_config` says beside the settings. */
	bootReport: object;
}

/** The rest are for super users only. */
const FOR_AUDITORS: readonly string[] = ['list_agent_fetches', 'summarize_agent_fetches'] satisfies AgentOperation[];

function mayAudit(body: OperationBody, auditors: readonly string[]): boolean {
	const role = valueAt(body, ['hdb_user', 'role']);
	return (
		valueAt(role, ['permission', 'super_user']) === true || auditors.some((name) => name === valueAt(role, ['role']))
	);
}

function withAccess(name: string, execute: Operation['execute'], auditors: readonly string[]): Operation {
	if (!FOR_AUDITORS.includes(name)) return { name, execute, requiresSuperUser: true };
	return {
		name,
		requiresSuperUser: false,
		async execute(body) {
			if (mayAudit(body, auditors)) return execute(body);
			throw new OperationError(403, `${name} is for super users, and for the roles in agent.auditors`);
		},
	};
}

/** Opens the stored conversations, and offers the agent's operations. */
export async function startOperations(given: Parts): Promise<void> {
	const { host, agent } = given;
	const sessions = new SessionStore(host);
	const runs = new Runs(agent, sessions, host.log);
	await runs.recover();
	startRetention({ runs, sessions, log: host.log }, agent.settings.sessionDays);

	const parts = { ...given, runs, sessions };
	const operations: Record<AgentOperation, Operation['execute']> = {
		...sessionOperations(parts),
		...controlOperations(parts),
		...fetchOperations(parts),
	};
	for (const [name, execute] of Object.entries(operations)) {
		host.registerOperation(withAccess(name, execute, agent.settings.auditors));
	}
}
