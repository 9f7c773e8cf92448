import { expect } from 'chai';
import { resolveServiceSettings } from '../../../agent/service/settings.ts';

const BASE = { publicOnly: true, strictRedirects: true, maxRedirects: 3, timeoutMs: 30_000 };

describe('service: settings', () => {
	it('listens on 127.0.0.1:8080 under the base policy when nothing is set', () => {
		const expected = {
			httpFetch: BASE,
			operationsPorts: [],
			host: '127.0.0.1',
			port: 8080,
			token: undefined,
			errors: [],
			warnings: [],
		};
		expect(resolveServiceSettings({})).to.eql(expected);
	});

	it('listens everywhere only with a token', () => {
		const settings = resolveServiceSettings({ WEBFETCH_TOOL_TOKEN: 'abc\n', NODE_ENV: 'production' });
		expect(settings).to.deep.include({ host: undefined, token: 'abc', errors: [] });
		expect(resolveServiceSettings({ WEBFETCH_TOOL_TOKEN: ' ' }).host).to.equal('127.0.0.1');
		expect(resolveServiceSettings({}, { host: '::1' })).to.deep.include({ host: '::1', errors: [] });
		expect(resolveServiceSettings({}, { host: '0.0.0.0' }).errors[0]).to.include('--host');
	});

	for (const [variables, expected] of [
		[{ AGENT_HTTPFETCH: 'TRUE' }, BASE],
		[{ AGENT_HTTPFETCH: '{"allow":["a.test"]}' }, { ...BASE, allow: ['a.test'] }],
		[
			{ AGENT_HTTPFETCH: 'true', agent_httpfetch_timeoutms: '5' },
			{ ...BASE, timeoutMs: 5 },
		],
		[{ AGENT_HTTPFETCH_PUBLICONLY: 'false' }, { ...BASE, publicOnly: false }],
		[{ AGENT_HTTPFETCH: 'false' }, false],
		[{ AGENT_HTTPFETCH_ALLOW: '[]' }, false],
	]) {
		it(`lays ${JSON.stringify(variables)} over the base`, () => {
			expect(resolveServiceSettings(variables)).to.deep.include({ httpFetch: expected, errors: [] });
		});
	}

	for (const [name, value] of [
		['AGENT_HTTPFETCH', 'off'],
		['AGENT_HTTPFETCH', ''],
		['AGENT_HTTPFETCH', '["a.test"]'],
		['AGENT_HTTPFETCH', '{"alow":[]}'],
		['AGENT_HTTPFETCH_ALLOW', 'a.test,b.test'],
		['AGENT_HTTPFETCH_ALOW', '[]'],
		['AGENT_HTTP_FETCH', 'false'],
		['AGENT_HTTPFETCH_TIMEOUTMS', '30s'],
		['AGENT_HTTPFETCH_CREDENTIALS', '[{"host":"a.test","type":"bearer","token":"${UNSET_IN_THIS_TEST}"}]'],
		['PORT', '65536'],
		['PORT', '80a'],
		['WEBFETCH_TOOL_TOKEN', 'two words'],
		['NODE_ENV', 'production'],
	]) {
		it(`names ${name} when it is '${value}'`, () => {
			const { errors } = resolveServiceSettings({ [name]: value });
			expect(errors).to.have.length(1);
			expect(errors[0]).to.include(name);
		});
	}

	it('warns when the guard leaves nothing reachable', () => {
		const warningsUnder = (policy) =>
			resolveServiceSettings({ AGENT_HTTPFETCH: JSON.stringify(policy) }).warnings.join();
		expect(warningsUnder({ dataGuard: {} })).to.include('sendTo');
		expect(warningsUnder({ dataGuard: { sendTo: ['a.test'] } })).to.equal('');
		expect(warningsUnder({ dataGuard: {}, reportOnly: true })).not.to.include('has no sendTo');
	});

	it('warns of what it will not use', () => {
		const { errors, warnings } = resolveServiceSettings({
			AGENT_MAXTURNS: 'many',
			AGENT_HTTPFETCH_MAXSESSIONCALLS: '5',
			HTTPS_PROXY: 'http://127.0.0.1:3128',
			HARPER_SET_CONFIG: '{"agent":{"httpFetch":false}}',
		});
		expect(errors).to.eql([]);
		expect(warnings.join())
			.to.include('AGENT_MAXTURNS')
			.and.include('HTTPS_PROXY')
			.and.include('HARPER_SET_CONFIG')
			.and.include('maxSessionCalls');
	});
});
