import { expect } from 'chai';
import { sandbox } from '../cli/helpers.js';
import { scripted, startService, TOKEN } from './helpers.js';

describe('service: the request log and metrics', () => {
	const box = sandbox();
	let service, site, other;

	before(async () => {
		[site, other] = [await box.server(scripted), await box.server(scripted)];
		const policy = { allow: [site.host], allowPrivate: [site.host, other.host], deny: ['127.0.0.9'], reportOnly: true };
		service = await startService(box, { AGENT_HTTPFETCH: JSON.stringify(policy) });
		await service.send('/healthz');
		await service.call('fetch-url', {
			url: `${site.url}/hunter2?hunter2=hunter2`,
			auth: { type: 'bearer', token: 'hunter2' },
		});
		await service.call('fetch-url', { url: other.url });
		await service.call('check-url', { url: 'http://127.0.0.9/hunter2' });
		await service.call('fetch-url', { url: site.url, hunter2: 1 });
		await service.call('hunter2?hunter2', {}, { headers: { authorization: 'Bearer hunter2' } });
	});

	it('logs each request on a line, with origins and nothing else that a caller wrote', () => {
		const { stdout } = service.output;
		const lines = stdout
			.trimEnd()
			.split('\n')
			.slice(1)
			.map(JSON.parse)
			.filter(({ error }) => error !== 'unfinished');
		expect(lines.map(({ route, status, decision }) => [route, status, decision])).to.eql([
			['/ops/fetch-url', 200, 'allowed'],
			['/ops/fetch-url', 200, 'allowed'],
			['/ops/check-url', 403, 'refused'],
			['/ops/fetch-url', 400, undefined],
			['other', 401, undefined],
		]);
		expect(lines[0].hops).to.eql([{ method: 'GET', origin: site.url, status: 200 }]);
		expect(lines[1].wouldRefuse).to.eql({ reason: 'not_allowed', rule: 'allow' });
		expect(stdout).not.to.include('hunter2').and.not.include(TOKEN);
	});

	it('counts by route, status and verdict, behind the token, with no label that a caller chose', async () => {
		const { text, headers } = await service.send('/metrics');
		expect(headers.get('content-type')).to.include('text/plain; version=0.0.4');
		expect(text.split('\n')).to.include.members([
			'agent_fetch_requests_total{route="/ops/fetch-url",status="200"} 2',
			'agent_fetch_requests_total{route="other",status="401"} 1',
			'agent_fetch_request_duration_seconds_count{route="/ops/check-url"} 1',
			'agent_fetch_requests_in_flight 1',
			'agent_fetch_calls_total{verdict="allowed",reason=""} 1',
			'agent_fetch_calls_total{verdict="waived",reason="not_allowed"} 1',
			'agent_fetch_calls_total{verdict="refused",reason="denied"} 1',
		]);
		expect(text).not.to.include('hunter2').and.not.include('127.0.0');
		expect((await service.send('/metrics', { headers: {} })).status).to.equal(401);
	});

	it('logs a request before it leaves, under the id of its last line', async () => {
		let seen;
		const server = await box.server((_request, response) => {
			seen = watched.output.stdout.trimEnd().split('\n').slice(1).map(JSON.parse);
			response.end();
		});
		const watched = await startService(box, { AGENT_HTTPFETCH_ALLOWPRIVATE: JSON.stringify([server.host]) });
		await watched.call('fetch-url', { url: server.url });
		expect(seen).to.have.length(1);
		expect(seen[0]).to.deep.include({ error: 'unfinished', hops: [{ method: 'GET', origin: server.url }] });
		expect(JSON.parse(watched.output.stdout.trimEnd().split('\n').at(-1))).to.include({ id: seen[0].id, status: 200 });
	});

	it('sends nothing, and counts what it drops, while nobody reads its log', async () => {
		service.child.stdout.pause().write('x'.repeat(5_000_000));
		const { text: reply } = await service.call('fetch-url', { url: site.url });
		expect(reply).to.include('no request leaves without a record');
		const { text } = await service.send('/metrics');
		service.child.stdout.resume();
		expect(text).to.include('agent_fetch_log_lines_dropped_total 1\n');
	});
});
