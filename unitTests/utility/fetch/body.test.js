import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { failure, toolWith } from '../../support/network.js';
import { endless, reply, serve, serveRaw, stopServers } from '../../support/servers.js';

const TOKYO_SHIFT_JIS = Buffer.from('938c8b9e', 'hex');
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const typed = (type, body) => reply(body, { 'content-type': type });
const coded = (coding, body, status) => reply(body, { 'content-encoding': coding }, status);
const read = async (handler, args) => toolWith().call((await serve(handler)).url(), args);

describe('a response body', () => {
	afterEach(stopServers);

	for (const [name, coding, body] of [
		['gzip', 'GZIP', gzipSync('text')],
		['deflate', 'deflate', deflateSync('text')],
		['deflate without its wrapper', 'deflate', deflateRawSync('text')],
		['brotli', 'br', brotliCompressSync('text')],
		['two codings', 'gzip, identity, br', brotliCompressSync(gzipSync('text'))],
	]) {
		it(`is decoded from ${String(name)}, also under an error status`, async () => {
			expect(await read(coded(coding, body, 500))).to.include({ status: 500, body: 'text', truncated: false });
		});
	}

	for (const [what, handler, words] of [
		[
			'six codings',
			coded(
				'gzip,'.repeat(6),
				[1, 2, 3, 4, 5, 6].reduce((body) => gzipSync(body), 'a')
			),
			'lists 6 codings',
		],
		['an unknown coding', coded('zstd', 'a'), 'zstd, is not gzip, deflate or br'],
		['gzip that is cut short', coded('gzip', gzipSync('some text').subarray(0, 15)), 'corrupt or cut short'],
	]) {
		it(`fails by name for ${String(what)}`, async () => {
			expect((await failure(read(handler), { code: 'fetch_failed', retryable: false })).message).to.include(words);
		});
	}

	it('stops at the cap when it never ends, says so, and closes the connection', async () => {
		const server = await serve(endless());
		expect(await toolWith().call(server.url(), { maxBytes: 1024 })).to.include({
			body: 'a'.repeat(1024),
			truncated: true,
		});
		await server.closed();
	});

	it('stops at the cap when it is 1 GB of one letter, gzipped', async () => {
		const bomb = Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(2 ** 20, 'a'))));
		const server = await serve((_request, response) => response.setHeader('content-encoding', 'gzip').write(bomb));
		expect(await toolWith().call(server.url(), { maxBytes: 1024 })).to.include({
			body: 'a'.repeat(1024),
			truncated: true,
		});
		await server.closed();
	});

	it('fails when endless compressed input decodes to nothing', async () => {
		const emptyBlocks = Buffer.alloc(65_535, Buffer.from('000000ffff', 'hex'));
		const { message } = await failure(
			read(endless({ 'content-encoding': 'deflate' }, 200, emptyBlocks), { maxBytes: 1024 })
		);
		expect(message).to.include('far larger than its content');
	});

	it('is whole and in order when it comes a byte at a time', async () => {
		const text = Array.from({ length: 2000 }, (_, index) => index).join();
		async function drip(_request, response) {
			response.writeHead(200, { 'content-type': 'text/plain' });
			for (const character of text)
				await new Promise((written) => response.write(character, () => setImmediate(written)));
			response.end();
		}
		expect((await read(drip)).body).to.equal(text);
	});

	it("is capped at 2 MiB unless the call asks, and at the policy's maxBytes when that is less", async () => {
		const server = await serve(endless());
		expect((await toolWith().call(server.url())).totalChars).to.equal(2 * 1024 * 1024);
		expect((await toolWith().call(server.url(), { maxBytes: 3e6 })).totalChars).to.equal(3e6);
		expect((await toolWith({ allow: [server.host], maxBytes: 10 }).call(server.url())).totalChars).to.equal(10);
	});

	it('is not called truncated when it fills the cap exactly', async () => {
		expect(await read(reply('abcd'), { maxBytes: 4 })).to.include({ body: 'abcd', truncated: false });
	});

	it('is cut between characters', async () => {
		expect(await read(reply('abc🌲d'), { maxBytes: 5 })).to.include({ body: 'abc', truncated: true });
	});

	it('arrives whole when it is large and ends with the connection', async () => {
		const text = '0123456789'.repeat(100_000);
		for (const framing of ['', `content-length: ${text.length}\r\n`]) {
			const server = await serveRaw((socket) =>
				socket.end(`HTTP/1.1 200 OK\r\nconnection: close\r\n${framing}\r\n${text}`)
			);
			expect((await toolWith().call(server.url())).body === text).to.equal(true);
		}
	});

	for (const [what, type, body, text] of [
		['Shift_JIS from the header', 'text/plain; charset="Shift_JIS"', TOKYO_SHIFT_JIS, '東京'],
		['Shift_JIS from <meta>', 'text/html', bytes('<meta charset=shift_jis>', TOKYO_SHIFT_JIS), '東京'],
		["the header's charset before <meta>", 'text/html;charset=utf-8', '<meta charset=shift_jis>東京', '東京'],
		['windows-1252 when labelled iso-8859-1', 'text/plain; charset=iso-8859-1', bytes([0x80, 0x35]), '€5'],
		['UTF-16 by its byte order mark', 'text/plain', Buffer.from('\ufeff東京', 'utf16le'), '東京'],
		['UTF-8 when the label is unknown', 'text/plain; charset=nonsense', '東京', '東京'],
		[
			'UTF-8 in JSON that quotes a <meta>',
			'application/json',
			'"<meta charset=sjis>東京"',
			'"<meta charset=sjis>東京"',
		],
	]) {
		it(`is read as ${String(what)}`, async () => expect((await read(typed(type, body))).body).to.equal(text));
	}

	it('comes back unchanged in every textual type but HTML', async () => {
		const subtypes = ['json', 'xml', 'yaml', 'javascript', 'x-www-form-urlencoded', 'problem+json', 'atom+xml'];
		for (const type of ['text/csv', ...subtypes.map((subtype) => `application/${subtype}`)]) {
			const result = await read(typed(`${type.toUpperCase()}; a=b`, '<b>*a*</b>'));
			expect(result).to.include({ body: '<b>*a*</b>', contentType: type });
		}
	});

	it('is not downloaded when its type is not text', async () => {
		const server = await serve(endless({ 'content-type': 'image/png' }, 404));
		await failure(toolWith().call(server.url()), {
			code: 'unsupported_content_type',
			status: 404,
			contentType: 'image/png',
		});
		await server.closed();
	});

	it('is read without a type unless it is binary, even when that shows only in a later packet', async () => {
		expect(await read((_request, response) => response.end('plain'))).to.include({ body: 'plain', contentType: null });
		const binary = (_request, response) =>
			response.write('PK', () => void sleep(20).then(() => response.end('\x03\x04')));
		await failure(read(binary), { code: 'unsupported_content_type', contentType: null });
	});

	it('may be absent or empty, whatever the headers say', async () => {
		const headers = { 'content-type': 'image/png', 'content-encoding': 'gzip' };
		const sized = { ...headers, 'content-length': 3 };
		expect((await read(reply('abc', sized), { method: 'HEAD' })).body).to.equal('');
		for (const handler of [reply('', headers, 204), reply('', sized, 304), reply('', headers), coded('gzip', '')]) {
			expect((await read(handler)).body).to.equal('');
		}
	});
});
