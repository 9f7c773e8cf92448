// What `publicTables`, `publicSchema` and `storedUrls` mean for Harper's operations as tools.
import type { Policy } from '../../utility/gate/policy/policy.ts';
import type { GuardTables } from '../../utility/gate/policy/tables.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { AgentTool, Message, ToolCall, ToolContext } from '../types.ts';
import { guardHold, guardRefusal } from './guardObjection.ts';
import { buildRegistryTools } from './registryTools.ts';
import { resultOf, succeeded } from './toolResult.ts';

const SEARCHES = ['search_by_id', 'search_by_value', 'search_by_conditions', 'aggregate'];
const WRITES = ['insert', 'update', 'upsert', 'delete'];
const DESCRIBES = ['describe_all', 'describe_database', 'describe_table'];

function tableOf(args: unknown): string {
	return ['database', 'table'].map((key) => valueAt(args, [key])).join('.');
}

function urlAttributes({ storedUrls }: GuardTables, args: unknown): string[] {
	const prefix = `${tableOf(args)}.`;
	return storedUrls.filter((entry) => entry.startsWith(prefix)).map((entry) => entry.slice(prefix.length));
}

function listAt(value: unknown, key: string): unknown[] {
	const list = valueAt(value, [key]);
	return Array.isArray(list) ? list : [];
}

/** What the attributes in `storedUrls` hold, in the rows that a search gave the model. An error gives none. */
export function storedValues(tables: GuardTables, call: ToolCall, message: Message): unknown[] {
	const attributes = SEARCHES.includes(call.name) && succeeded(message) ? urlAttributes(tables, call.arguments) : [];
	if (attributes.length === 0) return [];
	const result = resultOf(message);
	const rows = Array.isArray(result) ? result : listAt(result, 'records');
	return rows.flatMap((row) => attributes.map((attribute) => valueAt(row, [attribute])));
}

function isPublic({ publicTables, publicSchema }: GuardTables, tool: AgentTool, args: unknown): boolean {
	const { name } = tool.def;
	if (publicSchema && DESCRIBES.includes(name)) return true;
	const ofOneTable = SEARCHES.includes(name) ? !tool.joins?.(args) : [...WRITES, 'describe_table'].includes(name);
	return ofOneTable && publicTables.includes(tableOf(args));
}

/** The key whose promise a write could break, if there is one. */
async function keyAtRisk(
	tables: GuardTables,
	name: string,
	args: unknown,
	describe: () => Promise<unknown>
): Promise<keyof GuardTables | undefined> {
	if (tables.publicTables.includes(tableOf(args))) return 'publicTables';
	const written = new Set(listAt(args, 'records').flatMap((record) => (isRecord(record) ? Object.keys(record) : [])));
	if (urlAttributes(tables, args).some((attribute) => name === 'delete' || written.has(attribute))) return 'storedUrls';
	if (!tables.publicSchema) return undefined;
	// A description counts the table's records, which only `update` leaves as they are.
	if (name !== 'update') return 'publicSchema';
	const known = listAt(await describe().catch(() => {}), 'attributes').map((each) => valueAt(each, ['attribute']));
	return [...written].every((attribute) => known.includes(attribute)) ? undefined : 'publicSchema';
}

function guarded(tool: AgentTool, policy: Policy, tables: GuardTables, describeTable: AgentTool): AgentTool {
	const { name } = tool.def;

	/** What is declared harmless must stay so, or a conversation could leave there what it had read. */
	async function risk(args: unknown, { conversation, user }: ToolContext): Promise<string | undefined> {
		if (!tool.destructive || conversation?.read.length === 0) return undefined;
		const [database, table] = [valueAt(args, ['database']), valueAt(args, ['table'])];
		const key = await keyAtRisk(tables, name, args, async () => describeTable.handler({ database, table }, { user }));
		return key && `It could change what dataGuard.${key} declares harmless`;
	}

	return {
		...tool,
		async hold(args, ctx) {
			const words = await risk(args, ctx);
			return words ? guardHold(policy, name, words, ctx) : undefined;
		},
		async handler(args, ctx) {
			const words = await risk(args, ctx);
			const refusal = words && guardRefusal(policy, name, words, ctx);
			if (refusal || isPublic(tables, tool, args)) ctx.onLabel?.({ confidential: false });
			if (refusal) throw refusal;
			return tool.handler(args, ctx);
		},
	};
}

/** Harper's operations as tools, under the policy's settings for tables. */
export function guardedRegistryTools(options: Parameters<typeof buildRegistryTools>[0], policy?: Policy): AgentTool[] {
	const tools = buildRegistryTools(options);
	const tables = policy?.dataGuard?.tables;
	if (!tables || !(tables.publicSchema || tables.publicTables.length > 0 || tables.storedUrls.length > 0)) return tools;
	const [describeTable] = buildRegistryTools({ ...options, globs: { allow: ['describe_table'] } });
	return tools.map((tool) => guarded(tool, policy, tables, describeTable!));
}
