import { expect } from 'chai';
import { waitFor } from '../examples/scratchHarper.ts';
import { controlsIn, HOSTILE, sandbox } from '../unitTests/agent/cli/helpers.js';
import { resultsOf } from '../unitTests/agent/support/agentClient.js';
import { call, fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { describeWithHarper } from './support/harper.js';

describeWithHarper('the command line with a real Harper', (world) => {
	const box = sandbox();
	const { client } = world;
	let site, other, first;
	// The installer's HOME, from which the command finds the config and so the socket.
	const installed = () => ({ HOME: world.harper.home });
	const run = (args, input) => box.run(args, { env: installed(), input });
	const sessionOf = (stderr) => /^session (\S+)/.exec(stderr)?.[1] ?? expect.fail(`no run started: ${stderr}`);

	before(async () => {
		site = await box.server(({ url }, response) => {
			if (url === '/long') response.end('word '.repeat(1000));
			else if (url !== '/hang') response.writeHead(200, { 'content-type': 'text/plain' }).end('Fine');
		});
		other = await box.server();
		const httpFetch = { allow: [site.host], approve: ['POST'], dataGuard: { public: [site.host] } };
		await world.boot({ maxToolResultBytes: 2048, prompters: ['staff'], approvers: ['lead'], httpFetch });
	});

	it('ask shows each call and its outcome, and then the answer, over the socket', async () => {
		const calls = [fetchOf(`${site.url}/page?key=hunter2`), fetchOf(other.url), call('describe_all')];
		const { code, stdout, stderr } = await run(['ask', script(calls, HOSTILE)]);
		first = sessionOf(stderr);
		expect(stderr).to.include(`\ncall http_fetch {"url":"${other.url}"}\n`);
		expect(stderr).to.include('\n  ok 200, text/plain, 4 characters\n');
		expect(stderr).to.include(`\n  failed http_fetch refused by policy: ${other.host} is not in`);
		expect(stderr).to.include('\n  ok {}\n');
		expect(stdout).to.match(/^\| a.*\n\| FORGED line\n$/);
		expect([code, controlsIn(stdout), other.connections]).to.eql([0, [], 0]);
	});

	it('ask --session goes on with a conversation, and reports only the new run', async () => {
		const { stdout, stderr } = await run(['ask', '--json', '--session', first, script('Again.')]);
		const { messages, ...rest } = JSON.parse(stdout);
		expect(rest).to.eql({ session_id: first, status: 'completed', answer: 'Again.' });
		expect(messages.map(({ role }) => role)).to.eql(['user', 'assistant']);
		expect(stderr).not.to.include('http_fetch');
	});

	it('ask sends what is approved, and nothing on a no or at the end of input', async () => {
		const posts = ['one', 'two', 'three'].map((body) => fetchOf(site.url, { method: 'POST', body }));
		const { code, stderr } = await run(['ask', script(posts)], 'n\ny\n');
		expect(site.requests.filter(({ method }) => method === 'POST').map(({ body }) => body)).to.eql(['two']);
		expect(stderr).to.include(' 5 bytes:\n| three\n');
		expect([code, stderr.match(/^(?:approved|denied)$/gm)]).to.eql([0, ['denied', 'approved', 'denied']]);
	});

	it('ask shows a call while it runs, and cancels it on Ctrl-C', async () => {
		const asking = box.start(['ask', script([fetchOf(`${site.url}/hang`)])], { env: installed(), spawned: true });
		await asking.waitFor('stderr', /call http_fetch/);
		await waitFor('the request', () => site.requests.at(-1).url === '/hang');
		asking.child.kill('SIGINT');
		const { code, stderr } = await asking.done;
		expect(stderr).to.match(/failed cancelled_by_operator\ncancelled\n$/);
		expect([code, (await client.session(sessionOf(stderr))).status]).to.eql([1, 'aborted']);
	});

	it('log prints the calls of a conversation, latest first, with query values masked', async () => {
		const { stdout } = await run(['log', '--session', first, '--since', '1h']);
		const rows = stdout
			.trimEnd()
			.split('\n')
			.slice(1)
			.map((line) => line.split(/ {2,}/));
		expect(rows.map((row) => [...row.slice(3, 6), row.at(-1)])).to.eql([
			['refused', 'not_allowed', 'allow', `GET ${other.url}/`],
			['allowed', '200, basis clean', site.host, `GET ${site.url}/page?key=***`],
		]);
	});

	it('log --url signs in with the variables, and says what is wrong without them', async () => {
		const { url, username, password } = world.harper;
		const args = ['log', '--url', url, '--json', '--decision', 'refused', '--host', other.host];
		const env = { CLI_TARGET_USERNAME: username, CLI_TARGET_PASSWORD: password };
		const [signedIn, anonymous] = await Promise.all([box.run(args, { env }), box.run(args)]);
		expect(JSON.parse(signedIn.stdout).fetches.map(({ session_id }) => session_id)).to.eql([first]);
		expect(JSON.parse(anonymous.stdout).message).to.include('401').and.include('CLI_TARGET_USERNAME');
		expect([signedIn.code, anonymous.code]).to.eql([0, 1]);
	});

	it('check gives the verdicts that the running Harper gives', async () => {
		const urls = [site.url, other.url, world.harper.url];
		const report = JSON.parse((await run(['check', '--json', ...urls])).stdout);
		expect(report.urls.map(({ reason }) => reason)).to.eql([undefined, 'not_allowed', 'operations_port']);
		for (const [index, url] of urls.entries()) {
			expect(report.urls[index]).to.deep.include(await client.call('explain_agent_fetch', { url }));
		}
	});

	it('get prints the very page that the model gets', async () => {
		const url = `${site.url}/long`;
		const [{ result }] = resultsOf(await client.converse(script([fetchOf(url)])));
		const printed = JSON.parse((await run(['get', '--json', url])).stdout);
		expect(result.nextOffset).to.be.below(result.totalChars);
		expect(printed).to.include({ body: result.body, nextOffset: result.nextOffset });
	});

	it('sessions, approve and log --follow carry a request from its wait to its record', async () => {
		const following = box.start(['log', '--follow', '--jsonl', '-n', '1'], { env: installed() });
		const { session_id } = await client.converse(script([fetchOf(`${site.url}/on-call`, { method: 'POST' })]));
		expect((await run(['sessions', '--status', 'awaiting_approval'])).stdout).to.include(session_id);
		expect((await run(['approve', session_id], 'y\n')).code).to.equal(0);
		const [line] = await following.waitFor('stdout', /^.*on-call.*\n/m);
		following.child.kill('SIGINT');
		expect(JSON.parse(line)).to.include({ session_id, decision: 'allowed' }).and.have.property('approvedBy');
		expect((await run(['log', '--suggest'])).stdout).to.equal(`allow:\n  - '${other.host}' # 1\n`);
	});

	it('a prompter leaves requests waiting, an approver answers them, and the prompter cancels another', async () => {
		const [ann, lee] = await Promise.all(
			Object.entries({ ann: 'staff', lee: 'lead' }).map(async ([username, role]) => {
				await client.call('add_role', { role, permission: { super_user: false } });
				await client.call('add_user', { username, password: 'secret', role, active: true });
				const env = { CLI_TARGET_USERNAME: username, CLI_TARGET_PASSWORD: 'secret' };
				return (...args) => box.run([...args, '--url', world.harper.url], { env });
			})
		);
		const prompt = script(['/first', '/second'].map((path) => fetchOf(site.url + path, { method: 'POST' })));
		const left = await ann('ask', '--no-input', prompt);
		const id = sessionOf(left.stderr).slice(0, 8);
		expect([left.code, (await ann('approvals')).code, (await lee('show', id)).code]).to.eql([3, 1, 1]);
		expect((await lee('approvals')).stdout).to.include(`| POST ${site.url}/second\n`);
		expect((await lee('approve', id, '--all', '--yes')).code).to.equal(0);
		await client.settled(sessionOf(left.stderr));
		expect((await ann('show', id)).stdout).to.match(/^approved by lee .*with the 1 queued$/m);
		expect((await run(['log', '--user', 'ann'])).stdout.match(/200, .*approved by lee/g)).to.have.length(2);

		await ann('ask', '--no-input', '--session', id, prompt);
		expect((await ann('cancel', id)).stdout).to.match(/^cancelled: /);
		expect((await lee('approvals')).stderr).to.equal('no approval waits\n');
	});

	it('stop disables the agent until resume, and ask passes on why Harper refuses a prompt', async () => {
		expect(await run(['stop'])).to.include({ code: 0, stdout: 'stopped: this node\n' });
		const { code, stderr } = await run(['ask', 'Hello']);
		expect(stderr).to.match(/^error: agent_prompt answered 409: .*(?:disabled|enabled)/);
		expect([code, (await run(['resume'])).code, (await run(['ask', 'Hello'])).code]).to.eql([1, 0, 0]);
	});
});
