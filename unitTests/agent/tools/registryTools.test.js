import { expect } from 'chai';
import fc from 'fast-check';
import { OPT_IN_REGISTRY } from '../../../agent/tools/registryOptIn.ts';
import { buildRegistryTools } from '../../../agent/tools/registryTools.ts';
import { rejection } from '../../support/network.js';

const READ_ONLY = [
	'describe_all',
	'describe_database',
	'describe_table',
	'search_by_id',
	'search_by_value',
	'search_by_conditions',
	'aggregate',
	'read_log',
	'system_information',
];
const WRITES = ['insert', 'update', 'upsert', 'delete'];

function build(globs, runAs = () => expect.fail('Harper was asked')) {
	const warnings = [];
	const host = { log: { warn: (line) => warnings.push(line) }, runAs };
	const tools = buildRegistryTools({ host, globs });
	return { tools, warnings, names: tools.map(({ def }) => def.name) };
}

describe('the registry tools', () => {
	it('only read by default, and mark every write as destructive', () => {
		expect(build({}).names).to.deep.equal(READ_ONLY);
		const { names, tools } = build({ allow: ['*'] });
		expect(names).to.deep.equal([...READ_ONLY, ...WRITES]);
		expect(tools.filter(({ destructive }) => destructive).map(({ def }) => def.name)).to.deep.equal(WRITES);
	});

	it('are chosen by globs, of which deny wins', () => {
		expect(build({ allow: ['up*', 'describe.all'], deny: ['*SERT'] }).names).to.deep.equal(['update']);
		expect(build({ allow: [] }).names).to.deep.equal([]);
	});

	it('never include what the table lacks, and say so', () => {
		const { names, warnings } = build({ allow: ['set_configuration', 'sql', 'read_log'] });
		expect(names).to.deep.equal(['read_log']);
		expect(warnings.join())
			.to.include('["set_configuration"]')
			.and.to.match(/sql.*aggregate/);
	});

	it('leave out aggregate where the search is denied, unless allow names it', () => {
		expect(build({ deny: ['search_*'] }).names).not.to.include('aggregate');
		expect(build({ allow: ['*'], deny: ['search_by_conditions'] }).names).not.to.include('aggregate');
		expect(build({ allow: ['aggregate'], deny: ['search_*'] }).names).to.deep.equal(['aggregate']);
	});

	it('offer the later operations only where allow names them without a *', () => {
		const later = Object.keys(OPT_IN_REGISTRY);
		expect(build({ allow: later }).names).to.deep.equal(later);
		expect(build({ allow: later, deny: ['*_*'] }).names).to.deep.equal([]);
		const { names, warnings } = build({ allow: ['search_*', 'describe_*', 'list_*', 'get_job*'] });
		expect(names).to.deep.equal(READ_ONLY.slice(0, 6));
		expect(warnings.join()).to.match(/list_\*.*without a \*/);
	});

	describe('for a search', () => {
		const args = { database: 'data', table: 'dog', attribute: 'id', value: '*' };
		function searching(rows) {
			const tool = build({ allow: ['search_by_value'] }, async (_, { offset, limit }) => {
				const batch = rows.slice(offset, offset + limit);
				tool.rowsRead += batch.length;
				return batch;
			}).tools[0];
			return Object.assign(tool, { rowsRead: 0 });
		}

		it('read little more than fits', async () => {
			const tool = searching(Array.from({ length: 200_000 }, (_, id) => ({ id, text: 'x'.repeat(300) })));
			const { records, nextOffset, note } = await tool.handler(args, { maxResultBytes: 65_536 });
			expect(records.length).to.be.above(190).and.equal(nextOffset);
			expect(note).to.include(`offset: ${nextOffset}`);
			expect(tool.rowsRead).to.be.below(records.length + 10);
		});

		it('give every row once across pages that each fit, or the start of one that cannot', async () => {
			const sizes = fc.array(fc.nat(700), { maxLength: 100, size: 'max' });
			const property = fc.asyncProperty(sizes, async (lengths) => {
				const tool = searching(lengths.map((length, id) => ({ id, text: 'é'.repeat(length) })));
				const ids = [];
				for (let offset = 0; offset !== undefined;) {
					const page = await tool.handler({ ...args, offset }, { maxResultBytes: 1000 });
					expect(Buffer.byteLength(JSON.stringify(page))).to.be.at.most(1000);
					if (page.partial) ids.push(Number(/\d+/.exec(page.partial)));
					ids.push(...(page.records ?? page).map(({ id }) => id));
					offset = page.nextOffset;
				}
				expect(ids).to.deep.equal(lengths.map((_, id) => id));
			});
			await fc.assert(property, { seed: 1, numRuns: 50 });
		});

		it("stop at the model's own limit, and say whether there are more", async () => {
			const tool = searching(Array.from({ length: 100 }, (_, id) => id));
			const page = await tool.handler({ ...args, offset: 5, limit: 3 }, {});
			expect(page).to.deep.include({ records: [5, 6, 7], nextOffset: 8 });
			expect(tool.rowsRead).to.equal(4);
			expect(await tool.handler({ ...args, offset: 97, limit: 3 }, {})).to.deep.equal([97, 98, 99]);
		});
	});

	const search = { database: 'data', table: 'dog', conditions: [{ attribute: 'a', comparator: 'equals', value: 1 }] };
	for (const [name, args, message] of [
		['search_by_conditions', { ...search, operation: 'restart' }, 'additional properties'],
		['search_by_conditions', { ...search, search_operation: { hdb_user: {} } }, 'additional properties'],
		['search_by_conditions', { ...search, schema: 'system' }, 'additional properties'],
		['search_by_conditions', { ...search, conditions: [{ ...search.conditions[0], hdb_user: {} }] }, '/conditions/0'],
		['search_by_conditions', { ...search, database: ['system'] }, '/database must be string'],
		['describe_database', { database: 'system' }, 'system database is closed'],
		['insert', { database: ' System', table: 'hdb_user', records: [{}] }, 'system database is closed'],
		['system_information', { attributes: ['harperdb_processes'] }, 'allowed values'],
	]) {
		it(`refuse ${name} with ${JSON.stringify(args).slice(-60)}`, async () => {
			const tool = build({ allow: [name] }).tools[0];
			expect((await rejection(tool.handler(args, {}))).message).to.include(message);
		});
	}
});
