import { parseAddress, type Address } from './addresses.ts';

/** Where a request would go, in the one spelling that every rule compares. */
export interface Target {
	host: string;
	/** The effective port. */
	port: number;
	secure: boolean;
	/** Set when the host is a literal address. */
	address: Address | undefined;
}

const NAME = /^[a-z0-9_-]+(?:\.[a-z0-9_-]+)*$/;
const MAX_NAME_LENGTH = 253;

/** A parsed URL's host without its final dot, or undefined when it is neither an address nor a DNS name. */
export function canonicalHost({ hostname }: URL): string | undefined {
	if (hostname.startsWith('[')) return hostname;
	const name = hostname.endsWith('.') ? hostname.slice(0, -1) : hostname;
	return name.length <= MAX_NAME_LENGTH && NAME.test(name) ? name : undefined;
}

export function withoutBrackets(host: string): string {
	return host.startsWith('[') ? host.slice(1, -1) : host;
}

export function targetAt(host: string, port: number, secure: boolean): Target {
	return { host, port, secure, address: parseAddress(withoutBrackets(host)) };
}

export function targetOf(url: URL): Target | undefined {
	const host = canonicalHost(url);
	if (host === undefined) return undefined;
	const secure = url.protocol === 'https:';
	const defaultPort = secure ? 443 : 80;
	return targetAt(host, url.port === '' ? defaultPort : Number(url.port), secure);
}

/** Whether the URL alone says that the target is this machine. */
export function namesLoopback({ host, address }: Target): boolean {
	return address ? isLoopback(address) : host === 'localhost' || host.endsWith('.localhost');
}

/** Narrower than the class: a 6to4 or NAT64 form of 127.0.0.1 leaves the machine. */
export function isLoopback({ ip, class: addressClass }: Address): boolean {
	return addressClass === 'loopback' && (ip.range() === 'loopback' || ip.range() === 'ipv4Mapped');
}

export function hostAndPort({ host, port }: Target): string {
	return `${host}:${port}`;
}
