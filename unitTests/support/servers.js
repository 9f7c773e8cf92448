import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { makeCertificate } from './certificate.js';

/** The certificate that the connector in network.js trusts. */
export const TRUSTED = makeCertificate(['a.test', 'b.test', '127.0.0.1']);

const running = new Set();
const everStarted = new Set();

/** Whether this run started a server there. */
export const isOurs = (address, port) => everStarted.has(`${address} ${port}`);

/** Pass it to `afterEach`. */
export async function stopServers() {
	await Promise.all([...running].map((server) => server.stop()));
}

/** Starts a server on loopback, and notes it as one of this run's. */
export async function listen(listener, { address = '127.0.0.1', port: wanted = 0, tls } = {}) {
	const sockets = new Set();
	const closings = [];
	listener.on('connection', (socket) => {
		sockets.add(socket.on('error', () => {}));
		closings.push(new Promise((resolve) => socket.on('close', resolve)));
	});
	await once(listener.listen(wanted, address), 'listening');
	const { port } = listener.address();
	const host = net.isIPv6(address) ? `[${address}]` : address;
	const at = (name, path = '/') => `${tls ? 'https' : 'http'}://${name}:${port}${path}`;
	const server = {
		port,
		host: `${host}:${port}`,
		url: (path) => at(host, path),
		/** The URL of this server under a name. */
		at,
		requests: [],
		get connections() {
			return sockets.size;
		},
		/** Resolves when every connection so far has closed. */
		closed: () => Promise.all(closings),
		async stop() {
			running.delete(server);
			for (const socket of sockets) socket.destroy();
			await new Promise((resolve) => listener.close(resolve));
		},
	};
	running.add(server);
	everStarted.add(`${address} ${port}`);
	return server;
}

/** A loopback HTTP server that counts its connections and keeps its requests. `tls` is true or a certificate. */
export async function serve(handler = reply('ok'), options = {}) {
	const onRequest = (request, response) => {
		const chunks = [];
		request.on('data', (chunk) => chunks.push(chunk));
		request.on('end', () => {
			const { method, url, headers, socket } = request;
			const seen = { method, url, headers, body: Buffer.concat(chunks).toString(), servername: socket.servername };
			if (socket.authorized) seen.client = socket.getPeerCertificate().subjectaltname;
			server.requests.push(seen);
			handler(seen, response);
		});
	};
	const { tls } = options;
	const listener = tls ? https.createServer(tls === true ? TRUSTED : tls, onRequest) : http.createServer(onRequest);
	// So that a connection which closes during a test was closed by the client.
	listener.keepAliveTimeout = 60_000;
	const server = await listen(listener, options);
	return server;
}

/** A loopback server that answers each read with whatever `onData` writes, valid HTTP or not. */
export function serveRaw(onData) {
	return listen(
		net.createServer((socket) => socket.on('data', () => onData(socket))),
		{}
	);
}

/** Skips the running test on a machine that lacks the address, such as ::1 or 127.0.0.2. */
export async function serveOrSkip(test, handler, options) {
	try {
		return await serve(handler, options);
	} catch (error) {
		if (error.code === 'EADDRNOTAVAIL' || error.code === 'EAFNOSUPPORT') test.skip();
		throw error;
	}
}

export function reply(body, headers = {}, status = 200) {
	return (_request, response) => response.writeHead(status, { 'content-type': 'text/plain', ...headers }).end(body);
}

export const page = (html) => reply(html, { 'content-type': 'text/html' });

export const redirect = (location, status = 302) => reply('moved', { location }, status);

export function routes(handlers) {
	return (request, response) => (handlers[request.url.split('?')[0]] ?? reply('ok'))(request, response);
}

/** Writes as fast as the client reads, and never ends. It falls silent at 64 MB, which no cap here reaches. */
export function endless(headers = {}, status = 200, chunk = Buffer.alloc(65_536, 'a')) {
	const handler = (_request, response) => {
		const pour = () => {
			while (handler.written < 64e6) {
				handler.written += chunk.length;
				if (!response.write(chunk)) return;
			}
		};
		response.writeHead(status, { 'content-type': 'text/plain', ...headers }).on('drain', pour);
		pour();
	};
	handler.written = 0;
	return handler;
}

/** Sends the headers, and then a byte every 50 ms. */
export function drip(_request, response) {
	response.writeHead(200, { 'content-type': 'text/plain' }).write('a');
	const timer = setInterval(() => response.write('a'), 50);
	response.on('close', () => clearInterval(timer));
}
