import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { FORMATS } from '../../../utility/reading/types.ts';
import { failure, refusal, toolWith } from '../../support/network.js';
import { page, redirect, reply, routes, serve, stopServers } from '../../support/servers.js';

const TOKEN = 'Zq7/Vx9+Kw2_Jh5Gy8Tb3Mn6';
const bearer = (host, more) => ({ host, type: 'bearer', token: TOKEN, ...more });
const signedIn = (...credentials) => ({ publicOnly: false, credentials });

/** Not even four characters in a row. */
function expectNoTrace(value) {
	const text = inspect(value, { depth: 10, maxStringLength: null }).toLowerCase();
	for (let start = 0; start + 4 <= TOKEN.length; start++) {
		expect(text).not.to.include(TOKEN.slice(start, start + 4).toLowerCase());
	}
}

describe("the operator's credentials", () => {
	afterEach(() => {
		delete process.env.FETCH_TEST_TOKEN;
		return stopServers();
	});

	async function echoed(handler, args) {
		const server = await serve(handler);
		return toolWith(signedIn(bearer(server.host))).call(server.url(), args);
	}

	it('go to the matching host on each hop, and to no other', async () => {
		process.env.FETCH_TEST_TOKEN = TOKEN;
		const b = await serve((...args) => redirect(a.at('a.test', '/back'))(...args), { tls: true });
		const a = await serve(routes({ '/': redirect(b.at('b.test')) }), { tls: true });
		const credential = { host: 'a.test', type: 'header', name: 'X-Badge', value: 'id ${FETCH_TEST_TOKEN}' };
		await toolWith(signedIn(credential)).call(a.at('a.test'));
		expect(a.requests.map(({ headers }) => headers['x-badge'])).to.deep.equal([`id ${TOKEN}`, `id ${TOKEN}`]);
		expectNoTrace(b.requests);
	});

	it('come from the most specific entry', async () => {
		const server = await serve(undefined, { tls: true });
		const { call } = toolWith(signedIn(bearer('*.test', { token: 'wide' }), bearer('a.test', { token: 'narrow' })));
		for (const name of ['a.test', 'b.test']) await call(server.at(name));
		expect(server.requests.map(({ headers }) => headers.authorization)).to.deep.equal(['Bearer narrow', 'Bearer wide']);
	});

	it('are refused over plain http, directly or after a redirect, unless the entry says insecureHttp', async () => {
		const plain = await serve();
		const secure = await serve(redirect(plain.at('a.test')), { tls: true });
		const { call } = toolWith(signedIn(bearer('a.test')));
		for (const server of [plain, secure]) await refusal(call(server.at('a.test')), 'insecure_credential');
		expect(plain.connections).to.equal(0);
		await toolWith(signedIn(bearer('a.test', { insecureHttp: true }))).call(plain.at('a.test'));
		expect(plain.requests[0].headers.authorization).to.equal(`Bearer ${TOKEN}`);
	});

	it("replace the caller's header of that name, in any spelling", async () => {
		const server = await serve();
		const { call } = toolWith(signedIn({ host: server.host, type: 'header', name: 'X-Key', value: TOKEN }));
		await call(server.url(), { headers: { x_key: 'mine' }, auth: { type: 'header', name: 'X-KEY', value: 'mine' } });
		expect(server.requests[0].headers).to.include({ 'x-key': TOKEN }).and.not.include.keys('x_key');
	});

	it('are named to the model by host alone', () => {
		const { def } = toolWith(signedIn(bearer('a.test'))).tool;
		expect(def.description).to.include('You are signed in to a.test');
		expectNoTrace(def);
	});

	it('rule out Range on their host, also after a redirect, and on no other', async () => {
		const a = await serve();
		const b = await serve(redirect(a.url()));
		const { call } = toolWith(signedIn(bearer(a.host)));
		for (const server of [a, b]) await refusal(call(server.url(), { headers: { Range: 'bytes=0-3' } }), 'range');
		expect([a.connections, b.connections]).to.deep.equal([0, 1]);
	});

	it('are removed from the headers, the type and a compressed body', async () => {
		const word = TOKEN.replace('/', '%2F');
		const headers = { 'x-seen': TOKEN, [word]: 'a', 'content-type': `text/${word}`, 'content-encoding': 'gzip' };
		const result = await echoed(reply(gzipSync(`bad token ${TOKEN}.`), headers, 401));
		expect(result).to.include({ status: 401, body: 'bad token (redacted).' });
		expectNoTrace(result);
	});

	it('are removed from what another host says, which may have been told', async () => {
		const server = await serve(reply(TOKEN));
		expect((await toolWith(signedIn(bearer('a.test'))).call(server.url())).body).to.equal('(redacted)');
	});

	it('leave no part behind, wherever the byte cap or a page cuts them', async () => {
		const server = await serve(reply(`token ${TOKEN} ${encodeURIComponent(TOKEN)} end`));
		const { call } = toolWith(signedIn(bearer(server.host)));
		for (let maxBytes = 1; maxBytes < 64; maxBytes++) {
			const { body, truncated } = await call(server.url(), { maxBytes });
			expect([truncated, 'token (redacted) (redacted) end'.startsWith(body)], body).to.deep.equal([
				maxBytes < 63,
				true,
			]);
		}
		expect((await call(server.url(), { maxChars: 10 })).body).to.equal('token (red');
		expect((await call(server.url(), { offset: 10 })).body).to.equal('acted) (redacted) end');
	});

	for (const format of FORMATS) {
		it(`are removed from a page as ${format}, under a marker that stays readable`, async () => {
			const html = `<title>${TOKEN}</title><p>${TOKEN}</p><a href="/?t=${encodeURIComponent(TOKEN)}">${TOKEN}</a>`;
			const result = await echoed(page(html), { format });
			expectNoTrace(result);
			expect(JSON.stringify(result.links ?? result.body).split('(redacted)')).to.have.length.above(2);
			expect(result.body).not.to.include('\\');
		});
	}

	const SPLIT = `${TOKEN.slice(0, 12)}<span></span>${TOKEN.slice(12, 20)}<!-- -->${TOKEN.slice(20)}`;

	it('are removed when only the conversion brings them together', async () => {
		const wrapped = `${TOKEN.slice(0, 12)}\n${TOKEN.slice(12)}`;
		const html = `<title>${TOKEN.replace('/', '&sol;')}</title><a href="/?${wrapped}">${SPLIT}</a>`;
		for (const format of ['markdown', 'text', 'html', 'links']) expectNoTrace(await echoed(page(html), { format }));
	});

	it('leave no start behind when the cap cuts them between tags', async () => {
		const html = `${'word '.repeat(40)}<a href=/>${SPLIT}</a>`;
		for (const format of ['text', 'links']) {
			expectNoTrace(await echoed(page(html), { format, maxBytes: html.indexOf('<!--') }));
		}
	});

	it('are removed from finalUrl, and from a redirect to another origin', async () => {
		const b = await serve();
		expectNoTrace(await echoed(routes({ '/': redirect(`/${TOKEN}?t=${encodeURIComponent(TOKEN)}`) })));
		await echoed(redirect(b.url(`/?t=${encodeURIComponent(TOKEN)}`)));
		expect(b.requests[0].url).to.equal('/?t=(redacted)');
	});

	it('are not looked up when a server puts them in a host name', async () => {
		const server = await serve(redirect('http://Zq7Vx9Kw2.b.test/'));
		const { call, lookups } = toolWith(signedIn(bearer(server.host, { token: 'Zq7Vx9Kw2' })));
		expectNoTrace(await failure(call(server.url())));
		expect(lookups).to.deep.equal([]);
	});

	it('are removed from errors and from the record', async () => {
		const word = TOKEN.replace('/', '%2F');
		const server = await serve(
			routes({ '/': redirect(`/${word}`), [`/${word}`]: reply('a', { 'content-type': `image/${word}` }) })
		);
		const records = [];
		const { call } = toolWith(signedIn(bearer(server.host)), {
			audit: () => async (record) => void records.push(record),
		});
		const error = await failure(call(server.url()), { code: 'unsupported_content_type', status: 200 });
		expect(records.at(-1).hops[1].url).to.equal(server.url('/(redacted)'));
		expectNoTrace([error, records]);
	});

	for (const [what, [credential, echo, expected]] of Object.entries({
		'the password and its pair': [
			{ username: 'me', password: 'hunter2' },
			'me hunter2 bWU6aHVudGVyMg==',
			'me (redacted) (redacted)',
		],
		'a key sent as the user name, and not its stand-in password': [
			{ username: 'k3y-1234', password: 'X' },
			'text k3y-1234',
			'text (redacted)',
		],
	})) {
		it(`of type basic lose ${what}`, async () => {
			const server = await serve(reply(echo));
			const { call } = toolWith(signedIn({ host: server.host, type: 'basic', ...credential }));
			expect((await call(server.url())).body).to.equal(expected);
		});
	}

	it('of type header lose the key when it is echoed without what came before it', async () => {
		const server = await serve(reply(`${TOKEN} short-key`));
		const header = (name, value) => ({ host: server.host, type: 'header', name, value });
		const { call } = toolWith(signedIn(header('cookie', `id=${TOKEN}`), header('authorization', 'Token short-key')));
		expect((await call(server.url())).body).to.equal('(redacted) (redacted)');
	});
});
