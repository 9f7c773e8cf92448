import { expect } from 'chai';
import { assembleConfig } from '../../../agent/config/assemble.ts';
import { policySummary } from '../../../agent/config/policyReport.ts';
import { describeProblem } from '../../../agent/config/problems.ts';

const LISTED = { allow: ['a.test'] };

describe('assembleConfig', () => {
	function warnings(httpFetch, { agent, root, ...inputs } = {}) {
		const { problems } = assembleConfig({ root: { agent: { httpFetch, ...agent }, ...root }, ...inputs });
		expect(problems.filter(({ breaks }) => breaks)).to.deep.equal([]);
		return problems.map(describeProblem).join('\n');
	}

	it('lays the sources over a base, key by key', () => {
		const over = (AGENT_HTTPFETCH) => assembleConfig({ base: { publicOnly: true }, variables: { AGENT_HTTPFETCH } });
		for (const open of [undefined, 'true']) {
			expect(over(open)).to.deep.include({ httpFetch: { publicOnly: true }, problems: [] });
		}
		expect(over('{"timeoutMs":5}').httpFetch).to.deep.equal({ publicOnly: true, timeoutMs: 5 });
		expect(over('false').httpFetch).to.equal(false);
	});

	it('takes secrets from the variables that it is given, and may do without one', () => {
		const credentials = [{ host: 'a.test', type: 'bearer', token: '${SOME_TOKEN}' }];
		const root = { agent: { modelProxy: { url: '${SOME_PROXY}' }, httpFetch: { ...LISTED, credentials } } };
		const broken = (inputs) => assembleConfig({ root, variables: {}, ...inputs }).problems.map(({ breaks }) => breaks);
		expect(broken()).to.deep.equal(['modelProxy', 'httpFetch']);
		expect(broken({ secretsOptional: true })).to.deep.equal([]);
		expect(broken({ variables: { SOME_TOKEN: 'hunter2', SOME_PROXY: 'http://p.test' } })).to.deep.equal([]);
		expect(broken({ variables: { SOME_TOKEN: 'hunter2', SOME_PROXY: 'socks5://p.test' } })).to.deep.equal([
			'modelProxy',
		]);
	});

	it('knows the operations ports of the JSON variables too', () => {
		const at = (port) => ({ operationsApi: { network: { port } } });
		const { operationsPorts } = assembleConfig({ root: at(1), variables: { HARPER_CONFIG: JSON.stringify(at(2)) } });
		expect(operationsPorts).to.deep.equal([1, 2]);
	});

	it('speaks of authorizeLocal only when the policy reaches loopback', () => {
		const root = { authentication: { authorizeLocal: true } };
		expect(warnings({ allow: ['localhost:9926'] }, { root })).to.include('authorizeLocal');
		expect(warnings(LISTED, { root }) + warnings({ publicOnly: true, dataGuard: {} }, { root })).to.equal('');
	});

	it('speaks of a secret that is written out in the file, and of none in a variable', () => {
		const credentials = [{ host: 'a.test', type: 'bearer', token: 'hunter2' }];
		const proxy = { url: 'http://me:hunter2@p.test' };
		for (const [httpFetch, agent] of [[{ credentials }], [{ proxy }], [{}, { modelProxy: proxy }]]) {
			expect(warnings({ ...LISTED, ...httpFetch }, { agent }))
				.to.include('get_configuration')
				.and.not.include('hunter2');
		}
		expect(warnings(LISTED, { variables: { AGENT_HTTPFETCH_PROXY_URL: proxy.url } })).to.equal('');
	});

	it("names dataGuard when the agent has Harper's operations and the guard is off", () => {
		const off = { ...LISTED, dataGuard: false };
		for (const open of [off, { publicOnly: true, dataGuard: false }]) expect(warnings(open)).to.include('dataGuard');
		for (const safe of [undefined, true, false, LISTED, { publicOnly: true }]) expect(warnings(safe)).to.equal('');
		expect(warnings(off, { withoutAgent: true })).to.equal('');
		for (const operations of [{ allow: [] }, { deny: ['*'] }]) {
			expect(warnings(off, { root: { mcp: { operations } } })).to.equal('');
		}
	});

	it('says loudly that reportOnly is on', () => {
		const httpFetch = { ...LISTED, publicOnly: true, reportOnly: true };
		for (const text of [warnings(httpFetch), policySummary(httpFetch)])
			expect(text).to.match(/REPORT-ONLY.*reportOnly/);
	});

	it('says what resolve: proxy leaves unchecked, and what it means for the data guard', () => {
		const httpFetch = { ...LISTED, proxy: { url: 'http://p.test', resolve: 'proxy' } };
		expect(warnings(httpFetch, { withoutAgent: true }))
			.to.include('must refuse metadata')
			.and.not.include('dataGuard');
		expect(warnings(httpFetch)).to.include('dataGuard.public');
	});

	it('calls only those connections direct that are', () => {
		const proxy = { url: '${HTTPS_PROXY}' };
		const variables = { HTTPS_PROXY: 'http://p.test' };
		const agent = { modelProxy: proxy };
		expect(warnings(LISTED, { variables })).to.match(/HTTPS_PROXY.*httpFetch.proxy.*modelProxy/);
		expect(warnings(LISTED, { variables, agent })).to.match(/^connections of http_fetch are direct/);
		expect(warnings({ ...LISTED, proxy }, { variables })).to.match(/^model calls are direct.*$/);
		expect(warnings({ ...LISTED, proxy }, { variables, agent })).to.equal('');
	});
});
