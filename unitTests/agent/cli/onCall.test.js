import { expect } from 'chai';
import { parse } from 'yaml';
import { openApproval } from '../support/agentClient.js';
import { memoryHost, startInMemory } from '../support/memoryHost.js';
import { call, fetchOf, script, startScriptedModel } from '../support/scriptedModel.js';
import { controlsIn, HOSTILE, sandbox } from './helpers.js';

const BODY = `${'x'.repeat(20_000)}\u200b${HOSTILE}end`;

describe('command line: with the agent', () => {
	const box = sandbox();
	let model;
	before(async () => (model = await startScriptedModel()));
	after(() => model.close());

	/** An agent in this process, and a site of its own. */
	async function boot(policyFor, host) {
		const site = await box.server((_, response) => response.end('Fine'));
		const agent = await startInMemory({ httpFetch: policyFor(site) }, { model, host });
		const { at, sent } = await box.front((request) => agent.host.operate(request));
		return { ...agent, site, sent, run: (args, options) => box.run([...args, ...at], options) };
	}

	async function waiting() {
		const world = await boot((site) => ({ allow: [site.host], approve: ['POST'], dataGuard: false }));
		const row = await world.client.converse(script([fetchOf(world.site.url, { method: 'POST', body: BODY })]));
		return { ...world, session: row.session_id, id: openApproval(row).id };
	}

	it("show and log take the start of a task's id", async () => {
		const { run, client, site } = await boot(() => true);
		const { session_id } = (await client.attempt('agent_task', { instructions: 'Read it.', schema: {}, url: site.url }))
			.body;
		const start = session_id.slice(0, 10);
		expect((await run(['show', start])).stdout).to.include('Read it.');
		expect((await run(['log', '--session', start])).stdout).to.include(site.host);
	});

	it('usage prints a row for each group and a total, with names inert', async () => {
		const { run, host, client } = await boot(() => true);
		for (const each of [client, client, host.clientOf(HOSTILE)]) await each.converse('Hello');
		const { stdout } = await run(['usage']);
		expect(stdout).to.match(/^USER .*\nadmin +2 +36 +22 +0 +14 +0 +-\n.*FORGED.* 18 .*\ntotal +3 +54 .*\n$/);
		expect(controlsIn(stdout)).to.eql([]);
		const report = JSON.parse((await run(['usage', '--by', 'model', '--since', '2020-01-01', '--json'])).stdout);
		expect([report.since, report.groups[0].key]).to.eql(['2020-01-01', 'default']);
	});

	it('sessions finds what waits, and show prints it whole and inert', async () => {
		const { run, client, session, id } = await waiting();
		await client.converse(HOSTILE);
		const listed = await run(['sessions', '--status', 'awaiting_approval']);
		expect(listed.stdout).to.match(
			new RegExp(`^UPDATED.*\\n\\S+  ${session}  admin  awaiting_approval  2 +.*POST.*\\n$`)
		);
		const { sessions } = JSON.parse((await run(['sessions', '--json'])).stdout);
		expect(sessions.map((row) => 'messages' in row)).to.eql([false, false]);

		const [shown, other] = [await run(['show', session]), await run(['show', sessions[0].session_id])];
		expect(shown.stdout)
			.to.include(`(approval ${id})`)
			.and.include(`${'x'.repeat(20_000)}\\u{200B}`);
		expect(other.stdout).to.match(/\nprompt\n\| a.*\n\| FORGED line\nanswer\n\| Done\.\n$/);
		expect(controlsIn(shown.stdout + other.stdout)).to.eql([]);
	});

	it('approve shows the whole request, and sends it without a terminal when the approval is named', async () => {
		const { run, client, site, session, id } = await waiting();
		const { code, stdout } = await run(['approve', session, id]);
		const [, shown] = / bytes:\n((?:\| .*\n)*\| .*)/.exec(stdout);
		const unspell = (_, code) => String.fromCodePoint(parseInt(code, 16));
		expect(shown.replace(/^\| /gm, '').replace(/\\u\{(\w+)\}/g, unspell)).to.equal(BODY);
		expect([code, controlsIn(stdout)]).to.eql([0, []]);
		await client.settled(session);
		expect(site.requests.map(({ body }) => body)).to.eql([BODY]);
		expect((await run(['show', session])).stdout).to.match(/^approved by admin at /m);
		expect((await run(['approve', session, '-y'])).code).to.equal(1);
	});

	it('approve leaves a request waiting without a yes, under another id, or with no host to trust', async () => {
		const { run, sent, session, id } = await waiting();
		const attempts = [
			await run(['approve', session]),
			await run(['approve', session], { input: 'n\n' }),
			await run(['approve', session, id], { terminal: true }),
			await run(['approve', session, 'another']),
			await run(['approve', session, id, '--trust-host']),
		];
		expect([attempts.map(({ code }) => code), sent('approve_agent_action')]).to.eql([[1, 1, 1, 1, 2], []]);
		expect((await run(['approve', session], { input: 'y\n' })).stdout).to.equal('approved\n');
	});

	it('deny sends nothing, and the run goes on', async () => {
		const { run, client, site, session } = await waiting();
		expect(await run(['deny', session])).to.include({ code: 0, stdout: 'denied\n' });
		expect([(await client.settled(session)).status, site.connections]).to.eql(['completed', 0]);
	});

	it('stop and resume --all name each node, and fail when one did not obey', async () => {
		const answers = [{ node: 'b' }];
		const host = memoryHost({ otherNodes: () => answers.map(({ node }) => node) });
		host.beforeWrite = async (table, { id }) => {
			if (table !== 'hdb_agent_stop' || !id) return;
			for (const answer of answers) await host.tables.get(table).put({ id: `reply/${answer.node}/${id}`, ...answer });
		};
		const { run, client } = await boot(() => true, host);
		expect(await run(['stop'])).to.include({ code: 0, stdout: 'stopped: this node\nstopped: b\n' });
		expect((await client.call('get_agent_config')).enabled).to.equal(false);
		expect(await run(['resume', '--all'])).to.include({ code: 0, stdout: 'resumed: this node\nresumed: b\n' });
		answers.push({ node: 'c', error: 'did not answer' });
		const { code, stdout } = await run(['stop']);
		expect(stdout).to.include('may still run: c (did not answer)');
		expect([code, (await run(['resume', '--all'])).code, (await run(['resume'])).code]).to.eql([1, 1, 0]);
	});

	it('ask reads standard input, names the call of each result, and polls only for what is new', async () => {
		const { run, site, sent } = await boot(({ host }) => ({ allow: [host] }));
		const input = `${script([fetchOf(`${site.url}/é`), call('nothing')])}\n`;
		const { stdout, stderr } = await run(['ask', '-', '--json'], { input });
		expect(stderr).to.include(`result of http_fetch {"url":"${site.url}/é"}\n  ok 200`);
		expect(stderr).to.include('result of nothing {}\n  failed unknown_tool');
		const { session_id, messages } = JSON.parse(stdout);
		expect(messages.map(({ role }) => role)).to.eql(['user', 'assistant', 'tool', 'tool', 'assistant']);

		const earlier = sent('get_agent_session').length;
		expect((await run(['ask', '-s', session_id, 'Again'])).stdout).to.equal('| Done.\n');
		for (const { after } of sent('get_agent_session').slice(earlier)) expect(after).to.be.at.least(5);
		expect((await run(['ask', '-'], { input: 'x'.repeat(2_000_001) })).stderr).to.include('too long');
	});

	it('ask --confidential holds back a request, and one answer can trust its host', async () => {
		const { run, client, site } = await boot(({ host }) => ({ allow: [host], dataGuard: {} }));
		// Escaped, so that no URL counts as typed in the prompt.
		const prompt = script([fetchOf(`${site.url}/1`)], [fetchOf(`${site.url}/2`)]).replaceAll('/', '\\u002f');
		const { stderr } = await run(['ask', '--confidential', prompt], { input: 't\n' });
		expect(stderr.match(/\[y\/N.*/g).map((choices) => choices.includes(site.host))).to.eql([true]);
		expect(site.requests).to.have.length(2);

		const { session_id } = await client.call('agent_prompt', { message: prompt, confidential: true });
		await client.settled(session_id);
		const { stdout } = await run(['approve', session_id, '--yes', '--trust-host']);
		expect(stdout).to.include(`approved, and ${site.host} is trusted`);
		expect([(await client.settled(session_id)).status, site.requests.length]).to.eql(['completed', 4]);
	});

	it('log counts what reportOnly waived, and suggests the list that admits it', async () => {
		const { run, client, site } = await boot(() => ({
			publicOnly: false,
			allow: ['listed.test'],
			deny: ['127.0.0.9'],
			reportOnly: true,
		}));
		await client.converse(script([fetchOf('http://127.0.0.9/'), fetchOf(site.url), fetchOf(site.url)]));
		const { stdout } = await run(['log', '--summary']);
		expect(
			stdout
				.trimEnd()
				.split('\n')
				.map((line) => line.split(/ +/))
		).to.eql([
			['HOST', 'ALLOWED', 'REFUSED', 'WAIVED'],
			[site.host, '2', '0', '2'],
			['127.0.0.9:80', '0', '1', '0'],
		]);
		expect(parse((await run(['log', '--suggest'])).stdout)).to.eql({ allow: [site.host] });
	});
});
