import type { Allow } from '../policy/verdict.ts';
import { Connection, type Outgoing, type Owner } from './connection.ts';
import type { Exchange } from './exchange.ts';
import { openLink, type Network } from './link.ts';

type Addresses = (permit: Allow, wanted: () => boolean) => Promise<readonly string[]>;

/** Past this many open sockets, connections close after their response, so that many names cannot use up descriptors. */
const MAX_KEPT_SOCKETS = 512;

/** The connections that can stand in for one another. */
interface Pool {
	open: number;
	/** The latest comes last, and is taken first, so that spare ones time out. */
	idle: Connection[];
}

/** A request must not take a connection to an address that it may not reach, or one that showed a certificate that it may not. */
function poolKey({ permit: { request, reach, tls } }: Exchange): string {
	return `${request.url.origin} ${reach}${tls?.presentsCertificate ? ' certified' : ''}`;
}

/** One policy's connections. A connection is checked when it opens, so no two policies may share one. */
export class Transport {
	readonly #addresses: Addresses;
	readonly #network: Network;
	readonly #pools = new Map<string, Pool>();
	#openSockets = 0;

	constructor(addresses: Addresses, network: Network) {
		this.#addresses = addresses;
		this.#network = network;
	}

	send(exchange: Exchange, headers: Record<string, string>): void {
		const outgoing = { exchange, headers, last: this.#openSockets > MAX_KEPT_SOCKETS };
		const idle = this.#pools.get(poolKey(exchange))?.idle;
		let connection = idle?.pop();
		while (connection?.closed) connection = idle!.pop();
		if (connection) connection.send(outgoing);
		else this.#sendOnNew(outgoing);
	}

	#sendOnNew(outgoing: Outgoing): void {
		this.#open(outgoing.exchange).then(
			(connection) => connection.send(outgoing),
			(error: Error) => outgoing.exchange.failed(error)
		);
	}

	async #open(exchange: Exchange): Promise<Connection> {
		const { permit } = exchange;
		const { request } = permit;
		const addresses = await this.#addresses(permit, () => !exchange.error);
		if (exchange.error) throw exchange.error;
		exchange.dialling(addresses);
		const link = await openLink(this.#network, permit, addresses, exchange);
		exchange.stopConnecting = undefined;

		const key = poolKey(exchange);
		const pool = this.#pools.get(key) ?? { open: 0, idle: [] };
		const connection = new Connection(request.url.origin, link, this.#ownerFor(pool));
		this.#join(key, pool, connection);
		return connection;
	}

	/** Apart from `#open`, whose closures would keep its first exchange for as long as the connection lasts. */
	#ownerFor(pool: Pool): Owner {
		return { freed: (connection) => pool.idle.push(connection), unsent: (outgoing) => this.#sendOnNew(outgoing) };
	}

	#join(key: string, pool: Pool, connection: Connection): void {
		this.#pools.set(key, pool);
		pool.open++;
		this.#openSockets++;
		connection.link.socket.once('close', () => {
			this.#openSockets--;
			if (--pool.open === 0) this.#pools.delete(key);
			const index = pool.idle.indexOf(connection);
			if (index >= 0) pool.idle.splice(index, 1);
		});
	}
}
