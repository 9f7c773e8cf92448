import { SET_CONFIGURATION } from '../../utility/hdbTerms.ts';
import { valueAt } from '../../utility/values.ts';
import { startAgent } from '../agent.ts';
import type { BootInputs } from '../config/bootConfig.ts';
import { findConfigFile } from '../config/configFile.ts';
import { CARRIED_FLAGS, flagsInForce } from '../config/flatSources.ts';
import { FROM_FILE, policyFault } from '../config/problems.ts';
import { setConfiguration } from '../config/write/setConfiguration.ts';
import type { Host, Operation, OperationBody } from '../host.ts';
import { callerOf } from '../operations/fields.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import { WORKER_STARTS } from './channel.ts';
import type { HarperServer, PluginOptions } from './harperApi.ts';
import { log } from './log.ts';
import { openTable } from './tables.ts';

async function runAs(server: HarperServer, username: string, body: OperationBody): Promise<unknown> {
	const user = await server.getUser(username, null, {});
	// Harper throws for an inactive user. For a name that it does not know, it answers with a user who has no role.
	if (!user?.role) throw new Error(`Harper has no user named ${username}`);
	return server.operation(body, { user }, true);
}

function bootInputs({ server, package: mountedPackage }: PluginOptions): BootInputs {
	const root = server.config;
	const flags = flagsInForce(process.argv, process.env);
	if (flags.length > 0) process.env[CARRIED_FLAGS] = JSON.stringify(flags);
	const misplaced = mountedPackage !== valueAt(root, ['agent', 'package']);
	const message = 'the plugin reads its settings from the root key agent, and is mounted under another';
	return {
		root,
		flags,
		variables: { ...process.env },
		path: findConfigFile(process.env, process.argv),
		problems: misplaced ? [policyFault(message, FROM_FILE)] : [],
	};
}

/** Harper 4 answers 200 to the agent's keys and writes nothing. */
function setConfigurationOperation(host: Host, inputs: BootInputs): Operation {
	return {
		name: SET_CONFIGURATION,
		requiresSuperUser: true,
		execute(body) {
			const { hdb_user: _, ...request } = body;
			const applyHarpers = (part: OperationBody): Promise<unknown> => host.runAs(callerOf(body), part);
			return setConfiguration(request, { ...inputs, applyHarpers });
		},
	};
}

function workerStartsOperation(tool: HttpFetchTool | undefined): Operation {
	return {
		name: WORKER_STARTS,
		requiresSuperUser: true,
		async execute({ ports }) {
			for (const port of ports as number[]) tool?.addOperationsPort(port);
		},
	};
}

export async function bootOnHarper(
	options: PluginOptions,
	registerOperation: Host['registerOperation']
): Promise<void> {
	const { server, ensureTable } = options;
	const host: Host = {
		node: server.hostname,
		log,
		table: (spec) => openTable(ensureTable, spec),
		registerOperation,
		runAs: (username, body) => runAs(server, username, body),
	};
	const inputs = bootInputs(options);
	// First, so that settings can be mended when the agent does not start.
	if (!server.registerOperation) registerOperation(setConfigurationOperation(host, inputs));
	const tool = await startAgent(host, inputs);
	if (!server.registerOperation) registerOperation(workerStartsOperation(tool));
}
