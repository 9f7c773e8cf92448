import { resolve } from 'node:path';
import { valueAt } from '../../utility/values.ts';
import type { Host, OperationBody } from '../host.ts';
import { isSuperUser, type HarperServer } from './harperApi.ts';
import { preflight } from './preflight.ts';
import { readLog } from './readLog.ts';

export async function runAs(server: HarperServer, username: string, body: OperationBody): Promise<unknown> {
	const user = await server.getUser(username, null, {});
	// Harper throws for an inactive user. For a name that it does not know, it answers with a user who has no role.
	if (!user?.role) throw new Error(`Harper has no user named ${username}`);
	await preflight(body, user);
	if (body.operation !== 'read_log') return server.operation(body, { user }, true);
	// Harper decides who may read its log.
	await server.operation({ operation: 'read_log', limit: 1 }, { user }, true);
	const folder = valueAt(server.config, ['logging', 'root']);
	return readLog(resolve(String(server.config.rootPath), typeof folder === 'string' ? folder : 'log', 'hdb.log'), body);
}

export async function roleOf(server: HarperServer, username: string): ReturnType<Host['roleOf']> {
	const user = await server.getUser(username, null, {}).catch(() => undefined);
	return user?.role && { name: String(user.role.role), superUser: isSuperUser(user) };
}
