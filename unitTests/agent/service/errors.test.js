import { expect } from 'chai';
import { serve } from '../../../agent/cli/serve.ts';
import { createEngine } from '../../../utility/fetch/engine.ts';
import { VERSION } from '../../../utility/version.ts';
import { sandbox } from '../cli/helpers.js';
import { scripted, scriptedUrl, startService, TOKEN } from './helpers.js';

const OPERATIONS = ['fetch-url', 'check-url', 'http-request'];
const LIMIT = 6 * 1024 * 1024;

function expectError({ status, body: { message, ...rest } }, expectedStatus, error, fields) {
	expect({ status, ...rest }).to.eql({ status: expectedStatus, error, ...fields });
	expect(message).to.match(/\w+ \w+/);
}

describe('service: routes and errors', () => {
	const box = sandbox();
	let service, site, unlisted;
	const get = (url) => service.call('fetch-url', { url });

	before(async () => {
		site = await box.server((request, response) => {
			const [, route, count] = request.url.split('/');
			if (route === 'reset') response.destroy();
			else if (route === 'hops') response.writeHead(count > 0 ? 302 : 200, { location: `${count - 1}` }).end();
			else if (route !== 'hang') scripted(request, response);
		});
		unlisted = await box.server(scripted);
		service = await startService(box, {
			AGENT_HTTPFETCH_ALLOWPRIVATE: `["${site.host}"]`,
			AGENT_HTTPFETCH_APPROVE: '["DELETE"]',
		});
	});

	it('answers /healthz and /readyz without a token', async () => {
		for (const path of ['/healthz', '/readyz']) {
			expect(await service.send(path, { headers: {} })).to.deep.include({ status: 200, body: { status: 'ok' } });
		}
	});

	it('describes itself at /info', async () => {
		const { body } = await service.send('/info', { headers: { authorization: `bearer ${TOKEN}` } });
		expect(body).to.eql({ name: 'harper-agent-fetch', version: VERSION, operations: OPERATIONS });
	});

	it('answers 401 to a missing or wrong token, before anything else', async () => {
		const before = site.requests.length;
		for (const authorization of ['', 'Bearer', TOKEN, `Basic ${TOKEN}`, `Bearer ${TOKEN}x`, 'Bearer the']) {
			const init = { headers: { authorization } };
			expectError(await service.send('/info', init), 401, 'unauthorized');
			expectError(await service.send('/ops', init), 401, 'unauthorized');
			expectError(await service.call('nothing', {}, init), 401, 'unauthorized');
			expectError(await service.call('fetch-url', { url: site.url }, init), 401, 'unauthorized');
		}
		expect(site.requests).to.have.length(before);
	});

	it('answers 404 unknown_operation with the operations that it has', async () => {
		for (const name of ['nothing', 'constructor']) {
			expectError(await service.call(name, {}), 404, 'unknown_operation', { operations: OPERATIONS });
		}
	});

	it('answers 404 not_found to any other route', async () => {
		for (const path of ['/', '/ops/fetch-url']) expectError(await service.send(path), 404, 'not_found');
	});

	it('answers 400 bad_request to a body that is not JSON, without repeating it', async () => {
		for (const body of ['', '{"token": hunter2}']) {
			const reply = await service.send('/ops/fetch-url', { method: 'POST', body });
			expectError(reply, 400, 'bad_request');
			expect(reply.text).not.to.include('hunter2');
		}
	});

	it('takes a body of 6 MB, and answers 413 to a longer one, declared or chunked', async () => {
		const input = JSON.stringify({ url: site.url });
		const post = (body) => service.send('/ops/check-url', { method: 'POST', body, duplex: 'half' });
		expect((await post(input.padEnd(LIMIT))).status).to.equal(200);
		expectError(await post(input.padEnd(LIMIT + 1)), 413, 'bad_request');
		expectError(await post(new Blob([input.padEnd(LIMIT + 1)]).stream()), 413, 'bad_request');
	});

	it('answers 403 to a private address, a name for one and a redirect to one, without connecting', async () => {
		expectError(await get(unlisted.url), 403, 'url_forbidden', { host: '127.0.0.1' });
		expectError(await get(`http://localhost:${unlisted.port}`), 403, 'url_forbidden', { host: 'localhost' });
		const redirect = scriptedUrl(site, { status: 302, location: unlisted.url });
		expectError(await get(redirect), 403, 'url_forbidden', { host: '127.0.0.1' });
		expect(unlisted.connections).to.equal(0);
	});

	it('answers 403 to a method that needs approval', async () => {
		const reply = await service.call('http-request', { method: 'DELETE', url: site.url });
		expectError(reply, 403, 'url_forbidden', { host: '127.0.0.1' });
		expect(site.requests.map(({ method }) => method)).not.to.include('DELETE');
	});

	it('counts a caller as having read something confidential', async () => {
		const guarded = await startService(box, {
			AGENT_HTTPFETCH: JSON.stringify({ publicOnly: false, dataGuard: { sendTo: [site.host] } }),
		});
		expectError(await guarded.call('fetch-url', { url: unlisted.url }), 403, 'url_forbidden', { host: '127.0.0.1' });
		expect([(await guarded.call('fetch-url', { url: site.url })).status, unlisted.connections]).to.eql([200, 0]);
	});

	it('answers 415 with the type that it cannot read', async () => {
		const image = scriptedUrl(site, { 'content-type': 'image/PNG; x=1', body: 'x' });
		expectError(await get(image), 415, 'unsupported_content_type', { contentType: 'image/png' });
		expectError(await get(scriptedUrl(site, { body: '\0' })), 415, 'unsupported_content_type', { contentType: null });
	});

	it('answers 502 fetch_failed to a reset', async () => {
		expectError(await get(`${site.url}/reset`), 502, 'fetch_failed');
	});

	it('follows three redirects, and answers 502 to a fourth', async () => {
		expect((await get(`${site.url}/hops/3`)).body.finalUrl).to.equal(`${site.url}/hops/0`);
		expectError(await get(`${site.url}/hops/4`), 502, 'too_many_redirects', { maxRedirects: 3 });
	});

	it('answers 504 with its deadline in seconds', async () => {
		const env = { AGENT_HTTPFETCH_ALLOWPRIVATE: `["${site.host}"]`, AGENT_HTTPFETCH_TIMEOUTMS: '200' };
		const hasty = await startService(box, { ...env, AGENT_HTTPFETCH_MAXBYTES: '1000' });
		const reply = await hasty.call('fetch-url', { url: `${site.url}/hang` });
		expectError(reply, 504, 'fetch_timeout', { timeoutSeconds: 0.2 });
	});

	it('answers 500 to a defect and logs it without secrets, and then 400 to a name that does not resolve', async () => {
		const env = {
			API_KEY: 'operator-secret-0123456789',
			AGENT_HTTPFETCH_CREDENTIALS: JSON.stringify([{ host: site.host, type: 'bearer', token: '${API_KEY}' }]),
		};
		/** Its resolver knows no name, and a defect strikes its first call. */
		function faultyEngine(config, options) {
			const engine = createEngine(config, { ...options, resolve: async () => [] });
			const { maxBytes } = engine.policy;
			let calls = 0;
			Object.defineProperty(engine.policy, 'maxBytes', {
				get() {
					if (calls++ === 0) throw new Error(`a defect near ${env.API_KEY}`);
					return maxBytes;
				},
			});
			return engine;
		}
		const command = (shell) => serve(shell, { host: '127.0.0.1', json: true }, faultyEngine);
		const seamed = await startService(box, env, { command });
		const input = { url: `http://localhost:${unlisted.port}` };
		const failed = await seamed.call('fetch-url', input);
		expectError(failed, 500, 'internal_error');
		expect(failed.text).not.to.include('defect');
		const [logged] = await seamed.waitFor('stderr', /internal error.*\n/);
		expect(logged).to.include('a defect near').and.not.include(env.API_KEY);
		expectError(await seamed.call('fetch-url', input), 400, 'url_unresolvable', { host: 'localhost' });
	});

	it('answers 403 to every operation when the policy is false', async () => {
		const off = await startService(box, { AGENT_HTTPFETCH: 'false', AGENT_HTTPFETCH_PUBLICONLY: 'false' });
		for (const name of OPERATIONS) {
			expectError(await off.call(name, { url: unlisted.url }), 403, 'url_forbidden', { host: '127.0.0.1' });
		}
		expect(unlisted.connections).to.equal(0);
		await off.waitFor('stderr', /warning: variable AGENT_HTTPFETCH_PUBLICONLY has no effect/);
	});

	it('serves a caller without a token when it has none, but not a web page', async () => {
		const open = await startService(box, { WEBFETCH_TOOL_TOKEN: undefined });
		expect((await open.send('/info', { headers: {} })).status).to.equal(200);
		const fromPage = await open.call('fetch-url', { url: site.url }, { headers: { origin: 'http://localhost' } });
		expectError(fromPage, 401, 'unauthorized');
	});
});
