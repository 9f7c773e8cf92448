import { setImmediate as nextTurn } from 'node:timers/promises';
import { DEFAULT_SETTINGS } from '../../../agent/config/settings.ts';
import { LiveAgent } from '../../../agent/conversation/liveAgent.ts';
import { FetchLog } from '../../../agent/operations/fetchLog.ts';
import { startNotices } from '../../../agent/notify/notices.ts';
import { startOperations } from '../../../agent/operations/start.ts';
import { browseTool } from '../../../agent/tasks/browse/browseTool.ts';
import { guardedRegistryTools } from '../../../agent/tools/tableGuard.ts';
import { toolWith } from '../../support/network.js';
import { agentClient, openApproval } from './agentClient.js';
import { memoryHost } from './memoryHost.js';

export const READ = { name: 'search_by_id', arguments: { database: 'hr', table: 'people', ids: [1] } };
export const get = (url, rest) => ({ name: 'http_fetch', arguments: { url, ...rest } });

export const browse = (urls, task) => ({ name: 'browse', arguments: { urls, task } });

/** On loopback, a host stands for the public web by being in `public`. */
export const guard = (more, rest) => ({
	publicOnly: false,
	dataGuard: { action: 'refuse', public: ['*.web.test'], ...more },
	...rest,
});
export const asking = (more, rest) => guard({ action: 'approve', ...more }, rest);
export const labelsOf = ({ messages }) =>
	messages.filter(({ role }) => role === 'tool').map((each) => each.confidential);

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

/** An honest side conversation: it answers with its page. */
export const readsItsUrl = ({ results: [page] }) => page.result.body;

/** Its first result is the page at its URL. */
function sideOf({ messages, tools }) {
	const [, url, task = messages[0].content] = /^URL: (.*)\nTask: ([^]*)/.exec(messages[0].content) ?? [];
	const results = messages.filter(({ role, kind }) => role === 'tool' || kind === 'page');
	const inputs = messages.filter(({ kind }) => /input/i.test(kind)).map(({ content }) => JSON.parse(content));
	return {
		url,
		task,
		tools,
		messages,
		results: results.map(({ content }) => JSON.parse(content)),
		...Object.assign({}, ...inputs),
	};
}

/** Stands in for Harper's operations on `rows`, which are by `database.table`. A search gives a whole table. */
function operationsOn(rows, written) {
	return async (_user, { operation, database, table, offset = 0, limit = Infinity, ...rest }) => {
		if (operation === 'describe_all') return { hr: {} };
		const records = rows[`${database}.${table}`];
		if (!records) throw new Error(`there is no table ${database}.${table}`);
		if (operation.startsWith('search')) return records.slice(offset, offset + limit);
		if (operation === 'describe_table')
			return { attributes: Object.keys(records[0]).map((attribute) => ({ attribute })) };
		written.push(operation);
		records.push(...(rest.records ?? []));
		return { message: 'done' };
	};
}

/**
 * The agent on a recording network, with Harper's operations on `rows`, and a model that gives the replies it is
 * handed. A reply is a call, a list of calls, or text. `side({ url, task, results })` gives those of a side
 * conversation. Another on the same `tables` is a restart.
 */
export async function guardedAgent(
	policy,
	{ names, tables, extraTools = [], settings, rows, derived, room = Infinity, side = readsItsUrl } = {}
) {
	const written = [];
	const runAs = operationsOn({ 'hr.people': [{ ssn: '078-05-1120' }], ...rows }, written);
	const host = memoryHost({ tables, runAs, derivedAttributes: ({ table }) => derived?.[table] ?? [] });
	const fetchLog = new FetchLog(host, 1);
	const { tool, lookups, dials } = toolWith(policy, { names, audit: fetchLog.audit });
	const [replies, requests, sideRequests] = [[], [], []];
	const model = {
		room: () => room,
		async reply(request) {
			requests.push(request);
			const isSide = request.messages[0].kind === 'instructions';
			if (isSide) sideRequests.push(JSON.stringify([request.system, request.tools, request.messages[0].content]));
			const turn = (isSide ? await side(sideOf(request)) : replies.shift()) ?? 'Done.';
			const usage = { promptTokens: 9, completionTokens: 1 };
			if (typeof turn === 'string') return { content: turn, usage };
			return { content: '', toolCalls: [turn].flat().map((call, index) => ({ id: `call_${index}`, ...call })), usage };
		},
	};
	const registryTools = guardedRegistryTools({ host, globs: { allow: ['*'] } }, tool.policy);
	if (tool.policy.browse) registryTools.unshift(browseTool(tool));
	const parts = { httpFetchTool: tool, registryTools, extraTools };
	const agent = new LiveAgent({ ...DEFAULT_SETTINGS, enabled: true, maxTurns: 200, ...settings }, parts, () => model);
	await startOperations({
		host,
		agent,
		fetchLog,
		httpFetchTool: tool,
		bootReport: {},
		jobs: new Map(),
		notices: startNotices(host),
	});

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
		tool,
		client,
		lookups,
		dials,
		replies,
		requests,
		sideRequests,
		written,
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
