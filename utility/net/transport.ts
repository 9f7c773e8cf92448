import type { Socket } from 'node:net';
import { Agent, Client, Pool, type Dispatcher } from 'undici';
import type { Dial } from './dial.ts';
import type { Exchange, Hop, Link } from './exchange.ts';

type Addresses = (hop: Hop, wanted: () => boolean) => Promise<readonly string[]>;
type Open = (exchange: Exchange) => Promise<Socket>;
type DispatchOptions = Dispatcher.DispatchOptions & { exchange: Exchange };

/** Past this many open sockets, connections close after their response, so that many names cannot use up descriptors. */
const MAX_KEPT_SOCKETS = 512;
const MAX_IDLE_MS = 30_000;

/**
 * A pooled client that knows its current exchange, which undici does not tell a connector. That lets a call record the
 * address it used, and stop a lookup or handshake when its deadline passes.
 */
class Connection extends Client {
	readonly #state: { exchange?: Exchange; link?: Link };

	constructor(origin: URL, options: Client.Options, open: Open) {
		const state: { exchange?: Exchange; link?: Link } = {};
		super(origin, {
			...options,
			connect: (_options, callback) => {
				open(state.exchange!).then(
					(socket) => {
						state.link = { socket, address: socket.remoteAddress };
						callback(null, socket);
					},
					(error: Error) => callback(error, null)
				);
			},
		});
		this.#state = state;
	}

	override dispatch(options: DispatchOptions, handler: Dispatcher.DispatchHandler): boolean {
		this.#state.exchange = options.exchange;
		options.exchange.connection = this.#state;
		return super.dispatch(options, handler);
	}
}

/** One policy's connections. A connection is checked when it opens, so no two policies may share one. */
export class Transport {
	readonly #agent: Agent;
	readonly #addresses: Addresses;
	readonly #dial: Dial;
	#openSockets = 0;

	constructor(addresses: Addresses, dial: Dial) {
		this.#addresses = addresses;
		this.#dial = dial;
		const open: Open = (exchange) => this.#open(exchange);
		const pool: Pool.Options = {
			factory: (origin, options) => new Connection(origin, options, open),
			connect: () => {
				throw new Error('every connection has its own connector');
			},
			keepAliveMaxTimeout: MAX_IDLE_MS,
			// The call's deadline covers both.
			headersTimeout: 0,
			bodyTimeout: 0,
		};
		this.#agent = new Agent({ factory: (origin) => new Pool(origin, pool) });
	}

	send(exchange: Exchange, headers: Record<string, string>, body: Buffer | string | undefined): void {
		const { url, method } = exchange.hop;
		const reset = this.#openSockets > MAX_KEPT_SOCKETS ? true : undefined;
		const options: DispatchOptions = {
			origin: url.origin,
			path: url.pathname + url.search,
			method,
			headers,
			body,
			reset,
			exchange,
		};
		this.#agent.dispatch(options, exchange);
	}

	#open(exchange: Exchange): Promise<Socket> {
		const { target } = exchange.hop;
		return new Promise((resolve, reject) => {
			if (exchange.error) throw exchange.error;
			if (exchange.permit.proxy) throw new Error('it cannot go through a proxy');
			exchange.stopConnecting = reject;
			const connect = (addresses: readonly string[]): void => {
				if (exchange.error) return;
				exchange.hop.tried = addresses;
				const socket = this.#dial(target, addresses);
				this.#openSockets++;
				exchange.stopConnecting = (error) => socket.destroy(error);
				socket.on('error', reject).once('close', () => this.#openSockets--);
				socket.once(target.secure ? 'secureConnect' : 'connect', () => {
					exchange.stopConnecting = undefined;
					resolve(socket);
				});
			};
			this.#addresses(exchange.hop, () => !exchange.error)
				.then(connect)
				.catch(reject);
		});
	}
}
