import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Deadline } from '../../utility/deadline.ts';
import { isRecord, messageOf } from '../../utility/values.ts';
import type { Log } from '../host.ts';
import { isReservedName } from './toolset.ts';
import type { AgentTool } from './tool.ts';
import { REGISTRY } from './registryTable.ts';

const IMPORT_TIMEOUT_MS = 10_000;
/** What OpenAI-compatible servers accept. One other name fails every request. */
const TOOL_NAME = /^[\w-]{1,64}$/;

async function importList(path: string): Promise<unknown[]> {
	const deadline = new Deadline(IMPORT_TIMEOUT_MS);
	try {
		const module: { default?: unknown } = await deadline.race(() => import(pathToFileURL(path).href));
		if (Array.isArray(module.default)) return module.default;
		throw new Error('its default export must be a list of tools');
	} finally {
		deadline.close();
	}
}

function methodOf(tool: Record<string, unknown>, key: string): ((...args: unknown[]) => unknown) | undefined {
	const method = tool[key];
	if (method === undefined || method === null) return undefined;
	if (typeof method !== 'function') throw new Error(`${key} must be a function`);
	return method.bind(tool);
}

/** A module that answers `true` means that the call must wait. */
function inWords(name: string, reason: unknown): string | undefined {
	if (!reason) return undefined;
	return typeof reason === 'string' ? reason : `${name} needs approval`;
}

function checkedTool(given: unknown, taken: readonly string[]): AgentTool {
	if (!isRecord(given) || !isRecord(given.def) || typeof given.handler !== 'function') {
		throw new Error('it must be { def: { name, description, parameters }, handler }');
	}
	const { name, description = '', parameters = { type: 'object', properties: {} } } = given.def;
	if (typeof name !== 'string' || !TOOL_NAME.test(name))
		throw new Error('its name must be 1 to 64 letters, digits, _ or -');
	if (isReservedName(name) || Object.hasOwn(REGISTRY, name) || taken.includes(name)) {
		throw new Error(`the name ${name} is taken`);
	}
	if (typeof description !== 'string' || !isRecord(parameters)) {
		throw new Error('its description must be text, and its parameters a JSON Schema');
	}
	const { destructive = false, confidential = true } = given;
	if (typeof destructive !== 'boolean') throw new Error('destructive must be true or false');
	if (typeof confidential !== 'boolean') throw new Error('confidential must be true or false');
	const [handler, approvalReason, declined] = ['handler', 'approvalReason', 'declined'].map((key) =>
		methodOf(given, key)
	);
	return {
		def: { name, description, parameters },
		destructive,
		confidential,
		handler: handler!,
		declined:
			declined &&
			(async (...args) => {
				await declined(...args);
			}),
		approvalReason: approvalReason && (async (...args) => inWords(name, await approvalReason(...args))),
	};
}

/**
 * A module or a tool that cannot be used is reported and left out. Paths start from Harper's root.
 *
 * @param taken The names of the other tools that are offered.
 */
export async function loadToolModules(
	paths: readonly string[],
	rootPath: string,
	log: Log,
	taken: readonly string[] = []
): Promise<AgentTool[]> {
	const tools: AgentTool[] = [];
	for (const path of paths) {
		const list = await importList(resolve(rootPath, path)).catch((error) => {
			log.error(`agent.toolModules: ${path} was not loaded: ${messageOf(error)}`);
			return [];
		});
		for (const [index, given] of list.entries()) {
			try {
				tools.push(checkedTool(given, [...taken, ...tools.map(({ def }) => def.name)]));
			} catch (error) {
				log.error(`agent.toolModules: tool ${index + 1} of ${path} is left out: ${messageOf(error)}`);
			}
		}
	}
	return tools;
}
