import { expect } from 'chai';
import { failAfter, soon } from '../support/agentWorld.js';
import { call, completion, fetchOf, script } from '../support/scriptedModel.js';
import { teamWorld } from '../support/teamWorld.js';

describe('what a client learns of a run', () => {
	const world = teamWorld();
	beforeEach(() => Object.assign(world.model, { decide: world.model.followScript, received: [] }));
	const waitOf = (id, kind) =>
		soon(`a wait for ${kind}`, async () => {
			const { waitingFor } = await world.ann.session(id);
			return waitingFor?.kind === kind && waitingFor;
		});

	describe('a prompt with an idempotency_key', () => {
		const send = (fields, client = world.ann) =>
			client.attempt('agent_prompt', { message: 'Hello', idempotency_key: 'key', ...fields });

		it('runs once, however often it comes: at once, later, or after a restart', async () => {
			const replies = await Promise.all([send(), send(), send()]);
			await world.ann.settled(replies[0].body.session_id);
			await world.team();
			replies.push(await send());
			expect(replies).to.deep.equal(Array(4).fill({ status: 200, body: replies[0].body }));
			expect(world.model.received).to.have.length(1);
		});

		it('is no conflict with its own run in a conversation that it continues', async () => {
			const { session_id } = await world.ann.converse('First');
			const fields = { session_id, message: script({ hang: true }) };
			expect([(await send(fields)).status, (await send(fields)).status]).to.deep.equal([200, 200]);
			expect((await world.ann.session(session_id)).messages).to.have.length(3);
			await world.ann.call('cancel_agent_run', { session_id });
		});

		it("is refused for another prompt, and is apart from another user's", async () => {
			const { session_id } = await world.ann.settled((await send()).body.session_id);
			const other = await world.ann.converse('Other');
			for (const fields of [{ message: 'Bye' }, { confidential: true }, { session_id: other.session_id }]) {
				const { status, body } = await send(fields);
				expect([status, body.code]).to.deep.equal([422, 'idempotency_key_reused']);
			}
			expect((await send({}, world.bob)).body.session_id)
				.to.be.a('string')
				.and.not.equal(session_id);
		});

		it('is stored once when it comes again after any of its writes failed', async () => {
			for (let writes = 0; writes < 5; writes++) {
				const { session_id } = await world.ann.converse('First');
				const fields = { session_id, idempotency_key: `key ${writes}` };
				const mend = failAfter(world.host, writes);
				await send(fields);
				await soon('the run to end', async () => (await world.client.call('get_agent_status')).runs === 0);
				mend();
				expect((await send(fields)).status).to.equal(200);
				const { messages } = await world.ann.settled(session_id);
				expect(messages.filter(({ content }) => content === 'Hello')).to.have.length(1);
			}
		});
	});

	describe('a run that gives no whole answer', () => {
		for (const [status, errorCode, turn] of [
			['completed', 'max_turns', [call('describe_all')]],
			['error', 'model_unavailable', { status: 502, type: 'text/html', raw: '<h1>Bad gateway</h1>' }],
			['error', 'model_reply_cut_off', { raw: completion({ content: '| half |' }, 'length') }],
		]) {
			it(`has the code ${errorCode}, which stays in the history after the next prompt`, async () => {
				await world.team({ maxTurns: 1 });
				const failed = await world.ann.converse(script(turn));
				expect(failed).to.include({ status, errorCode });
				expect(failed.messages.at(-1).incomplete).to.equal(errorCode === 'model_reply_cut_off' || undefined);
				await world.team();
				await world.ann.converse('Again', failed.session_id);
				const row = await world.ann.converse('And again', failed.session_id);
				expect(row).to.not.have.any.keys('errorCode', 'lastError', 'waitingFor');
				const ending = { status, errorCode, lastError: failed.lastError, endedAt: failed.updatedAt };
				const prompts = row.messages.filter(({ role }) => role === 'user');
				expect(prompts.map(({ previousEnding }) => previousEnding)).to.deep.equal([undefined, ending, undefined]);
				expect(JSON.stringify(world.model.received.at(-1))).to.not.include(errorCode);
			});
		}

		for (const [errorCode, end] of [
			['cancelled', (session_id) => world.ann.call('cancel_agent_run', { session_id })],
			['stopped', () => world.client.call('set_agent_config', { enabled: false })],
		]) {
			it(`has the code ${errorCode}, whether it ran or waited for approval`, async () => {
				const ids = [await world.ann.prompt(script({ hang: true })), await world.ann.prompt(script([world.post()]))];
				await world.ann.settled(ids[1]);
				for (const id of ids) await end(id);
				for (const id of ids) expect(await world.ann.session(id)).to.include({ status: 'aborted', errorCode });
			});
		}

		it('has the code not_authorized once its user may not prompt, and interrupted after a restart', async () => {
			const id = await world.ann.prompt(script({ hang: true }));
			await soon('the request', () => world.model.received.length);
			world.model.decide = () => (world.host.roles.set('bob', 'guest'), [call('describe_all')]);
			expect(await world.client.settled(await world.bob.prompt('Hello'))).to.include({ errorCode: 'not_authorized' });
			await world.team();
			expect(await world.ann.session(id)).to.include({ errorCode: 'interrupted' });
		});

		it('can be retried without its calls being made again, unlike one that succeeded', async () => {
			const { session_id } = await world.ann.converse(script([fetchOf(world.site.url)], { status: 400, raw: 'No' }));
			const statusOf = async (fields) => (await world.ann.attempt('agent_prompt', { retry: true, ...fields })).status;
			for (const fields of [{}, { session_id, message: 'Hi' }, { session_id, retry: false }]) {
				expect(await statusOf(fields)).to.equal(400);
			}
			expect(await statusOf({ session_id })).to.equal(200);
			const { status, messages } = await world.ann.settled(session_id);
			expect([status, messages.at(-2).retry, world.seen]).to.deep.equal(['completed', true, ['/']]);
			expect(await statusOf({ session_id })).to.equal(409);
		});
	});

	describe('waitingFor', () => {
		afterEach(() => world.client.call('set_agent_config', { enabled: false }));

		it('names the model, or the tool', async () => {
			await waitOf(await world.ann.prompt(script({ hang: true })), 'model');
			const id = await world.ann.prompt(script([fetchOf(`${world.site.url}/hang`)]));
			expect(await waitOf(id, 'tool')).to.include({ name: 'http_fetch' });
		});

		it('gives a rate limit with its end, and wakes a poll that asked for that', async () => {
			const limited = { status: 429, headers: { 'retry-after-ms': '60000' }, raw: 'Slow down' };
			const session_id = await world.ann.prompt(script(limited));
			const { since, until, status } = await waitOf(session_id, 'rate_limit');
			expect([status, until - since > 59_000]).to.deep.equal([429, true]);

			world.model.decide = () => ({ ...limited, headers: { 'retry-after-ms': '200' } });
			const second = await world.ann.prompt('Hello');
			const waitingSince = (await waitOf(second, 'rate_limit')).since;
			world.model.decide = () => ({ hang: true });
			const poll = { session_id: second, after: 1, waitMs: 30_000, waitingSince };
			expect((await world.ann.call('get_agent_session', poll)).waitingFor.since).to.be.above(waitingSince);
			await waitOf(second, 'model');
		});
	});
});
