import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
import { freePorts } from '../examples/loopback.ts';
import { serveThreeCalls } from '../examples/threeCalls.ts';
import { resultsOf } from '../unitTests/agent/support/agentClient.js';
import { fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { describeWithHarper } from './support/harper.js';

const TOOLS_WITHOUT_FETCH = 8;

describeWithHarper('agent.httpFetch in a real Harper', (world) => {
	const { client, boot } = world;
	let calls, allowed, newPort;
	before(async () => {
		calls = await serveThreeCalls();
		allowed = calls.allowed.host;
	});
	after(() => calls.close());

	const fileText = () => readFileSync(world.harper.configPath, 'utf8');

	async function threeCalls() {
		const hitsBefore = calls.refused.requests;
		const connectionsBefore = calls.refused.connections;
		const row = await client.converse(script(calls.urls.map((url) => fetchOf(url))));
		expect(row.status).to.equal('completed');
		const outcomes = resultsOf(row).map(({ result, code, error }) => result?.status ?? code ?? error);
		const hits = calls.refused.requests - hitsBefore;
		if (hits === 0) expect(calls.refused.connections).to.equal(connectionsBefore);
		return { outcomes, hits, request: world.model.received.at(-1) };
	}

	async function expectOpen() {
		expect(await world.bootLine()).to.include(`${TOOLS_WITHOUT_FETCH + 1} tools (http_fetch: enabled)`);
		expect(await threeCalls()).to.deep.include({ outcomes: [200, 200, 200], hits: 2 });
	}

	async function expectList(route, list = allowed) {
		expect(await world.bootLine()).to.include(`(http_fetch: allow-list ${list}), policy set by ${route}`);
		const { outcomes, hits, request } = await threeCalls();
		expect({ outcomes, hits }).to.deep.equal({ outcomes: [200, 'url_forbidden', 'url_forbidden'], hits: 0 });
		expect(request.tools[0].function.description).to.include(allowed);
	}

	async function expectOff(route) {
		expect(await world.bootLine()).to.include(
			`${TOOLS_WITHOUT_FETCH} tools (http_fetch: disabled), policy set by ${route}`
		);
		const { outcomes, hits, request } = await threeCalls();
		expect({ outcomes, hits }).to.deep.equal({ outcomes: Array(3).fill('unknown_tool'), hits: 0 });
		expect(JSON.stringify([request.tools, request.messages[0]])).not.to.match(/fetch/i);
		expect((await client.attempt('agent_http_fetch', { url: calls.urls[0] })).status).to.equal(409);
	}

	async function expectErrorThenOff(error) {
		const log = await world.logWith('Agent initialized');
		expect(log.slice(0, log.indexOf('Agent initialized'))).to.match(error);
		await expectOff('a malformed setting');
	}

	it('is open when omitted, apart from the operations port, and warns of a proxy and of authorizeLocal', async () => {
		await boot(
			{},
			{ blocks: { 'authentication.authorizeLocal': true }, variables: { HTTPS_PROXY: calls.refused.url } }
		);
		world.harper.configure({ 'authentication.authorizeLocal': false });
		await expectOpen();
		expect(world.harper.log.match(/Agent initialized/g)).to.have.length(1);
		expect(world.harper.log)
			.to.match(/\[warn\].*HTTPS_PROXY will not be used/)
			.and.match(/\[warn\].*authorizeLocal is true/)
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

	it('removes the tool at the next boot, now that the file says false', async () => {
		await world.harper.restart();
		await expectOff('the config file');
	});

	it("gives the list when Harper's command line sets agent_httpFetch_allow over false", async () => {
		await world.harper.command([
			'set_configuration',
			`agent_httpFetch_allow=["${allowed}","127.0.0.1:${world.harper.port}"]`,
		]);
		await client.call('set_configuration', { AGENT_MAXTURNS: '7' });
		expect(parse(fileText()).agent.httpFetch.allow).to.have.length(2);
		await expectOff('the config file');
		await world.harper.stop();
		await world.harper.start();
		expect(await world.logWith('can never admit')).to.match(
			/\[warn\].*can never admit: 127.0.0.1:\d+ \(operations_port\)/
		);
		await expectList('the config file', `${allowed}, 127.0.0.1:${world.harper.port}`);
		expect(await client.call('get_agent_config')).to.include({ maxTurns: 7, httpFetchSource: 'the config file' });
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

	it('takes a list from a variable, writes it to the file, and refuses a change that it would override', async () => {
		await boot({ httpFetch: false }, { variables: { AGENT_HTTPFETCH_ALLOW: `["${allowed}"]` } });
		await expectList('variable AGENT_HTTPFETCH_ALLOW');
		expect(parse(fileText()).agent.httpFetch).to.deep.equal({ allow: [allowed] });
		const { status, body } = await client.attempt('set_configuration', { agent_httpFetch: false });
		expect(status).to.equal(409);
		expect(body.error).to.include('AGENT_HTTPFETCH_ALLOW');
	});

	it('takes AGENT_HTTPFETCH=false with a read-only file', async () => {
		await boot({ httpFetch: true }, { variables: { AGENT_HTTPFETCH: 'false' }, mode: 0o444 });
		await expectOff('variable AGENT_HTTPFETCH');
		expect(world.harper.log).to.match(/\[warn\].*apply, but were not written/);
		expect(parse(fileText()).agent.httpFetch).to.equal(true);
		expect((await client.attempt('set_configuration', { agent_maxTurns: 3 })).status).to.equal(500);
	});

	it('keeps a flag across the restart operation, against a variable and a read-only file', async () => {
		await boot({}, { flags: ['--AGENT_HTTPFETCH', 'false'], variables: { AGENT_HTTPFETCH: 'true' }, mode: 0o444 });
		await expectOff('flag --AGENT_HTTPFETCH');
		await world.harper.restart();
		await expectOff('flag --AGENT_HTTPFETCH');
	});

	it('takes HARPER_CONFIG over the file, and removes the tool for its empty list', async () => {
		await boot({ httpFetch: true }, { variables: { HARPER_CONFIG: '{"agent":{"httpFetch":{"allow":[]}}}' } });
		await expectOff('HARPER_CONFIG');
	});

	it('takes HARPER_SET_CONFIG over a variable and over false in the file', async () => {
		const HARPER_SET_CONFIG = JSON.stringify({ agent: { httpFetch: { allow: [allowed] } } });
		await boot({ httpFetch: false }, { variables: { HARPER_SET_CONFIG, AGENT_HTTPFETCH: 'true' } });
		await expectList('HARPER_SET_CONFIG');
	});
});
