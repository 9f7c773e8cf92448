// Harper passes only its own operations between nodes. So a stop or a resume travels as a row of a replicated table,
// over links that Harper has already authenticated, and each node answers with a row of its own.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Host, Table } from '../../host.ts';
import type { NodeAnswer, Stop } from '../replies.ts';

const ANSWER_WITHIN_MS = 5000;
/** It only clears up: a node keeps the stops that it has obeyed in a table of its own. */
const EXPIRATION_SECONDS = 365 * 24 * 60 * 60;

/** What a key starts with. The stop of one node orders nothing, and is there so that a resume can name it. */
const PREFIXES = { stopAll: 'order', stopOne: 'local', resumeAll: 'resume' } as const;
type Kind = keyof typeof PREFIXES;

/** Its key is `PREFIX/TIME/RANDOM`. */
export interface Order extends Stop {
	id: string;
	/** Of a resume: the stops that its node had seen. It ends those alone, so no two clocks are ever compared. */
	ends?: string[];
	/** Written by 0.3.0 or before, when a restart ended a stop and a resume left no trace. */
	endsAtRestart?: true;
}

/** An order, or under the key `reply/NODE/` and the order's, a node's answer to it. */
type Row = Partial<Order> & NodeAnswer & { id: string };

const replyKey = (node: string, { id }: Order): string => `reply/${node}/${id}`;

export function isKind({ id }: Order, kind: Kind): boolean {
	return id.startsWith(`${PREFIXES[kind]}/`);
}

function upgradeRow({ id, node, user = '', time, ends }: Row): Order {
	if (time === undefined) return { id, node, user, time: Number(id.split('/')[1]), endsAtRestart: true };
	return { id, node, user, time, ...(ends && { ends }) };
}

export class Orders {
	readonly #host: Pick<Host, 'node' | 'otherNodes'>;
	readonly #rows: Table<Row>;

	constructor(host: Pick<Host, 'node' | 'otherNodes' | 'table'>) {
		this.#host = host;
		const spec = { name: 'hdb_agent_stop', primaryKey: 'id', replicate: true, expirationSeconds: EXPIRATION_SECONDS };
		this.#rows = host.table(spec);
	}

	create(kind: Kind, user: string): Order {
		const time = Date.now();
		const id = `${PREFIXES[kind]}/${String(time).padStart(15, '0')}/${randomUUID()}`;
		return { id, node: this.#host.node, user, time };
	}

	/** The stops that no resume has ended, and then every resume. */
	async list(): Promise<Order[]> {
		const orders: Order[] = [];
		for (const prefix of Object.values(PREFIXES)) {
			const rows = this.#rows.scan({ attribute: 'id', from: `${prefix}/`, to: `${prefix}/~` });
			for await (const row of rows) orders.push(upgradeRow(row));
		}
		const ended = new Set(orders.flatMap(({ ends = [] }) => ends));
		return orders.filter(({ id }) => !ended.has(id));
	}

	send(order: Order): Promise<void> {
		return this.#rows.put(order);
	}

	withdraw({ id }: Order): Promise<void> {
		return this.#rows.delete(id);
	}

	answer(order: Order, error?: string): Promise<void> {
		const { node } = this.#host;
		return this.#rows.put({ id: replyKey(node, order), node, error });
	}

	/** What each other node says of an order that has been sent. */
	answersTo(order: Order): Promise<NodeAnswer[]> {
		const end = performance.now() + ANSWER_WITHIN_MS;
		const answerOf = async (node: string): Promise<NodeAnswer> => {
			for (; performance.now() < end; await sleep(25)) {
				const reply = await this.#rows.get(replyKey(node, order));
				if (reply) return reply.error ? { node, error: reply.error } : { node };
			}
			return { node, error: `it did not answer within ${ANSWER_WITHIN_MS / 1000} s; it obeys once it is reached` };
		};
		return Promise.all((this.#host.otherNodes?.() ?? []).map(answerOf));
	}

	/** A node of Harper 4 that links up while it boots can drop what it is sent, so an order is repeated until answered. */
	async repeatUnanswered(): Promise<void> {
		const { node: own, otherNodes } = this.#host;
		for (const order of await this.list()) {
			if (order.node !== own || order.endsAtRestart || isKind(order, 'stopOne')) continue;
			const replies = await Promise.all((otherNodes?.() ?? []).map((node) => this.#rows.get(replyKey(node, order))));
			if (replies.includes(undefined)) await this.send(order);
		}
	}
}
