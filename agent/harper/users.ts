import { resolve } from 'node:path';
import { valueAt } from '../../utility/values.ts';
import type { Host, OperationBody } from '../host.ts';
import { askWorkersForStatus } from './channel.ts';
import { isSuperUser, type HarperServer } from './harperApi.ts';
import { preflight } from './preflight.ts';
import { readLog } from './readLog.ts';
import { search } from './search.ts';

function logPath({ config }: HarperServer): string {
	const folder = valueAt(config, ['logging', 'root']);
	return resolve(String(config.rootPath), typeof folder === 'string' ? folder : 'log', 'hdb.log');
}

/** On Harper 4's main thread, a component that failed in every worker counts as healthy. */
async function statusFromWorker(): Promise<unknown> {
	const answer = await askWorkersForStatus();
	if (answer?.status !== 200) throw new Error("none of Harper's workers gave its status");
	return answer.body;
}

export async function runAs(
	server: HarperServer,
	username: string,
	body: OperationBody,
	signal?: AbortSignal
): Promise<unknown> {
	const user = await server.getUser(username, null, {});
	// Harper throws for an inactive user. For a name that it does not know, it answers with a user who has no role.
	if (!user?.role) throw new Error(`Harper has no user named ${username}`);
	if (body.operation === 'search_by_conditions') return search(server, user, body, signal);
	await preflight(body, user);
	const readsLog = body.operation === 'read_log';
	// Harper authorizes these two as well, though their answers come from elsewhere.
	const result = await server.operation(readsLog ? { operation: 'read_log', limit: 1 } : body, { user }, true);
	if (readsLog) return readLog(logPath(server), body);
	return body.operation === 'get_status' && !server.registerOperation ? statusFromWorker() : result;
}

export async function roleOf(server: HarperServer, username: string): ReturnType<Host['roleOf']> {
	const user = await server.getUser(username, null, {}).catch(() => undefined);
	return user?.role && { name: String(user.role.role), superUser: isSuperUser(user) };
}
