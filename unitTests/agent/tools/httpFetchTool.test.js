import { Ajv } from 'ajv';
import { expect } from 'chai';
import { buildHttpFetchTool } from '../../../agent/tools/httpFetchTool.ts';
import { refusal } from '../../support/network.js';
import { serve, stopServers } from '../../support/servers.js';

describe('buildHttpFetchTool', () => {
	afterEach(stopServers);

	it('builds a working tool by default', async () => {
		const server = await serve();
		const tool = buildHttpFetchTool();
		expect([tool.def.name, (await tool.handler({ url: server.url() })).body]).to.deep.equal(['http_fetch', 'ok']);
	});

	it('builds none for false or an empty list, and throws for a malformed policy', () => {
		expect([buildHttpFetchTool(false), buildHttpFetchTool({ allow: [] })]).to.deep.equal([undefined, undefined]);
		for (const config of ['false', null, { timeoutMs: 5 }]) {
			expect(() => buildHttpFetchTool(config)).to.throw('agent.httpFetch must');
		}
	});

	it('fixes the policy, so that changing what it was built from changes nothing', async () => {
		const [listed, unlisted, operations] = [await serve(), await serve(), await serve()];
		const config = { allow: [listed.host, operations.host] };
		const operationsPorts = [operations.port];
		const tool = buildHttpFetchTool(config, { operationsPorts });
		config.allow.push(unlisted.host);
		operationsPorts.pop();
		await refusal(tool.handler({ url: unlisted.url() }), 'not_allowed');
		await refusal(tool.handler({ url: operations.url() }), 'operations_port');
		expect((await tool.handler({ url: listed.url() })).status).to.equal(200);
		expect([unlisted.connections, operations.connections]).to.deep.equal([0, 0]);
	});

	it('tells the model what the policy admits', () => {
		const config = { allow: ['a.test', '*.b.test'], publicOnly: true, methods: ['GET', 'PUT'], approve: ['PUT'] };
		const { description } = buildHttpFetchTool(config).def;
		expect(description).to.match(/reached: a\.test, \*\.b\.test\..*Only public.*used: GET, PUT\..*approval: PUT\./);
		expect(buildHttpFetchTool().def.description).not.to.include('Only');
	});

	it('names at most 40 hosts', () => {
		const allow = Array.from({ length: 100 }, (_, index) => `host${index}.test`);
		expect(buildHttpFetchTool({ allow }).def.description).to.include('host39.test and 60 more');
	});

	it("describes its arguments in a JSON Schema that has the policy's limits", () => {
		const { parameters } = buildHttpFetchTool({ allow: ['a.test'], methods: ['GET'], maxBytes: 10 }).def;
		const validate = new Ajv().compile(parameters);
		const cases = [{ maxBytes: 10, method: 'GET' }, { maxBytes: 11 }, { method: 'PUT' }, { other: 1 }];
		expect(cases.map((args) => validate({ url: 'http://a.test/', ...args }))).to.deep.equal([
			true,
			false,
			false,
			false,
		]);
	});
});
