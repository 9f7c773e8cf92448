import { request } from 'node:http';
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

/** Asks the proxy at the other end for a tunnel to a name or address, and gives its status. */
export function askForTunnel(socket: Socket, proxy: ProxyRoute, host: string, port: number): Promise<number> {
	const authority = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
	return new Promise((resolve, reject) => {
		request({
			method: 'CONNECT',
			path: authority,
			headers: { host: authority, connection: 'keep-alive', ...proxyHeaders(proxy) },
			maxHeaderSize: MAX_REPLY_BYTES,
			createConnection: () => socket,
		})
			.on('connect', ({ statusCode = 0 }, _socket, early) => {
				// Neither HTTP nor TLS lets a server speak first, so these bytes are not the host's.
				if (isSuccess(statusCode) && early.length > 0) {
					reject(fault("the proxy answered with a page, not a tunnel; check the proxy's url", false, statusCode));
				} else resolve(statusCode);
			})
			.on('error', (error) => {
				// It may repeat the password.
				Reflect.deleteProperty(error, 'rawPacket');
				reject(proxyUnusable(error));
			})
			.end();
	});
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
