import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { sandbox } from '../cli/helpers.js';
import { connectTo, linesOf } from './helpers.js';

const SECRET = 'operator-secret-0123456789';
const YES = { action: 'accept', content: { approve: true } };
const NEWEST = { versionNegotiation: { mode: { pin: '2026-07-28' } } };
const REVISIONS = {
	'2025-06-18': { supportedProtocolVersions: ['2025-06-18'] },
	'2025-11-25': {},
	'2026-07-28': NEWEST,
};

describe('mcp: approvals', () => {
	const box = sandbox();
	let site, post;
	beforeEach(async () => {
		site = await box.server(({ url }, response) =>
			response.writeHead(url === '/moved' ? 303 : 200, { location: '/next' }).end('Fine')
		);
		post = { url: `${site.url}/a/../b#gone`, method: 'post', body: 'one\u2800\nreason:' };
	});

	function connect({ env, policy, ...options }) {
		const credentials = [{ host: site.host, type: 'bearer', token: SECRET }];
		const all = { allowPrivate: [site.host], approve: ['POST'], credentials, ...policy };
		const started = box.start(['mcp'], { env: { AGENT_HTTPFETCH: JSON.stringify(all), ...env } });
		return connectTo(started, { capabilities: { elicitation: {} }, ...options });
	}
	const recordsOf = ({ stderr }) => linesOf(stderr).filter(({ hops, error }) => hops && error !== 'unfinished');
	const reasonsOf = (output) => recordsOf(output).map(({ reason }) => reason);

	it('reports progress while the user thinks, and none once the call has ended', async () => {
		const progress = [];
		let answer;
		const elicit = () => new Promise((resolve) => (answer = resolve));
		const onprogress = (report) => progress.push(report.progress) >= 2 && answer?.(YES);
		const { attempt, end } = await connect({ elicit, env: { AGENT_APPROVALHOURS: '0.001' } });
		expect(await attempt(post, { onprogress })).to.not.have.property('isError');
		expect(progress.slice(0, 2)).to.eql([1, 2]);
		await delay(400);
		expect(linesOf((await end()).stdout).at(-1)).to.have.property('result');
	});

	for (const [revision, options] of Object.entries(REVISIONS)) {
		it(`shows the exact request, and sends it on a yes, in ${revision}`, async () => {
			const messages = [];
			const elicit = ({ message }) => (messages.push(message), YES);
			const { call, end, tools, client } = await connect({ ...options, elicit });
			expect(client.getNegotiatedProtocolVersion()).to.equal(revision);
			expect(tools[0].description).not.to.include('no operator');
			expect([(await call(post)).status, (await call({ url: site.url })).status]).to.eql([200, 200]);

			expect(messages).to.have.length(1);
			expect(messages[0]).to.include(` ${site.host}?\n`).and.include(`\n| POST ${site.url}/b\n`);
			expect(messages[0]).to.include('\n| one\\u{2800}\n| reason:').and.not.include(SECRET);
			expect(site.requests[0]).to.include({ url: '/b', body: post.body });
			const [record] = recordsOf(await end());
			expect(record).to.include({ decision: 'allowed', approvedBy: 'mcp-user' }).and.have.property('approval_id');
		});

		it(`refuses on any other answer, and records which, in ${revision}`, async () => {
			const answers = [
				{ action: 'decline', content: YES.content },
				{ action: 'accept', content: { approve: false } },
				{ action: 'accept' },
				{ action: 'cancel' },
			];
			const { call, end } = await connect({ ...options, elicit: () => answers.shift() });
			while (answers.length > 0) expect((await call(post)).failed).to.include('Nothing was sent');
			expect(reasonsOf(await end())).to.eql([...Array(3).fill('denied_by_operator'), 'cancelled_by_operator']);
			expect(site.connections).to.equal(0);
		});

		it(`refuses a yes that comes too late, in ${revision}`, async () => {
			const elicit = () => connection.waitFor('stderr', /approval_expired/).then(() => YES);
			const connection = await connect({ ...options, elicit, env: { AGENT_APPROVALHOURS: '0.00002' } });
			expect(await connection.call(post)).to.have.property('failed');
			expect([reasonsOf(await connection.end()), site.connections]).to.eql([['approval_expired'], 0]);
		});

		it(`records a question that its call or its connection leaves behind, in ${revision}`, async () => {
			const cancel = new AbortController();
			const elicit = () => (cancel.abort(), delay(50, YES));
			const { attempt, end } = await connect({ ...options, elicit });
			await attempt(post, { signal: cancel.signal }).catch(() => {});
			const reason = options === NEWEST ? 'interrupted' : 'cancelled_by_operator';
			expect([reasonsOf(await end()), site.connections]).to.eql([[reason], 0]);
		});

		it(`refuses for a client that cannot show a form, in ${revision}`, async () => {
			for (const capabilities of [{}, { elicitation: { url: {} } }]) {
				const { call, end } = await connect({ ...options, capabilities });
				expect((await call(post)).failed).to.include('approv');
				expect([reasonsOf(await end()), site.connections]).to.eql([['approval_required'], 0]);
			}
		});
	}

	it('takes an answer once, for its own call, and none that was not asked for', async () => {
		const { client } = await connect({ ...NEWEST, inputRequired: { autoFulfill: false } });
		const send = (input, requestState) =>
			client.callTool(
				{ name: 'http_fetch', arguments: input, inputResponses: { approval: YES }, requestState },
				{ allowInputRequired: true }
			);
		const [first, second] = [await send(post), await send(post)];
		expect((await send(post, 'made-up')).isError).to.equal(true);
		expect((await send({ ...post, body: 'other' }, first.requestState)).isError).to.equal(true);
		expect(site.connections).to.equal(0);
		await Promise.all([send(post, second.requestState), send(post, second.requestState)]);
		expect(site.requests).to.have.length(1);

		const waiting = await Promise.all(Array.from({ length: 101 }, () => send(post)));
		expect(waiting.filter(({ isError }) => isError)).to.have.length(1);
	});

	it('lifts only the objections that were shown', async () => {
		const rules = [
			{ host: site.host, methods: ['POST'], approve: true },
			{ host: site.host, methods: ['GET'] },
		];
		const { call } = await connect({ policy: { rules, approve: ['GET'] }, elicit: () => YES });
		await call({ ...post, url: `${site.url}/moved` });
		expect(site.requests.map(({ url }) => url)).to.eql(['/moved']);
	});

	it('asks under the data guard, and not about a request too long to show', async () => {
		let asked = 0;
		const { call, end } = await connect({ policy: { dataGuard: {} }, elicit: () => (asked++, YES) });
		const { ref } = await call({ url: site.url });
		expect((await call({ ref })).body).to.equal('Fine');
		expect((await call({ ...post, body: 'x'.repeat(100_000) })).failed).to.include('characters to show');
		expect([asked, site.requests.length, recordsOf(await end())[0].basis]).to.eql([1, 1, 'approval']);
	});

	it('does not call itself read-only when a POST can be approved', async () => {
		const { tools } = await connect({ policy: { methods: ['GET', 'POST'] } });
		expect(tools[0].annotations).to.include({ readOnlyHint: false, destructiveHint: true });
	});
});
