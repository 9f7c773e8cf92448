import { valueAt } from '../utility/values.ts';
import { freePorts } from './loopback.ts';
import { waitFor, type ScratchHarper } from './scratchHarper.ts';

export const HOSTNAMES = ['127.0.0.1', '127.0.0.2'];

export interface ClusterNode {
	hostname: string;
	url: string;
}

export async function clusterNodes(): Promise<ClusterNode[]> {
	const ports = await freePorts(HOSTNAMES.length);
	return HOSTNAMES.map((hostname, index) => ({ hostname, url: `ws://${hostname}:${ports[index]}` }));
}

/** The `replication` block of a node's config. */
export function replicationOf(node: ClusterNode): object {
	return { ...node, port: new URL(node.url).host, securePort: null, databases: '*' };
}

async function isLinked(harper: ScratchHarper): Promise<boolean> {
	const { body } = await harper.operate({ operation: 'cluster_status' });
	const connections = (valueAt(body, ['connections']) ?? []) as { database_sockets: Record<string, unknown>[] }[];
	const sockets = connections.flatMap((connection) => connection.database_sockets);
	return sockets.some(({ database, connected }) => database === 'system' && connected);
}

/**
 * Two races in Harper make a link depend on which node is quicker. Over TLS, add_node gives the nodes new certificates,
 * and each dials before the other has loaded its own. And a node that links while it boots drops what it is sent.
 * So both boot first, and are then joined without TLS.
 */
export async function link(first: ScratchHarper, second: ScratchHarper, secondNode: ClusterNode): Promise<void> {
	const { username, password } = second;
	const { status, body } = await first.operate({
		operation: 'add_node',
		...secondNode,
		authorization: { username, password },
	});
	if (status !== 200) throw new Error(`add_node answered ${status}: ${JSON.stringify(body)}`);
	await waitFor('the link', async () => (await isLinked(first)) && isLinked(second), 30_000).catch((error: Error) => {
		throw new Error(`${error.message}.\nThe first node:\n${first.log}\nThe second:\n${second.log}`);
	});
}
