import { expect } from 'chai';
import { sandbox } from '../cli/helpers.js';
import { scripted, scriptedUrl, startService } from './helpers.js';

const SECRET = 'operator-secret-0123456789';
const PAGE = '<title>Guide</title><h1>Hello</h1><script>evil()</script><p><a href="/next">Next</a></p>';

describe('service: the operations', () => {
	const box = sandbox();
	let service, site, other, signedIn;
	const at = (answer) => scriptedUrl(site, answer);
	const page = () => at({ 'content-type': 'Text/HTML; charset=utf-8', body: PAGE });

	before(async () => {
		[site, other] = [await box.server(scripted), await box.server(scripted)];
		signedIn = await box.server(({ headers }, response) => {
			const echo = headers.authorization;
			response.writeHead(200, { 'content-type': 'application/json', etag: echo, location: `/${echo}` });
			response.end(JSON.stringify({ echo }));
		});
		service = await startService(box, {
			AGENT_HTTPFETCH_ALLOWPRIVATE: JSON.stringify([site.host, other.host, signedIn.host]),
			AGENT_HTTPFETCH_CREDENTIALS: JSON.stringify([{ host: signedIn.host, type: 'bearer', token: SECRET }]),
		});
	});

	it('holds headers that come as JSON text to its rules', async () => {
		const server = await box.server(scripted);
		for (const name of ['fetch-url', 'http-request']) {
			for (const headers of ['{"Cookie":"a=b"}', ' {"\\u0063ookie":"a=b"}']) {
				const { status, body } = await service.call(name, { url: server.url, headers });
				expect([status, body.field]).to.eql([400, 'headers.cookie']);
			}
		}
		const { body } = await service.call('fetch-url', { url: page(), headers: '{"accept":"text/html"}' });
		expect(body.status).to.equal(200);
	});

	it('keeps a response when asked to, and reads it again by its ref', async () => {
		const { ref } = (await service.call('http-request', { method: 'POST', url: page(), keep: true })).body;
		const before = site.requests.length;
		const { body } = await service.call('fetch-url', { ref, format: 'links' });
		expect(body).to.deep.include({ ref, links: [{ text: 'Next', href: `${site.url}/next` }] });
		expect((await service.call('fetch-url', { ref: 'r0' })).body).to.include({ field: 'ref' });
		expect(site.requests).to.have.length(before);
	});

	describe('fetch-url', () => {
		it('returns a page as markdown, with exactly the documented fields', async () => {
			const { status, headers, body } = await service.call('fetch-url', { url: page() });
			expect([status, headers.get('content-type')]).to.eql([200, 'application/json']);
			expect({ ...body, content: body.content.trim() }).to.eql({
				ok: true,
				finalUrl: page(),
				status: 200,
				contentType: 'text/html',
				title: 'Guide',
				content: `# Hello\n\n[Next](${site.url}/next)`,
				truncated: false,
				source: 'external',
			});
		});

		it('returns the main content on request, with a note of what it left out', async () => {
			const body = `<nav><a href="/a">Menu entry</a></nav><main>${'<p>One more sentence of the article, as prose.</p>'.repeat(15)}</main>`;
			const reply = await service.call('fetch-url', { url: at({ 'content-type': 'text/html', body }), format: 'main' });
			expect(reply.body.content).to.include('One more').and.not.include('Menu entry');
			expect(reply.body.note).to.include('markdown');
		});

		it('returns links in place of content', async () => {
			const { body } = await service.call('fetch-url', { url: page(), format: 'links' });
			expect(body.links).to.eql([{ text: 'Next', href: `${site.url}/next` }]);
			expect(body).not.to.have.property('content');
		});

		it("reports the server's error status inside a 200, and a missing type as null", async () => {
			const { status, body } = await service.call('fetch-url', { url: at({ status: 404, body: 'gone' }) });
			expect(status).to.equal(200);
			expect(body).to.include({ status: 404, contentType: null, content: 'gone' });
		});

		it('cuts at 2,000,000 bytes unless asked for more', async () => {
			const url = at({ size: 2_000_001 });
			const { body: cut } = await service.call('fetch-url', { url });
			const { body: whole } = await service.call('fetch-url', { url, maxBytes: 5_000_000 });
			expect([cut.content.length, cut.truncated]).to.eql([2_000_000, true]);
			expect([whole.content.length, whole.truncated]).to.eql([2_000_001, false]);
		});

		it('sends accept-language and auth, and drops both when a redirect changes origin', async () => {
			const { body } = await service.call('fetch-url', {
				url: at({ status: 302, location: `${other.url}/moved` }),
				headers: { 'Accept-Language': 'de' },
				auth: { type: 'bearer', token: 'callers' },
			});
			expect(body.finalUrl).to.equal(`${other.url}/moved`);
			expect(site.requests.at(-1).headers).to.include({ 'accept-language': 'de', authorization: 'Bearer callers' });
			expect(other.requests.at(-1).headers).not.to.have.any.keys('accept-language', 'authorization');
		});
	});

	describe('check-url', () => {
		it('sends HEAD, and reports the length of any type', async () => {
			const url = at({ 'content-type': 'image/png', 'content-length': 1234 });
			const { body } = await service.call('check-url', { url });
			expect(site.requests.at(-1).method).to.equal('HEAD');
			expect(body).to.eql({
				ok: true,
				finalUrl: url,
				status: 200,
				contentType: 'image/png',
				contentLength: 1234,
				redirectLocation: null,
			});
		});

		it('gives the raw Location and does not follow it, even without strictRedirects', async () => {
			const lax = await startService(box, {
				AGENT_HTTPFETCH: JSON.stringify({ strictRedirects: false, allowPrivate: [site.host] }),
			});
			const { body } = await lax.call('check-url', { url: at({ status: 301, location: '../next' }) });
			expect(body).to.include({ status: 301, redirectLocation: '../next', contentType: null, contentLength: null });
		});
	});

	describe('http-request', () => {
		const json = (body, more) => ({ url: at({ 'content-type': 'application/json', body }), ...more });

		it('sends json, parses the answer, and keeps only the listed headers', async () => {
			const kept = { 'content-type': 'application/problem+json', etag: '"1"', 'retry-after': '3' };
			const url = at({ ...kept, status: 429, body: '{"a":[1]}', 'set-cookie': 'a=b', 'x-other': 'c' });
			const { body } = await service.call('http-request', { method: 'put', url, json: { b: 2 } });
			expect(site.requests.at(-1)).to.include({ method: 'PUT', body: '{"b":2}' });
			expect(body).to.eql({
				ok: true,
				finalUrl: url,
				status: 429,
				contentType: 'application/problem+json',
				headers: kept,
				body: { a: [1] },
				truncated: false,
				source: 'external',
			});
		});

		it('keeps every digit of a 64-bit number', async () => {
			const { text } = await service.call('http-request', json('{"id":9007199254740993}'));
			expect(text).to.include('"body":{"id":9007199254740993}');
		});

		for (const [name, input, expected] of [
			['JSON that was cut, even where the rest parses', () => json('12345', { maxBytes: 3 }), '123'],
			['broken JSON that would add fields to the reply', () => json('1,"ok":false'), '1,"ok":false'],
			['JSON of another type', () => ({ url: at({ 'content-type': 'text/plain', body: '[1]' }) }), '[1]'],
			['HTML', () => ({ url: page() }), PAGE],
		]) {
			it(`returns ${String(name)} as unchanged text`, async () => {
				expect((await service.call('http-request', input())).body).to.include({ ok: true, body: expected });
			});
		}

		it('returns the redirect of a POST', async () => {
			const url = at({ status: 307, location: '/next' });
			const { body } = await service.call('http-request', { method: 'POST', url, body: 'x' });
			expect([body.status, body.headers.location]).to.eql([307, '/next']);
		});

		it('takes a cookie through auth', async () => {
			await service.call('http-request', { url: site.url, auth: { type: 'header', name: 'Cookie', value: 'a=b' } });
			expect(site.requests.at(-1).headers.cookie).to.equal('a=b');
		});
	});

	for (const name of ['fetch-url', 'check-url', 'http-request']) {
		it(`${name} attaches the operator's credential, and redacts its echo`, async () => {
			const { text } = await service.call(name, { url: signedIn.url });
			expect(signedIn.requests.at(-1).headers.authorization).to.equal(`Bearer ${SECRET}`);
			expect(text).to.include('redacted').and.not.include(SECRET);
		});
	}

	it('masks the credential in its boot line', () => {
		expect(service.httpFetch.credentials).to.eql([{ host: signedIn.host, type: 'bearer', token: '[masked]' }]);
	});

	describe('validation_error', () => {
		for (const [name, input, field] of [
			['fetch-url', { method: 'POST' }, 'method'],
			['fetch-url', { timeoutMs: 5 }, 'timeoutMs'],
			['fetch-url', { format: 'pdf' }, 'format'],
			['fetch-url', { maxBytes: 5_000_001 }, 'maxBytes'],
			['fetch-url', { headers: { 'X-Other': '1' } }, 'headers.x-other'],
			['fetch-url', { url: 'ftp://127.0.0.1/' }, 'url'],
			['fetch-url', { url: null }, 'url'],
			['check-url', { headers: {} }, 'headers'],
			['check-url', { auth: { type: 'bearer' } }, 'auth.token'],
			['http-request', { format: 'raw' }, 'format'],
			['http-request', { headers: { Authorization: 'Bearer x' } }, 'headers.authorization'],
			['http-request', { headers: { cookie: 'a=b' } }, 'headers.cookie'],
			['http-request', { method: 'GET', body: 'x' }, 'body'],
		]) {
			it(`names the field of ${JSON.stringify([name, input])}, and sends nothing`, async () => {
				const before = site.requests.length;
				const { status, body } = await service.call(name, { url: site.url, ...input });
				expect(body).to.have.all.keys('error', 'message', 'field', 'reason');
				expect([status, body.error, body.field]).to.eql([400, 'validation_error', field]);
				expect(site.requests).to.have.length(before);
			});
		}

		it('is the answer to JSON that is not an object', async () => {
			for (const input of [null, [], 'text']) {
				expect((await service.call('fetch-url', input)).body).to.include({ error: 'validation_error', field: 'input' });
			}
		});

		it('starts at a URL of 2,001 characters', async () => {
			const reply = (length) => service.call('check-url', { url: `${site.url}/`.padEnd(length, 'a') });
			expect((await reply(2000)).status).to.equal(200);
			expect((await reply(2001)).body).to.include({ error: 'validation_error', field: 'url' });
		});
	});
});
