import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { Slot } from '../../../utility/fetch/largeBodySlots.ts';
import { failure, toolWith } from '../../support/network.js';
import { page, reply, routes, serve, stopServers } from '../../support/servers.js';

const LARGE = 'a'.repeat(600_000);
const { signal } = new AbortController();

describe('large bodies', () => {
	const slots = [];
	afterEach(() => {
		for (const slot of slots.splice(0)) slot.leave();
		return stopServers();
	});

	async function fill(kind) {
		while (slots.length < 8) {
			slots.push(new Slot());
			await slots.at(-1).take(kind, signal, { user: 'one' });
			slots.at(-1).keep();
		}
	}

	it('wait for a slot within their deadline, and hold up no small body, other kind or other user', async () => {
		await fill('text');
		const server = await serve(routes({ '/text': reply(LARGE), '/page': page(LARGE) }));
		const { call } = toolWith();
		await failure(call(server.url('/text'), { timeoutMs: 500 }), { code: 'fetch_timeout', reason: 'busy' });
		const waiting = call(server.url('/text'));
		expect((await call(server.url('/small'))).body).to.equal('ok');
		expect((await call(server.url('/page'))).totalChars).to.equal(LARGE.length);
		expect((await call(server.url('/text'), {}, { user: 'two' })).totalChars).to.equal(LARGE.length);
		expect(await Promise.race([waiting, nextTurn('waiting')])).to.equal('waiting');
		slots.pop().leave();
		expect((await waiting).totalChars).to.equal(LARGE.length);
	});

	it('are not kept out by servers that stall, which still meet their deadline', async () => {
		const stalled = (_request, response) => response.writeHead(200, { 'content-type': 'text/plain' }).write(LARGE);
		const server = await serve(routes({ '/stalled': stalled, '/text': reply(LARGE) }));
		const { call } = toolWith();
		const controller = new AbortController();
		const stuck = Array.from({ length: 9 }, () =>
			failure(call(server.url('/stalled'), {}, { signal: controller.signal }), { reason: 'cancelled' })
		);
		while (server.requests.length < 9) await nextTurn();
		for (const _ of [1, 2])
			expect((await call(server.url('/text'), { timeoutMs: 5000 })).totalChars).to.equal(LARGE.length);
		controller.abort();
		await Promise.all(stuck);
	});
});
