import { expect } from 'chai';
import { json } from 'node:stream/consumers';
import { compileJob } from '../../../agent/config/jobSettings.ts';
import { Jobs } from '../../../agent/jobs/jobs.ts';
import { TaskError } from '../../../agent/tasks/runTask.ts';
import { NO_USAGE } from '../../../agent/usage/totals.ts';
import { nodeFor } from '../../../agent/jobs/due.ts';
import { serveOnLoopback } from '../../../examples/loopback.ts';
import { agentWorld, holdWrites, soon } from '../support/agentWorld.js';
import { answer, jobClient, markedIn } from '../support/jobClient.js';
import { memoryHost } from '../support/memoryHost.js';
import { userTable } from '../support/memoryRows.js';

const HOUR = 3_600_000;
const TABLE = 'support.ticket';
const STATES = 'hdb_agent_job_row';
const SORT = {
	table: TABLE,
	user: 'sorter',
	instructions: 'Sort this ticket.',
	input: ['body'],
	output: { topic: { type: ['string', 'null'] }, size: { type: 'integer' } },
};
const DOWN = { status: 401, raw: 'bad key' };
const REFUSED = { status: 400, raw: 'not this one' };

describe('a job', () => {
	const world = agentWorld();
	const job = jobClient(() => world.client, 'sort');
	const realNow = Date.now;
	let tickets;

	const sorted = (request) => answer({ topic: markedIn(request), size: markedIn(request).length });
	const asked = () => world.model.received.map(markedIn);
	const add = (...bodies) => bodies.forEach((body) => tickets.set(tickets.size + 1, { body: `«${body}»` }));
	const change = (key, values) => tickets.set(key, { ...tickets.get(key), ...values });
	const boot = (settings, agent) => world.boot({ jobs: { sort: { ...SORT, ...settings } }, ...agent });
	const advance = (ms, now = Date.now) => (Date.now = () => now() + ms);
	/** Runs `act` once, while the model thinks. */
	const meanwhile = (act) =>
		(world.model.decide = (request) => ((world.model.decide = sorted), act(), sorted(request)));

	beforeEach(async () => {
		Object.assign(world.model, { decide: sorted, received: [] });
		await boot();
		tickets = userTable(world.host, TABLE);
	});
	afterEach(async () => {
		Date.now = realNow;
		await world.client.attempt('cancel_agent_job', { job: 'sort' });
	});

	it('is off when it could write its input into a URL that is then fetched with no approval', async () => {
		const visit = { ...SORT, url: '{topic}', input: [], output: { title: { type: 'string' } } };
		const stored = { httpFetch: { publicOnly: true, dataGuard: { storedUrls: [`${TABLE}.topic`] } } };
		const shown = { ...SORT, input: [], publicInput: ['body'] };
		for (const [agent, isOff] of [
			[{ jobs: { sort: SORT, visit } }, true],
			[{ jobs: { sort: SORT }, ...stored }, true],
			[{ jobs: { sort: shown, visit }, ...stored }, false],
			[{ jobs: { sort: SORT, visit: { ...visit, table: 'crm.company' } } }, false],
			[{ jobs: { sort: SORT, visit: { ...visit, url: 'https://a.test/{topic}' } } }, false],
		]) {
			await world.boot(agent);
			expect(Boolean((await job.get()).problem), JSON.stringify(agent)).to.equal(isOff);
		}
	});

	describe('takes the rows that are due', () => {
		it('once each, with only the attributes that it names, and counts them over all runs', async () => {
			add('a', 'bb');
			change(1, { card: '4111-1111' });
			expect(await job.get()).to.include({ running: false, done: 0, pending: 2 });
			await job.run();
			add('ccc');
			const { run, usage, ...counts } = await job.run();
			expect(counts).to.include({ running: false, done: 3, failed: 0, pending: 0 });
			expect(run).to.include({ status: 'completed', total: 1, done: 1, startedBy: 'admin' });
			expect([usage.promptTokens, run.usage.promptTokens]).to.deep.equal([33, 11]);
			expect(asked()).to.have.members(['a', 'bb', 'ccc']);
			expect(tickets.get(1)).to.deep.equal({ body: '«a»', card: '4111-1111', topic: 'a', size: 1 });
			expect(JSON.stringify(world.model.received)).not.to.include('4111-1111');
			expect((await world.client.call('get_agent_usage', { groupBy: 'job' })).groups[0].key).to.equal('sort');
		});

		it("with 64-bit values, whose toJSON is Harper's and throws", async () => {
			const account = 2n ** 60n + 1n;
			await boot({ input: ['body', 'account'] });
			userTable(world.host, TABLE).set(1, { body: '«a»', account });
			// oxlint-disable-next-line no-extend-native
			BigInt.prototype.toJSON = () => expect.fail('a BigInt was serialized');
			const counts = await job.run().finally(() => delete BigInt.prototype.toJSON);
			expect(counts).to.include({ done: 1, pending: 0 });
			expect(JSON.stringify(world.model.received)).to.include(String(account));
		});

		it('and not one whose answer was null, or whose value a person has cleared', async () => {
			add('a', 'b');
			world.model.decide = (request) => answer({ topic: markedIn(request) === 'a' ? null : 'b', size: 1 });
			await job.run();
			change(2, { topic: null });
			expect(await job.run()).to.include({ done: 2, pending: 0 });
			expect([asked().length, tickets.get(2).topic]).to.deep.equal([2, null]);
		});

		it("again when the inputs change, and replaces its own values but no person's", async () => {
			add('a', 'b', 'c');
			change(3, { topic: 'theirs', size: 0 });
			await job.run();
			change(1, { body: '«new»' });
			change(2, { body: '«newer»', topic: 'corrected' });
			change(3, { body: '«unread»' });
			expect(await job.run()).to.include({ done: 2, skipped: 1 });
			const values = [...tickets.values()].map(({ topic, size }) => [topic, size]);
			expect(values).to.deep.equal([
				['new', 3],
				['corrected', 5],
				['theirs', 0],
			]);
			expect((await job.rows()).map(({ kept }) => kept)).to.deep.equal([undefined, ['topic']]);
		});

		it("and never claims a person's value that its answer happens to equal", async () => {
			add('a');
			change(1, { topic: 'a' });
			await job.run();
			change(1, { body: '«bb»' });
			await job.run();
			expect(tickets.get(1)).to.include({ topic: 'a', size: 2 });
		});

		it('and clears its own value when the new answer is null', async () => {
			add('a');
			await job.run();
			change(1, { body: '«b»' });
			world.model.decide = () => answer({ topic: null, size: 1 });
			await job.run();
			expect(tickets.get(1).topic).to.equal(null);
		});

		it('again under new instructions, but not under another model or limit', async () => {
			add('a');
			await job.run();
			await boot({ concurrency: 1, model: 'default' });
			expect(await job.get()).to.include({ done: 1, pending: 0 });
			await boot({ instructions: 'Sort it better.' });
			expect(await job.get()).to.include({ done: 0, pending: 1 });
		});

		it('among them one that was made anew under an old key, and forgets one that is gone', async () => {
			add('a', 'b');
			change(1, { createdAt: 1 });
			await job.run();
			tickets.set(1, { body: '«a»', createdAt: 2 });
			tickets.delete(2);
			await job.run();
			expect(tickets.get(1).topic).to.equal('a');
			expect((await job.rows()).map(({ key }) => key)).to.deep.equal([1]);
		});

		it('and meet where', async () => {
			await boot({ where: { state: 'open', topic: null } });
			add('a', 'b');
			change(2, { state: 'open' });
			expect((await job.run()).run).to.include({ done: 1 });
			expect(asked()).to.deep.equal(['b']);
		});
	});

	describe('yields to what happens', () => {
		const CHANGES = {
			'a value': [() => change(1, { topic: 'theirs' }), { body: '«a»', topic: 'theirs', size: 1 }],
			'another attribute': [() => change(1, { seen: true }), { body: '«a»', seen: true, topic: 'a', size: 1 }],
			'an input': [() => change(1, { body: '«b»' }), { body: '«b»' }],
			'leaving where': [() => change(1, { closed: true }), { body: '«a»', closed: true }],
			'a delete': [() => tickets.delete(1), undefined],
		};
		for (const [name, [act, expected]] of Object.entries(CHANGES)) {
			for (const when of ['the task', 'the write']) {
				it(`during ${when}: ${name}`, async () => {
					await boot({ where: { closed: null } });
					add('a');
					if (when === 'the task') meanwhile(act);
					else world.host.beforeWrite = (table) => table === TABLE && ((world.host.beforeWrite = () => {}), act());
					await job.run();
					expect(tickets.get(1)).to.deep.equal(expected);
					expect(asked()).to.have.length(1);
				});
			}
		}

		it('and gives up on a row that never stands still', async () => {
			add('a');
			world.host.beforeWrite = (table) => table === TABLE && change(1, {});
			await job.run();
			expect((await job.rows())[0].error.code).to.equal('write_failed');
		});
	});

	describe('records a failed row', () => {
		beforeEach(() => {
			add('bad', 'good');
			world.model.decide = (request) => (markedIn(request) === 'bad' ? REFUSED : sorted(request));
		});

		it('and tries it again after an hour, and then after two', async () => {
			expect(await job.run()).to.include({ done: 1, failed: 1, pending: 0 });
			const tries = [];
			for (const hours of [0.9, 0.2, 1.9, 0.2]) {
				advance(hours * HOUR);
				await job.run();
				tries.push((await job.rows('failed'))[0].tries);
			}
			expect(tries).to.deep.equal([1, 2, 2, 3]);
			expect((await job.rows('failed'))[0]).to.nested.include({ key: 1, 'error.code': 'model_error' });
		});

		it('which retryFailed takes at once, as does a change of its inputs', async () => {
			await job.run();
			expect((await job.run({ retryFailed: true })).run).to.include({ failed: 1, total: 1 });
			change(1, { body: '«mended»' });
			expect(await job.run()).to.include({ done: 2, failed: 0 });
		});

		it('until a person fills it in', async () => {
			await job.run();
			change(1, { topic: 'theirs', size: 1 });
			expect(await job.run({ retryFailed: true })).to.include({ failed: 0, skipped: 1 });
			expect(await job.rows('failed')).to.deep.equal([]);
		});
	});

	describe('pauses, and fails no row,', () => {
		beforeEach(() => add(...'abcdefghijklmnopqrst'.split('')));

		it('while the model is down, and goes on by itself', async () => {
			world.model.decide = () => DOWN;
			await job.start();
			expect(await job.paused()).to.include({ running: false, failed: 0, pending: 20 });
			expect(asked().length).to.be.at.most(8);
			world.model.decide = sorted;
			expect(await job.ended()).to.include({ done: 20, failed: 0 });
			expect(world.logged()).to.include('model_unavailable').and.not.include(DOWN.raw);
		});

		it("but one that the model's server alone falls over", async () => {
			world.model.decide = (request) => (markedIn(request) === 'c' ? DOWN : sorted(request));
			const { run } = await job.start();
			await job.paused();
			expect((await job.start()).run.id).to.equal(run.id);
			expect(await job.ended()).to.include({ done: 19, failed: 1 });
		});

		it("when its user's budget for the day is spent", async () => {
			await boot({ concurrency: 1 }, { maxUserTokensPerDay: 30 });
			await job.start();
			const { done, failed } = await job.paused();
			expect([done > 0, failed]).to.deep.equal([true, 0]);
		});

		it('while the model keeps silent until the task times out', async () => {
			const timedOut = new TaskError('timeout', 'too slow', { usage: NO_USAGE, session_id: 's' });
			const agent = { settings: { enabled: true }, admit: () => new AbortController().signal };
			const sessions = { load: async () => undefined };
			const parts = {
				host: world.host,
				agent,
				sessions,
				notices: { jobEnded() {} },
				runTask: () => Promise.reject(timedOut),
			};
			const jobs = await Jobs.start(new Map([['silent', compileJob('silent', SORT)]]), parts);
			const run = await jobs.working('silent').start('admin', {});
			await soon('a pause or an end', () => run.status !== 'running');
			expect(run).to.include({ status: 'paused', failed: 0 });
			await jobs.working('silent').cancel();
		});

		it('while the agent is stopped, after which it writes nothing', async () => {
			const hold = holdWrites(world.host, (row) => row.unwritten);
			await job.start();
			await hold.reached;
			await world.client.call('set_agent_config', { enabled: false });
			hold.release();
			await job.paused();
			expect([...tickets.values()].filter(({ topic }) => topic)).to.deep.equal([]);
			expect(await world.statusOf('run_agent_job', { job: 'sort' })).to.equal(409);
			await world.client.call('set_agent_config', { enabled: true });
			expect(await job.ended()).to.include({ done: 20, failed: 0 });
		});

		it('while its own store fails', async () => {
			world.host.beforeWrite = (table) => table === STATES && Promise.reject(new Error('no space left'));
			await job.start();
			expect((await job.paused()).run.reason).to.include('no space left');
			world.host.beforeWrite = () => {};
			await job.start();
			expect(await job.ended()).to.include({ done: 20, failed: 0 });
		});
	});

	describe('goes on after a crash, and pays for no stored answer twice,', () => {
		const MOMENTS = {
			'before the row is written': (row, table) => table === TABLE && row.key === 2,
			'before the row is counted': (row) => row.run?.done === 2,
			'after the row is written': (row, table) => table === STATES && row.key === 2 && !row.unwritten,
		};
		for (const [moment, matches] of Object.entries(MOMENTS)) {
			it(moment, async () => {
				await boot({ concurrency: 1 });
				add('a', 'b');
				const hold = holdWrites(world.host, matches);
				const { run } = await job.start();
				await hold.reached;
				await boot({ concurrency: 1 });
				expect((await job.ended()).run).to.include({ id: run.id, done: 2, total: 2 });
				expect(asked()).to.deep.equal(['a', 'b']);
				change(2, { body: '«still ours»' });
				await job.run();
				expect(tickets.get(2).topic).to.equal('still ours');
			});
		}
	});

	it('lists a row that its write took out of where just before a crash', async () => {
		await boot({ where: { topic: null } });
		add('a');
		const hold = holdWrites(world.host, (row, table) => table === STATES && !row.unwritten);
		await job.start();
		await hold.reached;
		await boot({ where: { topic: null } });
		await job.ended();
		expect((await job.rows('done')).map(({ key }) => key)).to.deep.equal([1]);
	});

	describe('has runs', () => {
		beforeEach(() => add(...'abcde'.split('')));

		it('that end at a cap on rows or tokens, and say so only when rows are left', async () => {
			await boot({ maxRunRows: 2 });
			expect((await job.run()).run).to.include({ status: 'capped', cap: 'rows', done: 2 });
			await boot({ maxRunTokens: 30, concurrency: 1 });
			expect((await job.run()).run).to.include({ status: 'capped', cap: 'tokens', done: 2 });
			expect((await job.run({ limit: 1 })).run).to.include({ status: 'completed', done: 1 });
		});

		it("whose cap on tokens holds where the model's server counts none", async () => {
			const answered = { name: 'answer', arguments: JSON.stringify({ value: { topic: 'a', size: 1 } }) };
			const message = { role: 'assistant', tool_calls: [{ id: 'call_1', type: 'function', function: answered }] };
			world.model.decide = () => ({ raw: { choices: [{ message, finish_reason: 'tool_calls' }] } });
			await boot({ maxRunTokens: 100, concurrency: 1 });
			expect((await job.run()).run).to.include({ status: 'capped', cap: 'tokens', done: 1 });
			const progress = await world.client.call('get_agent_job', { job: 'sort', counts: false });
			expect([progress.run.done, progress.pending]).to.deep.equal([1, undefined]);
		});

		it('that are dry, and leave their rows due', async () => {
			expect(await job.run({ dryRun: true, limit: 2 })).to.include({ done: 0, pending: 5 });
			expect(tickets.get(1)).to.deep.equal({ body: '«a»' });
			const rows = await job.rows('dry_run');
			expect(rows.map(({ value }) => value.topic)).to.deep.equal(['a', 'b']);
			await job.run();
			expect((await job.rows()).map(({ status }) => status)).to.deep.equal(Array(5).fill('done'));
		});

		it('one at a time, which a cancel ends with the rows still due', async () => {
			world.model.decide = () => ({ hang: true });
			await job.start();
			await soon('the requests', () => asked().length === 5);
			expect((await world.client.attempt('run_agent_job', { job: 'sort' })).body.code).to.equal('job_running');
			expect((await job.cancel()).run.status).to.equal('cancelled');
			await boot();
			expect(await job.get()).to.include({ running: false, failed: 0, pending: 5 });
		});

		it('whose rows are listed in pages, in the order of their keys', async () => {
			add(...'fghijk'.split(''));
			for (const key of ['1', 'é'.repeat(900)]) tickets.set(key, { body: '«z»' });
			await job.run();
			const keys = [];
			for (let page = {}; !page.rows || page.next; keys.push(...page.rows.map(({ key }) => key))) {
				page = await world.client.call('list_agent_job_rows', { job: 'sort', limit: 1, cursor: page.next });
			}
			expect(keys).to.have.deep.members([...tickets.keys()]);
			expect(keys.filter(Number.isInteger)).to.deep.equal([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
		});

		it('by a schedule, and sends a notice only for one that did something', async () => {
			const notices = [];
			const receiver = await serveOnLoopback((request, response) => {
				void json(request).then((notice) => (notices.push(notice), response.end()));
			});
			try {
				await boot({ schedule: '* * * * * *' }, { notify: { url: receiver.url } });
				const { run, nextRunAt } = await job.ended();
				await job.until((later) => later.nextRunAt > nextRunAt);
				await job.run();
				expect(run).to.include({ done: 5 }).and.not.have.property('startedBy');
				expect(notices.map(({ type, data }) => [type, data.run_id])).to.deep.equal([['job.ended', run.id]]);
			} finally {
				await world.client.call('set_agent_config', { enabled: false });
				await receiver.close();
			}
		});
	});

	describe('on two nodes', () => {
		let there, elsewhere;
		/** They share the tables that replicate. */
		async function bootNode(node) {
			const shared = [TABLE, STATES, 'hdb_agent_job_run'].map((name) => [name, world.host.tables.get(name)]);
			const nodes = node === 'one' ? ['one', 'two'] : ['two', 'one'];
			await world.boot({ jobs: { sort: { ...SORT, nodes } } }, memoryHost({ node, tables: new Map(shared) }));
			return world.client;
		}
		beforeEach(async () => {
			add(...'abcdefghijklmnopqrst'.split(''));
			elsewhere = await bootNode('three');
			const client = await bootNode('two');
			there = jobClient(() => client, 'sort');
			await bootNode('one');
		});

		it('shares a run and its limit, and no node that is not listed takes part', async () => {
			expect((await elsewhere.attempt('run_agent_job', { job: 'sort' })).status).to.equal(409);
			await job.run({ limit: 5 });
			expect(await there.ended()).to.include({ done: 5 });
			await there.run();
			expect((await job.until(({ pending, running }) => !pending && !running)).usage.promptTokens).to.equal(220);
			expect(asked()).to.have.members('abcdefghijklmnopqrst'.split(''));
		});

		it('is cancelled from a node whose share is done', async () => {
			tickets.clear();
			const key = [21, 22, 23, 24, 25].find((each) => nodeFor(each, ['one', 'two']) === 'two');
			tickets.set(key, { body: '«late»' });
			world.model.decide = () => ({ hang: true });
			await job.run();
			await job.until(({ otherRuns }) => otherRuns?.[0].run.status === 'running');
			await job.cancel();
			expect((await there.ended()).run.status).to.equal('cancelled');
		});

		it('gives each row to one of them', async () => {
			world.model.decide = () => ({ hang: true });
			await job.start();
			const shares = [job, there].map((node) => node.until(({ run }) => run?.total));
			const totals = (await Promise.all(shares)).map(({ run }) => run.total);
			expect(totals[0] + totals[1]).to.equal(20);
			await there.cancel();
		});

		it('is cancelled on both', async () => {
			world.model.decide = () => ({ hang: true });
			await job.start();
			await there.until(({ running }) => running);
			await there.cancel();
			expect((await job.ended()).run.status).to.equal('cancelled');
		});
	});

	it('that is malformed is off and says why, and the others work', async () => {
		await world.boot({ jobs: { sort: SORT, broken: { ...SORT, shedule: '* * * * *' } } });
		const { jobs } = await world.client.call('list_agent_jobs');
		expect(jobs.map(({ problem }) => problem?.includes('schedule'))).to.deep.equal([undefined, true]);
		expect((await world.client.attempt('run_agent_job', { job: 'broken' })).body.code).to.equal('job_off');
		expect(await world.statusOf('get_agent_job', { job: 'constructor' })).to.equal(404);
		expect((await world.client.call('get_agent_config')).tools).to.include('http_fetch');
	});

	it('is off without its model, or without http_fetch for its url', async () => {
		await world.boot({ httpFetch: false, jobs: { a: { ...SORT, model: 'absent' }, b: { ...SORT, url: '{site}' } } });
		const { jobs } = await world.client.call('list_agent_jobs');
		expect(jobs.map(({ problem }) => problem.split(' ')[0])).to.deep.equal(['agent.jobs.a.model', 'agent.jobs.b.url']);
	});

	it('is for super users', async () => {
		await boot({}, { prompters: ['staff'], approvers: ['staff'], auditors: ['staff'] });
		world.host.roles.set('sam', 'staff');
		for (const name of ['run_agent_job', 'cancel_agent_job', 'get_agent_job', 'list_agent_job_rows']) {
			expect((await world.host.clientOf('sam').attempt(name, { job: 'sort' })).status, name).to.equal(403);
		}
		expect((await world.host.clientOf('sam').attempt('list_agent_jobs')).status).to.equal(403);
	});
});
