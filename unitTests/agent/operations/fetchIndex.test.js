import { createHash } from 'node:crypto';
import { expect } from 'chai';
import fc from 'fast-check';
import { FetchLog } from '../../../agent/operations/fetchLog.ts';
import { memoryHost } from '../support/memoryHost.js';

const hopOf = ({ host, port }) => ({ method: 'GET', url: `http://${host}:${port}/` });
const maybe = (...values) => fc.constantFrom(undefined, ...values);

/** The row as 0.1.0 and 0.2.0 stored it. */
function asReleased({ basis: _basis, parent: _parent, ...row }) {
	const prefix = (...filter) => createHash('sha256').update(JSON.stringify(filter)).digest('base64url').slice(0, 16);
	const filterKeys = [undefined, row.session_id].flatMap((session) =>
		[undefined, ...row.hosts].flatMap((host) =>
			[undefined, row.decision].map((decision) => prefix(session, host, decision) + row.id)
		)
	);
	return { ...row, filterKeys };
}

async function logOf(calls) {
	const host = memoryHost();
	const log = new FetchLog(host, 30);
	await Promise.all(
		calls.map(({ sessionId, user, targets, ...rest }) =>
			log.audit({ sessionId, user })({ decision: 'allowed', hops: targets.map(hopOf), ...rest })
		)
	);
	const table = host.tables.get('hdb_agent_fetch');
	const rows = [...table.rows.values()].map((json) => JSON.parse(json)).map((row) => (row.old ? asReleased(row) : row));
	for (const row of rows) await table.put(row);
	return { log, table, rows };
}

describe("the fetch log's filters", () => {
	it('find exactly what matches, in order and page by page, among old and new records', async () => {
		const choices = {
			user: ['ann', 'bob'],
			decision: ['allowed', 'refused'],
			reason: ['denied', 'method'],
			basis: ['clean', 'approval'],
		};
		const target = fc.record({ host: fc.constantFrom('a.test', 'b.test'), port: fc.constantFrom(80, 81) });
		const call = fc.record({
			sessionId: fc.constantFrom('s', 't', 'user'),
			parent: maybe('s'),
			user: fc.constantFrom(...choices.user),
			decision: fc.constantFrom(...choices.decision),
			reason: maybe(...choices.reason),
			basis: maybe(...choices.basis),
			targets: fc.array(target, { maxLength: 3 }),
			old: fc.boolean(),
		});
		const filter = fc.record(
			{
				session_id: fc.constantFrom('s', 't'),
				host: fc.oneof(
					target,
					target.map(({ host }) => ({ host }))
				),
				...Object.fromEntries(Object.entries(choices).map(([key, values]) => [key, fc.constantFrom(...values)])),
			},
			{ requiredKeys: [] }
		);
		const { log, rows } = await logOf(fc.sample(call, { seed: 1, numRuns: 150 }));
		let found = 0;
		for (const query of fc.sample(filter, { seed: 2, numRuns: 300 })) {
			const { session_id, host, ...same } = query;
			const expected = rows
				.filter((row) => Object.entries(same).every(([key, value]) => row[key] === value))
				.filter((row) => !session_id || [row.session_id, row.parent].includes(session_id))
				.filter((row) => !host || row.hops.some(({ url }) => url.includes(`${host.host}:${host.port ?? ''}`)))
				.map(({ id }) => id);
			const ids = [];
			for (let page; !page || page.next; ids.push(...page.fetches.map(({ id }) => id))) {
				page = await log.page({ ...query, cursor: page?.next }, 20);
			}
			expect(ids, JSON.stringify(query)).to.deep.equal(expected.toSorted((a, b) => (a < b ? 1 : -1)));
			found += ids.length;
		}
		expect(found).to.be.above(300);
	});

	it('read no record of another port, user, reason, basis or conversation', async () => {
		const usual = { sessionId: 's', user: 'ann', basis: 'clean', targets: [{ host: 'a.test', port: 80 }] };
		const host = { host: 'a.test', port: 81 };
		const rare = { sessionId: 'p.2.0', parent: 'p', user: 'bob', reason: 'denied', basis: 'approval', targets: [host] };
		const { log, table } = await logOf([rare, ...Array(200).fill(usual)]);
		for (const query of [{ host }, { user: 'bob' }, { reason: 'denied' }, { basis: 'approval' }, { session_id: 'p' }]) {
			table.rowsRead = 0;
			expect([(await log.page(query, 100)).fetches.length, table.rowsRead], JSON.stringify(query)).to.deep.equal([
				1, 1,
			]);
		}
	});
});
