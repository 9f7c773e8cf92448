import { readFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import tls from 'node:tls';
import { answerParent, listen } from '../serverProcess.ts';

export interface Offer {
	path: string;
	/** The whole response, as it goes on the wire. */
	reply: Uint8Array;
	secure: boolean;
}

const NOT_FOUND = 'HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n';
const replies = new Map<string | undefined, Uint8Array>();

// Not node:http, which is slower than the fastest clients and would hide the differences between them.
function answer(socket: Socket): void {
	let request = '';
	socket.on('error', () => socket.destroy());
	socket.on('data', (chunk) => {
		request += chunk.toString('latin1');
		if (!request.endsWith('\r\n\r\n')) return;
		socket.write(replies.get(/^GET ([^ ?]+)/.exec(request)?.[1]) ?? NOT_FOUND);
		request = '';
	});
}

const port = await listen(createServer({ noDelay: true }, answer), 'localhost');
let securePort: Promise<number> | undefined;

function listenSecurely(): Promise<number> {
	const pem = readFileSync(process.env.NODE_EXTRA_CA_CERTS!);
	return listen(tls.createServer({ noDelay: true, cert: pem, key: pem }, answer), 'localhost');
}

answerParent(({ path, reply, secure }: Offer) => {
	replies.set(path, reply);
	return secure ? (securePort ??= listenSecurely()) : port;
});
