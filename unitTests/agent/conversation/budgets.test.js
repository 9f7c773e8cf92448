import { mock } from 'node:test';
import { expect } from 'chai';
import { soon } from '../support/agentWorld.js';
import { memoryHost, startInMemory } from '../support/memoryHost.js';
import { call, completion, script } from '../support/scriptedModel.js';
import { teamWorld } from '../support/teamWorld.js';

const DAY_MS = 86_400_000;
/** The scripted model counts 11 and 7 tokens for each reply, which then costs $0.25. */
const pricing = { inputPerMtok: 10_000, outputPerMtok: 20_000 };
const STEP = [call('describe_all')];

describe('budgets', () => {
	const world = teamWorld();
	beforeEach(() => Object.assign(world.model, { decide: world.model.followScript, received: [] }));
	afterEach(() => mock.restoreAll());

	const usage = (fields) => world.sam.call('get_agent_usage', fields);
	const browsing = () => ({ httpFetch: { allow: [world.site.host], browse: true } });
	const browse = (count) => {
		const urls = Array.from({ length: count }, (_, index) => `${world.site.url}/${index}`);
		return [call('browse', { urls, task: 'Read it.' })];
	};
	async function bootPriced(agent) {
		const model = { settings: { ...world.model.settings, pricing } };
		Object.assign(world, await startInMemory(agent, { model, host: memoryHost({ tables: world.host.tables }) }));
	}

	describe("a conversation's usage", () => {
		it('includes its side conversations, in every view and after a restart', async () => {
			await bootPriced(browsing());
			const { session_id } = await world.client.converse(script(browse(3)));
			const replies = world.model.received.length;
			expect(replies).to.be.at.least(5);
			await bootPriced(browsing());
			const views = [
				await world.client.session(session_id),
				await world.client.call('get_agent_session', { session_id, after: 2 }),
				...(await world.client.call('list_agent_sessions', { summary: true })).sessions,
			];
			const expected = { promptTokens: 11 * replies, completionTokens: 7 * replies, costUsd: replies / 4 };
			expect(views.map((view) => view.usage)).to.deep.equal(Array(3).fill(expected));
			expect((await world.client.call('get_agent_usage')).total).to.include({ replies, ...expected });
		});

		it('ends it at 5,000,000 tokens with nothing configured', async () => {
			const costing = (prompt_tokens) => ({
				...completion({ content: 'Hi' }),
				usage: { prompt_tokens, completion_tokens: 0 },
			});
			const { session_id } = await world.ann.converse(script({ raw: costing(4_999_999) }));
			expect(await world.ann.converse(script({ raw: costing(1) }), session_id)).to.not.have.property('errorCode');
			expect(await world.ann.converse('More', session_id)).to.include({ errorCode: 'max_session_tokens' });
		});
	});

	describe('maxCostUsd', () => {
		it('ends one conversation, also after a restart, and no other', async () => {
			await bootPriced({ maxCostUsd: 0.5 });
			const row = await world.client.converse(script(STEP, STEP, STEP));
			expect(row).to.include({ status: 'error', errorCode: 'max_cost_usd' });
			await bootPriced({ maxCostUsd: 0.5 });
			expect(await world.client.converse('More', row.session_id)).to.include({ errorCode: 'max_cost_usd' });
			expect(world.model.received).to.have.length(2);
			expect(await world.client.converse('Anew')).to.include({ status: 'completed' });
		});

		it("stops side conversations by their parent's cost", async () => {
			await bootPriced({ ...browsing(), maxCostUsd: 0.5 });
			expect(await world.client.converse(script(browse(20)))).to.include({ errorCode: 'max_cost_usd' });
			expect(world.model.received.length).to.be.within(2, 10);
		});

		it('calls no model that has no pricing', async () => {
			await world.team({ maxCostUsd: 5 });
			expect(await world.ann.converse('Hello')).to.include({ status: 'error', errorCode: 'cost_unknown' });
			expect(world.model.received).to.be.empty;
		});
	});

	describe('maxUserTokensPerDay', () => {
		const SPENT = { status: 'error', errorCode: 'max_user_tokens_per_day' };

		it("counts all of one user's conversations, across a restart, until the next day", async () => {
			await world.team({ maxUserTokensPerDay: 36 });
			for (const message of ['One', 'Two'])
				expect(await world.ann.converse(message)).to.include({ status: 'completed' });
			await world.team({ maxUserTokensPerDay: 36 });
			expect(await world.ann.converse('Three')).to.include(SPENT);
			expect(await world.bob.converse('One')).to.include({ status: 'completed' });
			const { now } = Date;
			mock.method(Date, 'now', () => now() + DAY_MS);
			expect(await world.ann.converse('Three')).to.include({ status: 'completed' });
			expect((await usage({ groupBy: 'day' })).groups.map(({ replies }) => replies)).to.deep.equal([3, 1]);
			expect((await usage({ since: Date.now() })).total.replies).to.equal(1);
		});

		it('holds for prompts that come at once, and refuses none that fits', async () => {
			await world.team({ maxUserTokensPerDay: 18 * 10 });
			const rows = await Promise.all(Array.from({ length: 40 }, () => world.ann.converse('Hello')));
			expect(rows.filter(({ errorCode }) => errorCode === SPENT.errorCode)).to.have.length(30);
			expect(world.model.received).to.have.length(10);
		});

		it('counts a request that is cancelled, and lets a run that waits behind it be cancelled', async () => {
			await world.team({ maxUserTokensPerDay: 100 });
			const session_id = await world.ann.prompt(script({ hang: true }));
			await soon('the request', () => world.model.received.length);
			const second = await world.ann.prompt('Hello');
			await soon('the wait', async () => (await world.ann.session(second)).waitingFor.kind === 'slot');
			await world.ann.call('cancel_agent_run', { session_id: second });
			expect(await world.ann.session(second)).to.include({ errorCode: 'cancelled' });
			await world.ann.call('cancel_agent_run', { session_id });
			expect(await world.ann.converse('Hello')).to.include(SPENT);
		});
	});

	for (const agent of [
		{ maxUserTokensPerDay: '1M' },
		{ maxUserTokenPerDay: 900 },
		{ maxCostUsd: '$5' },
		{ maxCostUSD: 5 },
	]) {
		it(`calls no model under the malformed ${JSON.stringify(agent)}`, async () => {
			await bootPriced(agent);
			expect((await world.client.converse('Hello')).errorCode).to.match(/^max_(cost|user)/);
			expect(world.model.received).to.be.empty;
		});
	}

	describe('get_agent_usage', () => {
		it('loses none of the replies that arrive together, and outlasts their conversations', async () => {
			const clients = [...Array(30).fill(world.bob), ...Array(10).fill(world.ann)];
			const [{ session_id }] = await Promise.all(clients.map((client) => client.converse('Hello')));
			await world.client.call('delete_agent_session', { session_id });
			await world.team();
			const counts = async (groupBy) =>
				(await usage({ groupBy })).groups.map((group) => `${group.key} ${group.replies}`);
			expect(await counts()).to.deep.equal(['bob 30', 'ann 10']);
			expect(await counts('model')).to.deep.equal(['default 40']);
			expect(await counts('job')).to.deep.equal(['null 40']);
			expect((await usage()).total)
				.to.include({ promptTokens: 440, unpricedReplies: 40 })
				.and.not.have.property('costUsd');
		});

		it('keeps an estimate apart from what the server counted', async () => {
			await world.ann.converse(script({ raw: { choices: completion({ content: 'Hi' }).choices } }));
			const { total } = await usage();
			expect(total).to.include({ replies: 1, promptTokens: 0 });
			expect(total.estimatedTokens).to.be.above(100);
		});

		it('answers 400 to a bad field, and nothing for the future', async () => {
			for (const fields of [{ groupBy: 'host' }, { since: '2026-02-30' }, { group: 'user' }]) {
				expect(await world.statusOf('get_agent_usage', fields)).to.equal(400);
			}
			await world.ann.converse('Hello');
			expect((await usage({ since: 9e14 })).groups).to.be.empty;
		});
	});
});
