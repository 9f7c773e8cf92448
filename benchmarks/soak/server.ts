import { createServer } from 'node:http';
import { answerParent, listen } from '../serverProcess.ts';
import { REPLIES, type ReplyName } from './replies.ts';

// Without timeouts, or the server would close the very sockets that the tool had leaked.
const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0, headersTimeout: 0 }, (request, response) => {
	const [name, id = ''] = request.url!.slice(1).split('?');
	response.setHeader('content-type', 'text/plain');
	// The client drops an idle connection two seconds before this.
	response.setHeader('keep-alive', 'timeout=3');
	REPLIES[name as ReplyName](response, id, request);
});
// Leaves a TLS handshake unanswered.
server.on('clientError', () => {});
server.on('connection', (socket) => socket.on('end', () => socket.destroy()));

const port = await listen(server, '127.0.0.1');
answerParent(() => port);
