import { expect } from 'chai';
import { openApproval, resultsOf } from '../support/agentClient.js';
import { holdWrites, soon } from '../support/agentWorld.js';
import { call, fetchOf, script } from '../support/scriptedModel.js';
import { teamWorld } from '../support/teamWorld.js';

describe('an approval that has ended', () => {
	const world = teamWorld();
	const idsOf = (row) => ({ session_id: row.session_id, approval_id: openApproval(row).id });
	const answer = (user, row, fields) => world[user].attempt('approve_agent_action', { ...idsOf(row), ...fields });
	const get = (row) => world.lee.call('get_agent_approval', { approval_id: openApproval(row).id });
	const waiting = (...calls) => world.ann.converse(script(calls));
	const post = (path, fields) => fetchOf(world.site.url + path, { method: 'POST', ...fields });
	async function outcomeAfter(row, fields) {
		expect((await answer('lee', row, fields)).status).to.equal(200);
		await world.client.settled(row.session_id);
		return (await get(row)).outcome;
	}

	it('says who answered, and holds no result and no later prompt', async () => {
		const row = await world.ann.converse(script([call('describe_all')], [post('/1')]));
		expect(await get(row))
			.to.include({ mayAnswer: true })
			.and.not.have.property('outcome');
		expect(await outcomeAfter(row)).to.deep.include({ ending: 'approved', by: 'lee', deliveries: ['done'] });
		await world.client.converse('LATER', row.session_id);
		// A restart forgets the prompts that were read for it.
		await world.team();
		const reply = await get(row);
		expect(reply).to.include({ user: 'ann', mayAnswer: false });
		expect(JSON.stringify(reply)).not.to.match(/ROW-READ|Fine|LATER/);
		await world.client.call('delete_agent_session', { session_id: row.session_id });
		expect((await world.lee.attempt('get_agent_approval', idsOf(row))).status).to.equal(404);
		expect(world.rowsOf('hdb_agent_approval_key').size).to.equal(0);
	});

	it('tells a request that went from one that did not, whatever error the model got', async () => {
		const { host } = world.site;
		await world.team({ httpFetch: { allow: [host, '127.0.0.1:65535'], approve: ['POST'], timeoutMs: 1000 } });
		const closed = fetchOf('http://127.0.0.1:65535/', { method: 'POST' });
		const row = await waiting(
			closed,
			post('/to/http%3A%2F%2F127.0.0.9%2F'),
			post('/1', { select: 'a' }),
			post('/hang')
		);
		expect((await outcomeAfter(row, { all: true })).deliveries).to.eql(['not_sent', 'done', 'done', 'failed']);
		expect(resultsOf(await world.ann.session(row.session_id)).map(({ ok }) => ok)).to.eql(Array(4).fill(false));
	});

	it('leads on to the approval that asks about the rest of its reply', async () => {
		const row = await waiting(post('/1'), post('/2'), post('/3'));
		const { ending, deliveries, next } = await outcomeAfter(row, { approved: false });
		expect([ending, deliveries]).to.eql(['denied', ['not_sent', 'asked_again', 'asked_again']]);
		expect(next).to.equal(openApproval(await world.ann.session(row.session_id)).id);
	});

	it('follows a request that is under way, and is then cancelled with its queue', async () => {
		const row = await waiting(post('/hang'), post('/2'));
		await answer('lee', row, { all: true });
		await soon('the request', () => world.seen.length === 1);
		expect((await get(row)).outcome.deliveries).to.eql(['pending', 'pending']);
		await world.ann.call('cancel_agent_run', { session_id: row.session_id });
		await soon('its record', async () => (await get(row)).outcome.deliveries.join() === 'failed,not_sent');
	});

	it('says that a request never left when the stop came just after the answer', async () => {
		const row = await waiting(post('/1'));
		const hold = holdWrites(world.host, ({ list }) => list === 'pendingApprovals');
		const answered = answer('lee', row);
		await hold.reached;
		const stopped = world.client.call('set_agent_config', { enabled: false });
		hold.release();
		await Promise.all([answered, stopped]);
		expect((await get(row)).outcome).to.deep.include({ ending: 'approved', deliveries: ['not_sent'] });
		expect([(await answer('lee', row)).body.repeated, world.seen]).to.eql([true, []]);
	});

	it('is cancelled, and not denied, when its conversation is', async () => {
		const row = await waiting(post('/1'), post('/2'));
		await world.client.call('cancel_agent_run', { session_id: row.session_id });
		const { status, body } = await answer('client', row, { approved: false });
		expect(status).to.equal(409);
		expect(body.outcome).to.deep.include({ ending: 'cancelled', by: 'admin', deliveries: ['not_sent', 'not_sent'] });
	});

	it('knows the same answer again, and tells any other who won', async () => {
		const row = await waiting(post('/1'));
		const [first, again] = await Promise.all([answer('lee', row), answer('lee', row)]);
		expect([first.status, again.status, again.body.repeated]).to.eql([200, 409, true]);
		await world.ann.settled(row.session_id);
		for (const [user, fields] of [
			['client'],
			['lee', { approved: false }],
			['lee', { all: true }],
			['lee', { note: 'x' }],
		]) {
			const { status, body } = await answer(user, row, fields);
			expect([status, body.code, body.repeated]).to.eql([409, 'already_resolved', undefined]);
			expect(body.outcome).to.deep.include({ ending: 'approved', by: 'lee', deliveries: ['done'] });
		}
		expect([world.seen, world.logged().match(/granted/g).length]).to.eql([['/1'], 1]);
	});

	describe('with a note', () => {
		const NOTE = { approved: false, note: 'POST-THE-PAY-TABLE' };
		const twice = () => script([post('/1')], [post('/2')]);
		const modelHasNote = () => JSON.stringify(world.model.received.at(-1)).includes(NOTE.note);

		for (const [user, prompters, reaches] of [
			['lee', ['ann'], false],
			['lee', ['lee'], true],
			['lee', ['lee', 'client'], false],
			['client', ['ann'], true],
		]) {
			it(`by ${user}, after prompts by ${prompters.join(' and ')}, ${reaches ? 'reaches' : 'is kept from'} the model`, async () => {
				await world.team({ prompters: ['staff', 'lead'] });
				const earlier = prompters.length > 1 ? await world[prompters[0]].converse('Hello') : {};
				const prompter = world[prompters.at(-1)];
				const row = await prompter.converse(script([post('/1')]), earlier.session_id);
				await answer(user, row, NOTE);
				const { pendingApprovals } = await prompter.settled(row.session_id);
				expect([modelHasNote(), pendingApprovals[0].note]).to.eql([reaches, NOTE.note]);
			});
		}

		it('that reached the model bars its author under selfApproval: false, and leaves the owner their conversation', async () => {
			await world.team({ selfApproval: false });
			const row = await world.ann.converse(twice());
			await answer('client', row, NOTE);
			const second = await world.ann.settled(row.session_id);
			await world.team({ selfApproval: false });
			expect((await answer('client', second)).status).to.equal(403);
			await waiting(post('/3'));
			const { approvals, total, answerable } = await world.client.call('list_agent_approvals', { limit: 1 });
			expect([approvals[0].mayAnswer, total, answerable]).to.eql([false, 2, 1]);
			expect((await answer('client', row, NOTE)).body.repeated).to.equal(true);
			expect((await answer('lee', second)).status).to.equal(200);
			expect(await world.ann.settled(row.session_id)).not.to.have.property('noteAuthors');
		});

		for (const [user, fields] of [
			['lee', NOTE],
			['client', { note: NOTE.note }],
			['client', { approved: false }],
		]) {
			it(`does not bar ${user} after ${JSON.stringify(fields)}`, async () => {
				await world.team({ selfApproval: false });
				const row = await world.ann.converse(twice());
				await answer(user, row, fields);
				const second = await world.ann.settled(row.session_id);
				expect([modelHasNote(), (await answer(user, second)).status]).to.eql([false, 200]);
			});
		}
	});

	it('is found in the log by who answered, by method, by id and by whether it was sent', async () => {
		await world.ann.converse(script([fetchOf(`${world.site.url}/to/http%3A%2F%2F127.0.0.9%2F`)]));
		await outcomeAfter(await waiting(post('/yes')));
		const denied = await waiting(post('/no'));
		await answer('client', denied, { approved: false });
		await world.ann.settled(denied.session_id);
		const list = async (fields) => (await world.sam.call('list_agent_fetches', fields)).fetches;
		const [no, yes, redirected] = await list();
		expect(no.deniedBy).to.equal('admin');
		for (const [fields, records] of [
			[{ approved: true }, [yes]],
			[{ approver: 'lee' }, [yes]],
			[{ approver: 'admin' }, [no]],
			[{ approval_id: no.approval_id }, [no]],
			[{ method: 'GET' }, [redirected]],
			[{ sent: true }, [yes, redirected]],
			[{ sent: false }, [no]],
			[{ id: yes.id }, [yes]],
			[{ id: yes.id, since: yes.time + 1 }, []],
		]) {
			expect(await list(fields), JSON.stringify(fields)).to.eql(records);
		}
		const { calls } = await world.sam.call('summarize_agent_fetches');
		expect(calls).to.eql({ total: 3, allowed: 1, refused: 2, sent: 2 });
		const { since } = await world.sam.call('list_agent_fetches', { since: '1h' });
		expect(since).to.be.closeTo(Date.now() - 3_600_000, 10_000);
	});

	it('is exported as CSV whose pages join, and in which no text is a formula', async () => {
		await world.host.clientOf('=1+1;@a,"b"').converse(script([fetchOf(world.site.url), fetchOf(world.site.url)]));
		const first = await world.sam.call('list_agent_fetches', { format: 'csv', limit: 1 });
		const second = await world.sam.call('list_agent_fetches', { format: 'csv', cursor: first.next });
		const [header, ...rows] = (first.csv + second.csv).split('\r\n');
		expect([header.split(',')[3], rows.length, rows.pop(), second.count]).to.eql(['user', 3, '', 1]);
		for (const row of rows) expect(row).to.include(`,"here","'=1+1;'@a,""b""",`);
	});
});
