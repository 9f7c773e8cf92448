import type { UserRow } from '../host.ts';
import type { Row } from '../tools/query/conditions.ts';
import type { HarperTransaction, HarperUser, UserTable } from './harperApi.ts';

declare function transaction(context: object, scope: (pending: HarperTransaction) => Promise<void>): Promise<void>;

/** The least that a version, in epoch milliseconds, can safely be raised by. */
const TICK = 0.001;

/**
 * A compare-and-set, which Harper lacks. Its own check of a version leaves out the key 0, and without an audit log
 * it lays a patch that fails the check on top of the change, or of a deletion.
 */
export async function patchRow(table: UserTable, user: HarperUser, row: UserRow, values: Row): Promise<void> {
	const { key, version } = row;
	const { primaryStore } = table;
	// Harper orders writes by their timestamps, so this one also loses to those still to commit, here or on another node.
	// With `authorize`, Harper would copy into the patch each attribute that the role may not update.
	const context = { user, timestamp: version + TICK };
	await transaction(context, async (pending) => {
		await table.patch(key, { ...values }, context);
		let committed: unknown;
		// This holds the database's write lock, so it must not wait: blocked writers can fill Node's thread pool.
		await primaryStore.transaction(() => {
			// Under the lock, Harper's own check looks only in its cache.
			if (primaryStore.getEntry(key)?.version === version) committed = pending.commit();
		});
		await committed;
		// Harper commits whatever is left, and for the key 0 even a committed write is left.
		pending.abort();
	});
}
