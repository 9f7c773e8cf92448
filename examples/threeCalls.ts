import { serveOnLoopback, type LoopbackServer } from './loopback.ts';

export interface ThreeCalls {
	allowed: LoopbackServer;
	refused: LoopbackServer;
	/** The allowed host, the refused one, and the allowed one redirecting to the refused one. */
	urls: [string, string, string];
	close(): Promise<unknown>;
}

export async function serveThreeCalls(): Promise<ThreeCalls> {
	const refused = await serveOnLoopback((_, response) => response.end('Internal data'));
	const allowed = await serveOnLoopback(({ url }, response) => {
		if (url === '/redirect') response.writeHead(302, { location: refused.url }).end();
		else response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Hello from the allowed host</h1>');
	});
	return {
		allowed,
		refused,
		urls: [`${allowed.url}/`, `${refused.url}/`, `${allowed.url}/redirect`],
		close: () => Promise.all([allowed.close(), refused.close()]),
	};
}
