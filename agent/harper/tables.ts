import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Table, TableSpec } from '../host.ts';
import type { HarperRow, PluginOptions } from './harperApi.ts';

/** A scan gives way this often, so that no long one holds up the emergency stop. */
const ROWS_PER_TURN = 500;

function plain<Row>(row: HarperRow<Row>): Row {
	return row.toJSON?.() ?? row;
}

/** A table in the `system` database, which Harper's search operations and the agent's tools cannot see. */
export function openTable<Row>(ensureTable: PluginOptions['ensureTable'], spec: TableSpec): Table<Row> {
	const { name, primaryKey, indexed = [], replicate, expirationSeconds } = spec;
	const table = ensureTable<Row>({
		database: 'system',
		table: name,
		attributes: [{ name: primaryKey, isPrimaryKey: true }, ...indexed.map((key) => ({ name: key, indexed: true }))],
		replicate,
		// Only replication needs the transaction log, which would keep a second copy of each row, also once it is deleted.
		...(!replicate && { audit: false }),
		expiration: expirationSeconds,
	});
	return {
		async get(key) {
			const row = await table.get(key);
			return row ? plain(row) : undefined;
		},
		async put(row) {
			await table.put(row);
		},
		async delete(key) {
			await table.delete(key);
		},
		async *scan({ attribute, from, to, descending = false }) {
			const conditions = [{ attribute, comparator: 'between', value: [from, to] }];
			let rows = 0;
			for await (const row of table.search({ conditions, sort: { attribute, descending } })) {
				yield plain(row);
				if (++rows % ROWS_PER_TURN === 0) await nextTurn();
			}
		},
	};
}
