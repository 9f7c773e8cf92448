import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { Server, type AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';

export interface Listener {
	url: string;
	/** Takes no new connection, and resolves when the calls in flight are answered, or after `graceMs`. */
	stop(graceMs: number): Promise<void>;
}

export async function listen(
	app: { fetch: Parameters<typeof getRequestListener>[0] },
	{ host, port }: { host?: string; port: number }
): Promise<Listener> {
	const handle = getRequestListener(app.fetch, { overrideGlobalObjects: false });
	const inFlight = new Set<ServerResponse>();
	let stopping = false;

	function closeIfDrained(): void {
		if (stopping && inFlight.size === 0) server.closeAllConnections();
	}

	const server = createServer((request, response) => {
		inFlight.add(response);
		if (stopping) response.shouldKeepAlive = false;
		response.once('close', () => {
			inFlight.delete(response);
			closeIfDrained();
		});
		void handle(request, response);
	});
	await once(server.listen({ host, port }), 'listening');

	async function stop(graceMs: number): Promise<void> {
		stopping = true;
		for (const response of inFlight) response.shouldKeepAlive = false;
		const closed = once(server, 'close');
		// The HTTP server's own `close` takes a long reply that is still being read for an idle connection, and cuts it.
		Server.prototype.close.call(server);
		closeIfDrained();
		const timer = setTimeout(() => server.closeAllConnections(), graceMs);
		await closed;
		clearTimeout(timer);
	}

	const bound = server.address() as AddressInfo;
	return { url: `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`, stop };
}
