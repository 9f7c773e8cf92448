import type { Header, SessionTables, Tombstone } from '../conversation/sessionTables.ts';
import type { Range, Table } from '../host.ts';
import type { SessionStatus } from '../types.ts';

export interface SessionFilter {
	user?: string;
	status?: SessionStatus;
	/** The start of the id. */
	prefix?: string;
	/** Only the side conversations of this one. */
	parent?: string;
	/** Side conversations among the rest. */
	side?: boolean;
	limit: number;
}

type Test = (header: Header) => boolean;

const BY_TIME: Range = { attribute: 'updatedAt', from: 0, to: Number.MAX_SAFE_INTEGER, descending: true };

/** Each holds all that can match. */
function rangesFor({ user, status, parent, prefix }: SessionFilter): Range[] {
	if (parent !== undefined) return [{ attribute: 'session_id', from: `${parent}.`, to: `${parent}.~` }];
	// Most conversations are completed. Those of another status are few, and may be old.
	let range = !status || status === 'completed' ? BY_TIME : { attribute: 'status', from: status, to: status };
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
	}));
	try {
		for (;;) {
			for (const { range, rows, found } of scans) {
				const { done, value: row } = await rows.next();
				if (!done && row.status !== 'deleting' && matches(row)) found.set(row.session_id, row);
				if (done || (range === BY_TIME && found.size === filter.limit)) return [...found.values()];
			}
		}
	} finally {
		for (const { rows } of scans) await rows.return?.();
	}
}

/** The headers that match, the latest to change first. The filter picks the indexes, and `matches` decides. */
export async function latestHeaders(tables: SessionTables, filter: SessionFilter, matches: Test): Promise<Header[]> {
	const { parent, side, limit } = filter;
	const main = parent === undefined ? await search(tables.mainHeaders, filter, matches) : [];
	const sides = parent !== undefined || side ? await search(tables.sideHeaders, filter, matches) : [];
	return [...main, ...sides].sort((a, b) => b.updatedAt - a.updatedAt).slice(0, limit);
}
