import * as fs from 'node:fs';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { bootConfig } from '../../../agent/config/bootConfig.ts';
import { snapshotPath } from '../../../agent/config/snapshot.ts';
import { describeProblem } from '../../../agent/config/problems.ts';
import { CONFIG_PARAMS } from '../../../agent/config/params.ts';
import { valueAt } from '../../../utility/values.ts';
import { setConfiguration } from '../../../agent/config/write/setConfiguration.ts';
import { tempFolder } from '../support/tempFolder.js';

const BASE = { package: 'file:plugin', httpFetch: { publicOnly: false } };
/** For each key, a value that is not its default. */
const SAMPLES = {
	agent_enabled: true,
	agent_model: 'other',
	agent_maxTurns: 3,
	agent_maxTokens: 4,
	agent_maxToolResultBytes: 5000,
	agent_allowDestructive: true,
	agent_autoApprove: true,
	agent_systemPromptAppend: 'Be brief = kind.',
	agent_user: '007',
	agent_toolModules: ['tools.js'],
	agent_fetchLogDays: 0.5,
	agent_httpFetch: false,
	agent_httpFetch_allow: ['*.a.test'],
	agent_httpFetch_deny: ['10.0.0.0/8'],
	agent_httpFetch_publicOnly: true,
	agent_httpFetch_allowPrivate: ['wiki.test'],
	agent_httpFetch_methods: ['GET'],
	agent_httpFetch_approve: ['POST'],
	agent_httpFetch_credentials: [{ host: 'a.test', type: 'bearer', token: 'hunter2' }],
	agent_httpFetch_maxRedirects: 0,
	agent_httpFetch_strictRedirects: true,
	agent_httpFetch_maxBytes: 10,
	agent_httpFetch_timeoutMs: 20,
	agent_maxSessionTokens: 5000,
	agent_maxUserTokensPerDay: 9000,
	agent_maxCostUsd: 2.5,
	agent_contextTokens: 4096,
	agent_modelProxy: { url: 'http://127.0.0.1:3128' },
	agent_auditors: ['audit'],
	agent_sessionDays: 7,
	agent_taskDays: 2,
	agent_httpFetch_dataGuard: { action: 'refuse' },
	agent_httpFetch_rules: [{ host: 'a.test', paths: ['/a/**'] }],
	agent_httpFetch_maxSessionCalls: 5,
	agent_httpFetch_maxHostCallsPerMinute: 6,
	agent_httpFetch_reportOnly: false,
	agent_httpFetch_proxy: { url: 'http://127.0.0.1:3128' },
	agent_httpFetch_tls: [],
	agent_httpFetch_browse: true,
	agent_httpFetch_retries: 0,
	agent_prompters: ['staff'],
	agent_approvers: ['security'],
	agent_selfApproval: false,
	agent_approvalHours: 0.5,
	agent_notify: { url: 'https://hooks.test/hunter2' },
	agent_models: { default: { model: 'm', apiKey: 'hunter2' } },
	agent_jobs: { sort: { table: 'a.b', user: 'u', instructions: 'Sort.', input: ['x'], output: { y: {} } } },
	agent_console: true,
	agent_notify_url: 'https://hooks.test/hunter2',
	agent_httpFetch_browse_maxUrls: 7,
	agent_httpFetch_browse_maxCalls: 3,
	agent_httpFetch_dataGuard_publicTables: ['shop.product'],
	agent_httpFetch_dataGuard_publicSchema: true,
	agent_httpFetch_dataGuard_storedUrls: ['crm.company.website'],
	agent_httpFetch_dataGuard_maxStoredUrls: 9,
};

describe('bootConfig', () => {
	const folder = tempFolder();
	let path;
	const file = () => parse(fs.readFileSync(path, 'utf8'));
	const save = (root) =>
		(path = folder.write('harperdb-config.yaml', typeof root === 'string' ? root : stringify(root)));
	const boot = (inputs) =>
		bootConfig({ root: inputs?.root ?? file(), path, variables: {}, flags: [], problems: [], ...inputs });

	for (const name of new Set([...Object.values(CONFIG_PARAMS), ...Object.keys(SAMPLES)])) {
		it(`takes ${name} by every source`, async () => {
			const value = SAMPLES[name];
			const text = typeof value === 'string' ? value : JSON.stringify(value);
			const keys = name.split('_').slice(1);
			const nested = keys.reduceRight((inner, key) => ({ [key]: inner }), value);
			const json = JSON.stringify({ agent: nested });
			const sources = {
				file: () =>
					void save({
						agent: { ...nested, ...(keys[1] && { httpFetch: { ...BASE.httpFetch, ...nested.httpFetch } }) },
					}),
				variable: () => ({ variables: { [name.toUpperCase()]: text } }),
				flag: () => ({ flags: [`--${name.toUpperCase()}=${text}`] }),
				HARPER_CONFIG: () => ({ variables: { HARPER_CONFIG: json } }),
				HARPER_SET_CONFIG: () => ({ variables: { HARPER_SET_CONFIG: json } }),
				set_configuration: () => setConfiguration({ [name]: text }, { path }).then(() => ({})),
			};
			for (const [source, take] of Object.entries(sources)) {
				fs.rmSync(snapshotPath(save({ agent: BASE })), { force: true });
				const { settings, httpFetch, block } = boot(await take());
				expect(
					valueAt({ ...settings, httpFetch, models: block.models, jobs: block.jobs }, keys),
					source
				).to.exist.and.deep.equal(value);
			}
		});
	}

	it('writes valid variables and flags into the file, and neither a malformed one nor a credential', () => {
		save({ agent: BASE });
		const AGENT_HTTPFETCH_CREDENTIALS = JSON.stringify(SAMPLES.agent_httpFetch_credentials);
		boot({
			variables: { AGENT_HTTPFETCH_CREDENTIALS, AGENT_MAXTURNS: 'many' },
			flags: ['--AGENT_HTTPFETCH_ALLOW=["a.test"]'],
		});
		expect(file().agent).to.deep.equal({ ...BASE, httpFetch: { publicOnly: false, allow: ['a.test'] } });
	});

	for (const inputs of [
		{ variables: { AGENT_HTTPFETCH: 'true' } },
		{ flags: ['--AGENT_HTTPFETCH=false'] },
		{ variables: { AGENT_HTTPFETCH: 'true', AGENT_HTTPFETCH_PUBLICONLY: 'true' } },
		{ variables: { HARPER_CONFIG: '{"agent":{"httpFetch":false}}', AGENT_HTTPFETCH_PUBLICONLY: 'true' } },
	]) {
		it(`applies ${JSON.stringify(inputs)} to one boot, and keeps the policy in the file`, () => {
			const httpFetch = { allow: ['a.test'] };
			save({ agent: { httpFetch } });
			const once = boot(inputs);
			expect(once.httpFetch.allow).to.equal(undefined);
			expect(once.problems[0].message).to.include('for this boot only');
			expect(boot()).to.deep.include({ httpFetch, problems: [] });
		});
	}

	it('writes a proxy without its password, so that a boot without the variable does not go direct', () => {
		save({ agent: BASE });
		const url = 'http://me:hunter2@127.0.0.1:3128';
		const { httpFetch } = boot({ variables: { AGENT_HTTPFETCH_PROXY_URL: url, AGENT_MODELPROXY: `{"url":"${url}"}` } });
		expect(httpFetch.proxy).to.deep.equal({ url });
		const written = { url: 'http://127.0.0.1:3128' };
		expect(file().agent).to.deep.nested.include({ 'httpFetch.proxy': written, modelProxy: written });
		expect(fs.readFileSync(snapshotPath(path), 'utf8')).not.to.include('hunter2');
	});

	it("keeps the file's own proxy password, and writes a variable's name as it is", () => {
		const modelProxy = { url: 'http://me:old@127.0.0.1:3128' };
		save({ agent: { ...BASE, modelProxy } });
		const url = 'http://me:${PROXY_PASSWORD}@127.0.0.1:3128';
		const AGENT_MODELPROXY_URL = 'http://me:new@127.0.0.1:3128';
		boot({ variables: { AGENT_MODELPROXY_URL, AGENT_HTTPFETCH_PROXY_URL: url, PROXY_PASSWORD: 'hunter2' } });
		expect(file().agent).to.deep.nested.include({ 'httpFetch.proxy': { url }, modelProxy });
	});

	it('never writes notify, whose URL is a secret, and reads a secret of digits as text', () => {
		save({ agent: BASE });
		const variables = {
			AGENT_NOTIFY_URL: 'https://hooks.test/hunter2',
			AGENT_NOTIFY_SECRET: '12345678',
			AGENT_MODELS: JSON.stringify(SAMPLES.agent_models),
			AGENT_CONSOLE: 'true',
		};
		expect(boot({ variables }).settings.notify).to.deep.equal({
			url: 'https://hooks.test/hunter2',
			secret: '12345678',
		});
		expect(file().agent).to.deep.equal({ ...BASE, console: true });
	});

	it('lets nobody answer for their own conversation when selfApproval is given twice', () => {
		save('agent:\n  selfApproval: false\n  selfApproval: true\n');
		expect(boot({ root: { agent: { selfApproval: true } } }).settings.selfApproval).to.equal(false);
	});

	it('leaves the file alone when it already says the same', () => {
		save({ agent: { enabled: true } });
		boot({ variables: { AGENT_ENABLED: 'true' } });
		expect(fs.readdirSync(folder.path)).not.to.include('backup');
	});

	for (const [fault, text, message] of [
		['a key that is given twice', 'agent:\n  httpFetch: false\n  httpFetch: true\n', /unique.*line 3/],
		['lines that end in CR', 'agent:\r  httpFetch: false\r', /carriage return/],
		['a markdown fence', '```yaml\nagent:\n  httpFetch: false\n```\n', /markdown fence/],
		['an unquoted password', 'agent:\n  token: *hunter2\n', /^YAML reads an unquoted \*\.\.\. as a reference/],
		['a fault that YAML would quote', 'agent:\n  token: |hunter2\n', /^(?!.*hunter2).*not valid YAML/],
	]) {
		it(`removes the tool for ${fault}, whatever Harper made of it`, () => {
			save(text);
			const { httpFetch, problems } = boot({ root: { agent: { httpFetch: true } } });
			expect(httpFetch).to.equal(false);
			expect(describeProblem(problems[0])).to.match(message);
		});
	}

	it('applies a variable when the file cannot be found, and warns', () => {
		const { httpFetch, problems } = boot({ root: {}, path: undefined, variables: { AGENT_HTTPFETCH: 'false' } });
		expect(httpFetch).to.equal(false);
		expect(problems).to.deep.equal([{ message: 'the config file cannot be checked or written: it was not found' }]);
	});

	it('does not read a file of over 16 MB', () => {
		fs.truncateSync(save(''), 16 * 1024 * 1024 + 1);
		expect(boot({ root: {} }).problems.at(-1).message).to.include('is over 16777216 bytes');
	});

	it('boots from a file that has an alias to itself', () => {
		save('other: &loop\n  again: *loop\nagent:\n  httpFetch: false\n');
		expect(boot()).to.deep.include({ httpFetch: false, problems: [] });
	});

	it('describes a problem on one line, without escape codes', () => {
		save({ agent: { 'a\n\u001b[2Jb': 1 } });
		expect(describeProblem(boot().problems[0])).to.match(/^[ -~]+is not a setting[ -~]+$/);
	});
});
