import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface LoopbackServer {
	port: number;
	/** As an `allow` entry names it. */
	host: string;
	url: string;
	requests: number;
	connections: number;
	close(): Promise<void>;
}

/** A server on 127.0.0.1, by default on any free port, which counts what reaches it. */
export async function serveOnLoopback(listener?: RequestListener, wanted = 0): Promise<LoopbackServer> {
	const server = createServer(listener).listen(wanted, '127.0.0.1');
	await once(server, 'listening');
	const { port } = server.address() as AddressInfo;
	const loopback: LoopbackServer = {
		port,
		host: `127.0.0.1:${port}`,
		url: `http://127.0.0.1:${port}`,
		requests: 0,
		connections: 0,
		async close() {
			server.close().closeAllConnections();
			await once(server, 'close');
		},
	};
	server.on('connection', () => loopback.connections++).on('request', () => loopback.requests++);
	return loopback;
}

/**
 * Ports that are free on 127.0.0.1, for a server that binds them later. They lie below the range that systems give
 * to whoever asks for any port, so no other server is handed one in the meantime.
 */
export async function freePorts(count: number): Promise<number[]> {
	const ports = new Set<number>();
	for (let tries = 0; ports.size < count; tries++) {
		if (tries === 100) throw new Error('found no free port on 127.0.0.1');
		const server = await serveOnLoopback(undefined, randomInt(20_000, 32_768)).catch(() => undefined);
		if (server) ports.add(server.port);
		await server?.close();
	}
	return [...ports];
}
