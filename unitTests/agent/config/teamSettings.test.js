import { expect } from 'chai';
import { assembleConfig } from '../../../agent/config/assemble.ts';
import { policyNotes, policySummary } from '../../../agent/config/policyReport.ts';
import { describeProblem } from '../../../agent/config/problems.ts';

const httpFetch = { allow: ['a.test'] };

function resolve({ agent, root, variables, flags }) {
	const config = assembleConfig({ root: { agent: { httpFetch, ...agent }, ...root }, variables, flags });
	return { ...config, said: config.problems.map(describeProblem).join('\n') };
}

describe('the settings for approvals', () => {
	for (const [key, closed, value, malformed, slips] of [
		['selfApproval', false, false, ['no', 'false', 0, null, {}], ['self_approval', 'selfAproval', 'allowSelfApprove']],
		['approvalHours', 1, 4, ['4h', '4', 0, -1, null, 1e6], ['approvalHour', 'approval-hours', 'approvalTimeout']],
	]) {
		for (const inputs of [
			...malformed.map((given) => ({ agent: { [key]: given } })),
			...slips.map((slip) => ({ agent: { [slip]: value } })),
			...slips.map((slip) => ({ variables: { [`AGENT_${slip.toUpperCase()}`]: String(value) } })),
			{ variables: { [`AGENT_${key.toUpperCase()}`]: '' } },
			{ variables: { HARPER_CONFIG: `{"agent":{"${key}":${value}}` } },
			{ flags: [`--no-agent_${key}`] },
			{ root: { [key]: value } },
			{ root: { logging: { [key]: value } } },
			{ agent: { httpFetch: { ...httpFetch, dataGuard: { [key]: value } } } },
			{ agent: { notify: { url: 'https://hooks.test/', [key]: value } } },
		]) {
			it(`take ${key} as ${closed} for ${JSON.stringify(inputs)}, and say so`, () => {
				const { settings, said } = resolve(inputs);
				expect(settings[key]).to.equal(closed);
				expect(said).to.include(`agent.${key} is ${closed}`);
			});
		}
	}

	it('are as before when they are not set, whatever else is wrong', () => {
		const { settings } = resolve({ agent: { maxTurn: 1 }, variables: { AGENT_APPROVAL_MODE: 'x' } });
		expect(settings).to.include({ selfApproval: true }).and.not.have.property('approvalHours');
	});

	it('take a fraction without its zero', () => {
		expect(resolve({ variables: { AGENT_APPROVALHOURS: '.5' } }).settings.approvalHours).to.equal(0.5);
	});

	it('admit no role from a malformed list, and serve no console for a "yes"', () => {
		const { settings } = resolve({ agent: { prompters: 'staff', approvers: [1], console: 'yes' } });
		expect(settings).to.deep.include({ prompters: [], approvers: [], console: false });
	});

	it('warn when agent.user lends its rights to prompters, and not otherwise', () => {
		const agent = { user: 'robot', prompters: ['staff'] };
		expect(resolve({ agent }).said).to.match(/agent.user.*robot.*agent.prompters.*staff/);
		expect(resolve({ agent: { ...agent, httpFetch: false } }).said).to.include('lends');
		expect(resolve({ agent: { prompters: ['staff'] } }).said).to.equal('');
		expect(resolve({ agent, root: { mcp: { operations: { allow: [] } } } }).said).to.equal('');
	});
});

describe("notify's URL and secret", () => {
	const url = 'https://hooks.test/hunter2';
	for (const inputs of [
		{ agent: { notify: url } },
		{ agent: { notify: [url] } },
		{ agent: { notify: { uri: url } } },
		{ agent: { notify: { url: [url] } } },
		{ agent: { notify: { [`url:${url}`]: null } } },
		{ agent: { notify: { url: 'hooks.test/hunter2' } } },
		{ agent: { notify: { url: '${UNSET}/hunter2' } } },
		{ agent: { notify: { url, secret: 'hunter2!' } } },
		{ agent: { notfy: { url } } },
		{ agent: { webhook: url } },
		{ agent: { notify: null, url } },
		{ root: { agent_notify_url: url } },
		{ variables: { AGENT_NOTIFY: url } },
		{ variables: { AGENT_NOTIFY: `{"url":"${url}"` } },
		{ variables: { AGENT_NOTIFY_URI: url } },
		{ flags: [`--AGENT_NOTIFY_URL ${url}`] },
	]) {
		it(`stay out of the error for ${JSON.stringify(inputs)}`, () => {
			const { settings, said } = resolve(inputs);
			expect(settings).not.to.have.property('notify');
			expect(said)
				.to.match(/notif|webhook/i)
				.and.not.include('hunter2');
		});
	}

	it('get a warning when they are written out in the file', () => {
		expect(resolve({ agent: { notify: { url } } }).said).to.include('agent.notify.url holds a secret');
		expect(resolve({ agent: { notify: { url: '${HOOK}' } }, variables: { HOOK: url } }).said).to.equal('');
		expect(resolve({ variables: { AGENT_NOTIFY_URL: url } }).said).to.equal('');
	});
});

describe("a proxy's bypass", () => {
	it('may be text in a variable', () => {
		const variables = {
			AGENT_HTTPFETCH_PROXY_URL: 'http://p.test',
			AGENT_HTTPFETCH_PROXY_BYPASS: 'localhost,.corp.test',
		};
		expect(resolve({ variables }).httpFetch.proxy.bypass).to.include('localhost');
	});
});

describe("browse and the data guard's tables", () => {
	it('let false beat a limit from the same source, and a limit refine true', () => {
		const limit = { AGENT_HTTPFETCH_BROWSE_MAXURLS: '5' };
		const browseWith = (AGENT_HTTPFETCH_BROWSE) =>
			resolve({ variables: { ...limit, AGENT_HTTPFETCH_BROWSE } }).httpFetch.browse;
		expect([browseWith('false'), browseWith('true')]).to.deep.equal([false, { maxUrls: 5 }]);
	});

	for (const keys of [
		{ browse: 'yes' },
		{ browse: null },
		{ browse: { maxUrl: 5 } },
		{ browse: { maxCalls: 0 } },
		{ dataGuard: { publicSchema: 'false' } },
		{ dataGuard: { publicTables: ['product'] } },
		{ dataGuard: { storedUrls: 'crm.company.website' } },
	]) {
		it(`remove the tool for ${JSON.stringify(keys)}`, () => {
			expect(resolve({ agent: { httpFetch: { ...httpFetch, ...keys } } }).httpFetch).to.equal(false);
		});
	}

	it('show in the summary, and stored URLs get a note and no warning', () => {
		const dataGuard = { publicTables: ['shop.product'], publicSchema: true, storedUrls: ['crm.company.website'] };
		const config = resolve({ agent: { httpFetch: { publicOnly: true, browse: { maxCalls: 3 }, dataGuard } } });
		expect(policySummary(config.httpFetch)).to.equal(
			'enabled; browse: 50 URLs a call, 3 requests each; data guard: approve; public tables shop.product; public schema; up to 100 stored URLs from crm.company.website'
		);
		expect(policyNotes(config.httpFetch).join()).to.include('crm.company.website');
		expect([config.said, policyNotes(httpFetch)]).to.deep.equal(['', []]);
	});
});
