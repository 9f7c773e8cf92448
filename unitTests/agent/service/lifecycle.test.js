import { EventEmitter, once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { Hono } from 'hono';
import { listen } from '../../../agent/service/listen.ts';
import { sandbox } from '../cli/helpers.js';
import { startService, TOKEN } from './helpers.js';

async function openSocket(url) {
	const socket = connect(Number(new URL(url).port), '127.0.0.1');
	await once(socket, 'connect');
	return socket.on('error', () => {});
}

async function stopsListening(url) {
	for (let tries = 0; tries < 200; tries++) {
		const socket = await openSocket(url).catch(() => undefined);
		if (!socket) return true;
		socket.destroy();
		await delay(20);
	}
	return false;
}

describe('service: starting and stopping', () => {
	const box = sandbox();
	const arrivals = new EventEmitter();
	let site;
	const start = (options) => startService(box, { AGENT_HTTPFETCH_ALLOWPRIVATE: `["${site.host}"]` }, options);
	before(async () => (site = await box.server((_, response) => arrivals.emit('request', response))));

	it('exits with 2 and names every malformed variable', async () => {
		const env = { PORT: 'http', AGENT_HTTPFETCH_ALLOW: 'a,b', NODE_ENV: 'production' };
		const { code, stdout, stderr } = await box.run(['serve'], { env });
		expect([code, stdout]).to.eql([2, '']);
		expect(stderr).to.include('AGENT_HTTPFETCH_ALLOW').and.include('PORT must').and.include('WEBFETCH_TOOL_TOKEN');
	});

	it('exits with 1 when its port is taken', async () => {
		const { code, stderr } = await box.run(['serve'], { env: { PORT: String(site.port) } });
		expect(code).to.equal(1);
		expect(stderr).to.match(/^error: .*address already in use 127\.0\.0\.1/);
	});

	it('takes --port over PORT, and lays --config over its base, with the operations port of that file', async () => {
		const httpFetch = { allowPrivate: ['127.0.0.1'], maxRedirects: 1 };
		const path = box.write('policy.yaml', { agent: { httpFetch }, operationsApi: { network: { port: site.port } } });
		const env = { PORT: String(site.port), AGENT_HTTPFETCH_MAXREDIRECTS: '2' };
		const service = await startService(box, env, { args: ['--port', '0', '--config', path] });
		expect(service.httpFetch).to.deep.include({ ...httpFetch, maxRedirects: 2, publicOnly: true });
		expect([(await service.call('fetch-url', { url: site.url })).status, site.connections]).to.eql([403, 0]);
		expect((await box.run(['serve', '--port', '8o'])).stderr).to.include('--port must be');
	});

	it('cancels the fetch of a client that hangs up, and logs no fault over one that leaves in mid-upload', async () => {
		const service = await start();
		const uploader = await openSocket(service.url);
		const head = `POST /ops/fetch-url HTTP/1.1\r\nhost: x\r\nauthorization: Bearer ${TOKEN}\r\n`;
		uploader.write(`${head}transfer-encoding: chunked\r\n\r\n1\r\n{\r\n`);
		const hangUp = new AbortController();
		const call = service.call('fetch-url', { url: site.url }, { signal: hangUp.signal }).catch(({ name }) => name);
		const [upstream] = await once(arrivals, 'request');

		uploader.destroy();
		hangUp.abort();
		await once(upstream, 'close');
		expect(await call).to.equal('AbortError');
		expect((await service.send('/healthz')).status).to.equal(200);
		service.child.kill('SIGINT');
		expect(await service.done).to.include({ code: 0, stderr: '' });
	});

	it('finishes a call in flight on SIGTERM, takes no new one, and does not wait for an idle client', async () => {
		const service = await start();
		await openSocket(service.url);
		const call = service.call('fetch-url', { url: site.url });
		const [upstream] = await once(arrivals, 'request');

		service.child.kill('SIGTERM');
		expect(await stopsListening(service.url)).to.equal(true);
		upstream.end('late');
		const { body, headers } = await call;
		expect([body.content, headers.get('connection')]).to.eql(['late', 'close']);
		expect((await service.done).code).to.equal(0);
	});

	it('lets a slow client read a long reply to its end after SIGTERM', async () => {
		const service = await start({ spawned: true });
		const headers = { authorization: `Bearer ${TOKEN}` };
		const client = request(`${service.url}/ops/fetch-url`, { method: 'POST', headers });
		client.end(JSON.stringify({ url: site.url, maxBytes: 4_000_000 }));
		const [upstream] = await once(arrivals, 'request');
		// Six bytes each as JSON, which is more than the system buffers.
		upstream.writeHead(200, { 'content-type': 'text/plain' }).end('\u0001'.repeat(4_000_000));
		const [reply] = await once(client, 'response');

		service.child.kill('SIGTERM');
		expect(await stopsListening(service.url)).to.equal(true);
		expect(JSON.parse(await text(reply)).content).to.have.length(4_000_000);
		expect((await service.done).code).to.equal(0);
	});

	it('ends at once on a second signal', async () => {
		const service = await start({ spawned: true });
		const call = service.call('fetch-url', { url: site.url }).catch(() => 'cut');
		await once(arrivals, 'request');
		service.child.kill('SIGTERM');
		await stopsListening(service.url);
		service.child.kill('SIGINT');
		expect([(await service.done).signal, await call]).to.eql(['SIGINT', 'cut']);
	});

	it('cuts a call that outlasts the grace period', async () => {
		const app = new Hono().get('/', () => new Promise(() => arrivals.emit('stuck')));
		const listener = await listen(app, { host: '127.0.0.1', port: 0 });
		const failure = once(request(listener.url).end(), 'error');
		await once(arrivals, 'stuck');
		await listener.stop(20);
		expect((await failure)[0].code).to.equal('ECONNRESET');
	});
});
