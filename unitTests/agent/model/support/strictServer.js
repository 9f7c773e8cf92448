import { createServer } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { listen } from '../../../support/servers.js';
import { FORMATS } from './formats.js';
import { STREAMS } from './streams.js';

/**
 * Serves every API, until `stopServers`. A request that its format takes gets the next of `server.turns`, or else "Done.".
 * A turn may be `{ status, headers, error }`. With `edit`, which changes the answer's text, it is sent whole. `frames`
 * changes a stream's frames, `bytewise` splits them, and `instead(response)` takes the place of its end.
 * `server.refuses(body)` may give a turn.
 */
export async function startStrictServer() {
	const server = await listen(createServer((request, response) => void answer(request, response)));
	async function answer(request, response) {
		const text = await textOf(request);
		const [api, format] =
			Object.entries(FORMATS).find(([, { path }]) => path === request.url.replace(/-stream$/, '')) ?? [];
		if (!format) return void response.writeHead(404).end('404 page not found');
		const seen = { body: JSON.parse(text), text, headers: request.headers };
		seen.streamed = request.url.endsWith('-stream') || (seen.body.stream ?? api === 'ollama');
		server.received.push(seen);
		let turn;
		try {
			format.check(seen.body, request, text);
			turn = server.refuses(seen.body) || (server.turns.shift() ?? { text: 'Done.' });
		} catch ({ status = 418, message }) {
			turn = { status, error: message };
		}
		const { status = 200, headers, error, edit = String } = turn;
		seen.refusal = error;
		const calls = (turn.calls ?? []).map((call, index) => ({ id: `c${server.received.length}_${index}`, ...call }));
		const raw = error ? format.error(error) : format.answer({ text: '', ...turn, calls }, seen.body);
		if (seen.streamed && !error && !turn.edit) {
			const { type, frames } = STREAMS[api](raw, seen.body);
			const bytes = Buffer.concat((turn.frames?.(frames) ?? frames).map((frame) => Buffer.from(frame)));
			response.writeHead(200, { 'content-type': type });
			const step = turn.bytewise ? 3 : bytes.length;
			for (let at = 0; at < bytes.length; at += step) await nextTurn(response.write(bytes.subarray(at, at + step)));
			return turn.instead ? turn.instead(response) : response.end();
		}
		response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(edit(JSON.stringify(raw)));
	}
	server.reset = (...turns) => Object.assign(server, { turns, received: [], refuses: () => false });
	server.entry = (api, changes) => ({ model: 'm', ...FORMATS[api].entry(`http://${server.host}`), ...changes });
	server.refusals = () => server.received.flatMap(({ refusal }) => refusal ?? []);
	return server.reset();
}
