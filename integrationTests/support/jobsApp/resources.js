/* global Resource, databases */

const HOLD_MS = 300;

/** Patches or deletes a row, answers, and only then commits. A job's write waits behind it, and cannot see it coming. */
export class SlowChange extends Resource {
	post({ database, table, id, values }) {
		const rows = databases[database][table];
		return new Promise((resolve, reject) => {
			const held = rows.primaryStore.transaction(async () => {
				await (values ? rows.patch(id, values, {}) : rows.delete(id, {}));
				resolve({});
				await new Promise((release) => setTimeout(release, HOLD_MS));
			});
			held.catch(reject);
		});
	}
}

/** Stops halfway through adding an attribute: it is stored, and the other threads have not been told. */
export class UntoldAttribute extends Resource {
	async post({ database, table, name }) {
		await databases[database][table].dbisDB.put(`${table}/${name}`, { name, attribute: name, indexed: true });
		return {};
	}
}
