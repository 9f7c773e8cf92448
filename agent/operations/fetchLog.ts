import { createHash, randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DAY_MS, MAX_TIME } from '../../utility/config/time.ts';
import type { CallRecord } from '../../utility/fetch/record/callRecord.ts';
import type { HostRule } from '../../utility/gate/policy/hostRules.ts';
import type { Host, Table } from '../host.ts';
import type { Audit } from '../tools/httpFetchTool.ts';
import { targetOfHop } from './fetchSummary.ts';
import type { AgentStatus, FetchLogRecord, FetchPage } from './replies.ts';

export type { FetchLogRecord };

interface StoredRecord extends FetchLogRecord {
	version: number;
	/** One index entry for each filter that the record matches, so that every query is one range of the index. */
	filterKeys: string[];
}

export interface FetchLogQuery {
	session_id?: string;
	host?: Pick<HostRule, 'host' | 'port'>;
	decision?: CallRecord['decision'];
	since?: number;
	/** The first moment that is left out. */
	until?: number;
	/** The id of the last record that the reader has. */
	cursor?: string;
}

export const RECORD_ID = /^\d{15}-\d{12}-[\da-f]{12}$/;

const FORMAT_VERSION = 1;
/** A long read takes this many records at a time, so that it holds neither the event loop nor a snapshot of the table. */
const BATCH = 250;

function sortable(count: number, digits: number): string {
	return String(Math.floor(count)).padStart(digits, '0');
}

/** Part of the stored format. A digest, because a key's length is limited and a filter's is not. */
function filterPrefix(...filter: [sessionId?: string, host?: string, decision?: string]): string {
	return createHash('sha256').update(JSON.stringify(filter)).digest('base64url').slice(0, 16);
}

function filterKeysOf({ id, session_id, hosts, decision }: FetchLogRecord): string[] {
	return [undefined, session_id].flatMap((session) =>
		[undefined, ...hosts].flatMap((host) =>
			[undefined, decision].map((verdict) => filterPrefix(session, host, verdict) + id)
		)
	);
}

function reaches({ hops }: CallRecord, { host, port }: Pick<HostRule, 'host' | 'port'>): boolean {
	return hops.map(targetOfHop).some((target) => target?.host === host && target.port === port);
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

	readonly audit: Audit = ({ sessionId = '', toolCallId, user = '' }) => {
		const time = Date.now();
		const started = performance.now();
		const id = `${sortable(time, 15)}-${sortable(this.#calls++, 12)}-${this.#writer}`;
		const caller = { id, time, node: this.#host.node, session_id: sessionId, toolCallId, user };
		return (call) => {
			const hosts = [...new Set(call.hops.flatMap((hop) => targetOfHop(hop)?.host ?? []))];
			return this.#write({ ...caller, ...call, hosts, durationMs: Math.round(performance.now() - started) });
		};
	};

	/** Latest first, each once: a record keeps its id, and so its place, when it is written again. */
	async *records({
		session_id,
		host,
		decision,
		since = 0,
		until,
		cursor,
	}: FetchLogQuery): AsyncIterable<FetchLogRecord> {
		const prefix = filterPrefix(session_id, host?.host, decision);
		// Harper evicts expired rows from time to time, and not on the moment.
		const from = sortable(Math.max(since, Date.now() - this.#lifeMs), 15);
		let before = sortable(Math.ceil(until ?? MAX_TIME), 15);
		if (cursor !== undefined && cursor < before) before = cursor;
		while (from < before) {
			const range = { attribute: 'filterKeys', from: prefix + from, to: prefix + before, descending: true };
			let read = 0;
			for await (const { version: _version, filterKeys: _filterKeys, ...record } of this.#table.scan(range)) {
				if (record.id >= before) continue;
				before = record.id;
				if (host?.port === undefined || reaches(record, host)) yield record;
				if (++read === BATCH) break;
			}
			if (read < BATCH) return;
			await nextTurn();
		}
	}

	async page(query: FetchLogQuery, limit: number): Promise<FetchPage> {
		const fetches: FetchLogRecord[] = [];
		for await (const record of this.records(query)) {
			if (fetches.length === limit) return { fetches, next: fetches.at(-1)?.id };
			fetches.push(record);
		}
		return { fetches };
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
