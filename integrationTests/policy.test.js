import { readFileSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
import { snapshotPath } from '../agent/config/snapshot.ts';
import { freePorts } from '../examples/loopback.ts';
import { CHECKOUT } from '../examples/scratchHarper.ts';
import { policyChecks } from '../unitTests/agent/support/policyChecks.js';
import { VERSION } from '../utility/version.ts';
import { describeWithHarper } from './support/harper.js';

describeWithHarper('agent.httpFetch in a real Harper', (world) => {
	const { client, boot } = world;
	const { expectOpen, expectList, expectOff, expectErrorThenOff } = policyChecks(world);
	let allowed, newPort;
	before(() => (allowed = world.calls.allowed.host));

	const fileText = () => readFileSync(world.harper.configPath, 'utf8');

	it('is open when omitted, apart from the operations port, and warns of a proxy and of authorizeLocal', async () => {
		await boot(
			{},
			{ blocks: { 'authentication.authorizeLocal': true }, variables: { HTTPS_PROXY: world.calls.refused.url } }
		);
		world.harper.configure({ 'authentication.authorizeLocal': false });
		await expectOpen();
		expect(world.harper.log.match(/Agent initialized/g)).to.have.length(1);
		expect(world.harper.log)
			.to.match(/\[warn\].*HTTPS_PROXY will not be used/)
			.and.match(/\[warn\].*authorizeLocal is true/)
			.and.match(/Agent initialized.*data guard: approve/)
			.and.include(`version ${VERSION}`)
			.and.include(`goes to the model scripted at ${world.model.url}`);
		const { body } = await client.attempt('agent_http_fetch', { url: `http://localhost:${world.harper.port}/health` });
		expect(body).to.include({ code: 'url_forbidden', reason: 'operations_port' });
	});

	it('leaves the running policy alone after set_configuration, and after a restart of the workers', async () => {
		[newPort] = await freePorts(1);
		const operationsApi_network_securePort = `127.0.0.1:${newPort}`;
		await client.call('set_configuration', { agent_httpFetch: false, operationsApi_network_securePort });
		expect(parse(fileText()).agent.httpFetch).to.equal(false);
		await expectOpen();
		await world.restartWorkers();
		await expectOpen();
	});

	it('refuses the port that a restart of the workers gave to the operations API', async () => {
		for (const port of [newPort, world.harper.port]) {
			const { body } = await client.attempt('agent_http_fetch', { url: `https://127.0.0.1:${port}/health` });
			expect(body).to.include({ reason: 'operations_port' });
		}
		world.harper.configure({ 'operationsApi.network.securePort': null });
	});

	it("gives the list when Harper's command line sets agent_httpFetch_allow over false", async () => {
		await world.harper.command([
			'set_configuration',
			`agent_httpFetch_allow=["${allowed}","127.0.0.1:${world.harper.port}"]`,
		]);
		await client.call('set_configuration', { AGENT_MAXTURNS: '7' });
		expect(parse(fileText()).agent.httpFetch.allow).to.have.length(2);
		await world.logWith('admin changed AGENT_MAXTURNS in the config file');
		await expectOpen();
		await world.harper.restart();
		expect(await world.logWith('can never admit')).to.match(
			/\[warn\].*can never admit: 127.0.0.1:\d+ \(operations_port\)/
		);
		await expectList('the config file', `${allowed}, 127.0.0.1:${world.harper.port}`);
		expect(await client.call('get_agent_config')).to.include({
			version: VERSION,
			maxTurns: 7,
			httpFetchSource: 'the config file',
		});
	});

	it("adds a $union to the file's list, and keeps that list in the file", async () => {
		const before = parse(fileText()).agent;
		await world.harper.stop();
		await world.harper.start({ HARPER_SET_CONFIG: '{"agent":{"httpFetch":{"allow":{"$union":["docs.test"]}}}}' });
		await expectList('the config file and HARPER_SET_CONFIG', [...before.httpFetch.allow, 'docs.test'].join(', '));
		expect(parse(fileText()).agent).to.deep.equal(before);
	});

	const deploy = { operation: 'deploy_component', project: 'agent', package: `file:${CHECKOUT}` };

	it("refuses Harper's operations that would delete the agent's settings", async () => {
		world.harper.configure({ mcp: { operations: { deny: ['upsert'] } } });
		const before = fileText();
		for (const request of [
			deploy,
			{ ...deploy, project: 'x/agent.js', replicated: true },
			{ ...deploy, operation: 'deploy_custom_function_project' },
			{ operation: 'drop_component', project: 'agent', file: 'no-such-file' },
			{ operation: 'drop_component', project: 'mcp' },
		]) {
			const { status, body } = await world.harper.operate(request);
			expect(status, JSON.stringify(request)).to.equal(409);
			expect(body.error).to.include("would delete the agent's settings");
		}
		expect(fileText()).to.equal(before);
		await client.call('set_configuration', { agent_package: deploy.package });
		expect(parse(fileText()).agent).to.deep.equal(parse(before).agent);
	});

	it('has no tool, and says why, once the block is as a deploy_component from another node leaves it', async () => {
		world.harper.configure({ agent: { package: deploy.package } });
		expect((await client.call('get_agent_config')).problems.join()).to.include('It holds until a restart');
		await world.harper.stop('SIGKILL');
		await world.harper.start({ AGENT_ENABLED: 'true' });
		await expectErrorThenOff(/\[error\].*agent.httpFetch is gone from the config file.*line \d+/);
	});

	it('stops the agent after drop_component, and says so unasked', async () => {
		await client.call('drop_component', { project: 'agent' });
		await world.logWith('the agent has been stopped');
		expect((await client.attempt('agent_prompt', { message: 'Hello' })).status).to.equal(409);
	});

	it('takes a list from a variable, writes it to the file, and refuses a change that it would override', async () => {
		await boot({ httpFetch: false }, { variables: { AGENT_HTTPFETCH_ALLOW: `["${allowed}"]` } });
		await expectList('variable AGENT_HTTPFETCH_ALLOW');
		expect(parse(fileText()).agent.httpFetch).to.deep.equal({ allow: [allowed] });
		const { status, body } = await client.attempt('set_configuration', { agent_httpFetch: false });
		expect(status).to.equal(409);
		expect(body.error).to.include('AGENT_HTTPFETCH_ALLOW');
	});

	it('keeps a flag across the restart operation, against a variable and a read-only file', async () => {
		await boot({}, { flags: ['--AGENT_HTTPFETCH', 'false'], variables: { AGENT_HTTPFETCH: 'true' }, mode: 0o444 });
		await expectOff('flag --AGENT_HTTPFETCH');
		expect(world.harper.log).to.match(/\[warn\].*apply, but were not written/);
		expect((await client.attempt('set_configuration', { agent_maxTurns: 3 })).status).to.equal(500);
		await world.harper.restart();
		await expectOff('flag --AGENT_HTTPFETCH');
	});

	it('keeps false in the file against a block in HARPER_DEFAULT_CONFIG, which applies once that line is gone', async () => {
		const variables = { HARPER_DEFAULT_CONFIG: JSON.stringify({ agent: { httpFetch: { allow: [allowed] } } }) };
		rmSync(snapshotPath(world.harper.configPath));
		await boot({ httpFetch: false }, { variables });
		await expectOff('the config file');
		expect(world.harper.log).to.match(/\[warn\].*wrote HARPER_DEFAULT_CONFIG over agent.httpFetch/);
		expect(parse(fileText()).agent.httpFetch).to.equal(false);
		await boot({}, { variables });
		await expectList('HARPER_DEFAULT_CONFIG');
	});

	it('takes HARPER_SET_CONFIG over a variable and over false in the file', async () => {
		const HARPER_SET_CONFIG = JSON.stringify({ agent: { httpFetch: { allow: [allowed] } } });
		await boot({ httpFetch: false }, { variables: { HARPER_SET_CONFIG, AGENT_HTTPFETCH: 'true' } });
		await expectList('HARPER_SET_CONFIG');
	});
});
