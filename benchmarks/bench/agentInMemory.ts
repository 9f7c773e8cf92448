import { DEFAULT_SETTINGS, type AgentSettings } from '../../agent/config/settings.ts';
import { LiveAgent } from '../../agent/conversation/liveAgent.ts';
import type { Host, Operation, Table, TableSpec } from '../../agent/host.ts';
import type { Model } from '../../agent/model/client.ts';
import { FetchLog } from '../../agent/operations/fetchLog.ts';
import { startOperations } from '../../agent/operations/start.ts';
import { buildHttpFetchTool } from '../../agent/tools/httpFetchTool.ts';
import type { HttpFetchOptions } from '../../utility/config/options.ts';
import { MemoryTable } from './memoryTable.ts';

export interface AgentInMemory {
	host: Host;
	tables: Map<string, MemoryTable>;
	fetchLog: FetchLog;
	call<Reply>(operation: string, fields?: object): Promise<Reply>;
}

export const FETCHES_PER_RUN = 3;
const CALLER = { username: 'admin', role: { permission: { super_user: true } } };

/** In the model's place: it takes the prompt for a URL, and fetches that at every turn. */
const fetcher = {
	reply: async ({ messages }) => ({
		content: '',
		toolCalls: [{ id: 'call', name: 'http_fetch', arguments: { url: messages[0]?.content } }],
	}),
	room: (_request, _results) => Infinity,
} as Model;

/** The agent's own code, with neither Harper nor a model server. */
export async function agentInMemory(
	policy: HttpFetchOptions = {},
	changes: Partial<AgentSettings> = {}
): Promise<AgentInMemory> {
	const tables = new Map<string, MemoryTable>();
	const operations = new Map<string, Operation>();
	const host: Host = {
		node: 'benchmark',
		log: { notify() {}, warn() {}, error: console.error },
		table<Row>(spec: TableSpec) {
			if (!tables.has(spec.name)) tables.set(spec.name, new MemoryTable(spec));
			return tables.get(spec.name) as Table<Row>;
		},
		registerOperation: (operation) => void operations.set(operation.name, operation),
		roleOf: async () => ({ name: 'super_user', superUser: true }),
		runAs: async () => undefined,
	};
	const fetchLog = new FetchLog(host, 1);
	const httpFetchTool = buildHttpFetchTool({ allow: ['localhost'], ...policy }, { audit: fetchLog.audit });
	const settings = { ...DEFAULT_SETTINGS, enabled: true, maxTurns: FETCHES_PER_RUN, ...changes };
	const agent = new LiveAgent(settings, { httpFetchTool }, () => fetcher);
	await startOperations({ host, agent, fetchLog, httpFetchTool, bootReport: {} });
	const call = async <Reply>(name: string, fields = {}): Promise<Reply> =>
		(await operations.get(name)!.execute({ ...fields, hdb_user: CALLER })) as Reply;
	return { host, tables, fetchLog, call };
}
