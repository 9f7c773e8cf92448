/* global databases */

export default [
	{
		def: { name: 'history_keys' },
		/** The keys in a table's transaction log that start with `prefix`. */
		async handler({ table, prefix }) {
			const keys = [];
			for await (const { id } of databases.system[table].getHistory()) if (String(id).startsWith(prefix)) keys.push(id);
			return keys;
		},
	},
];
