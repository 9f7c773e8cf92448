import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { inLanes } from '../benchmarks/lanes.ts';
import { serveOnLoopback } from '../examples/loopback.ts';
import { resultsOf } from '../unitTests/agent/support/agentClient.js';
import { call, fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { describeWithHarper } from './support/harper.js';

const SECRET = 'sk-planted/5f0c+9d2e7b41a8';
const SPELLINGS = [SECRET, btoa(SECRET), encodeURIComponent(SECRET), '9d2e7b41a8'];
const DAY_MS = 86_400_000;

describeWithHarper('what operators see of the fetches', (world) => {
	const { client } = world;
	const atOther = [];
	const atApi = [];
	let api, other;
	const list = async (filter) => (await client.call('list_agent_fetches', filter)).fetches;
	const useTool = async (name, args) => resultsOf(await client.converse(script([call(name, args)])))[0].result;

	before(async () => {
		other = await serveOnLoopback(
			({ url, headers }, response) => atOther.push({ url, headers }) && response.end('Elsewhere')
		);
		api = await serveOnLoopback(({ url, headers }, response) => {
			const token = headers.authorization.slice('Bearer '.length);
			atApi.push(token);
			if (url.startsWith('/away'))
				return response.writeHead(302, { location: `http://localhost:${other.port}/there`, 'x-seen': token }).end();
			if (url === '/leak') return response.writeHead(302, { location: `/echo/${encodeURIComponent(token)}` }).end();
			if (url === '/leak-away')
				return response.writeHead(302, { location: `${other.url}/?t=${encodeURIComponent(token)}` }).end();
			response.writeHead(401, { 'content-type': 'text/html', 'x-seen': token });
			response.end(`<title>${token}</title><p>Bad token ${token}, ${btoa(token)}, ${encodeURIComponent(token)}</p>`);
		});
		const credentials = [{ host: api.host, type: 'bearer', token: '${PLANTED}' }];
		const httpFetch = {
			allow: [api.host, other.host, `localhost:${other.port}`],
			credentials,
			dataGuard: false,
			browse: false,
		};
		const toolModules = [fileURLToPath(new URL('support/tableTools.js', import.meta.url))];
		await world.boot(
			{ httpFetch, toolModules, auditors: ['security'] },
			{ variables: { PLANTED: SECRET, AGENT_FETCHLOGDAYS: '2', AGENT_HTTPFETCH_MAXREDIRECTS: '4' } }
		);
	});
	after(() => Promise.all([api.close(), other.close()]));

	it('finds a planted credential nowhere but at its own host', async () => {
		const fetches = ['/echo', '/away', '/leak', '/leak-away'].map((path) => fetchOf(api.url + path));
		const row = await client.converse(script(fetches, [fetchOf(api.url, { format: 'raw' }), call('read_log')]));
		expect(
			resultsOf(row)
				.slice(0, 3)
				.map(({ result }) => result.status)
		).to.deep.equal([401, 200, 401]);
		expect(new Set(atApi)).to.deep.equal(new Set([SECRET]));
		expect(world.model.received.at(-1).tools[0].function.description).to.include(`signed in to ${api.host}`);

		const operations = ['list_agent_sessions', 'list_agent_fetches', 'get_agent_config', 'get_configuration'];
		const answers = await Promise.all(operations.map((operation) => client.call(operation)));
		const places = new Map(
			Object.entries({ model: world.model.received, atOther, answers }).map(([name, data]) => [
				name,
				JSON.stringify(data),
			])
		);
		for (const folder of ['.', 'log', 'backup', 'database']) {
			for (const entry of fs.readdirSync(join(world.harper.root, folder), { withFileTypes: true })) {
				if (entry.isFile()) places.set(entry.name, fs.readFileSync(join(world.harper.root, folder, entry.name)));
			}
		}
		expect([...places.keys()]).to.include.members(['hdb.log', 'harperdb-config.yaml', 'system.mdb']);
		const holders = [...places].filter(([, data]) => SPELLINGS.some((spelling) => data.includes(spelling)));
		expect(holders.map(([name]) => name)).to.deep.equal([]);
	});

	it('keeps one record of a call, with each hop, and with no body, header value or query value', async () => {
		const before = Date.now();
		const { session_id } = await client.converse(
			script([
				fetchOf(`${api.url}/away?q=private`, { method: 'POST', body: 'private', headers: { 'x-note': 'private' } }),
			])
		);
		const records = await list({ session_id });
		expect(records).to.have.length(1);
		const [record] = records;
		expect(record).to.deep.include({
			session_id,
			toolCallId: 'call_2_0',
			user: 'admin',
			method: 'POST',
			decision: 'allowed',
			rule: `localhost:${other.port}`,
			hops: [
				{ method: 'POST', url: `${api.url}/away?q=***`, address: '127.0.0.1', status: 302 },
				{ method: 'GET', url: `http://localhost:${other.port}/there`, address: '127.0.0.1', status: 200 },
			],
		});
		expect(record.node).to.be.oneOf(['localhost', '127.0.0.1']);
		expect(record.time).to.be.within(before, Date.now());
		for (const key of ['bytesSent', 'bytesReceived', 'durationMs']) expect(record[key], key).to.be.above(0);
		expect(record).not.to.have.any.keys('error', 'filterKeys');
		expect(JSON.stringify(record)).not.to.match(/private|Elsewhere/);
	});

	it('filters by conversation, host, decision and time, in any mix, latest first', async () => {
		const since = Date.now();
		const urls = [
			`${other.url}/1`,
			`http://LOCALHOST:${other.port}/2`,
			`${world.model.url}/3`,
			`${api.url}/away`,
			'nonsense',
		];
		const { session_id } = await client.converse(script(urls.map((url) => fetchOf(url))));
		await client.call('agent_http_fetch', { url: `${other.url}/operator` });
		const paths = async (filter) =>
			(await list({ since, ...filter })).map(({ hops }) => hops[0]?.url.split('/').at(-1) ?? '-').join(' ');
		expect(await paths({})).to.equal('operator - away 3 2 1');
		expect(await paths({ limit: 2 })).to.equal('operator -');
		expect(await paths({ session_id: 'operator:admin' })).to.equal('operator');
		expect(await paths({ host: 'Localhost.' })).to.equal('away 2');
		expect(await paths({ host: other.host })).to.equal('operator 1');
		expect(await paths({ decision: 'refused' })).to.equal('- 3');
		expect(await paths({ session_id, host: '127.0.0.1', decision: 'allowed' })).to.equal('away 1');
		expect(await paths({ since: new Date(Date.now() + 1).toISOString() })).to.equal('');
		for (const filter of [
			{ decision: 'denied' },
			{ since: 'yesterday' },
			{ host: '*.test' },
			{ host: api.url },
			{ hosts: 'a' },
		]) {
			expect((await client.attempt('list_agent_fetches', filter)).status, JSON.stringify(filter)).to.equal(400);
		}
	});

	it('gives an auditor each record once while calls go on, and their summary, and nothing else', async () => {
		const as = {};
		for (const name of ['security', 'staff']) {
			await client.call('add_role', { role: name, permission: { super_user: false } });
			await client.call('add_user', { username: name, password: 'secret', role: name, active: true });
			as[name] = (operation, fields) =>
				world.harper.operate({ operation, ...fields }, `Basic ${btoa(`${name}:secret`)}`);
		}
		const fetchOnce = (url) => client.attempt('agent_http_fetch', { url });
		const since = Date.now();
		await inLanes(300, 20, () => fetchOnce(other.url));
		await fetchOnce(world.model.url);
		const ids = [];
		for (let page; !page || page.next; await fetchOnce(`${other.url}/later`)) {
			page = (await as.security('list_agent_fetches', { since, limit: 70, cursor: page?.next })).body;
			ids.push(...page.fetches.map(({ id }) => id));
		}
		expect([ids.length, new Set(ids).size]).to.deep.equal([301, 301]);
		expect((await as.security('summarize_agent_fetches', { since })).body.hosts).to.deep.equal([
			{ host: other.host, allowed: 305, refused: 0 },
			{ host: world.model.host, allowed: 0, refused: 1 },
		]);
		expect(await list({ since, until: since })).to.deep.equal([]);
		expect((await as.security('list_agent_sessions')).status).to.equal(403);
		expect((await as.staff('list_agent_fetches')).status).to.equal(403);
	});

	it("writes a refusal to Harper's log, where no outside text can start a line or send an escape code", async () => {
		const forged = '\n2026-01-01T00:00:00.000Z [main/0] [error]: forged \u001b[2J';
		await client.converse(
			script([fetchOf(world.model.url), call('http_fetch', { [forged]: 1 })], { status: 400, raw: forged })
		);
		await client.call('set_agent_config', { model: `\u0085${forged}` });
		await client.converse('Hello').finally(() => client.call('set_agent_config', { model: 'default' }));
		const log = await world.logWith('no model is configured');
		expect(log).to.include(`http_fetch refused by policy: ${world.model.host} is not in agent.httpFetch.allow`);
		expect(log)
			.to.include('forged')
			.and.not.match(/^2026-01-01T00:00:00.000Z/m)
			.and.not.include('\u001b')
			.and.not.include('\u0085');
	});

	it('explains a URL under the running policy without connecting, and shows that policy and its routes', async () => {
		const connections = other.connections;
		expect(await client.call('explain_agent_fetch', { url: other.url })).to.deep.equal({
			allowed: true,
			rule: other.host,
			addresses: ['127.0.0.1'],
		});
		expect(await client.call('explain_agent_fetch', { url: world.model.url, method: 'put' })).to.include({
			allowed: false,
			reason: 'not_allowed',
		});
		expect(other.connections).to.equal(connections);
		const config = await client.call('get_agent_config');
		expect(config.httpFetch).to.include({ maxRedirects: 4 });
		expect(config.httpFetchSource).to.equal('the config file and variable AGENT_HTTPFETCH_MAXREDIRECTS');
	});

	it('opens format 1, and shows no record that is older than fetchLogDays', async () => {
		const table = 'hdb_agent_fetch';
		expect(await useTool('describe', { table })).to.deep.equal({ replicate: true, expirationMS: 2 * DAY_MS });
		const records = [1, 3].map((days) => {
			const time = Date.now() - days * DAY_MS;
			const id = `${String(time).padStart(15, '0')}-000000000000-0123456789ab`;
			return {
				id,
				time,
				node: 'n',
				session_id: 'old',
				user: 'u',
				hosts: [],
				hops: [],
				decision: 'refused',
				durationMs: 1,
			};
		});
		for (const record of records)
			await useTool('put_row', { table, row: { ...record, version: 1, filterKeys: [`DgKQAQN3hIVEkvjN${record.id}`] } });
		expect(await list({ session_id: 'old' })).to.deep.equal([records[0]]);
	});
});
