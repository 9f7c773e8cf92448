import { createHash, randomBytes } from 'node:crypto';
import type { CallRecord } from '../../utility/fetch/callRecord.ts';
import type { HostRule } from '../../utility/policy/hostRules.ts';
import { targetOf, type Target } from '../../utility/policy/target.ts';
import type { Host, Table } from '../host.ts';
import type { Audit } from '../tools/httpFetchTool.ts';
import type { FetchLogRecord } from './replies.ts';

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
	limit: number;
}

const FORMAT_VERSION = 1;
const SECONDS_PER_DAY = 86_400;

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

function targetsOf({ hops }: CallRecord): Target[] {
	return hops.flatMap((hop) => {
		const url = URL.parse(hop.url);
		return (url && targetOf(url)) ?? [];
	});
}

/** One record for each call of `http_fetch`. */
export class FetchLog {
	readonly #host: Host;
	readonly #table: Table<StoredRecord>;
	readonly #lifeMs: number;
	/** Keeps apart the ids that two nodes make in one millisecond. */
	readonly #writer = randomBytes(6).toString('hex');
	#calls = 0;

	constructor(host: Host, days: number) {
		this.#host = host;
		this.#lifeMs = days * SECONDS_PER_DAY * 1000;
		this.#table = host.table({
			name: 'hdb_agent_fetch',
			primaryKey: 'id',
			indexed: ['filterKeys'],
			replicate: true,
			expirationSeconds: Math.ceil(days * SECONDS_PER_DAY),
		});
	}

	readonly audit: Audit = ({ sessionId = '', toolCallId, user = '' }) => {
		const time = Date.now();
		const started = performance.now();
		const id = `${sortable(time, 15)}-${sortable(this.#calls++, 12)}-${this.#writer}`;
		const caller = { id, time, node: this.#host.node, session_id: sessionId, toolCallId, user };
		return (call) => {
			const hosts = [...new Set(targetsOf(call).map(({ host }) => host))];
			return this.#write({ ...caller, ...call, hosts, durationMs: Math.round(performance.now() - started) });
		};
	};

	/** Latest first. */
	async list({ session_id, host, decision, since = 0, limit }: FetchLogQuery): Promise<FetchLogRecord[]> {
		const prefix = filterPrefix(session_id, host?.host, decision);
		// Harper evicts expired rows from time to time, and not on the moment.
		const from = prefix + sortable(Math.max(since, Date.now() - this.#lifeMs), 15);
		const onPort = (target: Target): boolean => target.host === host?.host && target.port === host.port;
		const records: FetchLogRecord[] = [];
		for await (const stored of this.#table.scan({
			attribute: 'filterKeys',
			from,
			to: `${prefix}~`,
			descending: true,
		})) {
			const { version: _version, filterKeys: _filterKeys, ...record } = stored;
			if (host?.port !== undefined && !targetsOf(record).some(onPort)) continue;
			if (records.push(record) === limit) break;
		}
		return records;
	}

	async #write(record: FetchLogRecord): Promise<void> {
		const { log } = this.#host;
		const who = `record ${record.id}, conversation ${record.session_id}, user ${record.user}`;
		// The agent can read Harper's log, so the resolved address stays out of it.
		if (record.decision === 'refused')
			log.warn(`${record.message ?? `http_fetch not sent: ${record.reason}`} (${who})`);
		try {
			await this.#table.put({ ...record, version: FORMAT_VERSION, filterKeys: filterKeysOf(record) });
		} catch (cause) {
			log.error(`the fetch log could not be written (${who}): ${String(cause)}`);
			throw new Error('the fetch log could not be written, and no request leaves without a record', { cause });
		}
	}
}
