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

/** A server on a free port of 127.0.0.1, which counts what reaches it. */
export async function serveOnLoopback(listener?: RequestListener): Promise<LoopbackServer> {
	const server = createServer(listener).listen(0, '127.0.0.1');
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

/** Each is held until all are known, so that none comes twice. */
export async function freePorts(count: number): Promise<number[]> {
	const servers = await Promise.all(Array.from({ length: count }, () => serveOnLoopback()));
	await Promise.all(servers.map((server) => server.close()));
	return servers.map(({ port }) => port);
}
