import { createServer } from 'node:net';
import { answerParent, listen } from './serverProcess.ts';

// Not node:http, which is slower than the clients and would hide the difference between them.
answerParent((body: string) => {
	const reply = Buffer.from(
		`HTTP/1.1 200 OK\r\ndate: ${new Date().toUTCString()}\r\ncache-control: no-store\r\n` +
			`content-type: text/plain; charset=utf-8\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`
	);
	const server = createServer({ noDelay: true }, (socket) => {
		let request = '';
		socket.on('error', () => socket.destroy());
		socket.on('data', (chunk) => {
			request += chunk.toString('latin1');
			if (!request.endsWith('\r\n\r\n')) return;
			socket.write(reply);
			request = '';
		});
	});
	return listen(server, 'localhost');
});
