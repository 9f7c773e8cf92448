// Harper passes only its own operations between nodes. So the stop travels as a row of a replicated table, over links
// that Harper has already authenticated, and each node answers with a row of its own.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../utility/values.ts';
import type { Host, Table } from '../host.ts';

const LOOK_EVERY_MS = 200;
const ANSWER_WITHIN_MS = 5000;
/** An order's sender then withdraws it, by its own clock. Until then, a node that was cut off still obeys it. */
const ORDER_HOLDS_MS = 60 * 60 * 1000;
/** Harper sets a row's expiry by one node's clock and applies it by another's, so it only clears up. */
const EXPIRATION_SECONDS = 365 * 24 * 60 * 60;

/** An order has the key `order/TIME/RANDOM`, and an answer `reply/NODE/` before that. */
interface Row {
	id: string;
	node: string;
	user?: string;
	error?: string;
}

interface Cluster {
	host: Pick<Host, 'node' | 'table' | 'log'>;
	otherNodes(): string[];
	/** Stops the agent of this node. */
	stop(by: string): Promise<unknown>;
}

const orderKey = (time: number): string => `order/${String(time).padStart(15, '0')}`;
const replyKey = (node: string, order: string): string => `reply/${node}/${order}`;

export class ClusterStop {
	readonly #cluster: Cluster;
	readonly #rows: Table<Row>;
	/** The orders that are done with. A stop lasts until a restart, so those that were here at boot are among them. */
	readonly #handled: Promise<Set<string>>;
	#failing = false;

	constructor(cluster: Cluster) {
		this.#cluster = cluster;
		const spec = { name: 'hdb_agent_stop', primaryKey: 'id', replicate: true, expirationSeconds: EXPIRATION_SECONDS };
		this.#rows = cluster.host.table(spec);
		this.#handled = this.#orders().then(
			(orders) => new Set(orders.map(({ id }) => id)),
			() => new Set()
		);
	}

	async #orders(): Promise<Row[]> {
		const orders: Row[] = [];
		for await (const order of this.#rows.scan({ attribute: 'id', from: 'order/', to: 'order/~' })) orders.push(order);
		return orders;
	}

	async send(user: string, withinMs = ANSWER_WITHIN_MS): Promise<{ node: string; error?: string }[]> {
		const nodes = this.#cluster.otherNodes();
		const id = `${orderKey(Date.now())}/${randomUUID()}`;
		await this.#rows.put({ id, node: this.#cluster.host.node, user });
		const end = performance.now() + withinMs;
		return Promise.all(
			nodes.map(async (node) => {
				for (; performance.now() < end; await sleep(25)) {
					const reply = await this.#rows.get(replyKey(node, id));
					if (reply) return reply.error ? { node, error: reply.error } : { node };
				}
				return { node, error: `it did not answer within ${withinMs / 1000} s, and its agent may still be running` };
			})
		);
	}

	/** Carries out each new order, whatever time its key has, and withdraws this node's old ones. */
	async obey(): Promise<void> {
		const { host } = this.#cluster;
		const handled = await this.#handled;
		const orders = await this.#orders();
		for (const { id, node, user } of orders) {
			if (node === host.node || handled.has(id)) continue;
			handled.add(id);
			const error = await this.#cluster.stop(`${user} on ${node}`).then(() => undefined, messageOf);
			await this.#rows.put({ id: replyKey(host.node, id), node: host.node, error });
		}
		const oldest = orderKey(Date.now() - ORDER_HOLDS_MS);
		for (const { id, node } of orders) if (node === host.node && id < oldest) await this.#rows.delete(id);
	}

	async listen(): Promise<never> {
		for (;;) {
			await sleep(LOOK_EVERY_MS, undefined, { ref: false });
			try {
				await this.obey();
				this.#failing = false;
			} catch (error) {
				if (!this.#failing) this.#cluster.host.log.error(`a stop from another node may be missed: ${messageOf(error)}`);
				this.#failing = true;
			}
		}
	}
}
