import { once } from 'node:events';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { peekBody } from '../../../agent/harper/peekBody.ts';
import { serveOnLoopback } from '../../../examples/loopback.ts';

const CHUNKED = 'transfer-encoding: chunked\r\n\r\n';

describe('peekBody', () => {
	let server;
	afterEach(() => server.close());

	/** The first packet goes with the head, and each other one a moment later. Null hangs up. */
	async function send([first, ...later]) {
		let arrived;
		const peeking = new Promise((resolve) => (arrived = resolve));
		server = await serveOnLoopback((request) => arrived(peekBody(request, 8).then((bytes) => ({ request, bytes }))));
		const socket = net.connect(server.port, '127.0.0.1').on('error', () => {});
		socket.write(`POST / HTTP/1.1\r\nhost: a\r\n${first}`);
		for (const packet of later) await sleep(20).then(() => (packet === null ? socket.destroy() : socket.write(packet)));
		return peeking;
	}

	for (const [name, packets, peeked, whole] of [
		['a body in one packet', ['content-length: 2\r\n\r\nab'], 'ab', 'ab'],
		['a body in pieces', [CHUNKED, '1\r\na\r\n', '1\r\nb\r\n', '0\r\n\r\n'], 'ab', 'ab'],
		['no body', ['content-length: 0\r\n\r\n'], undefined, ''],
		['no chunks', [`${CHUNKED}0\r\n\r\n`], undefined, ''],
		['no chunks, ended later', [CHUNKED, '0\r\n\r\n'], undefined, ''],
		['a body over the cap', ['content-length: 9\r\n\r\n123456789'], undefined, '123456789'],
		['chunks over the cap', [CHUNKED, '9\r\n123456789\r\n', '1\r\na\r\n0\r\n\r\n'], undefined, '123456789a'],
	]) {
		it(`leaves ${name} whole for a reader that comes later`, async () => {
			const { request, bytes } = await send(packets);
			await sleep(5);
			let read = '';
			await once(
				request.on('data', (chunk) => (read += chunk)),
				'end'
			);
			expect([bytes?.toString(), read]).to.deep.equal([peeked, whole]);
		});
	}

	it('gives a body that came with its head in the same turn of the event loop', async () => {
		server = await serveOnLoopback((request, response) => {
			const first = Promise.race([nextTurn('the next turn'), peekBody(request, 8)]);
			void first.then((value) => response.end(value));
		});
		const socket = net.connect(server.port, '127.0.0.1');
		socket.write('POST / HTTP/1.0\r\ncontent-length: 2\r\n\r\nab');
		expect((await text(socket)).split('\r\n').at(-1)).to.equal('ab');
	});

	it('stops at the cap without waiting for the end', async () => {
		expect((await send([CHUNKED, '9\r\n123456789\r\n'])).bytes).to.equal(undefined);
	});

	it('gives nothing when the client hangs up halfway', async () => {
		expect((await send(['content-length: 4\r\n\r\nab', null])).bytes).to.equal(undefined);
	});
});
