import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from '../../utility/queue.ts';
import { messageOf } from '../../utility/values.ts';
import type { Host, Log, Table } from '../host.ts';
import type { Notice } from './formats.ts';
import type { Webhook } from './webhook.ts';

export interface DeliveryLimits {
	/** The pause before each retry. Up to half of it is left out at random. */
	pausesMs: readonly number[];
	/** Notices that are neither delivered nor given up. */
	maxPending: number;
}

interface Row {
	/** Sorts by time. It is the `webhook-id` too, by which a receiver knows a notice that it gets twice. */
	id: string;
	topic: string;
	notice: Notice;
}

const LIMITS: DeliveryLimits = { pausesMs: [1000, 5000, 30_000, 300_000], maxPending: 5000 };
const TABLE = { name: 'hdb_agent_notice', primaryKey: 'id', replicate: false, expirationSeconds: 7 * 86_400 };
const LANES = 8;
const MAX_RETRY_AFTER_MS = 300_000;
const WARN_EVERY_MS = 60_000;

/** Keeps each notice in a table until it is delivered or given up. After a restart, its retries start over. */
export class Outbox {
	readonly #webhook: Webhook;
	readonly #limits: DeliveryLimits;
	readonly #log: Log;
	readonly #table: Table<Row>;
	/** New notices wait for this, so that they follow the stored ones and are not read as such. */
	readonly #resumed: Promise<void>;
	readonly #lanes = new Queue();
	readonly #warnedAt = new Map<string, number>();
	#serial = 0;
	#pending = 0;
	#lost = 0;

	constructor(host: Host, webhook: Webhook, limits = LIMITS) {
		this.#webhook = webhook;
		this.#limits = limits;
		this.#log = host.log;
		this.#table = host.table(TABLE);
		this.#resumed = this.#resume().catch(this.#storeFailed);
	}

	/** Notices with the same `topic` get their first try in order. Nothing waits for it. */
	post(topic: string, notice: Notice): void {
		if (this.#pending >= this.#limits.maxPending) return this.#lose(`${this.#pending} wait to be sent already`);
		this.#pending++;
		const id = `msg_${Date.now()}_${String(this.#serial++).padStart(9, '0')}_${randomUUID()}`;
		const row = { id, topic, notice };
		// A full disk must not keep back the notice of a run that it ended.
		void this.#resumed.then(() => this.#deliver(row, this.#table.put(row).catch(this.#storeFailed)));
	}

	async #resume(): Promise<void> {
		for await (const row of this.#table.scan({ attribute: 'id', from: 'msg_', to: 'msg_~' })) {
			this.#pending++;
			void this.#deliver(row);
		}
	}

	async #deliver({ id, topic, notice }: Row, stored?: Promise<void>): Promise<void> {
		const lane = String(Buffer.from(topic).reduce((sum, byte) => sum + byte, 0) % LANES);
		for (const pauseMs of [...this.#limits.pausesMs, undefined]) {
			const failure = await this.#lanes.run(lane, async () => {
				await stored;
				return this.#webhook(id, notice);
			});
			if (!failure) break;
			if (pauseMs === undefined || failure.final) {
				this.#lose(failure.cause);
				break;
			}
			this.#warn('retry', `a notice to agent.notify.url failed, and will be tried again: ${failure.cause}`);
			const askedMs = Math.min(failure.retryAfterMs || 0, MAX_RETRY_AFTER_MS);
			await sleep(Math.max(askedMs, pauseMs * (1 - Math.random() / 2)), undefined, { ref: false });
		}
		this.#pending--;
		await this.#table.delete(id).catch(this.#storeFailed);
	}

	readonly #storeFailed = (error: unknown): void =>
		this.#warn('store', `a restart may lose or repeat a notice: ${messageOf(error)}`);

	#lose(cause: string): void {
		this.#warn('lost', `a notice to agent.notify.url was given up (${++this.#lost} since the boot): ${cause}`);
	}

	#warn(kind: string, line: string): void {
		if (performance.now() - (this.#warnedAt.get(kind) ?? -Infinity) < WARN_EVERY_MS) return;
		this.#warnedAt.set(kind, performance.now());
		this.#log.warn(line);
	}
}
