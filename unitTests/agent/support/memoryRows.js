import { meets } from '../../../agent/tools/query/conditions.ts';

/** An operator's table in memory, as a map of rows by key. A change is a new object, and so a new version. */
export function userTable(host, name) {
	if (!host.tables.has(name)) host.tables.set(name, Object.assign(new Map(), { rows: new Map() }));
	return host.tables.get(name);
}

/** What `Host.userRows` gives. Like Harper's, a patch loses to any change since its row was read. */
export function memoryRows(host, { table: name, read, write, where }) {
	const table = userTable(host, name);
	function rowOf(key) {
		const stored = table.get(key);
		const values = stored && Object.fromEntries([...read, ...write].map((one) => [one, stored[one]]));
		return stored && { key, version: stored, createdAt: stored.createdAt, values, matches: meets(stored, where) };
	}
	return {
		check: async () => {},
		get: async (key) => rowOf(key),
		async *scan() {
			yield* [...table.keys()].map(rowOf).filter(({ matches }) => matches);
		},
		settled: async () => {},
		convert: (values) => values,
		async patch({ key, version }, values) {
			await host.beforeWrite(name, { key, ...values });
			if (table.get(key) === version) table.set(key, { ...version, ...values });
		},
	};
}
