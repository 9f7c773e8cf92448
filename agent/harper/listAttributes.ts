import { Queue } from '../../utility/queue.ts';
import type { UserTable } from './harperApi.ts';

// While Harper 4.7 builds an index, a row that is written can be left out of it, and opening another index of that
// database on the same thread can crash the process.
const additions = new Queue();

/**
 * Adds what a table without a schema lacks, as Harper's operations do, since its searches know only what a table lists.
 * It settles when no index of our making is being built in that database.
 */
export function listAttributes(table: UserTable, names: readonly string[]): Promise<void> {
	const isListed = (name: string): boolean => table.attributes.some((one) => one.name === name);
	return additions.run(table.databaseName, async () => {
		if (names.every(isListed)) return;
		// Harper stores this thread's list, and so would drop an attribute that another thread has just added.
		const range = { start: `${table.tableName}/`, end: `${table.tableName}0` };
		const stored = Array.from(table.dbisDB.getRange(range), ({ value }) => value);
		const ours = names.filter((name) => !stored.some((one) => one.name === name));
		const attributes = [...stored, ...ours.map((name) => ({ name, indexed: true }))];
		await table.addAttributes(attributes.filter(({ name }) => !isListed(name)));
	});
}
