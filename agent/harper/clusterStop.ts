// Harper passes only its own operations between nodes. So the stop travels as a row of a replicated table, over links
// that Harper has already authenticated, and each node answers with a row of its own.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../utility/values.ts';
import type { Host, Table } from '../host.ts';

const LOOK_EVERY_MS = 200;
const ANSWER_WITHIN_MS = 5000;
/** A node that was cut off obeys an order that reaches it this late. */
const ORDER_HOLDS_MS = 60 * 60 * 1000;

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
	/** A stop lasts until a restart, so an order from before this one is void. */
	readonly #since = Date.now();
	#failing = false;

	constructor(cluster: Cluster) {
		this.#cluster = cluster;
		const expirationSeconds = ORDER_HOLDS_MS / 1000;
		this.#rows = cluster.host.table({ name: 'hdb_agent_stop', primaryKey: 'id', replicate: true, expirationSeconds });
	}

	async send(user: string, withinMs = ANSWER_WITHIN_MS): Promise<{ node: string; error?: string }[]> {
		const nodes = this.#cluster.otherNodes();
		const id = `${orderKey(Date.now())}/${randomUUID()}`;
		await this.#rows.put({ id, node: this.#cluster.host.node, user });
		const end = Date.now() + withinMs;
		return Promise.all(
			nodes.map(async (node) => {
				for (; Date.now() < end; await sleep(25)) {
					const reply = await this.#rows.get(replyKey(node, id));
					if (reply) return reply.error ? { node, error: reply.error } : { node };
				}
				return { node, error: `it did not answer within ${withinMs / 1000} s, and its agent may still be running` };
			})
		);
	}

	/** Carries out the orders that this node has not answered. */
	async obey(): Promise<void> {
		const { host } = this.#cluster;
		const from = orderKey(Math.max(this.#since, Date.now() - ORDER_HOLDS_MS));
		const orders: Row[] = [];
		for await (const order of this.#rows.scan({ attribute: 'id', from, to: 'order/~' })) orders.push(order);
		for (const { id, node, user } of orders) {
			const reply = replyKey(host.node, id);
			if (node === host.node || (await this.#rows.get(reply))) continue;
			const error = await this.#cluster.stop(`${user} on ${node}`).then(() => undefined, messageOf);
			await this.#rows.put({ id: reply, node: host.node, error });
		}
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
