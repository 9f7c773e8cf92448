import { setImmediate as nextTurn } from 'node:timers/promises';
import { inspect } from 'node:util';
import { expect } from 'chai';
import { httpFetchToolOn } from '../../../../agent/tools/httpFetchTool.ts';
import { createEngine } from '../../../../utility/fetch/engine.ts';
import { guardedFetchDialling } from '../../../../utility/fetch/guardedFetch.ts';
import { makeCertificate } from '../../../support/certificate.js';
import { failure, network, toolWith } from '../../../support/network.js';
import { serve, serveRaw, stopServers } from '../../../support/servers.js';

const OK = 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok';

/** Answers the first request on each connection, and hangs up on the second. */
function serveOncePerConnection() {
	const answered = new WeakSet();
	return serveRaw((socket) => (answered.has(socket) ? socket.destroy() : answered.add(socket) && socket.write(OK)));
}

describe('connections', () => {
	afterEach(stopServers);

	it('are kept for the next call', async () => {
		const server = await serve();
		const { call } = toolWith();
		for (let count = 0; count < 5; count++) await call(server.at('a.test')).then(() => nextTurn());
		expect(server.connections).to.equal(1);
	});

	it('are set to close after 30 idle seconds, however long the server offers', async () => {
		const server = await serveRaw((socket) => socket.write(OK.replace('\r\n', '\r\nkeep-alive: timeout=600\r\n')));
		const { setTimeout } = globalThis;
		const delays = [];
		globalThis.setTimeout = (callback, delay, ...rest) => delays.push(delay) && setTimeout(callback, delay, ...rest);
		try {
			await toolWith().call(server.url(), { timeoutMs: 5000 });
			await nextTurn();
		} finally {
			globalThis.setTimeout = setTimeout;
		}
		expect(Math.max(...delays)).to.equal(30_000);
	});

	it('stop being kept once 512 are open', async () => {
		const server = await serve();
		const { call } = toolWith();
		for (let count = 0; count < 514; count++) await call(server.at(`name${count}.test`));
		const kept = server.requests.map(({ headers }) => headers.connection);
		expect(kept.slice(-2)).to.deep.equal(['keep-alive', 'close']);
	});

	it('carry a GET again when the kept one turns out closed, and never a POST', async () => {
		const server = await serveOncePerConnection();
		const { call } = toolWith();
		await call(server.url()).then(() => nextTurn());
		expect((await call(server.url())).body).to.equal('ok');
		await nextTurn();
		await failure(call(server.url(), { method: 'POST' }), { reason: 'connection_reset', retryable: false });
		expect(server.connections).to.equal(2);
	});

	it('flag a body without a length that ends in a reset, and not one that ends in a close', async () => {
		for (const end of ['resetAndDestroy', 'end']) {
			const server = await serveRaw((socket) => {
				socket.write('HTTP/1.1 200 OK\r\n\r\nsome');
				setTimeout(() => socket[end](), 100);
			});
			expect(await toolWith().call(server.url())).to.include({ body: 'some', truncated: end !== 'end' });
		}
	});

	it('survive a body without a length that is given up while its socket is open, or closing', async () => {
		const server = await serveRaw((socket) => socket.write('HTTP/1.1 200 OK\r\n\r\nsome'));
		for (const closing of [false, true]) {
			let socket;
			const dial = (...args) => (socket = network().dial(...args));
			const response = await guardedFetchDialling({ publicOnly: false }, dial)(server.url());
			const closed = new Promise((resolve) => socket.on('close', resolve));
			if (closing) socket.destroy();
			await response.body.cancel();
			await closed;
		}
		expect(server.connections).to.equal(2);
	});

	it('send even a POST on a new connection when the kept one closes before a byte of it has left', async () => {
		const server = await serve();
		let socket;
		const dial = (...args) => (socket = network().dial(...args));
		const tool = httpFetchToolOn(createEngine(true, { dial }));
		await tool.handler({ url: server.url() });
		setImmediate(() => socket.destroy());
		expect((await tool.handler({ url: server.url(), method: 'POST' })).body).to.equal('ok');
		expect([server.connections, server.requests.length]).to.deep.equal([2, 2]);
	});

	it('pass over an informational response', async () => {
		const server = await serveRaw((socket) => {
			socket.write('HTTP/1.1 103 Early Hints\r\n\r\n');
			setTimeout(() => socket.end(OK.replace('\r\n', '\r\ncontent-type: text/plain\r\n')), 20);
		});
		expect(await toolWith().call(server.url())).to.include({ status: 200, contentType: 'text/plain', body: 'ok' });
	});
});

describe('a failure', () => {
	const emitWarning = process.emitWarning.bind(process);
	afterEach(() => {
		process.emitWarning = emitWarning;
		delete process.env.NODE_TLS_REJECT_UNAUTHORIZED;
		return stopServers();
	});

	it('names a refused connection, without the address or the query, and may be tried again', async () => {
		const server = await serve();
		await server.stop();
		const calling = toolWith().call(server.at('a.test', '/?key=hunter2'), { method: 'POST' });
		const { message } = await failure(calling, { code: 'fetch_failed', host: 'a.test', retryable: true });
		expect(message)
			.to.include(`a.test:${server.port}`)
			.and.include('refused')
			.and.not.match(/hunter2|127\.0/);
	});

	for (const [what, onData, reason] of [
		['a reset', (socket) => socket.resetAndDestroy(), 'connection_reset'],
		['a body cut short', (socket) => socket.end(OK.slice(0, -1)), 'connection_reset'],
		['an answer that is not HTTP', (socket) => socket.end('SSH-2.0 hunter2\r\n'), 'bad_response'],
		['endless headers', (socket) => socket.write(`HTTP/1.1 200 OK\r\n${'a: b\r\n'.repeat(50_000)}`), 'bad_response'],
	]) {
		it(`names ${String(what)}, and keeps none of the server's bytes`, async () => {
			const server = await serveRaw(onData);
			const error = await failure(toolWith().call(server.url()), { code: 'fetch_failed', reason });
			expect(inspect(error, { depth: 5 })).not.to.include('hunter2');
			expect(server.connections).to.equal(1);
		});
	}

	it('names an untrusted certificate, even when Node is told to accept any', async () => {
		process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';
		// Node warns about that variable.
		process.emitWarning = () => {};
		const server = await serve(undefined, { tls: makeCertificate(['b.test']) });
		const { message } = await failure(toolWith().call(server.at('b.test')), {
			reason: 'certificate',
			retryable: false,
		});
		expect(message).to.match(/not trusted.*NODE_EXTRA_CA_CERTS/);
		expect(server.requests).to.deep.equal([]);
	});

	it('names a certificate that is for the address and not for the name', async () => {
		const server = await serve(undefined, { tls: true });
		const { message } = await failure(toolWith().call(server.at('other.test')), { reason: 'certificate' });
		expect(message).to.include('does not match the name');
		expect(server.requests).to.deep.equal([]);
	});

	it('names an expired certificate', async () => {
		const server = await serve(undefined, { tls: makeCertificate(['b.test'], { days: -1 }) });
		expect((await failure(toolWith().call(server.at('b.test')))).message).to.include('has expired');
	});

	it('names https to a port that speaks http', async () => {
		const server = await serve();
		await failure(toolWith().call(`https://${server.host}/`), { reason: 'tls' });
	});
});
