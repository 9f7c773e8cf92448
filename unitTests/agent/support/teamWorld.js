import { agentWorld } from './agentWorld.js';
import { memoryHost } from './memoryHost.js';

export const TEAM = { prompters: ['staff'], approvers: ['lead'], auditors: ['security'] };
const ROLES = { ann: 'staff', bob: 'staff', lee: 'lead', sam: 'security', nobody: 'guest' };

/** An `agentWorld` with a client for each of `ROLES`. `client` is a super user's, and `team` boots on the same tables. */
export function teamWorld() {
	const world = agentWorld();
	world.team = async (agent) => {
		const host = memoryHost({ tables: world.host.tables, roles: new Map(Object.entries(ROLES)) });
		host.runAs = async (username) => [{ row: `ROW-READ-AS-${username}` }];
		await world.boot({ ...TEAM, ...agent }, host);
		for (const name of Object.keys(ROLES)) world[name] = host.clientOf(name);
	};
	beforeEach(() => world.team());
	return world;
}
