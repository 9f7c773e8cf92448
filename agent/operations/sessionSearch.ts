import type { Header, SessionTables, Tombstone } from '../conversation/sessionTables.ts';
import type { Range, Table } from '../host.ts';
import type { SessionStatus } from '../conversation/rows.ts';
import { comparePlaces, type Place } from './page.ts';

export interface SessionFilter {
	user?: string;
	status?: SessionStatus;
	/** The start of the id. */
	prefix?: string;
	/** Only the side conversations of this one. */
	parent?: string;
	/** Side conversations among the rest. */
	side?: boolean;
	/** Of the latest change. `until` is the first moment that is left out. */
	since?: number;
	until?: number;
	/** That of the last row that the reader has. */
	cursor?: Place;
	limit: number;
}

type Test = (header: Header) => boolean;

/** Each holds all that can match. */
function rangesFor({
	user,
	status,
	parent,
	prefix,
	since = 0,
	until = Number.MAX_SAFE_INTEGER,
	cursor,
}: SessionFilter): Range[] {
	if (parent !== undefined) return [{ attribute: 'session_id', from: `${parent}.`, to: `${parent}.~` }];
	const to = Math.max(since, Math.min(until, cursor?.updatedAt ?? until));
	const byTime: Range = { attribute: 'updatedAt', from: since, to, descending: true };
	// Most conversations are completed. Those of another status are few, and may be old.
	let range = !status || status === 'completed' ? byTime : { attribute: 'status', from: status, to: status };
	if (prefix !== undefined) range = { attribute: 'session_id', from: prefix, to: `${prefix}~` };
	return user === undefined ? [range] : [range, { attribute: 'user', from: user, to: user }];
}

/** Reads the ranges in step, until one has the whole answer. So a user with few rows and one with many are both quick. */
async function search(table: Table<Header | Tombstone>, filter: SessionFilter, matches: Test): Promise<Header[]> {
	const scans = rangesFor(filter).map((range) => ({
		range,
		rows: table.scan(range)[Symbol.asyncIterator](),
		// A row that changes during a scan can turn up twice.
		found: new Map<string, Header>(),
		oldest: 0,
	}));
	try {
		for (;;) {
			for (const scan of scans) {
				const { range, rows, found, oldest } = scan;
				const { done, value: row } = await rows.next();
				if (done) return [...found.values()];
				if (row.status === 'deleting') continue;
				// The index may have the rows of one millisecond in any order, so all of them are read.
				if (range.descending && found.size >= filter.limit && row.updatedAt < oldest) return [...found.values()];
				if (!matches(row)) continue;
				found.set(row.session_id, row);
				scan.oldest = row.updatedAt;
			}
		}
	} finally {
		for (const { rows } of scans) await rows.return?.();
	}
}

/** The headers that match, the latest to change first. The filter picks the indexes and the times, and `test` the rest. */
export async function latestHeaders(tables: SessionTables, filter: SessionFilter, test: Test): Promise<Header[]> {
	const { parent, side, since = 0, until = Infinity, cursor, limit } = filter;
	const matches: Test = (header) =>
		header.updatedAt >= since &&
		header.updatedAt < until &&
		(!cursor || comparePlaces(header, cursor) < 0) &&
		test(header);
	const main = parent === undefined ? await search(tables.mainHeaders, filter, matches) : [];
	const sides = parent !== undefined || side ? await search(tables.sideHeaders, filter, matches) : [];
	return [...main, ...sides].sort((a, b) => comparePlaces(b, a)).slice(0, limit);
}
