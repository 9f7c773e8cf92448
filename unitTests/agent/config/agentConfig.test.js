import { expect } from 'chai';
import { isBroken, policySource, resolveAgentConfig } from '../../../agent/config/agentConfig.ts';
import { CARRIED_FLAGS, flagsInForce } from '../../../agent/config/flatSources.ts';
import { operationsPorts } from '../../../agent/config/operationsApi.ts';
import { operationGlobs } from '../../../agent/config/otherBlocks.ts';
import { describeProblem } from '../../../agent/config/problems.ts';

function resolve({ agent, root = { agent }, variables, argv = [] }) {
	const config = resolveAgentConfig({ root, variables, flags: flagsInForce(argv, variables ?? {}) });
	const lines = (errors) =>
		config.problems
			.filter(({ breaks }) => Boolean(breaks) === errors)
			.map(describeProblem)
			.join('\n');
	return { ...config, errors: lines(true), warnings: lines(false), source: policySource(config) };
}

const OPEN = { publicOnly: true };
const tree = (httpFetch) => JSON.stringify({ agent: { httpFetch } });

describe('resolveAgentConfig', () => {
	it('is disabled, with the tool, when nothing is set', () => {
		expect(resolve({})).to.deep.include({ httpFetch: true, source: 'default', problems: [] });
		expect(resolve({}).settings).to.include({ enabled: false, allowDestructive: false, autoApprove: false });
	});

	it('ranks HARPER_SET_CONFIG, a flag, a variable, HARPER_CONFIG, the file and HARPER_DEFAULT_CONFIG', () => {
		const sources = [
			['HARPER_SET_CONFIG', (inputs, allow) => (inputs.variables.HARPER_SET_CONFIG = tree({ allow }))],
			[
				'flag --agent_httpfetch_allow',
				(inputs, allow) => (inputs.argv = ['--agent_httpfetch_allow', JSON.stringify(allow)]),
			],
			[
				'variable Agent_HttpFetch_Allow',
				(inputs, allow) => (inputs.variables.Agent_HttpFetch_Allow = JSON.stringify(allow)),
			],
			['HARPER_CONFIG', (inputs, allow) => (inputs.variables.HARPER_CONFIG = tree({ allow }))],
			['the config file', (inputs, allow) => (inputs.agent = { httpFetch: { allow } })],
			['HARPER_DEFAULT_CONFIG', (inputs, allow) => (inputs.variables.HARPER_DEFAULT_CONFIG = tree({ allow }))],
		];
		for (const [highest, [source]] of sources.entries()) {
			const inputs = { variables: {} };
			sources.forEach(([, set], rank) => rank >= highest && set(inputs, [`rank${rank}.test`]));
			expect(resolve(inputs)).to.deep.include({ httpFetch: { allow: [`rank${highest}.test`] }, source });
		}
	});

	it('lets false beat a sub-key of its own source, and a higher sub-key replace it, and says so', () => {
		const AGENT_HTTPFETCH_ALLOW = '["a.test"]';
		const same = resolve({ variables: { AGENT_HTTPFETCH_ALLOW, AGENT_HTTPFETCH: ' False ' } });
		expect(same).to.include({ httpFetch: false, errors: '' });
		expect(same.warnings).to.include('AGENT_HTTPFETCH_ALLOW has no effect');
		const higher = resolve({ agent: { httpFetch: false }, variables: { AGENT_HTTPFETCH_ALLOW } });
		expect(higher.httpFetch).to.deep.equal({ allow: ['a.test'] });
		expect(higher.warnings).to.include('AGENT_HTTPFETCH_ALLOW');
	});

	const MALFORMED = [
		['null', { agent: { httpFetch: null } }, /got null/],
		['a bare list', { agent: { httpFetch: ['a.test'] } }, /got \["a.test"\]/],
		['off', { agent: { httpFetch: 'off' } }, /got "off" \(from the config file\)/],
		['"false" in the file', { agent: { httpFetch: 'false' } }, /got "false"/],
		['0 in a variable', { variables: { AGENT_HTTPFETCH: '0' } }, /got 0 \(from variable AGENT_HTTPFETCH\)/],
		['an empty variable', { variables: { AGENT_HTTPFETCH: '' } }, /got ""/],
		['a comma-separated list', { variables: { AGENT_HTTPFETCH_ALLOW: 'a,b' } }, /"a,b"; a list is JSON/],
		[
			'a limit alone over false',
			{ agent: { httpFetch: false }, variables: { AGENT_HTTPFETCH_TIMEOUTMS: '5' } },
			/say which hosts it reaches/,
		],
		[
			'a list over nonsense',
			{ agent: { httpFetch: 'nope' }, variables: { AGENT_HTTPFETCH_ALLOW: '["a.test"]' } },
			/"nope"/,
		],
		['a bare dataGuard', { agent: { httpFetch: { ...OPEN, dataGuard: null } } }, /dataGuard must be/],
		[
			'a leaf over a bare dataGuard',
			{ agent: { httpFetch: { ...OPEN, dataGuard: null } }, variables: { AGENT_HTTPFETCH_DATAGUARD_ACTION: 'refuse' } },
			/dataGuard must be/,
		],
		['sendTo beside dataGuard', { agent: { httpFetch: { ...OPEN, dataGuard: {}, sendTo: [] } } }, /sendTo/],
		['sendTo beside httpFetch', { agent: { sendTo: [] } }, /indent it under httpFetch.dataGuard/],
		['confidential at the root', { root: { confidential: ['a.test'] } }, /is not read there/],
		['dataGuard under a neighbour', { root: { logging: { dataGuard: {} } } }, /logging.dataGuard/],
		['tls beside httpFetch', { agent: { tls: [] } }, /agent.httpFetch.tls\? Indent it/],
		['an unknown leaf variable', { variables: { AGENT_HTTPFETCH_DATAGUARD_HOSTS: '[]' } }, /is not a setting/],
		[
			'a comma-separated sendTo',
			{ agent: { httpFetch: OPEN }, variables: { AGENT_HTTPFETCH_DATAGUARD_SENDTO: 'a,b' } },
			/a list is JSON.*from variable AGENT_HTTPFETCH_DATAGUARD_SENDTO/,
		],
		['a malformed maxSessionTokens', { agent: { maxSessionTokens: '1M' } }, /maxSessionTokens must be/],
		['a mistyped budget', { variables: { AGENT_MAXSESSIONTOKEN: '5' } }, /did you mean AGENT_MAXSESSIONTOKENS/],
		['a $union of text', { variables: { HARPER_SET_CONFIG: tree({ allow: { $union: 'a.test' } }) } }, /allow must be/],
		[
			'a $union over a malformed list',
			{ agent: { httpFetch: { ...OPEN, deny: 'a,b' } }, variables: { HARPER_CONFIG: tree({ deny: { $union: [] } }) } },
			/got "a,b"/,
		],
		['a mistyped key', { agent: { http_fetch: false } }, /did you mean httpFetch/],
		['a misindented allow', { agent: { allow: ['a.test'] } }, /Indent it under httpFetch/],
		['httpFetch at the root', { root: { httpFetch: false } }, /is not read there/],
		['httpFetch under a neighbour', { root: { logging: { httpFetch: false } } }, /logging.httpFetch/],
		['a flat name in the file', { root: { agent_httpFetch: false } }, /is not read there/],
		['a capital in the root key', { root: { Agent: { enabled: true } } }, /Agent/],
		['a block that is text', { agent: 'off' }, /must be a block/],
		['a mistyped variable', { variables: { AGENT_HTTP_FETCH: 'false' } }, /did you mean AGENT_HTTPFETCH\?/],
		['an unknown sub-variable', { variables: { AGENT_HTTPFETCH_HOSTS: '[]' } }, /AGENT_HTTPFETCH_HOSTS/],
		[
			'two spellings that differ',
			{ variables: { AGENT_HTTPFETCH: 'false', agent_httpfetch: 'true' } },
			/different values/,
		],
		[
			'a key twice in JSON',
			{ variables: { AGENT_HTTPFETCH: '{"allow":[],"allow":["a.test"]}' } },
			/must be true, false/,
		],
		['broken JSON in HARPER_CONFIG', { variables: { HARPER_CONFIG: '{"agent":' } }, /from HARPER_CONFIG/],
		['a flag with dashes', { argv: ['--agent-http-fetch', 'false'] }, /did you mean --AGENT_HTTPFETCH\?/],
		['a flag without a value', { argv: ['--AGENT_HTTPFETCH', '--ROOTPATH', 'x'] }, /has no value/],
		['a negated flag', { argv: ['--no-agent_httpFetch'] }, /is not a setting/],
		['a negated flag with an unknown sub-key', { argv: ['--no-agent_httpFetch_anywhere'] }, /is not a setting/],
		['a flag without dashes', { argv: ['agent_httpFetch=false'] }, /did you mean --AGENT_HTTPFETCH\?/],
	];
	for (const [name, inputs, error] of MALFORMED) {
		it(`removes the tool for ${name}, and names the cause`, () => {
			const { httpFetch, errors } = resolve(inputs);
			expect(httpFetch).to.equal(false);
			expect(errors).to.match(error);
		});
	}

	it("passes over Harper's own keys and other programs' variables, and warns of the built-in agent's keys", () => {
		const agent = { package: 'file:x', install: { timeout: 1 }, provider: 'x' };
		const { httpFetch, errors, warnings } = resolve({ agent, variables: { AGENT_TOOLSDIRECTORY: '/opt' } });
		expect({ httpFetch, errors }).to.deep.equal({ httpFetch: true, errors: '' });
		expect(warnings).to.match(/^agent.provider [^\n]*$/);
	});

	it("takes neither Harper's tls block nor another program's proxy or rules for a part of the policy", () => {
		const tls = [{ host: 'a.test', privateKey: 'key.pem' }];
		const root = { tls, proxy: { port: 1 }, rules: ['be kind'], agent: {} };
		expect(resolve({ root })).to.deep.include({ httpFetch: true, problems: [] });
		expect(resolve({ root: { rules: [{ host: 'a.test' }] } }).errors).to.include('is not read there');
	});

	it('says that a root proxy with a URL is not used', () => {
		expect(resolve({ root: { proxy: { url: 'http://p.test' } } }).warnings).to.include('agent.httpFetch.proxy');
	});

	it("keeps the tool beside Harper 5's logging, tools and credentials, and warns of each", () => {
		const { httpFetch, warnings } = resolve({
			agent: { logging: {}, tools: [], credentials: [], maxSessionTokens: 9 },
		});
		expect(httpFetch).to.equal(true);
		expect(warnings).to.match(/^agent.logging .*\nagent.tools .*\nagent.credentials .*httpFetch.*$/);
	});

	it('merges nested blocks leaf by leaf, from JSON variables and from flat names', () => {
		const agent = {
			modelProxy: { url: 'http://p.test', bypass: ['m.test'] },
			httpFetch: { ...OPEN, dataGuard: { confidential: ['c.test'] }, proxy: { url: 'http://p.test' } },
		};
		const variables = {
			HARPER_CONFIG: tree({ dataGuard: {}, proxy: { bypass: ['b.test'] } }),
			HARPER_SET_CONFIG: tree({ dataGuard: { sendTo: ['s.test'] } }),
			AGENT_HTTPFETCH_DATAGUARD_ACTION: 'refuse',
			AGENT_MODELPROXY_URL: 'http://q.test',
		};
		const { httpFetch, settings } = resolve({ agent, variables });
		expect(httpFetch.dataGuard).to.deep.equal({ confidential: ['c.test'], sendTo: ['s.test'], action: 'refuse' });
		expect(httpFetch.proxy).to.deep.equal({ url: 'http://p.test', bypass: ['b.test'] });
		expect(settings.modelProxy).to.deep.equal({ url: 'http://q.test', bypass: ['m.test'] });
	});

	it('adds a $union to the list below it, each entry once', () => {
		const variables = { HARPER_SET_CONFIG: tree({ allow: { $union: ['b.test', 'a.test', 'b.test'] } }) };
		expect(resolve({ agent: { httpFetch: { allow: ['a.test'] } }, variables })).to.deep.include({
			httpFetch: { allow: ['a.test', 'b.test'] },
			source: 'the config file and HARPER_SET_CONFIG',
			problems: [],
		});
		expect(resolve({ variables }).httpFetch.allow).to.include.members(['a.test', 'b.test']);
	});

	it('keeps conversations, admits no auditor and marks the model proxy when those are malformed', () => {
		const config = resolve({ agent: { sessionDays: '7d', auditors: 'audit', modelProxy: 'http://p.test' } });
		expect(config.settings).to.deep.include({ auditors: [] }).and.not.have.any.keys('sessionDays', 'modelProxy');
		const slips = [
			{ agent: { model_proxy: {} } },
			{ root: { modelProxy: {} } },
			{ variables: { HARPER_CONFIG: '{"agent":{"modelProxy":' } },
			{ variables: { AGENT_MODELPROXY_URI: 'x' } },
		];
		for (const broken of [config, ...slips.map(resolve)]) expect(isBroken(broken, 'modelProxy')).to.equal(true);
	});

	it('never turns a switch on for "0", "no" or "false", or shortens the fetch log for a slip', () => {
		for (const text of ['0', 'no', 'false']) {
			const { settings } = resolve({
				agent: { enabled: text, allowDestructive: text },
				variables: { AGENT_AUTOAPPROVE: text },
			});
			expect(settings).to.include({ enabled: false, allowDestructive: false, autoApprove: false });
		}
		expect(resolve({ agent: { fetchLogDays: '365d' } }).settings.fetchLogDays).to.be.at.least(365);
	});

	it('shows no secret in an error', () => {
		const credentials = '[{"host":"a.test","type":"bearer","token":"hunter2"}';
		for (const variables of [
			{ AGENT_HTTPFETCH_CREDENTIALS: credentials },
			{ AGENT_HTTPFETCH: `{"credentials":${credentials}` },
			{ AGENT_HTTPFETCH_CREDS: credentials },
			{ AGENT_HTTPFETCH_PROXY: 'http://me:hunter2@p.test' },
			{ AGENT_HTTPFETCH_PROXY: '{"url":"http://me:hunter2@p.test"' },
			{ AGENT_HTTPFETCH_PROXY_URI: 'me:hunter2@p.test' },
		]) {
			expect(resolve({ variables }).errors).to.include('AGENT_HTTPFETCH').and.not.include('hunter2');
		}
	});

	it('takes the flags of the process that it is a restart of, unless it has its own', () => {
		const variables = { [CARRIED_FLAGS]: JSON.stringify(flagsInForce(['run', '--AGENT_HTTPFETCH', 'false'], {})) };
		expect(resolve({ variables }).httpFetch).to.equal(false);
		expect(resolve({ variables, argv: ['--AGENT_HTTPFETCH=true'] }).httpFetch).to.equal(true);
	});
});

describe('operationGlobs', () => {
	const denying = (deny) => ({ mcp: { operations: { deny } } });
	const union = denying({ $union: ['read_log'] });

	it('adds a $union to the list, and refuses one that took the place of a deny list in the file', () => {
		const variables = { HARPER_CONFIG: JSON.stringify(union) };
		expect(operationGlobs({ root: denying(['insert']), variables }).deny).to.deep.equal(['insert', 'read_log']);
		expect(() => operationGlobs({ root: union })).to.throw('write the list again');
	});
});

describe('operationsPorts', () => {
	it('reads numbers, host:port, lists and variables', () => {
		const root = { operationsApi: { network: { port: ['[::1]:1', 2], securePort: '127.0.0.1:3' } } };
		expect(operationsPorts(root, { OPERATIONSAPI_NETWORK_PORT: '4' })).to.have.members([1, 2, 3, 4]);
		expect(operationsPorts({ operationsApi: { network: { port: null } } })).to.deep.equal([]);
	});
});
