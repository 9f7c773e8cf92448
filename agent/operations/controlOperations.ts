import { messageOf } from '../../utility/values.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { Runs } from '../conversation/runs.ts';
import type { SessionStore } from '../conversation/session.ts';
import { OperationError, type Host, type OperationBody, type Operations } from '../host.ts';
import { identify, type Access } from './access.ts';
import type { FetchLog } from './fetchLog.ts';
import { BOOLEAN, callerOf, fields, fieldsOf, optional } from './fields.ts';
import { livePatch } from './livePatch.ts';
import type { AgentAccess, AgentStatus, NodeAnswer } from './replies.ts';

const configFields = fields({ replicated: optional(BOOLEAN) }, { additionalProperties: true });

interface Parts {
	host: Host;
	agent: LiveAgent;
	runs: Runs;
	sessions: SessionStore;
	fetchLog: FetchLog;
	access: Access;
	/** What `get_agent_config` says beside the settings. */
	bootReport: object;
}

async function stopOtherNodes(host: Host, { operation, hdb_user }: OperationBody): Promise<NodeAnswer[]> {
	const untold = 'this node has stopped, but the others could not be told, so stop each of them';
	if (!host.sendToOtherNodes) throw new OperationError(501, untold);
	const answers = await host.sendToOtherNodes({ operation, enabled: false, hdb_user }).catch((error) => {
		throw new OperationError(502, `${untold}: ${messageOf(error)}`);
	});
	for (const { node, error } of answers) if (error) host.log.error(`node ${node} did not confirm the stop: ${error}`);
	return answers;
}

export function controlOperations({ host, agent, runs, sessions, fetchLog, access, bootReport }: Parts) {
	const since = Date.now();
	const effectiveConfig = (): object => ({
		...agent.settings,
		...bootReport,
		tools: agent.tools.map(({ def }) => def.name),
	});

	return {
		async get_agent_access(body): Promise<AgentAccess> {
			const caller = identify(body);
			const may = {
				prompt: access.may(caller, 'prompt'),
				approve: access.may(caller, 'approve'),
				audit: access.may(caller, 'audit'),
				administer: access.may(caller, 'administer'),
			};
			const { enabled, selfApproval } = agent.settings;
			return { user: caller.user, role: caller.role, node: host.node, enabled, may, selfApproval };
		},

		get_agent_config: async () => effectiveConfig(),

		async set_agent_config(body) {
			const { replicated: _replicated, ...settings } = fieldsOf(body);
			const changes = livePatch(settings);
			const stops = changes.enabled === false;
			const { replicated } = configFields(body);
			if (replicated && (!stops || Object.keys(changes).length > 1)) {
				throw new OperationError(400, 'replicated goes with enabled: false alone; change other settings on each node');
			}
			// This cuts off every request, so nothing may be awaited before it.
			agent.patch(changes);
			const user = callerOf(body);
			const shown = JSON.stringify({ ...changes, systemPromptAppend: changes.systemPromptAppend && '...' });
			const stopped = stops ? 'stopped the agent, and ' : '';
			host.log.notify(`${user} ${stopped}changed the agent's settings until the next restart: ${shown}`);
			const [others] = await Promise.all([replicated && stopOtherNodes(host, body), stops && runs.stop(user)]);
			return { ...effectiveConfig(), ...(others && { replicated: others }) };
		},

		get_agent_status: async (): Promise<AgentStatus> => ({
			node: host.node,
			enabled: agent.settings.enabled,
			runs: runs.size,
			waitingApprovals: (await sessions.idsWithStatus('awaiting_approval')).length,
			calls: { ...fetchLog.verdicts },
			since,
		}),
	} satisfies Operations;
}
