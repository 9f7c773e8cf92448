import type { Socket } from 'node:net';
import tls from 'node:tls';
import { withoutBrackets, type Target } from '../policy/target.ts';
import type { Allow } from '../policy/verdict.ts';
import { codeOf } from '../../values.ts';
import { NetworkFault } from './causes.ts';
import { tlsOptions, type Dial } from './dial.ts';
import { established, type Attempt } from './handshake.ts';
import type { Lookup } from './lookup.ts';
import { addressesToTry, askForTunnel, isSuccess, proxyRefusal, proxyUnusable, type ProxyRoute } from './proxy.ts';

/** A socket that is ready for requests. */
export interface Link {
	socket: Socket;
	/** The target's address, unless only the proxy knows it. */
	address: string | undefined;
	/** Set when it ends at this proxy, which forwards each request. */
	forwarder?: ProxyRoute;
}

export interface Network {
	dial: Dial;
	lookup: Lookup;
}

async function proxyAddresses(lookup: Lookup, { host, address }: Target, attempt: Attempt): Promise<readonly string[]> {
	if (address) return [withoutBrackets(host)];
	let code = 'ENOTFOUND';
	try {
		const addresses = await lookup(host, () => !attempt.error);
		if (addresses.length > 0) return addresses;
	} catch (error) {
		code = codeOf(error) ?? 'resolver error';
	}
	const words = `its name does not resolve (${code})`;
	throw new NetworkFault({ reason: 'proxy', words, transient: code !== 'ENOTFOUND' });
}

async function connectToProxy({ dial, lookup }: Network, proxy: ProxyRoute, attempt: Attempt): Promise<Socket> {
	const { target } = proxy.server;
	try {
		const addresses = await proxyAddresses(lookup, target, attempt);
		if (attempt.error) throw attempt.error;
		const socket = dial(target, addresses, proxy.tls);
		await established(socket, proxy.tls, attempt);
		return socket;
	} catch (error) {
		throw proxyUnusable(error);
	}
}

/** A tunnel to the first of the checked addresses that the proxy can reach or, without any, to the name. */
async function throughProxy(
	network: Network,
	target: Target,
	proxy: ProxyRoute,
	addresses: readonly string[],
	attempt: Attempt
): Promise<Link> {
	let status = 0;
	for (const address of addresses.length > 0 ? addressesToTry(addresses) : [undefined]) {
		const socket = await connectToProxy(network, proxy, attempt);
		try {
			status = await askForTunnel(socket, proxy, address ?? target.host, target.port);
			if (isSuccess(status)) return { socket, address };
		} catch (error) {
			socket.destroy();
			throw error;
		}
		socket.destroy();
		if (status < 500) break;
	}
	// Most proxies tunnel only to port 443, and take plain http as whole requests, which cannot pin an address.
	if (proxy.resolves && !target.secure && (status === 403 || status === 405)) {
		return { socket: await connectToProxy(network, proxy, attempt), address: addresses[0], forwarder: proxy };
	}
	throw proxyRefusal(status, proxy, target);
}

/** `addresses` have passed the check. There are none only when the proxy looks the name up. */
export async function openLink(
	network: Network,
	{ request: { target }, tls: hostTls, proxy, proxyTls }: Allow,
	addresses: readonly string[],
	attempt: Attempt
): Promise<Link> {
	if (!proxy) {
		const socket = network.dial(target, addresses, hostTls);
		await established(socket, hostTls, attempt);
		return { socket, address: socket.remoteAddress };
	}
	attempt.waitsForProxy = true;
	const route = { server: proxy.server!, tls: proxyTls, resolves: proxy.resolve === 'proxy' };
	const tunnel = await throughProxy(network, target, route, addresses, attempt);
	attempt.waitsForProxy = false;
	if (!target.secure) return tunnel;
	const socket = tls.connect({ socket: tunnel.socket, ...tlsOptions(target, hostTls) });
	await established(socket, hostTls, attempt);
	return { socket, address: tunnel.address };
}
