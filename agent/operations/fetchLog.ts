import { randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DAY_MS, MAX_TIME } from '../../utility/config/time.ts';
import type { Host, Table } from '../host.ts';
import type { Audit } from '../tools/httpFetchTool.ts';
import { filterKeysOf, matches, prefixesFor, type FetchFilter } from './fetchIndex.ts';
import { targetOfHop } from './fetchSummary.ts';
import { Page } from './page.ts';
import type { AgentStatus, FetchLogRecord, FetchPage } from './replies.ts';

export type { FetchLogRecord };

interface StoredRecord extends FetchLogRecord {
	version: number;
	/** Each is a prefix for a filter that the record matches, and then its id. */
	filterKeys: string[];
}

export interface FetchLogQuery extends FetchFilter {
	since?: number;
	/** The first moment that is left out. */
	until?: number;
	/** The id of the last record that the reader has. */
	cursor?: string;
}

export const RECORD_ID = /^\d{15}-\d{12}-[\da-f]{12}$/;

const FORMAT_VERSION = 1;
/** A long read takes its records in batches, so that it holds neither the event loop nor a snapshot of the table. */
const FIRST_BATCH = 16;
const MAX_BATCH = 256;

function sortable(count: number, digits: number): string {
	return String(Math.floor(count)).padStart(digits, '0');
}

/** Two streams that are each latest first, as one. */
async function* merged(...streams: AsyncIterator<FetchLogRecord, undefined>[]): AsyncIterable<FetchLogRecord> {
	const heads: (FetchLogRecord | undefined)[] = [];
	for (const stream of streams) heads.push((await stream.next()).value);
	for (;;) {
		const latest = (heads[1]?.id ?? '') > (heads[0]?.id ?? '') ? 1 : 0;
		const record = heads[latest];
		if (!record) return;
		yield record;
		heads[latest] = (await streams[latest]!.next()).value;
	}
}

/** One record for each call of `http_fetch`. */
export class FetchLog {
	/** The calls that have ended since the boot. */
	readonly verdicts: AgentStatus['calls'] = { allowed: 0, refused: 0, waived: 0 };
	readonly #host: Host;
	readonly #table: Table<StoredRecord>;
	readonly #lifeMs: number;
	/** Keeps apart the ids that two nodes make in one millisecond. */
	readonly #writer = randomBytes(6).toString('hex');
	#calls = 0;

	constructor(host: Host, days: number) {
		this.#host = host;
		this.#lifeMs = days * DAY_MS;
		this.#table = host.table({
			name: 'hdb_agent_fetch',
			primaryKey: 'id',
			indexed: ['filterKeys'],
			replicate: true,
			expirationSeconds: Math.ceil(this.#lifeMs / 1000),
		});
	}

	readonly audit: Audit = ({ sessionId = '', toolCallId, user = '', deniedBy }) => {
		const time = Date.now();
		const started = performance.now();
		const id = `${sortable(time, 15)}-${sortable(this.#calls++, 12)}-${this.#writer}`;
		const caller = { id, time, node: this.#host.node, session_id: sessionId, user, ...(deniedBy && { deniedBy }) };
		return (call) => {
			const hosts = [...new Set(call.hops.flatMap((hop) => targetOfHop(hop)?.host ?? []))];
			// A model can choose the id of its call.
			const chosen = !call.confidential && { toolCallId };
			return this.#write({ ...caller, ...chosen, ...call, hosts, durationMs: Math.round(performance.now() - started) });
		};
	};

	/** Whether the records of that time are still kept. */
	reaches(time: number): boolean {
		return time >= Date.now() - this.#lifeMs;
	}

	/** Latest first, each once: a record keeps its id, and so its place, when it is written again. */
	async *records(query: FetchLogQuery): AsyncIterable<FetchLogRecord> {
		const { id, cursor } = query;
		// An id starts with its record's time.
		const time = id === undefined ? undefined : Number.parseInt(id, 10);
		const since = Math.max(query.since ?? 0, time ?? 0);
		const until = Math.min(query.until ?? MAX_TIME, (time ?? MAX_TIME) + 1);
		// Harper evicts expired rows from time to time, and not on the moment.
		const from = sortable(Math.max(since, Date.now() - this.#lifeMs), 15);
		let before = sortable(Math.ceil(until), 15);
		if (cursor !== undefined && cursor < before) before = cursor;
		for await (const record of merged(...prefixesFor(query).map((prefix) => this.#under(prefix, from, before)))) {
			if (matches(record, query)) yield record;
		}
	}

	/** The records of one prefix of the index, with ids from `from` and below `before`. */
	async *#under(prefix: string, from: string, before: string): AsyncGenerator<FetchLogRecord, undefined> {
		for (let size = FIRST_BATCH; from < before; size = Math.min(size * 2, MAX_BATCH)) {
			const range = { attribute: 'filterKeys', from: prefix + from, to: prefix + before, descending: true };
			const batch: FetchLogRecord[] = [];
			for await (const { version: _version, filterKeys: _filterKeys, ...record } of this.#table.scan(range)) {
				if (record.id >= before) continue;
				before = record.id;
				if (batch.push(record) === size) break;
			}
			yield* batch;
			if (batch.length < size) return;
			await nextTurn();
		}
	}

	async page(query: FetchLogQuery, limit: number): Promise<FetchPage> {
		const page = new Page<FetchLogRecord>(limit);
		for await (const record of this.records(query)) {
			if (!page.add(record)) return { fetches: page.rows, next: page.rows.at(-1)!.id };
		}
		return { fetches: page.rows };
	}

	async #write(record: FetchLogRecord): Promise<void> {
		const { log } = this.#host;
		const who = `record ${record.id}, conversation ${record.session_id}, user ${record.user}`;
		if (record.error !== 'unfinished') {
			this.verdicts[record.decision]++;
			if (record.wouldRefuse && record.decision === 'allowed') this.verdicts.waived++;
		}
		if (record.decision === 'refused') {
			// The agent can read Harper's log, so the resolved address stays out of it, as does a host that may carry data.
			const message = record.confidential ? undefined : record.message;
			log.warn(`${message ?? `http_fetch not sent: ${record.reason}`} (${who})`);
		}
		try {
			await this.#table.put({ ...record, version: FORMAT_VERSION, filterKeys: filterKeysOf(record) });
		} catch (cause) {
			log.error(`the fetch log could not be written (${who}): ${String(cause)}`);
			throw new Error('the fetch log could not be written, and no request leaves without a record', { cause });
		}
	}
}
