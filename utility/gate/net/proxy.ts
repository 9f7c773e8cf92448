import { isIPv6, type Socket } from 'node:net';
import type { ProxyServer } from '../policy/proxy.ts';
import type { Target } from '../policy/target.ts';
import type { HostTls } from '../secrets/certificates.ts';
import { lookUpCause, NetworkFault } from './causes.ts';

/** How to reach a proxy, and whether it is the one to look names up. */
export interface ProxyRoute {
	server: ProxyServer;
	tls: HostTls | undefined;
	resolves: boolean;
}

const MAX_REPLY_BYTES = 65_536;
/** A whole head, and its status. */
const REPLY_HEAD = /^HTTP\/1\.\d (\d{3})\b[^]*?\n\r?\n/;
/** Of each family, since every try is a connection to the proxy. */
const MAX_TRIED_ADDRESSES = 2;

function fault(words: string, transient: boolean, status?: number, cause?: unknown): NetworkFault {
	return new NetworkFault({ reason: 'proxy', words, transient, status }, cause);
}

/** For a proxy that gave no answer. Nothing goes direct in its place. */
export function proxyUnusable(error: unknown): NetworkFault {
	const { reason, words, transient } = lookUpCause(error);
	const advice = reason === 'certificate' ? '' : "; check the proxy's url, and that it is running";
	return fault(`the proxy cannot be used: ${words}${advice}`, transient, undefined, error);
}

export function proxySilent(timeoutMs: number): NetworkFault {
	const words = `the proxy opened no tunnel in ${timeoutMs}ms; check the proxy's url, and that it can reach the host`;
	return new NetworkFault({ reason: 'proxy', words, transient: true, timedOut: true });
}

function adviceFor(status: number, { server, resolves }: ProxyRoute, { port }: Target): string {
	if (status === 407) {
		return server.authorization
			? "it did not accept the user and password in the proxy's url, which are sent as Basic"
			: "it wants a user and password, which go in the proxy's url";
	}
	if (status >= 500) return 'it could not reach the host; try again later, or list the host in bypass';
	if (status !== 403) return "check that the proxy's url names a forward proxy that takes CONNECT";
	if (resolves) return `have it admit this host and port ${port}, or list the host in bypass`;
	const toPort = port === 443 ? '' : `have it admit CONNECT to port ${port}, or `;
	return `${toPort}set resolve: proxy if it admits hosts by name, or list the host in bypass`;
}

/** Nothing of the proxy's own text is repeated: it may hold an address, or the password. */
export function proxyRefusal(status: number, proxy: ProxyRoute, target: Target): NetworkFault {
	const transient = status >= 500 || status === 429;
	return fault(`the proxy answered ${status}: ${adviceFor(status, proxy, target)}`, transient, status);
}

export function proxyHeaders({ server: { authorization } }: ProxyRoute): Record<string, string> {
	return authorization ? { 'proxy-authorization': authorization } : {};
}

/** The addresses to ask a tunnel to, in turn. IPv4 comes first, as many proxies have no other route. */
export function addressesToTry(addresses: readonly string[]): string[] {
	return [false, true].flatMap((v6) => addresses.filter((each) => isIPv6(each) === v6).slice(0, MAX_TRIED_ADDRESSES));
}

/**
 * Asks the proxy at the other end for a tunnel to a name or address, and gives its status. Inside Harper, the client of
 * `node:http` never reports the answer to a CONNECT.
 */
export async function askForTunnel(socket: Socket, proxy: ProxyRoute, host: string, port: number): Promise<number> {
	const authority = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
	const headers = Object.entries({ host: authority, connection: 'keep-alive', ...proxyHeaders(proxy) });
	socket.write(`CONNECT ${authority} HTTP/1.1\r\n${headers.map((header) => `${header.join(': ')}\r\n`).join('')}\r\n`);
	const { status, more } = await readReply(socket).catch((error: unknown) => {
		throw proxyUnusable(error);
	});
	// Neither HTTP nor TLS lets a server speak first, so these bytes are not the host's.
	if (isSuccess(status) && more)
		throw fault("the proxy answered with a page, not a tunnel; check the proxy's url", false, status);
	return status;
}

/** No error holds any of the reply, which may repeat the password. */
async function readReply(socket: Socket): Promise<{ status: number; more: boolean }> {
	let reply = '';
	for await (const chunk of socket.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
		reply += chunk.toString('latin1');
		if (!'HTTP/1.'.startsWith(reply.slice(0, 7))) throw fault('its response is not valid HTTP', false);
		const head = REPLY_HEAD.exec(reply.slice(0, MAX_REPLY_BYTES));
		if (head) return { status: Number(head[1]), more: reply.length > head[0].length };
		if (reply.length >= MAX_REPLY_BYTES) throw fault('its response headers are too large', false);
	}
	throw fault('it closed the connection', true);
}

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

/**
 * Whether the answer to a forwarded request is the proxy's own. A proxy adds `Via` to what it passes on (RFC 9110),
 * and may mark what it made itself (RFC 9209).
 */
export function isFromProxy(status: number, headers: Record<string, unknown>): boolean {
	if (status < 400) return false;
	if (status === 407 || headers['x-squid-error'] || /\berror=/.test(String(headers['proxy-status']))) return true;
	return !headers.via && [403, 502, 503, 504].includes(status);
}
