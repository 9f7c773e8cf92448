import { createServer } from 'node:net';
import { answerParent, listen } from '../serverProcess.ts';

export interface Offer {
	path: string;
	/** The whole response, as it goes on the wire. */
	reply: Uint8Array;
}

const NOT_FOUND = 'HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n';
const replies = new Map<string | undefined, Uint8Array>();

// Not node:http, which is slower than the fastest clients and would hide the differences between them.
const server = createServer({ noDelay: true }, (socket) => {
	let request = '';
	socket.on('error', () => socket.destroy());
	socket.on('data', (chunk) => {
		request += chunk.toString('latin1');
		if (!request.endsWith('\r\n\r\n')) return;
		socket.write(replies.get(/^GET ([^ ?]+)/.exec(request)?.[1]) ?? NOT_FOUND);
		request = '';
	});
});
const port = await listen(server, 'localhost');

answerParent(({ path, reply }: Offer) => {
	replies.set(path, reply);
	return port;
});
