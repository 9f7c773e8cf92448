import { Ajv } from 'ajv';
import { showValue } from '../../utility/config/configError.ts';
import { isRecord } from '../../utility/values.ts';
import type { OperationGlobs } from '../config/otherBlocks.ts';
import type { Host, OperationBody } from '../host.ts';
import type { AgentTool } from './tool.ts';
import { maskRows, maskSecrets, type Mask } from './maskSecrets.ts';
import { OPT_IN_REGISTRY } from './registryOptIn.ts';
import { readPage, type Run } from './registryPaging.ts';
import { REGISTRY, type RegistryEntry } from './registryTable.ts';
import { withoutBounds } from './withoutBounds.ts';

export interface RegistryOptions {
	host: Pick<Host, 'runAs' | 'log'>;
	globs: OperationGlobs;
	/** `agent.user`. */
	user?: string;
	mask?: Mask;
}

const ENTRIES = { ...REGISTRY, ...OPT_IN_REGISTRY };
const NO_SQL =
	'mcp.operations.allow names sql, which is never offered, since it cannot be confined to what a role may read; aggregate counts and totals';
const SAME_CONDITIONS = { type: 'array', items: { type: 'object' }, description: 'As in search_by_conditions.' };

const isSql = (glob: string): boolean => glob.toLowerCase() === 'sql';

function namesMatching(glob: string): string[] {
	const pattern = new RegExp(`^${glob.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`, 'i');
	return Object.keys(ENTRIES).filter((name) => pattern.test(name));
}

/** A `*` that was written for the tools of an earlier release gains none. */
function namesAllowedBy(glob: string): string[] {
	return namesMatching(glob).filter((name) => Object.hasOwn(REGISTRY, name) || !glob.includes('*'));
}

function registryTool(name: string, entry: RegistryEntry, options: RegistryOptions, ajv: Ajv): AgentTool {
	const { host, user, mask = maskSecrets } = options;
	const { description, required = {}, optional, defaults, tidy, destructive, masked, rows, show, over } = entry;
	// Harper takes the user from fields of the request, so no field passes that the schema does not name.
	const parameters = {
		type: 'object',
		properties: { ...required, ...optional },
		required: entry.required && Object.keys(required),
		additionalProperties: false,
	};
	const tidied = (args: unknown): unknown => (tidy && isRecord(args) ? tidy(args) : args);
	const isValid = (args: unknown): args is OperationBody => ajv.validate(parameters, args);
	return {
		def: { name, description, parameters: withoutBounds(parameters) },
		destructive,
		async handler(given, ctx) {
			const args = tidied(given);
			if (!isValid(args)) {
				const { instancePath = '', message, params } = ajv.errors?.[0] ?? {};
				throw new Error(`arguments${instancePath} ${message}: ${JSON.stringify(params)}`);
			}
			if (typeof args.database === 'string' && args.database.trim().toLowerCase() === 'system') {
				throw new Error('the system database is closed to the agent');
			}
			// Harper changes a request in place.
			const run: Run = (fields) => {
				ctx.onOperation?.(fields);
				return host.runAs(user ?? ctx.user ?? '', structuredClone({ operation: name, ...fields }), ctx.signal);
			};
			const request = { ...defaults, ...args };
			if (over) return over.result(request, () => run(over.request(request)), ctx);
			if (!rows) return run(request).then(show);
			const key = 'start' in parameters.properties ? 'start' : 'offset';
			const open = (wanted: () => number): AsyncIterable<unknown> =>
				masked ? maskRows(rows(run, request, wanted), mask) : rows(run, request, wanted);
			return readPage(open, { key, offset: Number(args[key] ?? 0), limit: args.limit as number | undefined }, ctx);
		},
	};
}

/** The entries of the tables that `mcp.operations` picks. Without `allow`, those of `REGISTRY` that only read. */
export function buildRegistryTools(options: RegistryOptions): AgentTool[] {
	const { allow, deny = [] } = options.globs;
	const idleGlobs = {
		allow: allow?.filter((glob) => namesAllowedBy(glob).length === 0 && !isSql(glob)) ?? [],
		deny: deny.filter((glob) => namesMatching(glob).length === 0),
	};
	for (const [key, idle] of Object.entries(idleGlobs)) {
		if (idle.length === 0) continue;
		const known = `${Object.keys(REGISTRY).join(', ')}; and, without a *, ${Object.keys(OPT_IN_REGISTRY).join(', ')}`;
		options.host.log.warn(
			`mcp.operations.${key} has ${showValue(idle)}, which names none of the agent's tools: ${known}`
		);
	}
	const allowed =
		allow?.flatMap(namesAllowedBy) ?? Object.keys(REGISTRY).filter((name) => !REGISTRY[name]!.destructive);
	const denied = deny.flatMap(namesMatching);
	// Its groups show the same values, so whoever closed the search has not opened this.
	if (denied.includes('search_by_conditions') && !allow?.includes('aggregate')) denied.push('aggregate');
	if (allow?.some(isSql)) options.host.log.warn(NO_SQL);
	const ajv = new Ajv({ allowUnionTypes: true });
	const tools = Object.entries(ENTRIES)
		.filter(([name]) => allowed.includes(name) && !denied.includes(name))
		.map(([name, entry]) => registryTool(name, entry, options, ajv));
	const [search, aggregate] = ['search_by_conditions', 'aggregate'].map((name) =>
		tools.find(({ def }) => def.name === name)
	);
	if (search && aggregate)
		Object.assign(aggregate.def.parameters.properties as object, { conditions: SAME_CONDITIONS });
	return tools;
}
