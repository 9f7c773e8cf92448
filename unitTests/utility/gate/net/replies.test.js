import { deflateSync, gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { prose } from '../../../../benchmarks/prose.ts';
import { failure, fetchWith, toolWith } from '../../../support/network.js';
import { reply, serve, serveRaw, stopServers } from '../../../support/servers.js';

const get = async (body, headers) => toolWith().call((await serve(reply(body, headers))).url());
const withName = (gzip) =>
	Buffer.concat([gzip.subarray(0, 10).fill(8, 3, 4), Buffer.from('a.txt\0'), gzip.subarray(10)]);

describe('a reply that is not quite right', () => {
	afterEach(stopServers);

	it('is read as it is when its coding is none', async () => {
		for (const coding of ['UTF-8', 'none', 'binary', '8bit', 'text/plain; a=b', 'identity, none, utf8']) {
			expect((await get('as it is', { 'content-encoding': coding })).body).to.equal('as it is');
		}
		expect((await get(gzipSync('packed'), { 'content-encoding': 'gzip, UTF-8' })).body).to.equal('packed');
	});

	it('is read whole without its checksum, or part of it', async () => {
		for (const text of ['short', prose(600_000)]) {
			for (const [coding, body] of [
				['gzip', gzipSync(text).subarray(0, -8)],
				['gzip', withName(gzipSync(text)).subarray(0, -3)],
				['deflate', deflateSync(text).subarray(0, -4)],
			]) {
				for (const length of [{}, { 'content-length': body.length }]) {
					const server = await serve(reply(body, { 'content-encoding': coding, ...length }));
					const result = await toolWith().call(server.url(), { maxBytes: 1e6 });
					expect([result.body === text, result.truncated]).to.deep.equal([true, false]);
					expect((await (await fetchWith().fetch(server.url())).text()) === text).to.equal(true);
				}
			}
		}
	});

	it('fails when content is missing, and not only the checksum', async () => {
		const whole = gzipSync(prose(5000));
		for (const body of [whole.subarray(0, -12), whole.subarray(0, 6), Buffer.concat([whole, whole.subarray(0, 99)])]) {
			await failure(get(body, { 'content-encoding': 'gzip' }), { reason: 'bad_encoding' });
		}
	});

	it('is read with 100 KB of headers', async () => {
		expect((await get('ok', { 'content-security-policy': 'a'.repeat(100_000) })).body).to.equal('ok');
	});

	const OK = 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n';
	for (const [head, words] of [
		[`HTTP/1.1 100 Continue\r\n\r\n${OK}`, '100 Continue'],
		['HTTP/1.1 101 Switching\r\nconnection: upgrade\r\nupgrade: x\r\n', 'switched protocols'],
		[`${OK}Content-Length: 2\r\n`, 'Content-Length twice'],
		[`${OK}a: b\r\ncontent-length: 3\r\n`, 'Content-Length twice'],
		['HTTP/1.1 200 OK\r\ncontent-length: 2, 2\r\n', 'not one number'],
		[`${OK}transfer-encoding: chunked\r\n`, 'both Content-Length and Transfer-Encoding'],
		[`${OK}a: b\x01c\r\n`, 'control character'],
		['HTTP/1.1 200 OK\r\na: b\x7f\r\n', 'control character'],
		['HTTP/1.1 200 OK\r\na: b\nc: d\r\n', 'without a carriage return'],
		[`${OK}a:${' '.repeat(400_000)}b\r\n`, 'headers are too large'],
		[`${OK}a b: c\r\n`, 'not valid HTTP'],
		[`${OK}a: ${'b'.repeat(140_000)}\r\n`, 'the limit is 128 KB'],
	]) {
		it(`fails for good, and says so: ${words}`, async () => {
			const server = await serveRaw((socket) => socket.write(`${head}\r\nok`));
			const { message } = await failure(toolWith().call(server.url()), { reason: 'bad_response', retryable: false });
			expect(message).to.include(words);
		});
	}
});
