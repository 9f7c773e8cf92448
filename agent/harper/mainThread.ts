import { SET_CONFIGURATION } from '../../utility/hdbTerms.ts';
import { listSome, shorten } from '../../utility/text.ts';
import { messageOf, valueAt } from '../../utility/values.ts';
import { startAgent } from '../agent.ts';
import type { BootInputs } from '../config/bootConfig.ts';
import { findConfigFile } from '../config/configFile.ts';
import { CARRIED_FLAGS, flagsInForce } from '../config/flatSources.ts';
import { FROM_FILE, policyFault } from '../config/problems.ts';
import { setConfiguration } from '../config/write/setConfiguration.ts';
import type { Host, OperationBody, Table, TableSpec } from '../host.ts';
import { callerOf } from '../operations/fields.ts';
import { answerTasks, BLOCK_AT_RISK, WORKER_STARTS } from './channel.ts';
import { fileWatcher, refuseToLose } from './fileGuard.ts';
import type { PluginOptions } from './harperApi.ts';
import { log } from './log.ts';
import { derivedAttributes } from './preflight.ts';
import { openTable } from './tables.ts';
import { userRows } from './userRows.ts';
import { roleOf, runAs } from './users.ts';

const LOOK_AT_FILE_EVERY_MS = 1000;
/** Applications are trusted, and share one user's budget. No user of Harper's can have a slash in their name. */
const APPLICATION = { username: 'harper/application', role: { permission: { super_user: true } } };
const DROPPED = 'the config file no longer has agent.package, as after drop_component, so the agent has been stopped';

/** How operations reach this thread. */
export interface Transport {
	registerOperation: Host['registerOperation'];
	/** Carries out a stop that has arrived, and waits behind other work. */
	takeUrgent?(this: void): void;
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
async function configure(body: OperationBody, host: Host, inputs: BootInputs): Promise<unknown> {
	const { hdb_user: _, ...request } = body;
	const applyHarpers = (part: OperationBody): Promise<unknown> => host.runAs(callerOf(body), part);
	const answer = await setConfiguration(request, { ...inputs, applyHarpers });
	// No values, which may be secrets.
	const keys = Object.keys(request).filter((key) => /^agent/i.test(key));
	if (keys.length > 0) log.notify(`${callerOf(body)} changed ${shorten(listSome(keys, 50), 2000)} in the config file`);
	return answer;
}

/** Every request waits for its record and every turn for its message, so a stop that is taken here precedes both. */
export function yieldingToStop<Row>(table: Table<Row>, { takeUrgent }: Pick<Transport, 'takeUrgent'>): Table<Row> {
	return { ...table, put: (row) => table.put(row).then(takeUrgent) };
}

export async function bootOnHarper(options: PluginOptions, transport: Transport): Promise<void> {
	const { server, ensureTable } = options;
	const inputs = bootInputs(options);
	let lookAtFile: (() => void) | undefined;
	const host: Host = {
		node: server.hostname,
		log,
		table: <Row>(spec: TableSpec) => yieldingToStop(openTable<Row>(ensureTable, spec), transport),
		userRows: (access) => userRows(server, access),
		registerOperation(operation) {
			if (operation.name === 'agent_task') answerTasks((body) => operation.execute({ ...body, hdb_user: APPLICATION }));
			transport.registerOperation({ ...operation, execute: (body) => (lookAtFile?.(), operation.execute(body)) });
		},
		runAs: (...call) => runAs(server, ...call),
		roleOf: (username) => roleOf(server, username),
		derivedAttributes,
		otherNodes: () => (server.nodes ?? []).map(({ name }) => name).filter((name) => name !== host.node),
	};
	function offerToBridge(name: string, execute: (body: OperationBody) => unknown): void {
		if (server.registerOperation) return;
		host.registerOperation({ name, requiresSuperUser: true, execute: async (body) => execute(body) });
	}

	// First, so that settings can be corrected, and are not lost, when the agent does not start.
	offerToBridge(SET_CONFIGURATION, (body) => configure(body, host, inputs));
	offerToBridge(BLOCK_AT_RISK, ({ key, by }) => refuseToLose(String(key), String(by), inputs));

	const { httpFetchTool, report, settings, disable } = await startAgent(host, inputs);
	offerToBridge(WORKER_STARTS, ({ ports, localPorts }) => {
		for (const port of localPorts as number[]) httpFetchTool?.addLocalPort(port);
		for (const port of ports as number[]) httpFetchTool?.addOperationsPort(port);
		return { console: settings.console };
	});
	lookAtFile = fileWatcher(inputs, {
		problem: report,
		dropped() {
			report(DROPPED);
			disable('the config file').catch((error) => log.error(messageOf(error)));
		},
	});
	lookAtFile();
	setInterval(lookAtFile, LOOK_AT_FILE_EVERY_MS).unref();
}
