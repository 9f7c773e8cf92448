import { pbkdf2 } from 'node:crypto';
import { promisify } from 'node:util';
import { deflateSync, gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { failure, toolWith } from '../../support/network.js';
import { reply, serve, stopServers } from '../../support/servers.js';

const sized = (body, headers) => reply(body, { 'content-length': body.length, ...headers });
const read = async (handler, args) => toolWith().call((await serve(handler)).url(), args);
const gunzipped = (body, args) => read(sized(body, { 'content-encoding': 'gzip' }), args);

describe('a gzip body', () => {
	afterEach(stopServers);

	it('is read whole, also when it has several members or no content', async () => {
		const long = 'a'.repeat(1000);
		expect((await gunzipped(gzipSync(long))).body).to.equal(long);
		expect((await gunzipped(Buffer.concat([gzipSync(long), gzipSync('b')]))).body).to.equal(`${long}b`);
		expect((await gunzipped(gzipSync(''))).body).to.equal('');
	});

	it('is read as in a browser when stray bytes follow it', async () => {
		const long = 'hello '.repeat(50_000);
		for (const stray of ['\n', '\r\n', '\0\0', '<!-- served in 3 ms -->', '\n'.repeat(200_000)]) {
			const followed = (...members) => Buffer.concat([...members, Buffer.from(stray)]);
			expect((await gunzipped(followed(gzipSync('hello')))).body).to.equal('hello');
			expect(await gunzipped(followed(gzipSync(long), gzipSync('b')))).to.include({ totalChars: long.length + 1 });
			expect((await read(sized(followed(deflateSync('hello')), { 'content-encoding': 'deflate' }))).body).to.equal(
				'hello'
			);
		}
	});

	it('fails for a wrong checksum, for a second member that is cut short, and for what is no gzip', async () => {
		const damaged = gzipSync('hello');
		damaged[damaged.length - 6] ^= 1;
		const cut = Buffer.concat([gzipSync('hello'), gzipSync('and more').subarray(0, 14)]);
		for (const body of [Buffer.concat([damaged, Buffer.from('\n')]), cut, Buffer.from('plain text, and no gzip')]) {
			await failure(gunzipped(body), { reason: 'bad_encoding' });
		}
	});

	it('stops at the cap', async () => {
		for (const length of [100_000, 10_000_000]) {
			const result = await gunzipped(gzipSync('a'.repeat(length)), { maxBytes: 20_000 });
			expect(result).to.include({ totalChars: 20_000, truncated: true });
		}
	});

	it('fails when it is cut short', async () => {
		for (const end of [2, 15]) await failure(gunzipped(gzipSync('text').subarray(0, end)), { reason: 'bad_encoding' });
	});
});

describe('decompression', () => {
	afterEach(stopServers);

	it('ends at the deadline while it waits for the thread pool', async () => {
		const server = await serve(sized(deflateSync('text'), { 'content-encoding': 'deflate' }));
		const { call } = toolWith();
		await call(server.url());
		const busy = Array.from({ length: 4 }, () => promisify(pbkdf2)('a', 'b', 200_000, 32, 'sha512'));
		await failure(call(server.url(), { timeoutMs: 30 }), { code: 'fetch_timeout' });
		await Promise.all(busy);
	});
});

describe('a large page', () => {
	afterEach(stopServers);

	it('is decoded by its own charset, in every format that has a body', async () => {
		const padding = `<!--${' '.repeat(300_000)}-->`;
		const html = Buffer.from(`<meta charset=shift_jis>${padding}\x93\x8c\x8b\x9e`, 'latin1');
		const handler = sized(html, { 'content-type': 'text/html' });
		for (const format of ['markdown', 'text', 'html', 'raw']) {
			expect((await read(handler, { format })).body.slice(-2)).to.equal('東京');
		}
	});
});
