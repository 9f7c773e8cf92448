/* global databases */

/** Gives tests a way to the plugin's tables, which no operation shows as they are stored. */
export default [
	{
		def: { name: 'put_row' },
		handler: ({ table, row }) => databases.system[table].put(row),
	},
	{
		def: { name: 'get_row' },
		handler: async ({ table, key }) => (await databases.system[table].get(key))?.toJSON(),
	},
	{
		def: { name: 'shared_shapes' },
		handler({ table }) {
			const { structures = [], typedStructs = [] } = databases.system[table].primaryStore.encoder;
			return (structures.sharedLength ?? 0) + typedStructs.length;
		},
	},
	{
		def: { name: 'describe' },
		handler({ table }) {
			const { replicate, expirationMS } = databases.system[table];
			return { replicate, expirationMS };
		},
	},
];
