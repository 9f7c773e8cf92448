import { createHash } from 'node:crypto';
import type { HostRule } from '../../utility/gate/policy/hostRules.ts';
import { targetOfHop, wasSent } from './fetchSummary.ts';
import type { FetchLogRecord } from './replies.ts';

const EXACT = ['id', 'user', 'decision', 'reason', 'basis', 'method', 'approval_id'] as const;

/** The filters combine. `session_id` also finds the records of that conversation's side conversations. */
export interface FetchFilter extends Partial<Pick<FetchLogRecord, 'session_id' | (typeof EXACT)[number]>> {
	sent?: boolean;
	/** Whatever had held it, which `basis` does not tell. */
	approved?: boolean;
	/** Who approved it, denied it, or trusted its host. */
	approver?: string;
	host?: Pick<HostRule, 'host' | 'port'>;
}

/** Part of the stored format. A digest, because a key's length is limited and a filter's is not. */
function digest(...parts: unknown[]): string {
	return createHash('sha256').update(JSON.stringify(parts)).digest('base64url').slice(0, 16);
}

/** Of the index entries that hold all that a filter matches, those that are likely to hold least besides. */
function prefixOf({ session_id, host, user, decision, reason, basis }: FetchFilter): string {
	if (session_id === undefined) {
		if (reason !== undefined) return digest('reason', reason);
		if (!host && basis !== undefined) return digest('basis', basis);
		if (!host && user !== undefined) return digest('user', user, decision);
	}
	return digest(session_id, host?.host, host?.port, decision);
}

/** Where the records that match are: among those of this release, and among older ones, whose entries differ. */
export function prefixesFor(filter: FetchFilter): string[] {
	const { session_id, host, decision, basis } = filter;
	return basis === undefined ? [prefixOf(filter), digest(session_id, host?.host, decision)] : [prefixOf(filter)];
}

function targetsOf({ hops }: FetchLogRecord): NonNullable<FetchFilter['host']>[] {
	return hops.flatMap((hop) => targetOfHop(hop) ?? []);
}

/** One index entry for each prefix under which the record can be sought. */
export function filterKeysOf(record: FetchLogRecord): string[] {
	const { id, session_id, parent, user, reason, basis } = record;
	const hosts = [
		undefined,
		...targetsOf(record).flatMap(({ host, port }) => [
			{ host, port: undefined },
			{ host, port },
		]),
	];
	const filters: FetchFilter[] = [{ reason }, { basis }];
	for (const decision of [undefined, record.decision]) {
		filters.push({ user, decision });
		for (const session of new Set([undefined, session_id, parent])) {
			for (const host of hosts) filters.push({ session_id: session, host, decision });
		}
	}
	return [...new Set(filters.map((filter) => prefixOf(filter) + id))];
}

export function matches(record: FetchLogRecord, filter: FetchFilter): boolean {
	const { session_id, host, sent, approved, approver } = filter;
	const reaches = ({ host: name, port }: NonNullable<typeof host>): boolean =>
		name === host?.host && (host.port ?? port) === port;
	return (
		EXACT.every((key) => (filter[key] ?? record[key]) === record[key]) &&
		(sent === undefined || sent === wasSent(record)) &&
		(approved === undefined || approved === (record.approvedBy !== undefined)) &&
		(approver === undefined || [record.approvedBy, record.deniedBy, record.trustedBy].includes(approver)) &&
		(session_id === undefined || session_id === record.session_id || session_id === record.parent) &&
		(!host || targetsOf(record).some(reaches))
	);
}
