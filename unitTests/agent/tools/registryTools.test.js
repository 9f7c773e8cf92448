import { expect } from 'chai';
import { buildRegistryTools } from '../../../agent/tools/registryTools.ts';
import { rejection } from '../../support/network.js';

const READ_ONLY = [
	'describe_all',
	'describe_database',
	'describe_table',
	'search_by_id',
	'search_by_value',
	'search_by_conditions',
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
		expect(warnings.join()).to.include('["set_configuration","sql"]');
	});

	it('read one record more than fits the result, and no further', async () => {
		async function* rows() {
			for (let id = 10; id < 100; id++) yield { id };
		}
		const [tool] = build({ allow: ['describe_all'] }, rows).tools;
		expect(await tool.handler({}, { maxResultBytes: '{"id":10}'.length * 3 })).to.have.length(4);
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
