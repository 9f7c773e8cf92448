// What `publicTables`, `publicSchema` and `storedUrls` mean for Harper's operations as tools.
import { decide } from '../../utility/gate/guard/decide.ts';
import type { Policy } from '../../utility/gate/policy/policy.ts';
import type { GuardTables } from '../../utility/gate/policy/tables.ts';
import type { Decision } from '../../utility/gate/policy/verdict.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { Host } from '../host.ts';
import type { AgentTool, ToolContext } from './tool.ts';
import type { ModelMessage, ToolCall } from '../model/message.ts';
import { guardHold, guardRefusal } from './guardObjection.ts';
import { buildRegistryTools, type RegistryOptions } from './registryTools.ts';
import { resultOf, succeeded, toJson } from './toolResult.ts';

const SEARCHES = ['search_by_id', 'search_by_value', 'search_by_conditions'];
const READS = [...SEARCHES, 'aggregate'];
const WRITES = ['insert', 'update', 'upsert', 'delete'];
const DESCRIBES = ['describe_all', 'describe_database', 'describe_table'];
const RISK = 'It could change what dataGuard.publicTables, publicSchema or storedUrls declares harmless';

interface Parts {
	host: Pick<Host, 'derivedAttributes'>;
	policy: Policy;
	tables: GuardTables;
	describeTable: AgentTool;
}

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
export function storedValues(tables: GuardTables, call: ToolCall, message: ModelMessage): unknown[] {
	const attributes = SEARCHES.includes(call.name) && succeeded(message) ? urlAttributes(tables, call.arguments) : [];
	if (attributes.length === 0) return [];
	const result = resultOf(message);
	const rows = Array.isArray(result) ? result : listAt(result, 'records');
	return rows.flatMap((row) => attributes.map((attribute) => valueAt(row, [attribute])));
}

/** Whether a name stands in a value as a key, as text or as the start of a path, also within JSON that is held as text. */
function mentions(value: unknown, name: string): boolean {
	const json = toJson(value);
	return ['"', '\\"', '.'].some((end) => json.includes(JSON.stringify(name).slice(0, -1) + end));
}

function guarded(tool: AgentTool, { host, policy, tables, describeTable }: Parts): AgentTool {
	const { name } = tool.def;

	/** A description counts the table's records, which only `update` leaves as they are. */
	async function changesDescription(args: unknown, { user }: ToolContext): Promise<boolean> {
		if (name !== 'update') return true;
		const [database, table] = [valueAt(args, ['database']), valueAt(args, ['table'])];
		const description = await Promise.resolve(describeTable.handler({ database, table }, { user })).catch(() => {});
		const known = listAt(description, 'attributes').map((each) => valueAt(each, ['attribute']));
		return listAt(args, 'records').some(
			(record) => isRecord(record) && Object.keys(record).some((key) => !known.includes(key))
		);
	}

	async function decideOn(args: unknown, ctx: ToolContext): Promise<Decision | undefined> {
		if (!tool.destructive) return undefined;
		const changes = tables.publicSchema && (await changesDescription(args, ctx));
		return decide(policy, ctx.conversation!.state, {
			type: 'write',
			table: tableOf(args),
			changesDescription: changes,
		});
	}

	/** A relationship or a computed attribute can show another table, in a row, through a condition, or in an error. */
	function isPublic(args: unknown, exchanged: unknown[] | undefined): boolean {
		if (tables.publicSchema && DESCRIBES.includes(name)) return true;
		if (!tables.publicTables.includes(tableOf(args))) return false;
		if (WRITES.includes(name) || name === 'describe_table') return true;
		const derived = READS.includes(name) && isRecord(args) && host.derivedAttributes(args);
		return Boolean(derived && derived.every((each) => exchanged && !mentions(exchanged, each)));
	}

	return {
		...tool,
		async hold(args, ctx) {
			const decision = await decideOn(args, ctx);
			return decision && guardHold(decision, name, RISK, ctx);
		},
		async handler(args, ctx) {
			const decision = await decideOn(args, ctx);
			const refusal = decision && guardRefusal(decision, name, RISK);
			// What Harper was asked, and what it gave. Undefined unless the call succeeded.
			let exchanged: unknown[] | undefined;
			try {
				if (refusal) throw refusal;
				const asked: unknown[] = [];
				const result = await tool.handler(args, { ...ctx, onOperation: (body) => void asked.push(body) });
				exchanged = [asked, result];
				return result;
			} finally {
				ctx.onLabel?.({ confidential: !refusal && !isPublic(args, exchanged) });
			}
		},
	};
}

/** Harper's operations as tools, under the policy's settings for tables. */
export function guardedRegistryTools(options: RegistryOptions & Pick<Parts, 'host'>, policy?: Policy): AgentTool[] {
	const tools = buildRegistryTools(options);
	const tables = policy?.dataGuard?.tables;
	if (!tables || !(tables.publicSchema || tables.publicTables.length > 0 || tables.storedUrls.length > 0)) return tools;
	const describeTable = buildRegistryTools({ ...options, globs: { allow: ['describe_table'] } })[0]!;
	return tools.map((tool) => guarded(tool, { host: options.host, policy, tables, describeTable }));
}
