import { Ajv } from 'ajv';
import { showValue } from '../../utility/config/configError.ts';
import { isRecord } from '../../utility/values.ts';
import type { OperationGlobs } from '../config/otherBlocks.ts';
import type { Host } from '../host.ts';
import { toJson } from './toolResult.ts';
import type { AgentTool, ToolContext } from '../types.ts';
import { REGISTRY, type RegistryEntry } from './registryTable.ts';

interface RegistryOptions {
	host: Pick<Host, 'runAs' | 'log'>;
	globs: OperationGlobs;
	/** `agent.user`. */
	user?: string;
}

function namesMatching(glob: string): string[] {
	const pattern = new RegExp(`^${glob.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`, 'i');
	return Object.keys(REGISTRY).filter((name) => pattern.test(name));
}

function isLazy(result: unknown): result is AsyncIterable<unknown> {
	return typeof result === 'object' && result !== null && Symbol.asyncIterator in result;
}

/** Reads no further than one record past what can be kept, which is enough for the result to be marked as cut. */
async function collect(
	rows: AsyncIterable<unknown>,
	{ maxResultBytes = Infinity, signal }: ToolContext
): Promise<unknown[]> {
	const records: unknown[] = [];
	let bytes = 0;
	for await (const row of rows) {
		records.push(row);
		bytes += Buffer.byteLength(toJson(row));
		if (bytes > maxResultBytes || signal?.aborted) break;
	}
	return records;
}

function registryTool(name: string, entry: RegistryEntry, { host, user }: RegistryOptions, ajv: Ajv): AgentTool {
	const { description, required = {}, optional, defaults, destructive } = entry;
	// Harper takes the user from fields of the request, so no field passes that the schema does not name.
	const parameters = {
		type: 'object',
		properties: { ...required, ...optional },
		required: Object.keys(required),
		additionalProperties: false,
	};
	return {
		def: { name, description, parameters },
		destructive,
		async handler(args, ctx) {
			if (!ajv.validate(parameters, args) || !isRecord(args)) {
				const { instancePath = '', message, params } = ajv.errors?.[0] ?? {};
				throw new Error(`arguments${instancePath} ${message}: ${JSON.stringify(params)}`);
			}
			if (typeof args.database === 'string' && args.database.trim().toLowerCase() === 'system') {
				throw new Error('the system database is closed to the agent');
			}
			const result = await host.runAs(user ?? ctx.user ?? '', { ...defaults, ...args, operation: name });
			return isLazy(result) ? collect(result, ctx) : result;
		},
	};
}

/** The entries of the table that `mcp.operations` picks. Without `allow`, those are the ones that only read. */
export function buildRegistryTools(options: RegistryOptions): AgentTool[] {
	const { allow, deny = [] } = options.globs;
	for (const [key, globs = []] of Object.entries(options.globs)) {
		const idle = globs.filter((glob: string) => namesMatching(glob).length === 0);
		if (idle.length === 0) continue;
		const known = Object.keys(REGISTRY).join(', ');
		options.host.log.warn(
			`mcp.operations.${key} has ${showValue(idle)}, which names none of the agent's tools: ${known}`
		);
	}
	const allowed = allow?.flatMap(namesMatching);
	const denied = deny.flatMap(namesMatching);
	const ajv = new Ajv();
	return Object.entries(REGISTRY)
		.filter(([name, { destructive }]) => (allowed?.includes(name) ?? !destructive) && !denied.includes(name))
		.map(([name, entry]) => registryTool(name, entry, options, ajv));
}
