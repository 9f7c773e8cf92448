import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { isOurs, listen } from './servers.js';

/**
 * A small forward proxy, which `stopServers` stops. It takes any name for 127.0.0.1, and reaches only the servers of
 * this run. Its `requests` are `{ method, url, headers }`, where the `url` of a CONNECT is `host:port`.
 *
 * - `login`: the `user:password` that it demands.
 * - `tls`: a certificate, which makes it an https proxy.
 * - `namesOnly`: it refuses addresses, as a proxy with a list of names does.
 * - `noTunnels`: it refuses CONNECT, as most do for any port but 443.
 * - `refuses`: it refuses everything.
 */
export async function serveProxy({ login, tls, namesOnly, noTunnels, refuses } = {}) {
	function admit({ method, url, headers }) {
		proxy.requests.push({ method, url, headers });
		const { hostname, port } = new URL(method === 'CONNECT' ? `tcp://${url}` : url);
		const host = hostname.replace(/^\[|\]$/g, '');
		const address = net.isIP(host) ? host : '127.0.0.1';
		const signedIn = headers['proxy-authorization'] === `Basic ${Buffer.from(login ?? '').toString('base64')}`;
		if (login && !signedIn) return { status: 407 };
		if (refuses || (namesOnly && net.isIP(host)) || (noTunnels && method === 'CONNECT')) return { status: 403 };
		return isOurs(address, port) ? { host: address, port } : { status: 503 };
	}

	const listener = tls ? https.createServer(tls) : http.createServer();
	listener.on('connect', (request, client) => {
		const refuse = (status) => client.end(`HTTP/1.1 ${status} No\r\ncontent-length: 2\r\n\r\nno`);
		const { status, ...target } = admit(request);
		client.on('error', () => {});
		if (status) return refuse(status);
		const upstream = net.connect({ ...target, noDelay: true }, () => {
			client.write('HTTP/1.1 200 Connection established\r\n\r\n');
			client.pipe(upstream).pipe(client);
		});
		upstream.on('error', () => (upstream.bytesWritten ? client.destroy() : refuse(503)));
		client.on('close', () => upstream.destroy());
	});
	listener.on('request', (request, response) => {
		const refuse = (status) => response.writeHead(status).end();
		const { status, ...target } = admit(request);
		if (status) return refuse(status);
		const { 'proxy-authorization': _login, ...headers } = request.headers;
		const { pathname, search } = new URL(request.url);
		const options = { ...target, method: request.method, path: pathname + search, headers, agent: false };
		const upstream = http.request(options, (reply) =>
			reply.pipe(response.writeHead(reply.statusCode, { ...reply.headers, via: '1.1 test' }))
		);
		request.pipe(upstream).on('error', () => (response.headersSent ? response.destroy() : refuse(503)));
	});
	const proxy = await listen(listener, { tls });
	return proxy;
}
