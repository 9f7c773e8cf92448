import { expect } from 'chai';
import { FetchLog } from '../../../agent/operations/fetchLog.ts';
import { MAX_SUMMARY_ROWS, summarize } from '../../../agent/operations/fetchSummary.ts';
import { OperationError } from '../../../agent/host.ts';
import { AGENT_OPERATIONS } from '../../../utility/hdbTerms.ts';
import { resultsOf } from '../support/agentClient.js';
import { agentWorld } from '../support/agentWorld.js';
import { memoryHost } from '../support/memoryHost.js';
import { fetchOf, script } from '../support/scriptedModel.js';

const recordOf = (urls, rest) => ({ hops: urls.map((url) => ({ method: 'GET', url })), decision: 'allowed', ...rest });
const refused = (urls, rest) => recordOf(urls, { decision: 'refused', reason: 'not_allowed', ...rest });

describe('the fetch log', () => {
	const world = agentWorld();
	const list = (fields) => world.client.call('list_agent_fetches', fields);
	const summary = (fields) => world.client.call('summarize_agent_fetches', fields);
	const logOfNode = (node) => new FetchLog(memoryHost({ tables: world.host.tables, node }), 30);
	const store = (records) => Promise.all(records.map((record) => logOfNode('other').audit({})(record)));

	it('pages through each record once: of two nodes, in one millisecond, while calls begin and end', async () => {
		const logs = [logOfNode('a'), logOfNode('b')];
		const calls = Array.from({ length: 600 }, (_, index) => {
			const write = logs[index % 2].audit({ toolCallId: String(index) });
			return (rest) => write(recordOf([`http://a.test:${index % 3 === 0 ? 81 : 80}/`], rest));
		});
		await Promise.all(calls.map((write) => write({ error: 'unfinished' })));
		const { fetches: all } = await list({ limit: 1000 });
		expect(new Set(all.map(({ time }) => time)).size).to.be.below(300);
		expect(new Set(all.map(({ toolCallId }) => toolCallId)).size).to.equal(600);

		const paged = [];
		for (let page = {}, round = 0; round === 0 || page.next; round++) {
			page = await list({ limit: 100, cursor: page.next });
			expect(page.fetches).to.have.length(100);
			paged.push(...page.fetches);
			await Promise.all(calls.filter((_, index) => index % 6 === round).map((write) => write({ decision: 'refused' })));
			await new Promise((resolve) => setTimeout(resolve, 2));
			await store([recordOf(['http://new.test/'])]);
		}
		expect(paged.map(({ id }) => id)).to.deep.equal(all.map(({ id }) => id));
		const onPort = await list({ host: 'a.test:81', limit: 200 });
		expect([onPort.fetches.length, onPort.next]).to.deep.equal([200, undefined]);
		expect((await summary({ host: 'a.test:81' })).hosts).to.deep.equal([
			{ host: 'a.test:81', allowed: 0, refused: 200 },
		]);
	});

	it('takes since and leaves out until, so that windows which meet hold each record once', async () => {
		await store([recordOf(['http://a.test/'])]);
		const [{ time }] = (await list()).fetches;
		const windows = [{ until: time }, { since: time }, { until: time + 1 }, { since: time + 1, until: time }];
		const counts = await Promise.all(
			[...windows, { since: '15m' }, { until: '15m' }].map(async (window) => (await list(window)).fetches.length)
		);
		expect(counts).to.deep.equal([0, 1, 1, 0, 1, 0]);
	});

	it('answers 400, with the name of the field, to a time that does not exist or a cursor that it never gave', async () => {
		for (const operation of ['list_agent_fetches', 'summarize_agent_fetches']) {
			for (const fields of [{ since: '2026-02-30' }, { until: '2026-02-30T09:00Z' }, { cursor: 'x' }, { limit: 0 }]) {
				const { status, body } = await world.client.attempt(operation, fields);
				expect([status, body.error]).to.match(new RegExp(`^400,"?${Object.keys(fields)[0]}`));
			}
		}
	});

	it('counts a refused redirect for the host that was refused, and as allowed for the one before', async () => {
		const { site, model } = world;
		await world.boot({ httpFetch: { allow: [site.host], dataGuard: false } });
		const long = (args) => fetchOf(`${site.url}/long`, { maxChars: 100, ...args });
		const row = await world.client.converse(
			script([fetchOf(`${site.url}/to/${encodeURIComponent(model.url)}`), long(), long({ offset: 100 })])
		);
		expect(resultsOf(row).map(({ ok }) => ok)).to.deep.equal([false, true, true]);
		expect(await summary()).to.deep.equal({
			calls: { total: 3, allowed: 2, refused: 1, sent: 2 },
			hosts: [
				{ host: site.host, allowed: 2, refused: 0 },
				{ host: model.host, allowed: 0, refused: 1 },
			],
			refusals: [{ entry: model.host, reason: 'not_allowed', count: 1 }],
			confidential: 0,
		});
		expect((await world.client.call('get_agent_status')).calls).to.deep.equal({ allowed: 2, refused: 1, waived: 0 });
	});

	it('counts a hop as allowed when it was answered, and only its redirect made no sense', async () => {
		await store([refused([], { hops: [{ url: 'https://a.test/', status: 302 }], reason: 'invalid' })]);
		expect(await summary()).to.deep.include({ hosts: [{ host: 'a.test:443', allowed: 1, refused: 0 }], refusals: [] });
	});

	it('counts what report-only waived', async () => {
		await world.boot({ httpFetch: { allow: ['a.test'], publicOnly: false, reportOnly: true } });
		await world.client.converse(script([fetchOf(world.site.url)]));
		expect(await summary()).to.deep.include({
			hosts: [{ host: world.site.host, allowed: 1, refused: 0, waived: 1 }],
			refusals: [{ entry: world.site.host, reason: 'not_allowed', count: 1 }],
		});
		expect((await world.client.call('get_agent_status')).calls).to.deep.equal({ allowed: 1, refused: 0, waived: 1 });
	});

	it("spells a port only where it is not the scheme's, and suggests no host of a confidential record", async () => {
		await store([
			...['https://a.test/', 'http://a.test/', 'http://a.test:443/', 'https://[::1]:8443/'].map((url) =>
				refused([url])
			),
			refused(['https://secret.test'], { confidential: true }),
			recordOf(['https://b.test'], { confidential: true }),
		]);
		const { refusals, confidential } = await summary();
		expect(refusals.map(({ entry, count }) => `${entry} ${count}`)).to.have.members([
			'a.test 2',
			'a.test:443 1',
			'[::1]:8443 1',
		]);
		expect(confidential).to.equal(1);
		expect((await summary({ limit: 1 })).hosts).to.have.length(1);
	});

	it("keeps the host of a confidential record out of Harper's log", async () => {
		const record = refused(['https://secret.test'], { confidential: true, message: 'secret.test is not allowed' });
		await new FetchLog(world.host, 30).audit({})(record);
		expect(world.logged()).to.include('not sent: not_allowed').and.not.include('secret');
	});

	it('holds a summary to its limit of rows, and says how many hops that left out', async () => {
		const records = Array.from({ length: MAX_SUMMARY_ROWS + 5 }, (_, index) => recordOf([`http://h${index}.test/`]));
		const { hosts, overflow } = await summarize([...records, records[0]]);
		expect([hosts.length, hosts[0].allowed, overflow]).to.deep.equal([MAX_SUMMARY_ROWS, 2, 5]);
	});

	it('is open to the roles in agent.auditors, who get 403 for all else, as other roles do before any 400', async () => {
		await world.boot({ auditors: ['security'] });
		const admitted = async (role) => {
			const user = { username: 'security', role: role && { role, permission: { super_user: false } } };
			const attempts = AGENT_OPERATIONS.map((operation) => world.host.operate({ operation, limit: 0 }, user));
			const answers = await Promise.all(attempts);
			return AGENT_OPERATIONS.filter((_, index) => answers[index].status !== 403);
		};
		expect(await admitted('security')).to.deep.equal([
			'list_agent_fetches',
			'summarize_agent_fetches',
			'get_agent_access',
			'get_agent_usage',
		]);
		for (const role of ['staff', 'Security', undefined])
			expect(await admitted(role)).to.deep.equal(['get_agent_access']);
	});

	it("keeps an operator's calls and pages apart from a conversation's, and free of the data guard", async () => {
		await world.boot({ httpFetch: { allow: [world.site.host], dataGuard: { action: 'refuse' } } });
		const request = { url: `${world.site.url}/long`, maxChars: 100 };
		const { session_id } = await world.client.converse(script([fetchOf(request.url, request)]));
		for (const fields of [{}, { session_id }]) {
			expect(await world.statusOf('agent_http_fetch', { ...request, offset: 100, ...fields })).to.equal(400);
		}
		expect(await world.statusOf('agent_http_fetch', request)).to.equal(200);
		expect((await list({ session_id })).fetches).to.have.length(1);
	});

	it('explains a URL for a conversation that has read something confidential', async () => {
		await world.boot({ httpFetch: { allow: [world.site.host], dataGuard: { action: 'refuse' } } });
		const explain = (confidential) =>
			world.client.attempt('explain_agent_fetch', { url: world.site.url, confidential });
		expect((await explain(true)).body).to.include({ allowed: false, reason: 'confidential_data' });
		expect((await explain(false)).body).to.include({ allowed: true });
		expect((await explain('true')).status).to.equal(400);
	});
});

describe('OperationError', () => {
	it('has its details where Harper 5 reads them', () => {
		expect(new OperationError(403, 'No', { code: 'c' }).http_resp_msg).to.deep.equal({ error: 'No', code: 'c' });
	});
});
