import { createServer } from 'node:http';
import { connect } from 'node:net';
import { answerParent, listen } from '../serverProcess.ts';

// It tunnels to this machine alone, whatever host it is asked for.
const server = createServer().on('connect', ({ url }, client) => {
	const upstream = connect({ host: 'localhost', port: Number(url!.split(':').at(-1)), noDelay: true }, () => {
		client.write('HTTP/1.1 200 OK\r\n\r\n');
		client.pipe(upstream).pipe(client);
	});
	client.on('error', () => upstream.destroy());
	upstream.on('error', () => client.destroy());
});
const port = await listen(server, '127.0.0.1');

answerParent(() => port);
