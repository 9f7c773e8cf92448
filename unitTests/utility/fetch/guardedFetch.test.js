import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import OpenAI from 'openai';
import { createGuardedFetch } from '../../../utility/fetch/guardedFetch.ts';
import { failure, fetchWith, refusal, rejection } from '../../support/network.js';
import { drip, endless, redirect, reply, routes, serve, stopServers } from '../../support/servers.js';

const OPEN = { publicOnly: false };

describe('createGuardedFetch', () => {
	afterEach(stopServers);

	it('reaches only public addresses by default, and names the tool and the host, also from the lookup', async () => {
		const server = await serve();
		await refusal(createGuardedFetch()(server.url()), 'private_address');
		const { fetch } = fetchWith({ allow: ['a.test'], toolName: 'weather' });
		const error = await refusal(fetch(server.at('a.test')), 'private_address');
		expect(error.message).to.match(/^weather .*a\.test.*loopback/);
		expect([error.host, server.connections]).to.deep.equal(['a.test', 0]);
	});

	it('refuses metadata with publicOnly off, everything with an empty list, and what needs approval', async () => {
		const { fetch, dials } = fetchWith(OPEN, { 'a.test': ['169.254.169.254'] });
		await refusal(fetch('http://a.test/'), 'metadata');
		expect(dials).to.deep.equal([]);
		await refusal(fetchWith({ ...OPEN, allow: [] }).fetch('http://a.test/'), 'not_allowed');
		const { fetch: asking } = fetchWith({ ...OPEN, approve: ['PATCH'] });
		await refusal(asking('http://a.test/', { method: 'PATCH' }), 'approval_required');
	});

	it('throws for a malformed option', () => {
		expect(() => createGuardedFetch({ alow: ['a.test'] })).to.throw('did you mean allow?');
	});

	it('gives a real Response, decompressed, with its URL and each cookie', async () => {
		const headers = { 'content-encoding': 'gzip', 'set-cookie': ['a=1', 'b=2'] };
		const server = await serve(routes({ '/': redirect('/end#a'), '/end': reply(gzipSync('{"a":1}'), headers, 201) }));
		const response = await createGuardedFetch(OPEN)(new URL(server.url()));
		expect(response).to.be.instanceOf(Response);
		expect(response.clone()).to.include({
			status: 201,
			statusText: 'Created',
			url: server.url('/end'),
			redirected: true,
		});
		expect([await response.json(), response.headers.getSetCookie()]).to.deep.equal([{ a: 1 }, ['a=1', 'b=2']]);
	});

	it('gives no body for HEAD or 204', async () => {
		const server = await serve(routes({ '/none': reply('', {}, 204) }));
		const { fetch } = fetchWith();
		const responses = [await fetch(server.url(), { method: 'HEAD' }), await fetch(server.url('/none'))];
		expect(responses.map(({ body }) => body)).to.deep.equal([null, null]);
	});

	it('takes a Request as input or as init, and sends a streamed body again after a 307', async () => {
		const server = await serve(routes({ '/': redirect('/end', 307) }));
		const { fetch } = fetchWith();
		const headers = { 'x-a': 'b', 'content-length': '4' };
		const request = () =>
			new Request(server.url(), { method: 'PUT', headers, body: new Blob(['data']).stream(), duplex: 'half' });
		await fetch(request());
		await fetch(server.url(), request());
		const seen = server.requests.map(({ method, body, headers }) => [method, body, headers['x-a']].join(' '));
		expect(seen).to.deep.equal(Array(4).fill('PUT data b'));
	});

	it('rejects what it cannot send or honour, and repeats no header value', async () => {
		const { fetch, dials } = fetchWith();
		for (const init of [
			{ headers: { host: 'b.test' } },
			{ headers: { a: 'hunter2\n!' } },
			{ body: 'a' },
			{ integrity: 'sha256-a' },
		]) {
			const { message } = await failure(fetch('http://a.test/', init), { code: 'validation_error' });
			expect(message).not.to.include('hunter2');
		}
		expect(dials).to.deep.equal([]);
	});

	it("follows five redirects, or none under redirect: 'manual' and 'error'", async () => {
		const server = await serve(redirect('/'));
		const { fetch } = fetchWith();
		await failure(fetch(server.url()), { code: 'too_many_redirects' });
		expect(server.requests.splice(0)).to.have.length(6);
		expect((await fetch(server.url(), { redirect: 'manual' })).headers.get('location')).to.equal('/');
		await failure(fetch(server.url(), { redirect: 'error' }), { code: 'fetch_failed', reason: 'redirect' });
		expect(server.requests).to.have.length(2);
	});

	it('holds back a server that nobody reads, and closes the connection on cancel', async () => {
		const handler = endless();
		const server = await serve(handler);
		const response = await fetchWith().fetch(server.url());
		for (let before = -1; before !== handler.written; await sleep(100)) before = handler.written;
		expect(handler.written).to.be.below(60e6);
		await response.body.cancel();
		await server.closed();
	});

	it('fails a body that passes maxBytes or timeoutMs, when they are set', async () => {
		const server = await serve(routes({ '/': endless(), '/slow': drip }));
		const text = async (options, path) => (await fetchWith({ ...OPEN, ...options }).fetch(server.url(path))).text();
		expect((await failure(text({ maxBytes: 1024 }, '/'))).message).to.include('over maxBytes');
		await failure(text({ timeoutMs: 100 }, '/slow'), { code: 'fetch_timeout' });
		await server.closed();
	});

	it("rejects with the signal's own reason, before sending and in mid-body", async () => {
		const server = await serve(drip);
		const { fetch } = fetchWith();
		expect(await rejection(fetch(server.url(), { signal: AbortSignal.abort('early') }))).to.equal('early');
		const controller = new AbortController();
		const response = await fetch(server.url(), { signal: controller.signal });
		controller.abort('late');
		expect(await rejection(response.text())).to.equal('late');
		await server.closed();
		expect(server.connections).to.equal(1);
	});

	it('heeds the signal of a Request that the caller did not keep', async () => {
		setFlagsFromString('--expose-gc');
		const server = await serve(drip);
		const controller = new AbortController();
		const response = await fetchWith().fetch(new Request(server.url(), { signal: controller.signal }));
		for (let round = 0; round < 2; round++) await nextTurn().then(runInNewContext('gc'));
		controller.abort('late');
		expect(await rejection(response.text())).to.equal('late');
	});

	describe('under the openai client', () => {
		const request = { model: 'a-model', messages: [{ role: 'user', content: 'Hi' }] };
		const client = (server, options) =>
			new OpenAI({ apiKey: 'a-key', baseURL: server.url('/v1'), maxRetries: 0, fetch: createGuardedFetch(options) });

		it('completes', async () => {
			const answer = JSON.stringify({ choices: [{ message: { content: 'Hello' } }] });
			const server = await serve(reply(answer, { 'content-type': 'application/json' }));
			const { choices } = await client(server, OPEN).chat.completions.create(request);
			expect(choices[0].message.content).to.equal('Hello');
			expect(JSON.parse(server.requests[0].body)).to.deep.equal(request);
			expect(server.requests[0].headers.authorization).to.equal('Bearer a-key');
		});

		it('streams each event before the next is written', async () => {
			const events = [
				...['Hel', 'lo'].map((content) => JSON.stringify({ choices: [{ delta: { content } }] })),
				'[DONE]',
			];
			let writeNext;
			const server = await serve((_request, response) => {
				response.setHeader('content-type', 'text/event-stream');
				writeNext = () => response[events.length > 1 ? 'write' : 'end'](`data: ${events.shift()}\n\n`);
				writeNext();
			});
			const pieces = [];
			for await (const { choices } of await client(server, OPEN).chat.completions.create({
				...request,
				stream: true,
			})) {
				pieces.push(choices[0].delta.content);
				writeNext();
			}
			expect(pieces).to.deep.equal(['Hel', 'lo']);
		});

		it('has a refusal as the cause of its error', async () => {
			const server = await serve();
			const { cause } = await rejection(client(server, {}).chat.completions.create(request));
			expect([cause.code, server.connections]).to.deep.equal(['url_forbidden', 0]);
		});
	});
});
