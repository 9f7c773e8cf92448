import { expect } from 'chai';
import { describeDelivery } from '../../../agent/tools/describeOutcome.ts';
import { reply, serve, stopServers } from '../../support/servers.js';
import { openApproval, resultsOf } from '../support/agentClient.js';
import { soon } from '../support/agentWorld.js';
import { asking, browse, guardedAgent, READ } from '../support/guardedAgent.js';
import { startInMemory } from '../support/memoryHost.js';
import { call, fetchOf, script } from '../support/scriptedModel.js';
import { teamWorld } from '../support/teamWorld.js';
import { controlsIn, HOSTILE, sandbox } from './helpers.js';

const HIDDEN = '\ufff9\u{13430}\u2800\u2003';
const SPELLED = '\\u{FFF9}\\u{13430}\\u{2800}\\u{2003}';
const QUESTION = /Approve.*\?/;

describe('command line: a team', () => {
	const box = sandbox();
	const world = teamWorld();

	/** The command, signed in as that user. */
	async function as(user) {
		const { at, sent } = await box.front(({ operation, ...fields }) =>
			world.host.clientOf(user).attempt(operation, fields)
		);
		const run = (args, options) => box.run([...args, ...at], options);
		return Object.assign(run, { sent, start: (args, options) => box.start([...args, ...at], options) });
	}
	const posts = (...paths) => script(paths.map((path) => world.post(path)));

	it('shows an approver the request as it will be sent, the prompt, the queue and the expiry', async () => {
		await world.team({ approvalHours: 2 });
		const url = `${world.site.url.toUpperCase()}/a/../b c#gone`;
		const body = `${HIDDEN}\\u{41} \nqueued 9 of 9: GET\n`;
		const first = fetchOf(url, { method: 'post', headers: { 'X-Note': 'a\u00adb' }, body });
		const row = await world.ann.converse(script([first, world.post('/second')]));
		const { id, createdAt } = openApproval(row);
		const lee = await as('lee');
		const { stdout, code } = await lee(['approvals']);

		const [head, request] = stdout.split(/^Request:\n/m);
		expect(head).to.include(`${world.site.host} (approval ${id})\n`);
		expect(head).to.include(`session: ${row.session_id} of ann\n`);
		expect(head).to.include(`expires: ${new Date(createdAt + 7_200_000).toISOString().slice(0, 19)}Z\n`);
		expect(head).to.match(/^Prompt:\n\| \[\[.*\\u\{FFF9\}/m);
		expect(request).to.include(`| POST ${world.site.url}/b%20c\n`).and.include('| x-note: a\\u{AD}b\n');
		expect(request).to.include(`bytes:\n| ${SPELLED}\\u{5C}u{41}\\u{20}\n| queued 9 of 9: GET\n| \n`);
		expect(stdout.match(/^queued \d/gm)).to.eql(['queued 1']);
		expect(stdout)
			.to.include(`| POST ${world.site.url}/second\n`)
			.and.not.match(/[^\n -~]/);
		expect([code, (await lee(['show', row.session_id])).code]).to.eql([0, 1]);

		expect((await lee(['approvals', '--brief'])).stdout).to.match(
			new RegExp(`${id}  ann +1 .*POST.*${world.site.host}`)
		);
		expect(JSON.parse((await lee(['approvals', '--json'])).stdout).approvals[0].request.body).to.equal(body);
	});

	it('says when a listing leaves something out, and shows one approval whole', async () => {
		const prompt = script([world.post()], `${'x'.repeat(30_000)}END`);
		const [row] = [await world.ann.converse(prompt), await world.waiting()];
		const lee = await as('lee');
		const listed = await lee(['approvals', '-n', '1']);
		expect(listed.stdout).to.include('perhaps shortened').and.not.include('xEND');
		expect(listed.stderr).to.include('--limit');
		expect((await lee(['approvals', openApproval(row).id.slice(0, 8)])).stdout).to.include('xEND');
		expect((await lee(['approve', row.session_id])).stderr).to.include('xEND');
	});

	it("shows another tool's arguments", async () => {
		const root = { mcp: { operations: { allow: ['insert'] } } };
		Object.assign(world, await startInMemory({ allowDestructive: true }, { model: world.model, root }));
		const records = [{ id: HIDDEN, [HOSTILE]: 1 }];
		await world.client.converse(script([call('insert', { database: 'd', table: 't', records })]));
		const { stdout } = await (await as('lee'))(['approvals']);
		expect(stdout)
			.to.match(/^approval needed: .* d\.t /)
			.and.include(`|       "id": "${SPELLED}",\n`);
		expect(controlsIn(stdout)).to.eql([]);
	});

	it('gives a margin to every row that a terminal would wrap', async () => {
		const body = `${'語'.repeat(19)}${' '.repeat(38)}approved`;
		await world.client.converse(script([fetchOf(world.site.url, { method: 'POST', body })]));
		const { child, done } = (await as('lee')).start(['approvals']);
		child.stdout.columns = 40;
		expect((await done).stdout).to.include(`| ${'語'.repeat(19)}\n+ ${' '.repeat(38)}\n+ approved\n`);
	});

	it('approves what is queued only with --all or the answer a', async () => {
		const lee = await as('lee');
		const { session_id } = await world.ann.converse(posts('/1', '/2', '/3'));
		const asked = await lee(['approve', session_id.slice(0, 8)], { input: 'y\n' });
		expect(asked.stderr).to.match(/\[y\/N.* a .*3\]/);
		const second = openApproval(await world.ann.settled(session_id));
		expect(world.seen).to.eql(['/1']);
		expect((await lee(['approve', second.id.slice(0, 8), '--all'])).stdout).to.match(
			/\napproved, with the 1 queued\n$/
		);
		expect([(await world.ann.settled(session_id)).status, world.seen]).to.eql(['completed', ['/1', '/2', '/3']]);

		const other = await world.ann.converse(posts('/4', '/5'));
		await lee(['approve', other.session_id], { input: 'a\n' });
		await world.ann.settled(other.session_id);
		await (
			await as('admin')
		)(['ask', posts('/6', '/7')], { input: 'A\n' });
		expect(world.seen.slice(3)).to.eql(['/4', '/5', '/6', '/7']);
	});

	it("shows the prompter an approver's note, in ask and in show", async () => {
		const ann = await as('ann');
		const { waitFor, done } = ann.start(['ask', posts('/1', '/2')]);
		const [, session_id] = await waitFor('stderr', / deny (\S+)/);
		await (
			await as('lee')
		)(['deny', session_id, '--all', '--note', `Not\u2800there`]);
		const shown = [(await done).stderr, (await ann(['show', session_id.slice(0, 8).toUpperCase()])).stdout];
		for (const text of shown) expect(text.match(/^denied by lee .*\n.*\n\| Not\\u\{2800\}there\n/gm)).to.have.length(1);
		expect(world.seen).to.eql([]);
	});

	it('tells how an approval ended, and fails on an answer that comes again or too late', async () => {
		const row = await world.ann.converse(posts('/1'));
		const [lee, { id }] = [await as('lee'), openApproval(row)];
		expect((await lee(['approve', id])).code).to.equal(0);
		await world.ann.settled(row.session_id);
		expect((await lee(['approve', row.session_id, id])).code).to.equal(1);
		const late = await (await as('admin'))(['deny', id]);
		const sent = describeDelivery('done', openApproval(row));
		expect(late.stderr).to.include('by lee').and.include(sent);
		expect((await lee(['approvals', id])).stdout)
			.to.include('by lee')
			.and.include(sent);
		expect([late.code, world.seen, lee.sent('list_agent_approvals')]).to.eql([1, ['/1'], []]);
	});

	it('follows a listing past the size of a page', async () => {
		const body = 'x'.repeat(450_000);
		const ids = [];
		for (let count = 0; count < 6; count++) {
			ids.push((await world.client.converse(script([fetchOf(world.site.url, { method: 'POST', body })]))).session_id);
		}
		const admin = await as('admin');
		const rowsOf = async (key, ...flags) =>
			JSON.parse((await admin([key, '--json', ...flags])).stdout)[key].map(({ session_id }) => session_id);
		expect(await rowsOf('approvals')).to.eql(ids);
		expect(await rowsOf('sessions', '-n', '5')).to.eql(ids.slice(1).reverse());
		for (const name of ['list_agent_approvals', 'list_agent_sessions']) expect(admin.sent(name)).to.have.length(2);
		expect((await admin(['deny', ids[5].slice(0, 8)])).code).to.equal(0);
	});

	it('lists conversations by words, and the log by approver and as CSV', async () => {
		const { session_id } = await world.ann.converse(script([world.post('/1'), fetchOf(world.site.url)], 'Wanted'));
		await world.ann.converse('Other');
		await (
			await as('lee')
		)(['approve', session_id, '-y']);
		await world.ann.settled(session_id);
		const admin = await as('admin');
		const linesOf = async (...args) => (await admin(args)).stdout.trimEnd().split('\n').slice(1);
		expect(await linesOf('sessions', '--search', 'wanted', '--since', '1h')).to.have.length(1);
		expect(await linesOf('log', '--csv', '--sent')).to.have.length(2);
		for (const flags of [['--approved'], ['--approver', 'lee'], ['--method', 'post']]) {
			expect((await linesOf('log', '--csv', ...flags)).map((row) => row.includes('"lee"'))).to.eql([true]);
		}
	});

	it('shows a run that reached maxTurns as no success, also after the next prompt', async () => {
		await world.team({ maxTurns: 1 });
		const ann = await as('ann');
		const { session_id, errorCode } = JSON.parse(
			(await ann(['ask', '--json', script([fetchOf(world.site.url)])])).stdout
		);
		expect((await ann(['sessions'])).stdout)
			.to.include(errorCode)
			.and.not.include('completed');
		await world.ann.converse('Go on', session_id);
		expect((await ann(['show', session_id])).stdout).to.match(/^error: .*maxTurns.*\nprompt\n\| Go on/m);
	});

	it('takes no id that is empty, unknown or the start of several', async () => {
		const ids = [];
		while (new Set(ids.map(([first]) => first)).size === ids.length) ids.push((await world.waiting()).session_id);
		const [prefix] = ids.at(-1);
		const admin = await as('admin');
		for (const command of [['approve', '-y'], ['deny'], ['cancel'], ['show'], ['ask', 'Go', '-s'], ['log', '-s']]) {
			const { code, stderr } = await admin([...command, prefix]);
			expect(stderr, command[0]).to.include(ids.at(-1));
			expect([code, (await admin([...command, 'ffffffff-f'])).code]).to.eql([2, 1]);
			expect(await admin([...command, ' '])).to.include({ code: 2 });
		}
		expect((await admin(['approve', ids[0], ''])).code).to.equal(2);
		expect(['approve_agent_action', 'cancel_agent_run', 'agent_prompt'].flatMap(admin.sent)).to.eql([]);
	});

	it('ask --no-input leaves the approval waiting, with a command that answers it', async () => {
		const ann = await as('ann');
		const { code, stdout, stderr } = await ann(['ask', '--no-input', '--json', posts('/1')], { input: 'y\n' });
		const { session_id, status, approval_id } = JSON.parse(stdout);
		expect([code, status, world.seen]).to.eql([3, 'awaiting_approval', []]);
		const [, command] = /^ {2}harper-agent-fetch (approve \S+ \S+) --url /m.exec(stderr);
		expect(command).to.equal(`approve ${session_id} ${approval_id}`);
		await (
			await as('lee')
		)(command.split(' '));
		await soon('the request', () => world.seen.length === 1);

		const admin = await as('admin');
		const own = await admin(['ask', '--no-input', posts('/2')], { input: 'y\n' });
		expect([own.code, own.stdout, admin.sent('approve_agent_action')]).to.eql([3, '', []]);
	});

	it('ask warns when it denies for lack of input, and only then', async () => {
		const { stderr } = await (await as('admin'))(['ask', posts('/1', '/2')], { input: 'n\n' });
		expect(stderr.match(/^denied$|^warning: denying it.*--no-input/gm).map(([first]) => first)).to.eql(['d', 'w', 'd']);
	});

	for (const user of ['ann', 'admin']) {
		it(`tells ${user}, who may not answer, who can, and waits for that with one long poll`, async () => {
			await world.team({ selfApproval: false });
			const run = await as(user);
			const { child, waitFor, done } = run.start(['ask', posts('/1')]);
			child.stdin.end('y\n');
			const [, id] = await waitFor('stderr', /someone else must: .*agent\.approvers\n.* approve (\S+)/);
			const waits = () => run.sent('get_agent_session').filter(({ status }) => status === 'awaiting_approval');
			await soon('a poll', () => waits().length > 0);
			const refused = await run(['approve', id], { input: 'y\n' });
			expect(refused.stderr).to.include('agent.approvers').and.not.match(QUESTION);

			await (
				await as('lee')
			)(['approve', id, '-y']);
			const { code, stdout, stderr } = await done;
			expect(stderr)
				.to.match(/^approved by lee /m)
				.and.not.match(QUESTION);
			expect([code, stdout, world.seen, run.sent('approve_agent_action')]).to.eql([0, '| Done.\n', ['/1'], []]);
			expect(waits().map(({ waitMs }) => waitMs)).to.eql([20_000]);
		});
	}

	it('ask says that an approval expired', async () => {
		await world.team({ approvalHours: 0.0003 });
		const { stderr } = await (await as('ann'))(['ask', posts('/1')]);
		expect(stderr).to.include('failed approval_expired');
	});

	it('lets a prompter list and cancel their own, and no other', async () => {
		const [own, other] = [await world.ann.converse(posts('/1')), await world.bob.converse(posts('/2'))];
		const [ann, admin] = [await as('ann'), await as('admin')];
		for (const { stdout } of [await ann(['sessions']), await admin(['sessions', '--user', 'ann'])]) {
			expect(stdout).to.include(own.session_id).and.not.include(other.session_id);
		}
		expect((await ann(['cancel', other.session_id.slice(0, 8)])).code).to.equal(1);
		expect((await ann(['cancel', own.session_id.slice(0, 8)])).stdout).to.equal(`cancelled: ${own.session_id}\n`);
		expect(JSON.parse((await ann(['cancel', own.session_id, '--json'])).stdout).cancelled).to.equal(false);
		expect((await world.bob.session(other.session_id)).status).to.equal('awaiting_approval');
	});

	it('resume undoes stop, and says how far it reaches', async () => {
		const admin = await as('admin');
		await world.client.call('set_agent_config', { enabled: false });
		const { stdout, stderr } = await admin(['resume']);
		expect([stdout, stderr.includes('resume --all')]).to.eql(['resumed: this node\n', true]);
		expect((await admin(['ask', 'Hello'])).code).to.equal(0);
	});

	it("lets an auditor filter the log by user, reason and the start of a conversation's id", async () => {
		const { session_id } = await world.ann.converse(script([fetchOf(world.site.url)]));
		await world.bob.converse(script([fetchOf('http://127.0.0.9/')]));
		const sam = await as('sam');
		const users = async (...flags) =>
			JSON.parse((await sam(['log', '--json', ...flags])).stdout).fetches.map(({ user }) => user);
		expect(await users('-s', session_id.slice(0, 8))).to.eql(['ann']);
		expect([await users('--user', 'ann'), await users('--reason', 'not_allowed')]).to.eql([['ann'], ['bob']]);
		expect((await sam(['log', '--summary', '--user', 'bob'])).stdout).not.to.include(world.site.host);
	});
});

describe('command line: browse', () => {
	const box = sandbox();
	afterEach(stopServers);

	it('shows the task, the URLs and every read, and then the side conversations and their basis', async () => {
		const server = await serve(reply('A page'));
		const urls = ['a', 'b'].map((name) => server.at(`${name}.web.test`, '/'));
		const tables = Array.from({ length: 12 }, (_, index) => `t${index}`);
		const rows = Object.fromEntries(tables.map((table) => [`hr.${table}`, [{ id: 1 }]]));
		const agent = await guardedAgent(asking({}, { browse: true }), { rows });
		const { at } = await box.front(agent.host.operate);
		const run = async (...args) => (await box.run([...args, ...at])).stdout;
		const reads = tables.map((table) => ({ ...READ, arguments: { ...READ.arguments, table } }));
		const { session_id } = await agent.run([reads, browse(urls, `Who${HIDDEN}?\nURLs:`)]);

		const shown = await run('approve', session_id, '-y');
		expect(shown).to.include(`:\n| Who${SPELLED}?\n| URLs:\n2 URLs:\n| ${urls[0]}\n| ${urls[1]}\n`);
		expect(shown.match(/^\| \w+ \(hr\.t\d+\)$/gm)).to.have.length(12);

		const [{ session_id: side }] = resultsOf(await agent.settled(session_id)).at(-1).result.answers;
		const start = session_id.slice(0, 8);
		expect(await run('show', start)).to.include(`  ok ${side} ${urls[0]} A page\n`);
		expect(await run('show', side.replace(session_id, start))).to.include(` ${session_id}\n`);
		expect((await box.run(['show', side.slice(0, -2), ...at])).code).to.equal(2);
		expect(await run('sessions')).not.to.include(side);
		expect(await run('sessions', '--side')).to.include(side);
		expect((await run('sessions', '--parent', start)).match(/completed/g)).to.have.length(2);
		expect(
			(await run('log', '-s', start, '--basis', 'approval')).match(/200, basis approval, approved by admin/g)
		).to.have.length(2);
		expect(await run('log', '--basis', 'clean')).to.equal('');
	});
});
