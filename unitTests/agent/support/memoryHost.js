import { setImmediate as nextTurn } from 'node:timers/promises';
import { startAgent } from '../../../agent/agent.ts';
import { MemoryTable } from './memoryTable.ts';
import { memoryRows } from './memoryRows.js';
import { agentClient } from './agentClient.js';

export const ADMIN = { username: 'admin', role: { role: 'super_user', permission: { super_user: true } } };

/**
 * A Host without Harper. Another host on the same `tables` is a restart. `lines` holds the log.
 * `beforeWrite(tableName, rowOrKey)` may wait, for a slow store, or throw, for one that fails.
 */
export function memoryHost({ tables = new Map(), node = 'here', ...rest } = {}) {
	const operations = new Map();
	const logAt = (level) => (line) => void host.lines.push(`[${level}] ${line}`);
	const host = {
		node,
		tables,
		lines: [],
		log: { notify: logAt('notify'), warn: logAt('warn'), error: logAt('error') },
		beforeWrite: async () => {},
		table(spec) {
			if (!tables.has(spec.name)) tables.set(spec.name, new MemoryTable(spec));
			const table = tables.get(spec.name);
			const write = (method) => async (item) => {
				await nextTurn();
				await host.beforeWrite(spec.name, item);
				await table[method](item);
			};
			const [get, scan] = [(key) => table.get(key), (range) => table.scan(range)];
			return { get, scan, put: write('put'), delete: write('delete') };
		},
		userRows: (access) => memoryRows(host, access),
		registerOperation: (operation) => void operations.set(operation.name, operation),
		/** The role of each user, by name. Anyone else is a super user, and `null` is a user who is gone. */
		roles: new Map(),
		async roleOf(username) {
			const name = host.roles.has(username) ? host.roles.get(username) : 'super_user';
			return name === null ? undefined : { name, superUser: name === 'super_user' };
		},
		/** A client that signs in as that user, with the role that they have at each request. */
		clientOf: (username) =>
			agentClient(async (request) => {
				const { name, superUser } = await host.roleOf(username);
				return host.operate(request, { username, role: { role: name, permission: { super_user: superUser } } });
			}),
		runAs: async (_username, { operation }) => ({ ran: operation }),

		/** Gives `{ status, body }`, as the operations API would. */
		operate: async (request, hdb_user = ADMIN) => {
			const operation = operations.get(request.operation);
			if (!operation) return { status: 400, body: { error: 'no such operation' } };
			if (operation.requiresSuperUser && !hdb_user.role?.permission?.super_user) {
				return { status: 403, body: { error: 'for super users only' } };
			}
			const overWire = (value) => JSON.parse(JSON.stringify(value));
			try {
				return { status: 200, body: overWire(await operation.execute({ ...overWire(request), hdb_user })) };
			} catch (error) {
				return { status: error.statusCode ?? 500, body: overWire({ error: error.message, ...error.details }) };
			}
		},
		...rest,
	};
	return host;
}

/** Boots the whole agent, enabled, with that `agent` block. `model` is a scripted one, and `root` holds other blocks. */
export async function startInMemory(agent = {}, { model, host = memoryHost(), root, variables = {} } = {}) {
	const models = model && { models: { generative: { default: model.settings } } };
	const inputs = { root: { agent: { enabled: true, ...agent }, ...models, ...root }, variables };
	await startAgent(host, { ...inputs, flags: [], problems: [] });
	return { host, client: agentClient(host.operate) };
}
