import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { startAgent } from '../../agent/agent.ts';
import { agentClient } from './support/agentClient.js';
import { memoryHost } from './support/memoryHost.js';
import { policyChecks } from './support/policyChecks.js';
import { startScriptedModel } from './support/scriptedModel.js';
import { tempFolder } from './support/tempFolder.js';

describe('agent.httpFetch from the file to the model', () => {
	const folder = tempFolder();
	let host, path;
	const log = () => host.lines.join('\n');
	const fileText = () => readFileSync(path, 'utf8');
	const world = {
		client: agentClient((request) => host.operate(request)),
		logWith: log,
		bootLine: () => /Agent initialized.*/.exec(log())[0],
	};
	const { expectOff, expectErrorThenOff } = policyChecks(world);
	before(async () => (world.model = await startScriptedModel()));
	after(() => world.model.close());

	async function boot(agent, { variables = {}, mode } = {}) {
		const root = { agent: { enabled: true, ...agent }, models: { generative: { default: world.model.settings } } };
		path = folder.write('harperdb-config.yaml', stringify(root), { mode });
		host = memoryHost();
		await startAgent(host, { root, path, variables, flags: [], problems: [] });
	}

	it('removes the tool when the file says false', async () => {
		await boot({ httpFetch: false });
		await expectOff('the config file');
	});

	it('removes the tool for a string, and names it with its line', async () => {
		await boot({ httpFetch: 'nope' });
		await expectErrorThenOff(/\[error\].*must be true, false, or \{ allow: \[...\] \}; got "nope".*line \d+/);
	});

	it('removes the tool for a comma-separated variable, which is not written to the file', async () => {
		await boot({}, { variables: { AGENT_HTTPFETCH_ALLOW: 'a,b' } });
		await expectErrorThenOff(
			/\[error\].*agent.httpFetch.allow must be a list of hosts; got "a,b".*AGENT_HTTPFETCH_ALLOW/
		);
		expect(fileText()).not.to.include('a,b');
	});

	it('removes the tool for a mistyped key', async () => {
		await boot({ http_fetch: false });
		await expectErrorThenOff(/\[error\].*agent.http_fetch \(false\) is not a setting; did you mean httpFetch/);
	});

	it('takes AGENT_HTTPFETCH=false with a read-only file', async () => {
		await boot({ httpFetch: true }, { variables: { AGENT_HTTPFETCH: 'false' }, mode: 0o444 });
		await expectOff('variable AGENT_HTTPFETCH');
		expect(log()).to.match(/\[warn\].*apply, but were not written/);
		expect(parse(fileText()).agent.httpFetch).to.equal(true);
	});

	it('takes HARPER_CONFIG over the file, and removes the tool for its empty list', async () => {
		await boot({ httpFetch: true }, { variables: { HARPER_CONFIG: '{"agent":{"httpFetch":{"allow":[]}}}' } });
		await expectOff('HARPER_CONFIG');
	});

	it('masks the passwords of both proxies', async () => {
		const proxy = { url: 'http://me:hunter2@127.0.0.1:1' };
		await boot({ modelProxy: proxy, httpFetch: { allow: ['a.test'], proxy } });
		const config = await world.client.call('get_agent_config');
		for (const { url } of [config.modelProxy, config.httpFetch.proxy]) expect(url).to.include('127.0.0.1:1');
		expect(JSON.stringify(config) + log()).not.to.include('hunter2');
	});
});
