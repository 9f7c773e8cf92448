import type { HopRecord } from '../../utility/gate/callRecord.ts';
import { hostAndPort, targetOf, type Target } from '../../utility/gate/policy/target.ts';
import type { FetchLogRecord, FetchSummary } from './replies.ts';

/** In each list. A model can make up host names without end. */
export const MAX_SUMMARY_ROWS = 10_000;

export function targetOfHop({ url }: HopRecord): Target | undefined {
	const parsed = URL.parse(url);
	return parsed ? targetOf(parsed) : undefined;
}

/** A call that was refused at a redirect has sent its earlier hops, and one that is unfinished may have. */
export function wasSent({ bytesSent, error }: FetchLogRecord): boolean {
	return bytesSent > 0 || error === 'unfinished';
}

function allowEntryOf({ host, port, secure }: Target): string {
	return port === (secure ? 443 : 80) ? host : `${host}:${port}`;
}

/** Counts hops, one record at a time. `limit` is how many records to count. */
export async function summarize(records: AsyncIterable<FetchLogRecord>, limit = Infinity): Promise<FetchSummary> {
	const hosts = new Map<string, FetchSummary['hosts'][number]>();
	const refusals = new Map<string, FetchSummary['refusals'][number]>();
	const calls = { total: 0, allowed: 0, refused: 0, sent: 0 };
	let [confidential, overflow] = [0, 0];

	function rowIn<Row>(rows: Map<string, Row>, key: string, empty: Row): Row {
		const known = rows.get(key);
		if (known) return known;
		if (rows.size < MAX_SUMMARY_ROWS) rows.set(key, empty);
		else overflow++;
		return empty;
	}

	function countHop(record: FetchLogRecord, hop: HopRecord, refused: boolean): void {
		const target = targetOfHop(hop);
		if (!target) return;
		const host = hostAndPort(target);
		const row = rowIn(hosts, host, { host, allowed: 0, refused: 0 });
		row[refused ? 'refused' : 'allowed']++;
		if (hop.waived && !refused) row.waived = (row.waived ?? 0) + 1;
		const reason = refused ? record.reason : hop.waived;
		if (reason === undefined || record.confidential) return;
		const entry = allowEntryOf(target);
		rowIn(refusals, `${entry} ${reason}`, { entry, reason, count: 0 }).count++;
	}

	for await (const record of records) {
		const { hops, decision, kept, offset } = record;
		const refused = decision === 'refused';
		// A later page sends nothing. Records of 0.3.0 mark it by `offset` alone.
		for (const hop of refused || (offset === undefined && !kept) ? hops : []) {
			// The verdict is on the last hop, unless that was answered and named a next one that is no URL.
			countHop(record, hop, refused && hop === hops.at(-1) && hop.status === undefined);
		}
		if (record.confidential && (refused || record.wouldRefuse)) confidential++;
		calls[decision]++;
		if (wasSent(record)) calls.sent++;
		if (++calls.total === limit) break;
	}
	return {
		calls,
		hosts: [...hosts.values()].sort((a, b) => b.allowed + b.refused - a.allowed - a.refused),
		refusals: [...refusals.values()].sort((a, b) => b.count - a.count),
		confidential,
		...(overflow > 0 && { overflow }),
	};
}
