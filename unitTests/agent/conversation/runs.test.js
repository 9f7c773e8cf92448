import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { openApproval, resultsOf } from '../support/agentClient.js';
import { agentWorld, failAfter, holdWrites, soon } from '../support/agentWorld.js';
import { ADMIN, memoryHost } from '../support/memoryHost.js';
import { fetchOf, script } from '../support/scriptedModel.js';

const idsOf = (row) => ({ session_id: row.session_id, approval_id: openApproval(row).id });

describe('runs', () => {
	const world = agentWorld();
	const stop = () => world.client.call('set_agent_config', { enabled: false });
	const enable = () => world.client.call('set_agent_config', { enabled: true });
	const storedStatus = (id) => JSON.parse(world.rowsOf('hdb_agent_session').get(id)).status;

	it("takes 500 of a user's 600 prompts that come at once, and stores no other", async () => {
		const hold = holdWrites(world.host, () => true);
		const prompts = Array.from({ length: 600 }, () => world.statusOf('agent_prompt', { message: 'Hello' }));
		await hold.reached;
		await new Promise(setImmediate);
		const stopped = stop();
		hold.release();
		const statuses = await Promise.all(prompts);
		await stopped;
		expect([200, 429].map((status) => statuses.filter((got) => got === status).length)).to.deep.equal([500, 100]);
		expect(world.rowsOf('hdb_agent_session').size).to.equal(500);
		await enable();
		expect(await world.client.converse('Hello')).to.include({ status: 'completed' });
	});

	it('stores the label of a confidential prompt, and takes only a boolean for it', async () => {
		const { session_id } = await world.client.call('agent_prompt', { message: 'Hello', confidential: true });
		expect((await world.client.settled(session_id)).messages[0].confidential).to.equal(true);
		expect((await world.client.converse('Hello')).messages[0]).not.to.have.property('confidential');
		for (const confidential of ['true', 1, null]) {
			expect(await world.statusOf('agent_prompt', { message: 'Hello', confidential })).to.equal(400);
		}
	});

	describe('an approval', () => {
		it('is announced in the log, with nothing that the model chose', async () => {
			world.host.lines.length = 0;
			const { session_id, approval_id } = idsOf(await world.waiting());
			expect(world.host.lines).to.deep.equal([
				`[notify] conversation ${session_id} waits for approval ${approval_id}, to use http_fetch`,
			]);
		});

		it('has the name of whoever answered it, stored before the request leaves', async () => {
			const row = await world.waiting();
			const hold = holdWrites(world.host, (_, table) => table === 'hdb_agent_fetch');
			await world.host.operate({ operation: 'approve_agent_action', ...idsOf(row) }, { ...ADMIN, username: 'ada' });
			await hold.reached;
			const { pendingApprovals } = await world.client.session(row.session_id);
			expect(pendingApprovals[0]).to.include({ approved: true, resolvedBy: 'ada' });
			hold.release();
			await world.client.settled(row.session_id);
			expect(world.seen).to.deep.equal(['/posted']);
			const { fetches } = await world.client.call('list_agent_fetches');
			expect(fetches[0]).to.include({ user: 'admin', approvedBy: 'ada' });
			expect(world.logged()).to.include(`ada granted approval ${pendingApprovals[0].id}`);
		});

		for (const approved of [true, false]) {
			it(`that is ${approved ? 'granted' : 'denied'} answers one call of a reply, and the next waits for its own`, async () => {
				const first = await world.client.converse(script([world.post('/first'), world.post('/second')]));
				await world.client.call('approve_agent_action', { ...idsOf(first), approved });
				const second = await world.client.settled(first.session_id);
				expect(second.status).to.equal('awaiting_approval');
				expect(openApproval(second).arguments.url).to.equal(`${world.site.url}/second`);
				expect(world.seen).to.deep.equal(approved ? ['/first'] : []);
			});
		}

		it('cannot be used again for a later call to which the model gave the same id', async () => {
			const postWithSameId = (path) => [{ ...world.post(path), id: 'same' }];
			const first = await world.client.converse(script(postWithSameId('/first'), postWithSameId('/second')));
			await world.client.call('approve_agent_action', idsOf(first));
			const second = await world.client.settled(first.session_id);
			expect(openApproval(second).toolCallId).to.equal(openApproval(first).toolCallId);
			expect(await world.statusOf('approve_agent_action', idsOf(first))).to.equal(409);
			expect(openApproval(await world.client.settled(first.session_id))).to.deep.equal(openApproval(second));
			expect(world.seen).to.deep.equal(['/first']);
		});

		it("trusts a host only when it is the data guard's, and is granted", async () => {
			await world.boot({ httpFetch: { allow: [world.site.host], approve: ['POST'], dataGuard: false } });
			const other = await world.client.attempt('approve_agent_action', {
				...idsOf(await world.waiting()),
				trust_host: true,
			});
			expect([other.status, other.body.error]).to.match(/^400,trust_host .* data guard/);

			await world.boot({ httpFetch: { allow: [world.site.host], dataGuard: { action: 'approve' } } });
			const { session_id } = await world.client.call('agent_prompt', {
				message: script([world.post()]),
				confidential: true,
			});
			const ids = idsOf(await world.client.settled(session_id));
			for (const fields of [{ trust_host: true, approved: false }, { trust_host: 'yes' }]) {
				expect(await world.statusOf('approve_agent_action', { ...ids, ...fields })).to.equal(400);
			}
			await world.client.call('approve_agent_action', { ...ids, trust_host: true });
			const { pendingApprovals } = await world.client.settled(session_id);
			expect(pendingApprovals[0]).to.include({ host: world.site.host, trustHost: true });
		});
	});

	describe('the emergency stop', () => {
		it('ends conversations that wait, also from before a restart, and says who stopped them', async () => {
			const rows = [await world.waiting()];
			await world.boot();
			rows.push(await world.waiting());
			await stop();
			await enable();
			for (const row of rows) {
				const ended = await world.client.session(row.session_id);
				expect(ended.status).to.equal('aborted');
				expect(ended.pendingApprovals[0]).to.include({ resolved: true, approved: false, resolvedBy: 'admin' });
				expect(resultsOf(ended)).to.deep.equal([{ ok: false, error: 'cancelled_by_operator' }]);
				expect(await world.statusOf('approve_agent_action', idsOf(row))).to.equal(409);
			}
			expect(world.seen).to.deep.equal([]);
			expect(world.logged()).to.include('admin stopped the agent');
		});

		for (const [moment, matches] of [
			['its approval', ({ list }) => list === 'pendingApprovals'],
			['its status', ({ status }) => status === 'awaiting_approval'],
		]) {
			it(`ends a run that is about to wait, and is storing ${moment}`, async () => {
				const hold = holdWrites(world.host, matches);
				const id = await world.client.prompt(script([world.post()]));
				await hold.reached;
				const stopped = stop();
				setTimeout(() => hold.release(), 5);
				await stopped;
				const row = await world.client.session(id);
				expect([row.status, openApproval(row)]).to.deep.equal(['aborted', undefined]);
			});
		}

		it('lets no approval through that comes just before it, or after a quick enable', async () => {
			const [early, late] = [await world.waiting(), await world.waiting()];
			const [first, , , second] = await Promise.all([
				world.statusOf('approve_agent_action', idsOf(early)),
				stop(),
				enable(),
				world.statusOf('approve_agent_action', idsOf(late)),
			]);
			expect([first, second, world.seen]).to.deep.equal([409, 409, []]);
		});

		it('cuts a request off without waiting for the store', async () => {
			const id = await world.client.prompt(script([fetchOf(`${world.site.url}/hang`)]));
			await soon('the request', () => world.seen.length);
			const hold = holdWrites(world.host, () => true);
			const stopped = stop();
			await soon('the connection to close', () => world.lastSocket.destroyed);
			hold.release();
			await stopped;
			expect(storedStatus(id)).to.equal('aborted');
		});
	});

	describe('when the store fails', () => {
		it('leaves no request unrecorded and no run stuck, whichever write is the first to fail', async () => {
			const message = script([fetchOf(`${world.site.url}/1`), fetchOf(`${world.site.url}/2`)]);
			let status;
			for (let writes = 0; status !== 'completed'; writes++) {
				await world.boot({}, memoryHost());
				world.seen = [];
				const mend = failAfter(world.host, writes);
				await world.client.attempt('agent_prompt', { message });
				await soon('the run to end', async () => (await world.client.call('get_agent_status')).runs === 0);
				expect(world.seen.length).to.be.at.most(world.rowsOf('hdb_agent_fetch').size);
				const [row] = (await world.client.call('list_agent_sessions')).sessions;
				if (writes === 0) continue;
				status = row.status;
				expect(status === 'completed' || `${status}: ${row.lastError}`).to.match(/^true|^error: no space left/);
				mend();
				expect(await world.client.converse('Go on', row.session_id)).to.include({ status: 'completed' });
			}
			expect(world.seen).to.deep.equal(['/1', '/2']);
		});

		it('leaves no call without a result when one write alone fails, whichever it is', async () => {
			for (let failing = 1, writes = Infinity; failing < writes; failing++) {
				writes = 0;
				world.host.beforeWrite = async () => {
					if (writes++ === failing) throw new Error('no space left');
					await sleep(2);
				};
				await world.client.attempt('agent_prompt', { message: script([fetchOf(world.site.url)]) });
				await soon('the run to end', async () => (await world.client.call('get_agent_status')).runs === 0);
				world.host.beforeWrite = () => {};
				const [{ session_id }] = (await world.client.call('list_agent_sessions')).sessions;
				const { status, messages } = await world.client.converse('Go on', session_id);
				expect(status).to.equal('completed');
				expect(resultsOf({ messages })).to.have.length(messages.filter(({ toolCalls }) => toolCalls).length);
				await world.client.call('delete_agent_session', { session_id });
			}
		});

		it('keeps what a stop ended ended, and stores it by itself once it can', async () => {
			const [row, untouched] = [await world.waiting(), await world.waiting()];
			const mend = failAfter(world.host, 0);
			await stop();
			await enable();
			expect(await world.client.session(row.session_id)).to.include({ status: 'aborted' });
			mend();
			expect(await world.statusOf('approve_agent_action', idsOf(row))).to.equal(409);
			await soon('the ending to be stored', () => storedStatus(untouched.session_id) === 'aborted');
			expect(world.seen).to.deep.equal([]);
		});

		it('leaves an approval open when its answer could not be begun', async () => {
			const row = await world.waiting();
			const mend = failAfter(world.host, 0);
			expect(await world.statusOf('approve_agent_action', idsOf(row))).to.equal(500);
			mend();
			expect(await world.client.decide(row, true)).to.include({ status: 'completed' });
		});
	});

	it('ends at boot the run that a kill left, and repeats none of its calls', async () => {
		const id = await world.client.prompt(script([fetchOf(`${world.site.url}/hang`), fetchOf(world.site.url)]));
		await soon('the request', () => world.seen.length);
		expect(await world.client.session(id)).to.include({ runInFlight: true });
		failAfter(world.host, 0);
		await stop();
		await world.boot();
		const row = await world.client.session(id);
		expect(row).to.include({ status: 'error', runInFlight: false });
		await world.client.converse('Go on.', id);
		expect(resultsOf(world.model.received.at(-1)).map(({ error, mayHaveRun }) => [error, mayHaveRun])).to.deep.equal([
			['interrupted', true],
			['not_run', undefined],
		]);
		expect(world.seen).to.deep.equal(['/hang']);
	});
});
