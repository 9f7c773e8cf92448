import { EventEmitter, once } from 'node:events';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect } from 'chai';
import { MAIN, sandbox } from '../cli/helpers.js';
import { connectTo, linesOf } from './helpers.js';

const SECRET = 'operator-secret-0123456789';
const ARTICLE = '<p>This is a sentence of the article, and it goes on for long enough to be taken as prose.</p>'.repeat(
	30
);
const PAGE = `<nav><a href="/a">Menu entry</a></nav><main><h1>Guide</h1>${ARTICLE}</main>`;
const TICKETS = '{"items":[{"id":9007199254740993,"urgent":true},{"id":2}]}';
const LONG = `${'All work and "no" play.\n'.repeat(8000)}The needle.\n`;

describe('mcp', () => {
	const box = sandbox();
	const arrivals = new EventEmitter();
	let site, other;

	before(async () => {
		site = await box.server(({ url, headers }, response) => {
			if (url === '/hang') return void arrivals.emit('request', response);
			if (url === '/json') return void response.writeHead(200, { 'content-type': 'application/json' }).end(TICKETS);
			const text = { '/long': LONG, '/echo': headers.authorization }[url];
			response.writeHead(200, { 'content-type': text ? 'text/plain' : 'text/html' }).end(text ?? PAGE);
		});
		other = await box.server();
	});

	function connect(env, { args = [], spawned } = {}) {
		const variables = { AGENT_HTTPFETCH_ALLOWPRIVATE: `["${site.host}"]`, ...env };
		return connectTo(box.start(['mcp', ...args], { env: variables, spawned }));
	}

	it('lists one tool, and gives the main content unless asked for more', async () => {
		const { tools, call, client } = await connect();
		expect(tools.map(({ name }) => name)).to.eql(['http_fetch']);
		expect(tools[0].inputSchema.properties.format.description).to.match(/Default main\./);
		expect((await call({ url: site.url })).body)
			.to.include('# Guide')
			.and.not.include('Menu entry');
		expect((await call({ url: site.url, format: 'markdown' })).body).to.include('Menu entry');
		expect(await client.callTool({ name: 'other' }).catch(({ code }) => code)).to.equal(-32602);
	});

	for (const [policy, readOnlyHint, openWorldHint] of [
		[{}, false, true],
		[{ methods: ['get', 'HEAD'], allow: ['a.test'] }, true, false],
		[{ methods: ['GET', 'POST'], approve: ['POST'], allow: ['*.a.test'] }, true, true],
		[{ allow: ['a.test'], reportOnly: true }, false, true],
	]) {
		it(`fits its annotations to ${JSON.stringify(policy)}`, async () => {
			const { tools } = await connect({ AGENT_HTTPFETCH: JSON.stringify(policy) });
			expect(tools[0].annotations).to.include({ readOnlyHint, destructiveHint: !readOnlyHint, openWorldHint });
		});
	}

	it('refuses a private address, a call that needs approval and bad arguments, each with a record', async () => {
		const { call, end, tools } = await connect({ AGENT_HTTPFETCH_APPROVE: '["POST"]' });
		const before = site.requests.length;
		expect((await call({ url: other.url })).failed).to.match(/publicOnly/);
		expect((await call({ url: site.url, method: 'POST' })).failed).to.include('approv');
		expect((await call({})).failed).to.include('url');
		expect(tools[0].description).to.include('There is no operator here');
		expect([other.connections, site.requests.length]).to.eql([0, before]);
		const reasons = linesOf((await end()).stderr).map(({ reason }) => reason);
		expect(reasons).to.eql(['private_address', 'approval_required', 'validation_error']);
	});

	it('pages and finds in results of a bounded size, with one download each', async () => {
		const { call } = await connect();
		const [url, before] = [`${site.url}/long`, site.requests.length];
		let text = '';
		for (let offset = 0; offset !== undefined;) {
			const page = await call({ url, offset });
			expect(JSON.stringify(page).length).to.be.at.most(48_000);
			[text, offset] = [text + page.body, page.nextOffset];
		}
		expect([text, site.requests.length]).to.eql([LONG, before + 1]);
		const { matches } = await call({ url, find: 'NEEDLE' });
		const sent = site.requests.length;
		expect((await call({ url, offset: matches[0].offset })).body).to.equal('needle.\n');
		expect(site.requests).to.have.length(sent);
	});

	it('gives longer results when the operator says so', async () => {
		const { call } = await connect({ AGENT_MAXTOOLRESULTBYTES: '65536' });
		expect(JSON.stringify(await call({ url: `${site.url}/long` })).length).to.be.within(60_000, 65_536);
	});

	it('selects from JSON, and again by ref without a request', async () => {
		const { call } = await connect();
		const { body, ref } = await call({ url: `${site.url}/json`, select: 'items[?urgent].id' });
		const sent = site.requests.length;
		expect([body, (await call({ ref, select: 'length(items)' })).body]).to.eql(['[9007199254740993]', '2']);
		expect(site.requests).to.have.length(sent);
	});

	it('warns at the start when the guard leaves nothing reachable', async () => {
		async function warningsUnder(dataGuard) {
			const { end } = await connect({ AGENT_HTTPFETCH_DATAGUARD: JSON.stringify(dataGuard) });
			return (await end()).stderr;
		}
		expect(await warningsUnder({ action: 'refuse' })).to.include('no host can be reached"');
		expect(await warningsUnder({})).to.include('no host can be reached, unless the client can ask');
		expect(await warningsUnder({ sendTo: [site.host] })).to.equal('');
	});

	it('tells the operator of settings that need Harper, and not the model', async () => {
		const policy = { browse: true, dataGuard: { sendTo: [site.host], storedUrls: ['crm.company.website'] } };
		const { tools, end } = await connect({ AGENT_HTTPFETCH: JSON.stringify(policy) });
		expect(tools[0].description).not.to.match(/browse|crm/);
		expect((await end()).stderr)
			.to.include('agent.httpFetch.browse')
			.and.include('dataGuard.storedUrls');
	});

	it('counts all calls as one conversation, also at once', async () => {
		const { call } = await connect({ AGENT_HTTPFETCH_MAXSESSIONCALLS: '2' });
		const results = await Promise.all([1, 2, 3, 4].map(() => call({ url: site.url })));
		expect(results.filter(({ status }) => status === 200)).to.have.length(2);
		expect(results.at(-1).failed).to.include('maxSessionCalls');
	});

	it('counts its client as having read something confidential', async () => {
		const dataGuard = { sendTo: [site.host] };
		const env = { AGENT_HTTPFETCH: JSON.stringify({ publicOnly: false, dataGuard }) };
		const { call } = await connect(env);
		expect((await call({ url: other.url })).failed).to.include('confidential');
		expect([(await call({ url: site.url })).status, other.connections]).to.eql([200, 0]);
	});

	it('cuts a request that is cancelled, and one in flight when its input closes, and exits with 0', async () => {
		const { attempt, end } = await connect({}, { spawned: true });
		const cancel = new AbortController();
		attempt({ url: `${site.url}/hang` }, { signal: cancel.signal }).catch(() => {});
		const [first] = await once(arrivals, 'request');
		cancel.abort();
		await once(first, 'close');

		attempt({ url: `${site.url}/hang` }).catch(() => {});
		await once(arrivals, 'request');
		const { code, stdout, stderr } = await end();
		expect(linesOf(stdout).map(({ jsonrpc }) => jsonrpc)).to.eql(['2.0', '2.0']);
		const errors = linesOf(stderr).map(({ error }) => error);
		expect([code, ...errors]).to.eql([0, 'unfinished', 'fetch_failed', 'unfinished', 'fetch_failed']);
	});

	it('lays a file and then variables over publicOnly, and keeps secrets out of results and records', async () => {
		const credentials = [{ host: site.host, type: 'bearer', token: '${API_KEY}' }];
		const path = box.write('policy.yaml', {
			agent: { maxToolResultBytes: 2048, httpFetch: { credentials, methods: ['POST'] } },
		});
		const { call, end } = await connect(
			{ API_KEY: SECRET, AGENT_HTTPFETCH_METHODS: '["GET"]' },
			{ args: ['--config', path] }
		);
		expect((await call({ url: `${site.url}/echo` })).body).to.include('redacted');
		expect((await call({ url: `${site.url}/long` })).body.length).to.be.below(2048);
		expect((await call({ url: `${other.url}/?key=hunter2` })).failed).to.include('publicOnly');
		const { stdout, stderr } = await end();
		expect(stdout + stderr)
			.not.to.include(SECRET)
			.and.not.include('hunter2');
	});

	it('sends nothing while nobody reads its records', async () => {
		const { call, child } = await connect();
		child.stderr.pause().write('x'.repeat(5_000_000));
		const before = site.requests.length;
		expect((await call({ url: site.url })).failed).to.include('no request leaves without a record');
		expect(site.requests).to.have.length(before);
		child.stderr.resume();
	});

	it('lists no tool when the policy is false', async () => {
		expect((await connect({ AGENT_HTTPFETCH: 'false' })).tools).to.eql([]);
	});

	it('does not start on a policy that is malformed or missing, and leaves standard output empty', async () => {
		for (const [args, env, says] of [
			[['--json'], { AGENT_HTTPFETCH_ALOW: '[]' }, 'AGENT_HTTPFETCH_ALOW'],
			[['-c', box.write('bare.yaml', 'allow: [a.test]')], {}, 'is not read'],
			[['-c', box.write('other.yaml', 'hosts: [a.test]')], {}, 'has no agent block'],
			[['-c', `${box.home}/absent.yaml`], {}, 'no such file'],
		]) {
			const { code, stdout, stderr } = await box.run(['mcp'].concat(args), { env });
			expect(stderr).to.include(says);
			expect([code, stdout]).to.eql([2, '']);
		}
	});

	it('speaks the newest revision of the protocol too', async () => {
		const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
		const env = { AGENT_HTTPFETCH_ALLOWPRIVATE: `["${site.host}"]` };
		await client.connect(
			new StdioClientTransport({ command: process.execPath, args: [MAIN, 'mcp'], env, stderr: 'ignore' })
		);
		try {
			expect((await client.callTool({ name: 'http_fetch', arguments: { url: site.url } })).content[0].text).to.include(
				'Guide'
			);
		} finally {
			await client.close();
		}
	});
});
