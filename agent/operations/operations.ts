import { HttpFetchError } from '../../utility/fetch/errors.ts';
import type { AgentOperation } from '../../utility/hdbTerms.ts';
import { livePatch } from './livePatch.ts';
import { FETCH_STATUS } from '../../utility/fetch/errors.ts';
import type { FetchLog } from './fetchLog.ts';
import type { Log, Operation } from '../host.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import { OperationError } from '../host.ts';
import { callerOf, fetchLogQueryOf, fieldsOf, limitOf, optionalText, requiredText, verdictOf } from './fields.ts';
import type { Runs } from '../conversation/runs.ts';
import type { SessionStore } from '../conversation/session.ts';
import { roomForResult } from '../tools/toolResult.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';

export interface AgentParts {
	agent: LiveAgent;
	runs: Runs;
	sessions: SessionStore;
	fetchLog: FetchLog;
	httpFetchTool: HttpFetchTool | undefined;
	explain: HttpFetchTool['explain'];
	/** What `get_agent_config` shows of the boot. */
	bootReport: object;
	log: Log;
}

function asOperationError(error: unknown): never {
	if (!(error instanceof HttpFetchError)) throw error;
	const { code, message, retryable, host, reason } = error;
	throw new OperationError(FETCH_STATUS[code], message, { code, retryable, host, reason });
}

export function agentOperations(parts: AgentParts): Partial<Record<AgentOperation, Operation['execute']>> {
	const { agent, runs, sessions, fetchLog, httpFetchTool, explain, bootReport, log } = parts;
	const effectiveConfig = (): object => ({
		...agent.settings,
		...bootReport,
		tools: agent.tools.map(({ def }) => def.name),
	});

	return {
		async agent_prompt(body) {
			const stop = agent.admit();
			const fields = fieldsOf(body, ['message', 'session_id']);
			const prompt = { message: requiredText(fields, 'message'), user: callerOf(body) };
			return { session_id: await runs.prompt(optionalText(fields, 'session_id'), prompt, stop), status: 'running' };
		},

		get_agent_session: async (body) => (await runs.load(requiredText(body, 'session_id'))).toRow(),

		async list_agent_sessions(body) {
			const latest = await sessions.latest(limitOf(fieldsOf(body, ['limit'])));
			return { sessions: latest.map((session) => session.toRow()) };
		},

		cancel_agent_run: async (body) => runs.cancel(requiredText(body, 'session_id')),

		async approve_agent_action(body) {
			const stop = agent.admit();
			const fields = fieldsOf(body, ['session_id', 'approval_id', 'approved']);
			const id = requiredText(fields, 'session_id');
			const answer = { id: requiredText(fields, 'approval_id'), approved: verdictOf(fields) };
			return runs.approve(id, answer, stop);
		},

		get_agent_config: async () => effectiveConfig(),

		async set_agent_config(body) {
			const changes = livePatch(fieldsOf(body));
			agent.patch(changes);
			const shown = JSON.stringify({ ...changes, systemPromptAppend: changes.systemPromptAppend && '...' });
			log.notify(`${callerOf(body)} changed the agent's settings until the next restart: ${shown}`);
			if (changes.enabled === false) await runs.settled();
			return effectiveConfig();
		},

		async agent_http_fetch(body) {
			const signal = agent.admit();
			if (!httpFetchTool) throw new OperationError(409, 'http_fetch is disabled by agent.httpFetch');
			const user = callerOf(body);
			const maxResultBytes = roomForResult(agent.settings.maxToolResultBytes);
			const ctx = { sessionId: `operator:${user}`, user, signal, maxResultBytes };
			return httpFetchTool.handler(fieldsOf(body), ctx).catch((error) => {
				if (signal.aborted) throw new OperationError(409, String(signal.reason));
				return asOperationError(error);
			});
		},

		async explain_agent_fetch(body) {
			const fields = fieldsOf(body, ['url', 'method']);
			return explain(requiredText(fields, 'url'), fields.method);
		},

		list_agent_fetches: async (body) => ({ fetches: await fetchLog.list(fetchLogQueryOf(body)) }),
	};
}
