import { setImmediate as nextTurn } from 'node:timers/promises';
import { DEFAULT_SETTINGS } from '../../../agent/config/settings.ts';
import { LiveAgent } from '../../../agent/conversation/liveAgent.ts';
import { FetchLog } from '../../../agent/operations/fetchLog.ts';
import { startOperations } from '../../../agent/operations/start.ts';
import { toolWith } from '../../support/network.js';
import { agentClient, openApproval } from './agentClient.js';
import { memoryHost } from './memoryHost.js';

export const READ = { name: 'search_by_id', arguments: { database: 'hr', table: 'people' } };
export const get = (url, rest) => ({ name: 'http_fetch', arguments: { url, ...rest } });

/** For each tool message: `ok`, the status of a redirect, or the error's text. */
export function outcomesOf({ messages }) {
	return messages
		.filter(({ role }) => role === 'tool')
		.map(({ content }) => {
			const { ok, result, error } = JSON.parse(content);
			if (ok) return result?.status >= 300 ? result.status : 'ok';
			return /\(agent\.httpFetch\.(\w+)\)/.exec(error)?.[1] ?? error;
		});
}

/**
 * The agent on a recording network, with a `search` tool and a model that gives the replies it is handed. A reply is
 * a call, or a list of calls. Another on the same `tables` is a restart.
 */
export async function guardedAgent(policy, { names, tables, extraTools = [], settings } = {}) {
	const host = memoryHost({ tables });
	const fetchLog = new FetchLog(host, 1);
	const { tool, lookups, dials } = toolWith(policy, { names, audit: fetchLog.audit });
	const replies = [];
	const model = {
		room: () => Infinity,
		async reply() {
			const calls = [replies.shift() ?? []].flat().map((call, index) => ({ id: `call_${index}`, ...call }));
			return calls.length > 0 ? { content: '', toolCalls: calls } : { content: 'Done.' };
		},
	};
	const search = { def: { name: 'search_by_id' }, handler: () => [{ ssn: '078-05-1120' }] };
	const parts = { httpFetchTool: tool, registryTools: [search], extraTools };
	const agent = new LiveAgent({ ...DEFAULT_SETTINGS, enabled: true, maxTurns: 200, ...settings }, parts, () => model);
	await startOperations({ host, agent, fetchLog, httpFetchTool: tool, bootReport: {} });

	const client = agentClient((request) => host.operate(request));
	async function settled(session_id) {
		for (;;) {
			const { status } = await client.call('get_agent_session', { session_id, after: 1e6 });
			if (status !== 'running') return client.session(session_id);
			await nextTurn();
		}
	}
	return {
		host,
		client,
		lookups,
		dials,
		replies,
		settled,
		async run(script, fields) {
			replies.splice(0, Infinity, ...script);
			return settled((await client.call('agent_prompt', { message: 'Go.', ...fields })).session_id);
		},
		async answer(row, fields) {
			const { session_id } = row;
			await client.call('approve_agent_action', { session_id, approval_id: openApproval(row).id, ...fields });
			return settled(session_id);
		},
		records: async () => (await client.call('list_agent_fetches', { limit: 1000 })).fetches.reverse(),
	};
}
