import { expect } from 'chai';
import { controlsIn, HOSTILE, sandbox } from './helpers.js';

const COMMON = { time: 0, session_id: 's1', user: 'admin', bytesSent: 1, bytesReceived: 2, durationMs: 3.4 };
const hop = (url, status) => ({ method: 'GET', url, status });
const FETCHES = [
	{ ...COMMON, decision: 'allowed', rule: 'a.test', hops: [hop('http://a.test/', 302), hop('http://a.test/b', 200)] },
	{ ...COMMON, decision: 'refused', reason: 'not_allowed', rule: 'allow', hops: [hop('http://b.test/')] },
	{ ...COMMON, decision: 'allowed', error: 'fetch_timeout', hops: [] },
	{ ...COMMON, decision: 'allowed', offset: 10, user: HOSTILE, hops: [hop(HOSTILE)] },
];

describe('command line: log', () => {
	const box = sandbox();
	const answering = (status, body, headers) =>
		box.server((_, response) => response.writeHead(status, headers).end(JSON.stringify(body)));

	it('sends its filters and credentials, and prints one aligned line for each record', async () => {
		const harper = await answering(200, { fetches: FETCHES });
		const filters = [
			'--session',
			's1',
			'--host',
			'a.test',
			'--decision',
			'allowed',
			'--since',
			'1970-01-02',
			'-n',
			'4',
		];
		const env = { CLI_TARGET_USERNAME: 'admin', CLI_TARGET_PASSWORD: 'hunter2' };
		const { code, stdout, stderr } = await box.run(['log', '--url', harper.url, ...filters], { env });

		const [{ headers, body }] = harper.requests;
		expect(headers.authorization).to.equal(`Basic ${btoa('admin:hunter2')}`);
		expect(JSON.parse(body)).to.eql({
			operation: 'list_agent_fetches',
			session_id: 's1',
			host: 'a.test',
			decision: 'allowed',
			since: 86_400_000,
			limit: 4,
		});
		const lines = stdout.trimEnd().split('\n');
		expect(lines.slice(0, 4)).to.eql([
			'TIME                  SESSION  USER   DECISION  RESULT         RULE    SENT  RECEIVED  MS  REQUEST',
			'1970-01-01T00:00:00Z  s1       admin  allowed   200            a.test  1     2         3   GET http://a.test/ -> GET http://a.test/b',
			'1970-01-01T00:00:00Z  s1       admin  refused   not_allowed    allow   1     2         3   GET http://b.test/',
			'1970-01-01T00:00:00Z  s1       admin  allowed   fetch_timeout  -       1     2         3   -',
		]);
		expect(lines[4]).to.include('page at 10');
		expect([code, lines.length, controlsIn(stdout)]).to.eql([0, 5, []]);
		expect(stderr).to.include('there may be more');
	});

	it("passes on Harper's refusal, with what to do", async () => {
		const harper = await answering(401, { error: 'Must login' });
		const { code, stderr } = await box.run(['log', '--url', harper.url]);
		expect(stderr).to.include('401: Must login; CLI_TARGET_USERNAME');
		expect(code).to.equal(1);
	});

	it("does not take another server's 200 for an empty log", async () => {
		const { code, stderr } = await box.run(['log', '--url', (await answering(200, {})).url]);
		expect(stderr).to.include("not as Harper's operations API does");
		expect(code).to.equal(1);
	});

	it('asks whether Harper is running when its socket is not there', async () => {
		const config = box.write('config.yaml', { operationsApi: { network: { domainSocket: 'absent' } } });
		const { code, stdout } = await box.run(['log', '--config', config, '--json']);
		const message = `cannot reach Harper at ${box.home}/absent (ENOENT); is it running?`;
		expect([code, JSON.parse(stdout)]).to.eql([1, { error: 'failed', message }]);
	});
});
