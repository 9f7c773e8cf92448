import { setImmediate as nextTurn } from 'node:timers/promises';
import { isRecord, messageOf } from '../../utility/values.ts';
import type { Table, TableSpec } from '../host.ts';
import type { HarperRow, HarperTable, PluginOptions } from './harperApi.ts';

/** A scan gives way this often, so that no long one holds up the emergency stop. */
const ROWS_PER_TURN = 500;

function plain<Row>(row: HarperRow<Row>): Row {
	return row.toJSON?.() ?? row;
}

/**
 * Harper stores a row's field names once for each shape of row, in a write of its own. When a full disk fails that
 * write, later rows still refer to it, and can never be read. So each of our rows carries its own names.
 */
export function storeNamesInRows({ primaryStore }: HarperTable<unknown>): void {
	const encoder = primaryStore?.encoder;
	if (!encoder || encoder.shouldShareStructure) return;
	const encode = encoder.encode.bind(encoder);
	const { randomAccessStructure } = encoder;
	encoder.shouldShareStructure = () => false;
	encoder.encode = (...args) => {
		encoder.randomAccessStructure = false;
		try {
			return encode(...args);
		} finally {
			// The rows of earlier releases are read with it.
			encoder.randomAccessStructure = randomAccessStructure;
		}
	};
}

function inPlainWords(message: string): string {
	if (/no space left|quota exceeded/i.test(message)) return 'the disk is full';
	// LMDB reports a write that only partly fits this way.
	return /input\/output error/i.test(message) ? 'the disk is full or faulty' : message;
}

async function write(change: () => Promise<unknown>): Promise<void> {
	try {
		await change();
	} catch (error) {
		// A failed commit says only "see commitError", which is a promise that rejects with the cause.
		const cause = await Promise.resolve(isRecord(error) && error.commitError).then(
			() => error,
			(reason: unknown) => reason
		);
		throw new Error(`Harper could not write to its database: ${inPlainWords(messageOf(cause))}`, { cause: error });
	}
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
	storeNamesInRows(table);
	return {
		async get(key) {
			const row = await table.get(key);
			return row ? plain(row) : undefined;
		},
		async put(row) {
			await write(() => table.put(row));
		},
		async delete(key) {
			await write(() => table.delete(key));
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
