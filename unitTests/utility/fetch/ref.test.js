import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { after } from '../../support/conversation.js';
import { drawn, pdfFile } from '../../../benchmarks/soak/pdfFile.ts';
import { ResponseCache } from '../../../utility/fetch/responseCache.ts';
import { FORMATS } from '../../../utility/reading/types.ts';
import { failure, refusal, toolWith } from '../../support/network.js';
import { page, reply, routes, serve, stopServers } from '../../support/servers.js';

const PAGE = `<title>Guide</title><nav><a href=/jobs>Careers</a></nav><main><h1>Guide</h1>${'<p>A line of prose, which goes on.'.repeat(200)}</main>`;
const POST = { method: 'POST', body: 'order' };
const GONE = { code: 'validation_error', field: 'ref' };

describe('ref', () => {
	afterEach(stopServers);

	it('gives in every view what a request would have given, and sends nothing', async () => {
		const server = await serve(page(PAGE));
		const { call } = toolWith();
		const views = [...FORMATS.map((format) => ({ format })), { find: 'careers' }, { maxChars: 9 }];
		const fresh = [];
		for (const view of views) fresh.push(await call(server.url(), view));
		expect(new Set(fresh.map(({ ref }) => ref)).size).to.equal(views.length);
		const { ref, headers } = fresh[0];
		for (const [index, view] of views.entries())
			expect(await call(undefined, { ref, ...view })).to.deep.equal({ ...fresh[index], ref, headers });
		expect((await call(undefined, { ref, offset: 9 })).body).to.equal(fresh[1].body.slice(9));
		expect(server.requests).to.have.length(views.length);
	});

	it('downloads and converts a PDF once, for five searches', async function () {
		this.timeout(30_000);
		const words = ['alpha', 'beta', 'gamma', 'delta', 'omega'];
		const formats = FORMATS.filter((format) => format !== 'links');
		const file = pdfFile(words.map((word) => drawn(word)));
		const server = await serve(reply(file, { 'content-type': 'application/pdf' }));
		const { call } = toolWith();
		const { ref } = await call(server.url(), { maxChars: 1 });
		for (const [index, find] of words.entries()) {
			// No process could read it in this time.
			const { matches } = await call(undefined, { ref, find, format: formats[index], timeoutMs: 1 });
			expect(matches).to.have.length(1);
		}
		expect(server.requests).to.have.length(1);
	});

	it('needs no approval, spends no budget, has the first label, and is recorded as sending nothing', async () => {
		const server = await serve();
		const [records, labels] = [[], []];
		const config = { publicOnly: false, dataGuard: {}, maxSessionCalls: 2, maxHostCallsPerMinute: 2 };
		const { tool, call } = toolWith(config, { audit: () => async (record) => void records.push(record) });
		const { ref } = await call(server.url('/a'), {}, { confidential: false });
		const ctx = { sessionId: 'one', onLabel: (label) => labels.push(label) };
		expect(await tool.hold({ ref }, ctx)).to.equal(undefined);
		for (const _ of [1, 2, 3]) await call(undefined, { ref }, ctx);
		await failure(call(undefined, { ref, offset: 99 }, ctx), { field: 'offset' });
		expect(labels).to.deep.equal(Array(4).fill({ confidential: true, kept: true }));
		expect(records.at(-2)).to.include({ decision: 'allowed', kept: true, bytesSent: 0, method: 'GET' });
		expect(records.at(-2).hops[0].url).to.equal(server.url(''));
		await call(server.url(), {}, { confidential: false });
		await refusal(call(server.url(), {}, { confidential: false }), 'session_budget');
	});

	it("says the same of another conversation's as of one that never was", async () => {
		const server = await serve();
		const { call } = toolWith();
		const { ref } = await call(server.url());
		const { message } = await failure(call(undefined, { ref: 'r0' }), GONE);
		for (const sessionId of ['two', undefined])
			expect((await failure(call(undefined, { ref }, { sessionId }), GONE)).message).to.equal(message);
	});

	it('is taken as models write it, and refused beside anything that would be sent', async () => {
		const server = await serve();
		const { call } = toolWith();
		const { ref } = await call(server.url(), { ref: '' });
		const filled = { ref: ` ${ref.toUpperCase()} `, method: 'GET', headers: {}, body: '', json: {}, select: '' };
		expect((await call('', filled)).body).to.equal('ok');
		for (const [field, value] of Object.entries({ url: server.url(), method: 'POST', headers: { a: 'b' }, body: 'a' }))
			await failure(call(undefined, { ref, [field]: value }), { code: 'validation_error', field });
		expect(server.requests).to.have.length(1);
	});

	it('says that it cannot give more of a body that was cut', async () => {
		const server = await serve(reply('abcdef'));
		const { call } = toolWith();
		const { ref } = await call(server.url(), { maxBytes: 3 });
		await failure(call(undefined, { ref, maxBytes: 6 }), { field: 'maxBytes' });
		expect(await call(undefined, { ref })).to.include({ body: 'abc', truncated: true });
	});

	it('comes with the error of a select that fails on the response, which the record keeps as sent', async () => {
		const server = await serve(reply('{"id":"seven"}', { 'content-type': 'application/json' }));
		const records = [];
		const { call } = toolWith(
			{ publicOnly: false, dataGuard: {} },
			{ audit: () => async (record) => void records.push(record) }
		);
		const { message } = await failure(call(server.url(), { select: 'abs(id)' }, { confidential: false }), {
			field: 'select',
		});
		expect(records.at(-1)).to.include({ decision: 'allowed', error: 'validation_error', message: undefined });
		expect((await call(undefined, { ref: /ref "(\w+)"/.exec(message)[1], select: 'id' })).body).to.equal('"seven"');
	});

	it('is not changed by what a caller does to a result', async () => {
		const server = await serve();
		const { call } = toolWith();
		const { ref, headers } = await call(server.url());
		delete headers['content-type'];
		expect((await call(undefined, { ref })).headers).to.include.keys('content-type');
	});

	it('never lets a search repeat a POST whose response was pushed out, or never came', async () => {
		const large = reply('a'.repeat(5e6));
		const server = await serve(routes({ '/large': large, '/lost': (_request, response) => response.destroy() }));
		const { call } = toolWith();
		const { ref } = await call(server.url(), POST);
		for (let other = 0; other < 10; other++)
			await call(server.url('/large'), { maxBytes: 5e6, maxChars: 1 }, { sessionId: `other ${other}` });
		await failure(call(undefined, { ref }), GONE);
		await failure(call(server.url('/lost'), POST));
		for (const path of ['/', '/lost']) {
			await failure(call(server.url(path), { ...POST, find: 'ok' }), { field: 'find' });
			await failure(call(server.url(path), { ...POST, select: 'id' }), { field: 'select' });
		}
		expect(server.requests.filter(({ method }) => method === 'POST')).to.have.length(2);
	});

	it('nor one that is under way, and lets it send one that was refused', async () => {
		const server = await serve();
		const { call } = toolWith({ publicOnly: false, approve: ['POST'] });
		const search = (ctx) => call(server.url(), { ...POST, find: 'ok' }, ctx);
		await refusal(search(), 'approval_required');
		await Promise.all([
			search({ approved: true, approvedObjections: ['approve'] }),
			failure(search({ approved: true, approvedObjections: ['approve'] }), { field: 'find' }),
		]);
		expect(server.requests).to.have.length(1);
	});

	it('nor one that a stored conversation made before a restart', async () => {
		const server = await serve();
		const earlierFetches = () => ['not JSON', { url: server.url(), ...POST }];
		const { conversation } = after([], { calls: 2, earlierFetches });
		const { call } = toolWith();
		await failure(call(server.url(), { ...POST, find: 'ok' }, { conversation }), { field: 'find' });
		expect(server.connections).to.equal(0);
		await call(server.url(), { ...POST, body: 'another', find: 'ok' }, { conversation });
	});

	it('asks nobody, and sends nothing, for a select that is not valid', async () => {
		const server = await serve();
		const { tool, call } = toolWith({ publicOnly: false, approve: ['GET'] });
		expect(await tool.hold({ url: server.url(), select: 'a[' })).to.equal(undefined);
		await failure(call(server.url(), { select: 'a[' }, { approved: true, approvedObjections: ['approve'] }), {
			field: 'select',
		});
		expect(server.connections).to.equal(0);
	});
});

describe('ResponseCache', () => {
	afterEach(() => delete performance.now);
	const entry = (ref, size) => ({ reader: { ref, size }, sessionId: 'one' });

	it('holds 48 million characters in all, or one larger response alone, by their latest size', () => {
		const store = new ResponseCache();
		const left = () => ['a', 'b', 'c'].filter((ref) => store.get('one', ref));
		for (const ref of ['a', 'b', 'c']) store.set(entry(ref, 20e6));
		expect(left()).to.deep.equal(['b', 'c']);
		const grown = store.get('one', 'b');
		grown.reader.size = 60e6;
		store.set(grown);
		expect(left()).to.deep.equal(['b']);
	});

	it('holds 1,024 responses', () => {
		const store = new ResponseCache();
		for (let ref = 0; ref <= 1024; ref++) store.set(entry(String(ref), 1));
		expect(['0', '1'].filter((ref) => store.get('one', ref))).to.deep.equal(['1']);
	});

	it('forgets one that nobody has read for 30 minutes', async () => {
		let minutes = 1;
		performance.now = () => minutes * 60_000;
		const store = new ResponseCache();
		store.set(entry('a', 1));
		const found = [];
		for (const idle of [29, 29, 31]) {
			minutes += idle;
			// The cache reads the clock at most once a millisecond.
			await sleep(5);
			found.push(store.get('one', 'a') !== undefined);
		}
		expect(found).to.deep.equal([true, true, false]);
	});
});
