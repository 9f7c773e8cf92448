import { messageOf } from '../../utility/values.ts';
import { OperationError, type Operation } from '../host.ts';
import { offerToApplications } from './applicationApi.ts';
import { installBridge } from './bridge.ts';
import { answerWorkers, WORKER_STARTS } from './channel.ts';
import { isSuperUser, type HarperTable, type HarperUser, type PluginOptions } from './harperApi.ts';
import { log } from './log.ts';
import type { Transport } from './mainThread.ts';
import { storeNamesInRows } from './tables.ts';

declare const databases: { system: Record<string, HarperTable<unknown>> };

// Neither hook may throw: Harper would put an error page at `/`, over the operator's applications.

/** Gives the reason when the agent did not start. */
async function boot(options: PluginOptions, transport: Transport): Promise<string | undefined> {
	try {
		// Harper imports this file on every thread, and only this one needs the agent.
		const { bootOnHarper } = await import('./mainThread.ts');
		await bootOnHarper(options, transport);
		return undefined;
	} catch (error) {
		const failure = `the agent did not start: ${messageOf(error)}`;
		log.error(failure);
		return failure;
	}
}

export async function startOnMainThread(options: PluginOptions): Promise<void> {
	const { server } = options;
	if (server.registerOperation) {
		await boot(options, { registerOperation: server.registerOperation.bind(server) });
		return;
	}
	const operations = new Map<unknown, Operation>();
	let outcome: { failure?: string } | undefined;
	const takeUrgent = answerWorkers(async (body) => {
		// Once the boot is over nothing is awaited, so a stop takes effect within `takeUrgent`.
		const { failure } = outcome ?? { failure: await booted };
		const operation = operations.get(body.operation);
		const open = operation?.requiresSuperUser === false || body.operation === WORKER_STARTS;
		if (!open && !isSuperUser(body.hdb_user as HarperUser | undefined)) {
			throw new OperationError(403, `${String(body.operation)} is for super users only`);
		}
		if (!operation)
			throw new OperationError(503, failure ?? 'restart Harper: its workers run another version of the plugin');
		return operation.execute(body);
	});
	const booted = boot(options, { takeUrgent, registerOperation: (one) => operations.set(one.name, one) });
	outcome = { failure: await booted };
}

export function start({ server }: PluginOptions): void {
	try {
		offerToApplications();
		if (!server.registerOperation) installBridge(server);
		// The workers store the rows that other nodes send.
		for (const [name, table] of Object.entries(databases.system)) {
			if (name.startsWith('hdb_agent_')) storeNamesInRows(table);
		}
	} catch (error) {
		log.error(`the agent's operations are not available: ${messageOf(error)}`);
	}
}
