import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { listAttributes } from '../../../agent/harper/listAttributes.ts';

/** Like Harper's, it lists an attribute at once. Its index is built when the test says so. */
function tableOf(tableName, builds) {
	const attributes = [{ name: 'id' }];
	return {
		databaseName: 'support',
		tableName,
		attributes,
		dbisDB: { getRange: () => attributes.map((value) => ({ value })) },
		addAttributes(added) {
			attributes.push(...added);
			return new Promise((finish) => builds.push(finish));
		},
	};
}

describe("a job's new attributes", () => {
	it('hold back other writes, and other indexes of the database, until their index is built', async () => {
		const builds = [];
		const [tickets, notes] = [tableOf('ticket', builds), tableOf('note', builds)];
		const settled = [];
		const list = (table, name) => void listAttributes(table, [name]).then(() => settled.push(name));

		list(tickets, 'topic');
		await nextTurn();
		list(tickets, 'topic');
		list(notes, 'mood');
		await nextTurn();
		expect([builds.length, settled]).to.deep.equal([1, []]);

		builds[0]();
		await nextTurn();
		expect([builds.length, settled]).to.deep.equal([2, ['topic', 'topic']]);
		builds[1]();
		await nextTurn();
		expect(settled).to.deep.equal(['topic', 'topic', 'mood']);
	});
});
