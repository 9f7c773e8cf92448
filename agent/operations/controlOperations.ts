import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { Runs } from '../conversation/runs.ts';
import type { SessionStore } from '../conversation/session.ts';
import { OperationError, type Host, type Operations } from '../host.ts';
import { identify, type Access } from './access.ts';
import type { FetchLog } from './fetchLog.ts';
import { BOOLEAN, callerOf, fields, fieldsOf, optional } from './fields.ts';
import { livePatch } from './livePatch.ts';
import type { AgentAccess, AgentStatus } from './replies.ts';
import type { EmergencyStop } from './stop/emergencyStop.ts';

const configFields = fields({ replicated: optional(BOOLEAN) }, { additionalProperties: true });

interface Parts {
	host: Host;
	agent: LiveAgent;
	runs: Runs;
	sessions: SessionStore;
	fetchLog: FetchLog;
	access: Access;
	stop: EmergencyStop;
	/** What `get_agent_config` says beside the settings. */
	bootReport: object;
}

export function controlOperations({ host, agent, runs, sessions, fetchLog, access, stop, bootReport }: Parts) {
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
			const stopped = Object.values(may).includes(true) ? stop.current : undefined;
			return { user: caller.user, role: caller.role, node: host.node, enabled, stopped, may, selfApproval };
		},

		get_agent_config: async () => effectiveConfig(),

		async set_agent_config(body) {
			const { replicated: _replicated, ...settings } = fieldsOf(body);
			const { enabled, ...changes } = livePatch(settings);
			const { replicated = false } = configFields(body);
			const changesMore = Object.keys(changes).length > 0;
			if (replicated && (enabled === undefined || changesMore)) {
				throw new OperationError(400, 'replicated goes with enabled alone; change other settings on each node');
			}
			const user = callerOf(body);
			agent.patch(changes);
			// A stop cuts off every request, so nothing may be awaited before it.
			const sent = enabled === undefined ? undefined : stop[enabled ? 'resume' : 'stop'](user, replicated);
			if (sent) host.log.notify(`${user} ${enabled ? 'resumed' : 'stopped'} the agent`);
			const shown = JSON.stringify({ ...changes, systemPromptAppend: changes.systemPromptAppend && '...' });
			if (changesMore) host.log.notify(`${user} changed the agent's settings until the next restart: ${shown}`);
			const others = await sent;
			for (const { node, error } of others ?? []) if (error) host.log.error(`node ${node} did not confirm: ${error}`);
			return { ...effectiveConfig(), ...(others && { replicated: others }), warning: stop.warning };
		},

		get_agent_status: async (): Promise<AgentStatus> => ({
			node: host.node,
			enabled: agent.settings.enabled,
			stopped: stop.current,
			runs: runs.size,
			waitingApprovals: (await sessions.idsWithStatus('awaiting_approval')).length,
			calls: { ...fetchLog.verdicts },
			since,
		}),
	} satisfies Operations;
}
