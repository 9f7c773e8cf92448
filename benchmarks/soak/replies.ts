import type { IncomingMessage, ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { brotliCompressSync, constants, deflateSync, gzipSync } from 'node:zlib';
import { DOMAIN, UNLISTED_HOST } from './names.ts';
import { drawn, pdfFile } from './pdfFile.ts';
import { LENGTHS, textFor } from './texts.ts';

type Reply = (response: ServerResponse, id: string, request: IncomingMessage) => unknown;

const HTML = { 'content-type': 'text/html' };
const PDF = { 'content-type': 'application/pdf' };
const MENU = '<nav><a href=/a>Home</a> <a href=/b>Prices</a></nav>';
/** Seconds of work, and no text. */
const SLOW_PDF = pdfFile(Array(20).fill(deflateSync('q Q '.repeat(1e6))), { stream: '/Filter /FlateDecode' });
const GZIP = { 'content-encoding': 'gzip' };
const BOMB = gzipSync(Buffer.alloc(20_000_000, 'a'));
const GZIP_HEADER = BOMB.subarray(0, 10);
const EMPTY_DEFLATE_BLOCKS = Buffer.alloc(50_000, Buffer.from([0, 0, 0, 0xff, 0xff]));
const FILLER = Buffer.alloc(16_384, 'a');
const FAST_BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

function flood(response: ServerResponse, chunk: Buffer): void {
	const write = (): void => void response.write(chunk, (error) => error ?? setImmediate(write));
	write();
}

function every(milliseconds: number, response: ServerResponse, act: () => void): void {
	const timer = setInterval(act, milliseconds);
	response.on('close', () => clearInterval(timer));
}

function redirect(response: ServerResponse, location: string): void {
	response.writeHead(302, { location }).end();
}

function compressed(coding: string, compress: (text: string) => Buffer): Reply {
	return (response, id) =>
		response.writeHead(200, { 'content-encoding': coding }).end(compress(textFor(id, LENGTHS.compressed)));
}

function raw(bytes: string): Reply {
	return ({ socket }) => socket?.write(bytes, 'latin1');
}

/** The server's replies, by path. It closes no connection unless the reply is about closing one. */
export const REPLIES = {
	text: (response, id) => response.end(textFor(id)),
	paged: (response, id) => response.end(textFor(id, LENGTHS.paged)),
	large: (response, id) => response.end(textFor(id, LENGTHS.large)),
	echo: (response, _id, request) =>
		readText(request).then(
			(body) => response.end(body),
			() => response.destroy()
		),
	gzip: compressed('gzip', gzipSync),
	sizedGzip: (response, id) => response.setHeader('content-encoding', 'gzip').end(gzipSync(textFor(id))),
	deflate: compressed('deflate', deflateSync),
	brotli: compressed('br', (text) => brotliCompressSync(text, FAST_BROTLI)),
	smallPage: (response, id) => response.writeHead(200, HTML).end(`<p>${textFor(id)}`),
	largePage: (response, id) => response.writeHead(200, HTML).end(`<p>${textFor(id, LENGTHS.compressed)}`),
	costlyPage: (response) => response.writeHead(200, HTML).end('<ul><li>a'.repeat(100_000)),
	article: (response, id) =>
		response.writeHead(200, HTML).end(`${MENU}<main><p>${textFor(id, LENGTHS.compressed)}</main>`),
	pdf: (response, id) => response.writeHead(200, PDF).end(pdfFile([drawn(id)])),
	damagedPdf: (response) => response.writeHead(200, PDF).end(pdfFile(['']).subarray(0, 40)),
	slowPdf: (response) => response.writeHead(200, PDF).end(SLOW_PDF),
	endlessPdf: (response) => flood(response.writeHead(200, PDF), FILLER),
	openStream: (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: a\n\n'),
	image: (response) => flood(response.writeHead(200, { 'content-type': 'image/png' }), FILLER),

	redirect: (response, id, { socket }) => redirect(response, `//moved.${DOMAIN}:${socket.localPort}/text?${id}`),
	redirectOut: (response, id, { socket }) => redirect(response, `//${UNLISTED_HOST}:${socket.localPort}/text?${id}`),
	redirectLoop: (response, id) => redirect(response, `/redirectLoop?${id}`),
	redirectNowhere: (response) => redirect(response, 'http://['),
	endlessRedirect: (response, id) => flood(response.writeHead(302, { location: `/text?${id}` }), FILLER),

	reset: ({ socket }) => socket?.resetAndDestroy(),
	resetInBody: (response) => response.write(FILLER, () => response.socket?.resetAndDestroy()),
	shortBody: (response) => response.writeHead(200, { 'content-length': 99 }).write('a', () => response.destroy()),
	closeAfter: (response, id, { socket }) => response.end(textFor(id), () => socket.destroy()),
	refuseUpload: (response, _id, { socket }) => response.writeHead(413).end(() => socket.destroy()),

	stall: () => {},
	stallInHeaders: raw('HTTP/1.1 200 OK\r\ncontent-ty'),
	stallInBody: (response) => response.write('a'),
	stallInGzip: (response) => response.writeHead(200, GZIP).write(BOMB.subarray(0, 30)),
	drip: (response) => every(10, response, () => response.write('a')),
	endlessHints: (response) => every(10, response, () => response.writeProcessing()),

	endless: (response) => flood(response, FILLER),
	bomb: (response) => response.writeHead(200, GZIP).end(BOMB),
	endlessEmptyGzip: (response) => {
		response.writeHead(200, GZIP).write(GZIP_HEADER);
		flood(response, EMPTY_DEFLATE_BLOCKS);
	},
	corruptGzip: (response) => response.writeHead(200, GZIP).end(Buffer.concat([GZIP_HEADER, Buffer.alloc(99, 0xff)])),
	cutGzip: (response, id) => response.writeHead(200, GZIP).end(gzipSync(textFor(id)).subarray(0, 200)),

	notHttp: raw('SSH-2.0-soak\r\n\r\n'),
	badHeader: raw('HTTP/1.1 200 OK\r\nbad\0name: a\r\n\r\n'),
	twoLengths: raw('HTTP/1.1 200 OK\r\ncontent-length: 1\r\ncontent-length: 2\r\n\r\nab'),
	hugeHeaders: raw(`HTTP/1.1 200 OK\r\n${`filler: ${'a'.repeat(1000)}\r\n`.repeat(200)}\r\n`),
	badChunk: raw('HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n1\r\na\r\nzz\r\n'),
	upgrade: raw('HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n'),
} satisfies Record<string, Reply>;

export type ReplyName = keyof typeof REPLIES;
