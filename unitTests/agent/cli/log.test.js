import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { parse } from 'yaml';
import { controlsIn, HOSTILE, sandbox } from './helpers.js';

const COMMON = {
	time: 0,
	node: 'n1',
	session_id: 's1',
	user: 'admin',
	bytesSent: 1,
	bytesReceived: 2,
	durationMs: 3.4,
};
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
			'TIME                  SESSION  USER   DECISION  RESULT         RULE    SENT  RECEIVED  MS  NODE  REQUEST',
			'1970-01-01T00:00:00Z  s1       admin  allowed   200            a.test  1     2         3   n1    GET http://a.test/ -> GET http://a.test/b',
			'1970-01-01T00:00:00Z  s1       admin  refused   not_allowed    allow   1     2         3   n1    GET http://b.test/',
			'1970-01-01T00:00:00Z  s1       admin  allowed   fetch_timeout  -       1     2         3   n1    -',
		]);
		expect(lines[4]).to.include('page at 10');
		expect([code, lines.length, controlsIn(stdout)]).to.eql([0, 5, []]);
		expect(stderr).to.include('--all');
	});

	/** A log of `count` pages, each with 1,000 records. */
	const paged = (count) =>
		box.front(({ cursor = '0' }) => {
			const page = Number(cursor);
			const fetches = Array.from({ length: 1000 }, (_, index) => ({ ...FETCHES[index % 4], id: page * 1000 + index }));
			return { status: 200, body: { fetches, next: page + 1 < count ? String(page + 1) : undefined } };
		});

	it('prints every page with --all, in each form, under one window of time', async () => {
		const { at, sent } = await paged(3);
		const all = async (...flags) => (await box.run(['log', '--all', ...flags, ...at])).stdout;
		const ids = Array.from({ length: 3000 }, (_, id) => id);
		const lines = await all('--jsonl', '--since', '2h', '--until', '1h');
		expect(new Set(sent('list_agent_fetches').map(({ since, until }) => `${since} ${until}`)).size).to.equal(1);
		expect(sent('list_agent_fetches')[2].until).to.be.closeTo(Date.now() - 3_600_000, 10_000);
		expect(
			lines
				.trimEnd()
				.split('\n')
				.map((line) => JSON.parse(line).id)
		).to.eql(ids);
		expect(controlsIn(lines)).to.eql([]);
		expect(JSON.parse(await all('--json')).fetches.map(({ id }) => id)).to.eql(ids);
		const table = await all();
		expect([table.match(/^TIME/gm).length, table.match(/^1970/gm).length]).to.eql([1, 3000]);
	});

	it('asks for no more than its reader takes, and stops when the reader leaves', async () => {
		const { at, sent } = await paged(50);
		const { child, done, waitFor } = box.start(['log', '--all', '--jsonl', ...at], { spawned: true });
		await waitFor('stdout', /\n/);
		child.stdout.pause();
		await delay(300);
		child.stdout.destroy();
		expect(await done).to.include({ code: 0, stderr: '' });
		expect(sent('list_agent_fetches').length).to.be.below(5);
	});

	it('prints an empty log as JSON, and says what was waived and who approved', async () => {
		const json = await box.run(['log', '--json', '--url', (await answering(200, { fetches: [] })).url]);
		expect(JSON.parse(json.stdout)).to.eql({ fetches: [] });
		const fetches = [{ ...FETCHES[0], wouldRefuse: { reason: 'not_allowed' }, approvedBy: 'ann' }];
		const { stdout } = await box.run(['log', '--url', (await answering(200, { fetches })).url]);
		expect(stdout).to.include('200, waived not_allowed, approved by ann');
	});

	it('suggests YAML that holds each host as text, and only what allow decides', async () => {
		const entries = ['a.test', '[::1]:8080', 'no', "a'\n- b: [c"];
		const refusals = entries.map((entry) => ({ entry, reason: 'not_allowed', count: 2 }));
		refusals.push({ entry: 'denied.test', reason: 'denied', count: 1 });
		const harper = await answering(200, { hosts: [], refusals, confidential: 3, overflow: 7 });
		const { stdout, stderr } = await box.run(['log', '--suggest', '--url', harper.url]);
		expect(parse(stdout)).to.eql({ allow: entries.with(3, "a'\\u000a- b: [c") });
		for (const fact of [/^warning: .*attacker/m, /\b3 confidential/, /\(denied\)/, /^warning: 7 /m])
			expect(stderr).to.match(fact);
		expect(JSON.parse(harper.requests[0].body)).to.eql({ operation: 'summarize_agent_fetches' });
	});

	it('suggests no empty list, which would remove the tool', async () => {
		const harper = await answering(200, { hosts: [], refusals: [], confidential: 0 });
		const result = await box.run(['log', '--suggest', '--url', harper.url]);
		expect(result).to.include({ code: 0, stdout: '' });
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

	it('names the socket that is not there', async () => {
		const config = box.write('config.yaml', { operationsApi: { network: { domainSocket: 'absent' } } });
		const { code, stdout } = await box.run(['log', '--config', config, '--json']);
		const { error, message } = JSON.parse(stdout);
		expect([code, error]).to.eql([1, 'failed']);
		expect(message).to.include(`${box.home}/absent`).and.include('ENOENT');
	});
});
