import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { serveOnLoopback } from '../examples/loopback.ts';
import { waitFor } from '../examples/scratchHarper.ts';
import { agentClient, openApproval, resultsOf } from '../unitTests/agent/support/agentClient.js';
import { call, completion, fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { describeWithHarper } from './support/harper.js';

const DEFAULTS = { enabled: true, maxTurns: 50, maxToolResultBytes: 65536, allowDestructive: true, autoApprove: false };

describeWithHarper('conversations', (world) => {
	const { client } = world;
	const seen = [];
	let site, marks;
	const mark = (line) => call('mark', { file: marks, line });
	const marked = () => fs.readFileSync(marks, 'utf8').split('\n').filter(Boolean);
	const statusOf = async (operation, fields) => (await client.attempt(operation, fields)).status;
	const useTool = async (name, args) => resultsOf(await client.converse(script([call(name, args)])))[0].result;

	before(async () => {
		site = await serveOnLoopback(
			({ url }, response) =>
				(seen.push(url) && url.startsWith('/hang')) || response.setHeader('content-location', url).end('Fine')
		);
		marks = join(world.harper.home, 'marks');
		const toolModules = ['extraTools', 'tableTools', 'historyTools'].map((name) =>
			fileURLToPath(new URL(`support/${name}.js`, import.meta.url))
		);
		await world.boot(
			{ toolModules, httpFetch: { allow: [site.host], approve: ['POST'] } },
			{ blocks: { 'threads.count': 2 } }
		);
	});
	beforeEach(async () => {
		fs.writeFileSync(marks, '');
		await client.call('set_agent_config', DEFAULTS);
	});
	after(() => site.close());

	it('stores each message in the shape that clients know, and sends the model all of them', async () => {
		await client.call('set_agent_config', { systemPromptAppend: 'Be brief.', maxTokens: 123 });
		const message = script([call('echo', { word: 'größe' })], 'It echoed.');
		const { messages, ...row } = await client.converse(message);
		expect(row).to.include({ user: 'admin', status: 'completed', model: 'default' });
		const totals = { messageCount: 4, usage: { promptTokens: 22, completionTokens: 14 }, runInFlight: false };
		const keys = ['session_id', 'user', 'status', 'model', 'pendingApprovals', 'createdAt', 'updatedAt'];
		expect(row)
			.to.deep.include(totals)
			.and.have.keys(...keys, ...Object.keys(totals));
		const usage = { promptTokens: 11, completionTokens: 7 };
		expect(messages.map(({ createdAt, ...rest }) => createdAt >= row.createdAt && rest)).to.deep.equal([
			{ role: 'user', content: message },
			{
				role: 'assistant',
				content: '',
				usage,
				toolCalls: [{ id: 'call_2_0', name: 'echo', arguments: { word: 'größe' } }],
			},
			{ role: 'tool', toolCallId: 'call_2_0', content: '{"ok":true,"result":{"word":"größe"}}', confidential: true },
			{ role: 'assistant', content: 'It echoed.', usage },
		]);
		const sent = world.model.received.at(-1);
		expect(sent.messages.map(({ role }) => role)).to.deep.equal(['system', 'user', 'assistant', 'tool']);
		expect(sent.messages[0].content).to.match(/Be brief\.$/);
		expect(sent.messages[2].tool_calls[0].function.arguments).to.equal('{"word":"größe"}');
		expect(sent.max_tokens).to.equal(123);
	});

	it('answers 400 to a bad field and 404 to what does not exist', async () => {
		const { session_id } = await client.converse('Hello');
		for (const [status, operation, fields] of [
			[400, 'agent_prompt', {}],
			[400, 'agent_prompt', { message: ' ' }],
			[400, 'agent_prompt', { message: 'x'.repeat(1_000_001) }],
			[400, 'agent_prompt', { message: 'Hello', sessionId: session_id }],
			[400, 'get_agent_session', { session_id: 7 }],
			[400, 'list_agent_sessions', { limit: 0 }],
			[400, 'list_agent_sessions', { limit: 1001 }],
			[400, 'cancel_agent_run', {}],
			[400, 'approve_agent_action', { session_id }],
			[400, 'explain_agent_fetch', {}],
			[400, 'agent_http_fetch', { url: site.url, approved: true }],
			[404, 'agent_prompt', { message: 'Hello', session_id: 'none' }],
			[404, 'get_agent_session', { session_id: 'x'.repeat(5000) }],
			[404, 'cancel_agent_run', { session_id: 'none' }],
			[404, 'approve_agent_action', { session_id, approval_id: 'none' }],
		]) {
			expect(await statusOf(operation, fields), `${operation} ${Object.keys(fields).join()}`).to.equal(status);
		}
	});

	it('takes one of many prompts at once to a conversation, and answers 409 to the rest', async () => {
		const { session_id } = await client.converse('Hello');
		const prompt = () => statusOf('agent_prompt', { session_id, message: script({ hang: true }) });
		expect((await Promise.all(Array.from({ length: 8 }, prompt))).toSorted((a, b) => a - b)).to.deep.equal([
			200,
			...Array(7).fill(409),
		]);
		expect(await client.call('cancel_agent_run', { session_id })).to.deep.equal({
			cancelled: true,
			signalledLiveRun: true,
		});
		expect(await client.call('cancel_agent_run', { session_id })).to.deep.equal({
			cancelled: false,
			signalledLiveRun: false,
		});
		expect((await client.session(session_id)).messages).to.have.length(3);
	});

	it('cancels a call under way, runs none after it, and can go on', async () => {
		await client.call('set_agent_config', { autoApprove: true });
		const session_id = await client.prompt(script([fetchOf(`${site.url}/hang-cancel`), mark('late')]));
		await waitFor('the request', () => seen.includes('/hang-cancel'));
		await client.call('cancel_agent_run', { session_id });
		const row = await client.session(session_id);
		expect(row.status).to.equal('aborted');
		expect(resultsOf(row)).to.deep.equal(Array(2).fill({ ok: false, error: 'cancelled_by_operator' }));
		expect(await client.converse('Go on', session_id)).to.include({ status: 'completed' });
		expect(marked()).to.deep.equal([]);
	});

	it('runs an approved call once, however many approve it at once, and takes only a boolean as an answer', async () => {
		const row = await client.converse(script([mark('once'), mark('second')]));
		const ids = { session_id: row.session_id, approval_id: openApproval(row).id };
		expect(await statusOf('agent_prompt', { session_id: row.session_id, message: 'Hurry' })).to.equal(409);
		for (const fields of [{ approved: 'false' }, { approved: null }, { approve: false }]) {
			expect(await statusOf('approve_agent_action', { ...ids, ...fields })).to.equal(400);
		}
		const statuses = await Promise.all(Array.from({ length: 8 }, () => statusOf('approve_agent_action', ids)));
		expect(statuses.sort((one, other) => one - other)).to.deep.equal([200, ...Array(7).fill(409)]);
		const second = openApproval(await client.settled(row.session_id));
		expect(second.arguments.line).to.equal('second');
		const { status, body } = await client.attempt('approve_agent_action', { ...ids, approved: false });
		expect([status, body.code]).to.deep.equal([409, 'already_resolved']);
		expect(body.outcome).to.deep.include({ ending: 'approved', deliveries: ['done'], next: second.id });
		expect(marked()).to.deep.equal(['once']);
	});

	it('asks again in a later turn, even for a call with the same id', async () => {
		const sameId = (line) => ({
			raw: completion({ tool_calls: [{ id: 'same', function: { name: 'mark', arguments: { file: marks, line } } }] }),
		});
		const row = await client.decide(await client.converse(script(sameId('first'), sameId('second'))), true);
		expect(row.status).to.equal('awaiting_approval');
		const spent = { session_id: row.session_id, approval_id: row.pendingApprovals[0].id };
		expect(await statusOf('approve_agent_action', spent)).to.equal(409);
		expect((await client.settled(row.session_id)).status).to.equal('awaiting_approval');
		expect(marked()).to.deep.equal(['first']);
	});

	it('closes the approval of a conversation that is cancelled while it waits', async () => {
		const row = await client.converse(script([mark('never')]));
		const { session_id } = row;
		expect(await client.call('cancel_agent_run', { session_id })).to.deep.equal({
			cancelled: true,
			signalledLiveRun: false,
		});
		expect(await statusOf('approve_agent_action', { session_id, approval_id: openApproval(row).id })).to.equal(409);
		expect((await client.session(session_id)).pendingApprovals[0]).to.include({ resolved: true, approved: false });
		expect(marked()).to.deep.equal([]);
	});

	it('ends a waiting conversation at a stop, and runs no approved tool that is no longer offered', async () => {
		const row = await client.converse(script([mark('never')]));
		await client.call('set_agent_config', { enabled: false, allowDestructive: false });
		expect(
			await statusOf('approve_agent_action', { session_id: row.session_id, approval_id: openApproval(row).id })
		).to.equal(409);
		expect(await statusOf('agent_http_fetch', { url: site.url })).to.equal(409);
		expect(await client.session(row.session_id)).to.include({ status: 'aborted' });
		await client.call('set_agent_config', { enabled: true, allowDestructive: true });
		const next = await client.converse(script([mark('never')]));
		await client.call('set_agent_config', { allowDestructive: false });
		expect(resultsOf(await client.decide(next, true))).to.deep.equal([{ error: 'unknown_tool', name: 'mark' }]);
	});

	it('leaves no run going when prompts race the stop', async () => {
		const prompts = Array.from({ length: 40 }, () =>
			client.attempt('agent_prompt', { message: script({ hang: true }) })
		);
		await prompts[0];
		await client.call('set_agent_config', { enabled: false });
		const taken = (await Promise.all(prompts)).filter(({ status }) => status === 200);
		const rows = await Promise.all(taken.map(({ body }) => client.settled(body.session_id)));
		expect(new Set(rows.map(({ status }) => status))).to.deep.equal(new Set(['aborted']));
	});

	it('gives what is new in a conversation, and lists those that wait without their messages', async () => {
		const row = await client.decide(await client.converse(script([mark('one')], [call('echo')], [mark('two')])), true);
		const { messages, ...summary } = { ...row, pendingApprovals: [openApproval(row)] };
		const part = await client.call('get_agent_session', { session_id: row.session_id, after: 5 });
		expect(part).to.deep.equal({ ...summary, messages: messages.slice(5) });
		const waiting = await client.call('list_agent_sessions', { status: 'awaiting_approval', summary: true, limit: 1 });
		expect(waiting).to.deep.equal({ sessions: [summary] });
		expect(row.pendingApprovals[0].resolvedBy).to.equal('admin');
		await world.logWith(`waits for approval ${openApproval(row).id}`);
	});

	it('waits for a method under approve even with autoApprove, and refuses a refused host without asking', async () => {
		await client.call('set_agent_config', { autoApprove: true });
		const post = (url) => fetchOf(url, { method: 'post', json: { a: 1 } });
		const row = await client.converse(script([post(world.model.url), post(`${site.url}/denied`)]));
		expect(row.pendingApprovals.map((approval) => approval.arguments)).to.deep.equal([post(`${site.url}/denied`).args]);
		const results = resultsOf(await client.decide(row, false));
		expect(results.map(({ code, error }) => code ?? error)).to.deep.equal(['url_forbidden', 'denied_by_operator']);
		expect(await statusOf('agent_http_fetch', post(`${site.url}/denied`).args)).to.equal(403);
		expect(seen).not.to.include('/denied');
		const { fetches } = await client.call('list_agent_fetches', { session_id: row.session_id });
		expect(fetches.map(({ reason }) => reason)).to.deep.equal(['denied_by_operator', 'not_allowed']);
	});

	it('refuses httpFetch in any spelling before any other key applies', async () => {
		const before = await client.call('get_agent_config');
		for (const key of ['httpFetch', 'http_fetch', 'HTTPFETCH', 'agent_httpFetch_allow', 'agent.httpFetch']) {
			const { status, body } = await client.attempt('set_agent_config', { maxTurns: 1, nonsense: 1, [key]: true });
			expect([status, body.error.split(';')[0]]).to.deep.equal([400, 'agent.httpFetch is fixed at startup']);
		}
		for (const fields of [
			{ user: 'admin' },
			{ toolModules: [] },
			{ fetchLogDays: 1 },
			{ enabled: 'false' },
			{ maxturns: 2 },
		]) {
			expect(await statusOf('set_agent_config', { maxTokens: 1, ...fields })).to.equal(400);
		}
		expect(await client.call('get_agent_config')).to.deep.equal(before);
	});

	it('ends at maxTurns, which counts across approvals, as completed with a lastError', async () => {
		await client.call('set_agent_config', { maxTurns: 2 });
		const row = await client.decide(await client.converse(script([mark('one')], [call('echo')], [call('echo')])), true);
		expect(row.status).to.equal('completed');
		expect(row.lastError).to.include('maxTurns (2)');
		expect(resultsOf(row)).to.have.length(2);
	});

	it('keeps a cut-off reply, ends with an error, and runs none of its calls', async () => {
		const tool_calls = [{ id: 'a', function: { name: 'echo', arguments: '{}' } }];
		const row = await client.converse(script({ raw: completion({ content: 'Half a', tool_calls }, 'length') }));
		expect(row.status).to.equal('error');
		expect(row.messages.slice(1).map(({ content }) => content)).to.deep.equal(['Half a']);
	});

	it('tells the model of arguments that are not JSON, and marks a result that was cut', async () => {
		await client.call('set_agent_config', { maxToolResultBytes: 1024 });
		const row = await client.converse(script([call('mark', '{"file":'), call('echo', { text: 'x'.repeat(5000) })]));
		const [broken, long] = resultsOf(row);
		expect(broken.error).to.equal('the arguments must be a JSON object');
		expect(long).to.include({ ok: true, truncated: true });
		expect(row.messages[3].content).to.have.length(1024);
	});

	it('loses no message and leaves none stuck among 50 at once, with cancels, approvals and a worker restart', async () => {
		// A worker that is being replaced may drop a connection, and only what changes nothing can be sent again.
		const reader = agentClient((request) => waitFor('an answer', () => world.harper.operate(request).catch(() => {})));
		const steps = (index) => Array.from({ length: 5 }, (_, step) => [fetchOf(`${site.url}/${index}/${step}`)]);
		const kinds = ['plain', 'cancelled', 'approved', 'denied', 'cancelled while waiting'];
		const ids = await Promise.all(
			Array.from({ length: 50 }, (_, index) => {
				const last = [[call('echo')], [fetchOf(`${site.url}/hang-${index}`)]][index % 5] ?? [mark(String(index))];
				return client.prompt(script(...steps(index), last, `End of ${index}`));
			})
		);
		await world.restartWorkers();
		const rows = await Promise.all(
			ids.map(async (session_id, index) => {
				const kind = kinds[index % 5];
				if (kind === 'cancelled') await waitFor('the request', () => seen.includes(`/hang-${index}`));
				const row = kind === 'cancelled' ? undefined : await reader.settled(session_id);
				if (kind.startsWith('cancelled')) await client.call('cancel_agent_run', { session_id });
				else if (kind !== 'plain') await client.decide(row, kind === 'approved');
				return reader.settled(session_id);
			})
		);
		for (const [index, row] of rows.entries()) {
			const last = [true, 'cancelled_by_operator', true, 'denied_by_operator', 'cancelled_by_operator'][index % 5];
			const cancelled = last === 'cancelled_by_operator';
			const fetched = steps(index).map(([{ args }]) => new URL(args.url).pathname);
			expect(
				resultsOf(row).map(({ ok, result, error }) => result?.headers?.['content-location'] ?? error ?? ok)
			).to.deep.equal([...fetched, last]);
			expect([row.status, row.messages.length]).to.deep.equal(cancelled ? ['aborted', 13] : ['completed', 14]);
		}
		expect(marked()).to.have.members(Array.from({ length: 10 }, (_, index) => String(index * 5 + 2)));
	});

	describe('as stored', () => {
		const header = { user: 'admin', status: 'completed', model: 'default', createdAt: 1, updatedAt: 2 };
		const said = (role, content) => ({ role, content, createdAt: 1 });

		it('writes rows of the same size for a turn, however long the conversation is, on this node only', async () => {
			const { session_id } = await client.converse(script(...Array(30).fill([call('echo')])));
			const stored = await useTool('get_row', { table: 'hdb_agent_session', key: session_id });
			expect(JSON.stringify(stored)).to.have.length.below(300);
			const entry = (position) =>
				useTool('get_row', { table: 'hdb_agent_session_entry', key: `${session_id}/messages/0000000${position}` });
			expect((await entry(60)).json).to.have.length((await entry(10)).json.length);
			for (const table of ['hdb_agent_session', 'hdb_agent_session_entry']) {
				expect(await useTool('describe', { table })).to.include({ replicate: false });
			}
		});

		it('has no row of a deleted conversation', async () => {
			const { session_id } = await client.decide(await client.converse(script([mark('one')])), true);
			const keys = [session_id, `${session_id}/messages/000000003`, `${session_id}/pendingApprovals/000000000`];
			const found = async () => {
				const reads = keys.map((key, index) =>
					call('get_row', { table: `hdb_agent_session${index ? '_entry' : ''}`, key })
				);
				return resultsOf(await client.converse(script(reads))).map(({ result }) => result !== null);
			};
			expect(await found()).to.deep.equal([true, true, true]);
			await client.call('delete_agent_session', { session_id });
			expect(await found()).to.deep.equal([false, false, false]);
			expect(await useTool('history_keys', { table: 'hdb_agent_session_entry', prefix: session_id })).to.deep.equal([]);
			expect(await statusOf('get_agent_session', { session_id })).to.equal(404);
			const { sessions } = await client.call('list_agent_sessions', { summary: true });
			expect(sessions.map((row) => row.session_id)).not.to.include(session_id);
			await world.logWith(`admin deleted conversation ${session_id}`);
		});

		it('opens format 1', async () => {
			const approval = {
				id: 'a',
				toolName: 'mark',
				arguments: {},
				toolCallId: 'c',
				reason: 'r',
				createdAt: 1,
				resolved: true,
			};
			await useTool('put_row', {
				table: 'hdb_agent_session',
				row: { ...header, session_id: 'one', version: 1, promptedBy: 'admin' },
			});
			for (const [list, item] of [
				['messages', said('user', 'Hello')],
				['pendingApprovals', approval],
			]) {
				const row = { id: `one/${list}/000000000`, list, position: 0, json: JSON.stringify(item) };
				await useTool('put_row', { table: 'hdb_agent_session_entry', row });
			}
			const lists = { messages: [said('user', 'Hello')], pendingApprovals: [approval] };
			const totals = { messageCount: 1, usage: { promptTokens: 0, completionTokens: 0 }, runInFlight: false };
			expect(await client.session('one')).to.deep.equal({ ...header, session_id: 'one', ...lists, ...totals });
		});

		it("opens and continues a row in the shape of Harper's built-in agent", async () => {
			const messages = [said('user', 'Hello'), said('assistant', 'Hi')];
			await useTool('put_row', {
				table: 'hdb_agent_session',
				row: { ...header, session_id: 'inline', messages, pendingApprovals: [] },
			});
			const row = await client.converse('Again', 'inline');
			expect(row.messages.map(({ content }) => content)).to.deep.equal(['Hello', 'Hi', 'Again', 'Done.']);
		});
	});
});
