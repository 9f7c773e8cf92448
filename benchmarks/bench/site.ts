import { STATUS_CODES } from 'node:http';
import { ServerProcess } from '../serverProcess.ts';
import type { Offer } from './server.ts';

/** Gives a new URL each time, so that no client can answer from a cache. */
export type Resource = () => string;

const server = new ServerProcess<Offer, number>(new URL('server.js', import.meta.url));
let resources = 0;
let requests = 0;

export async function offer(
	body: string | Buffer,
	headers: Record<string, string>,
	status = 200,
	secure = false
): Promise<Resource> {
	const bytes = Buffer.from(body);
	const all = {
		date: new Date().toUTCString(),
		'cache-control': 'no-store',
		'content-length': bytes.length,
		...headers,
	};
	const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
	const head = Buffer.from(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join('')}\r\n`);
	const path = `/${resources++}`;
	const port = await server.ask({ path, reply: Buffer.concat([head, bytes]), secure });
	const url = `${secure ? 'https' : 'http'}://localhost:${port}${path}`;
	return () => `${url}?request=${requests++}`;
}

export function offerText(body: string | Buffer, headers: Record<string, string> = {}): Promise<Resource> {
	return offer(body, { 'content-type': 'text/plain; charset=utf-8', ...headers });
}

export function offerOverTls(text: string): Promise<Resource> {
	return offer(text, { 'content-type': 'text/plain; charset=utf-8' }, 200, true);
}

export function offerPage(html: string): Promise<Resource> {
	return offer(html, { 'content-type': 'text/html; charset=utf-8' });
}
