import { createHmac, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Variables } from '../../utility/config/variables.ts';
import { HttpFetchError } from '../../utility/httpFetchError.ts';
import { createGuardedFetch, type GuardedFetch } from '../../utility/fetch/guardedFetch.ts';
import { Queue } from '../../utility/queue.ts';
import { PACKAGE_NAME, VERSION } from '../../utility/version.ts';
import type { Log } from '../host.ts';
import { hostEntryOf, type NotifySettings } from '../config/notifySettings.ts';

export interface DeliveryLimits {
	/** The pause before each retry. Up to half of it is left out at random. */
	pausesMs: readonly number[];
	timeoutMs: number;
	/** Notices that are neither delivered nor given up. */
	maxPending: number;
}

interface Failure {
	/** Our own words: the receiver's, or an error's, could hold the URL. */
	cause: string;
	final?: boolean;
	retryAfterMs?: number;
}

export const LIMITS: DeliveryLimits = {
	pausesMs: [1000, 5000, 30_000, 300_000],
	timeoutMs: 15_000,
	maxPending: 5000,
};
const LANES = 8;
const MAX_RETRY_AFTER_MS = 300_000;
const WARN_EVERY_MS = 60_000;
const GONE = 410;

/** Posts to one receiver, as https://github.com/standard-webhooks/standard-webhooks specifies. Nothing waits for it. */
export class Webhook {
	readonly #settings: NotifySettings;
	readonly #limits: DeliveryLimits;
	readonly #log: Log;
	readonly #fetch: GuardedFetch;
	readonly #lanes = new Queue();
	readonly #warnedAt = new Map<string, number>();
	#pending = 0;
	#lost = 0;

	constructor(settings: NotifySettings, variables: Variables, log: Log, limits = LIMITS) {
		const { url, proxy } = settings;
		this.#settings = settings;
		this.#limits = limits;
		this.#log = log;
		const allow = [hostEntryOf(url)];
		this.#fetch = createGuardedFetch({ allow, publicOnly: false, timeoutMs: limits.timeoutMs, proxy, variables });
	}

	/** Payloads with the same `topic` get their first try in order. */
	post(topic: string, payload: object): void {
		if (this.#pending >= this.#limits.maxPending) return this.#lose(`${this.#pending} wait to be sent already`);
		this.#pending++;
		const lane = String(Buffer.from(topic).reduce((sum, byte) => sum + byte, 0) % LANES);
		void this.#deliver(lane, `msg_${randomUUID()}`, JSON.stringify(payload)).finally(() => this.#pending--);
	}

	async #deliver(lane: string, id: string, body: string): Promise<void> {
		for (const pauseMs of [...this.#limits.pausesMs, undefined]) {
			const failure = await this.#lanes.run(lane, () => this.#send(id, body));
			if (!failure) return;
			if (pauseMs === undefined || failure.final) return this.#lose(failure.cause);
			this.#warn('retry', `a notice to agent.notify.url failed, and will be tried again: ${failure.cause}`);
			const askedMs = Math.min(failure.retryAfterMs || 0, MAX_RETRY_AFTER_MS);
			await sleep(Math.max(askedMs, pauseMs * (1 - Math.random() / 2)), undefined, { ref: false });
		}
	}

	async #send(id: string, body: string): Promise<Failure | undefined> {
		const { url, key } = this.#settings;
		const timestamp = String(Math.floor(Date.now() / 1000));
		const signature = key && createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
		const headers = {
			'content-type': 'application/json',
			'user-agent': `${PACKAGE_NAME}/${VERSION}`,
			'webhook-id': id,
			'webhook-timestamp': timestamp,
			...(signature && { 'webhook-signature': `v1,${signature}` }),
		};
		try {
			const response = await this.#fetch(url, { method: 'POST', headers, body, redirect: 'manual' });
			await response.body?.cancel().catch(() => {});
			if (response.ok) return undefined;
			const retryAfterMs = Number(response.headers.get('retry-after')) * 1000;
			return { cause: `the receiver answered ${response.status}`, final: response.status === GONE, retryAfterMs };
		} catch (error) {
			if (!(error instanceof HttpFetchError)) return { cause: 'fetch_failed' };
			return { cause: error.reason ? `${error.code} (${error.reason})` : error.code };
		}
	}

	#lose(cause: string): void {
		this.#warn('lost', `a notice to agent.notify.url was given up (${++this.#lost} since the boot): ${cause}`);
	}

	#warn(kind: string, line: string): void {
		if (performance.now() - (this.#warnedAt.get(kind) ?? -Infinity) < WARN_EVERY_MS) return;
		this.#warnedAt.set(kind, performance.now());
		this.#log.warn(line);
	}
}
