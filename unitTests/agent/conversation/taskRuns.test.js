import { expect } from 'chai';
import { DEFAULT_SETTINGS } from '../../../agent/config/settings.ts';
import { LiveAgent } from '../../../agent/conversation/liveAgent.ts';
import { Runs } from '../../../agent/conversation/runs.ts';
import { SessionStore } from '../../../agent/conversation/session.ts';
import { Ledger } from '../../../agent/usage/ledger.ts';
import { usageReport } from '../../../agent/usage/report.ts';
import { soon } from '../support/agentWorld.js';
import { memoryHost } from '../support/memoryHost.js';

describe("a task's run", () => {
	let host, agent, store, ledger, runs;
	const reply = async ({ messages }) =>
		messages[0].content === 'hang'
			? new Promise(() => {})
			: { content: 'Done.', usage: { promptTokens: 9, completionTokens: 1 } };
	beforeEach(() => {
		host = memoryHost();
		agent = new LiveAgent({ ...DEFAULT_SETTINGS, enabled: true }, {}, () => ({ reply }));
		[store, ledger] = [new SessionStore(host), new Ledger(host)];
		runs = new Runs({ agent, store, ledger, log: host.log });
	});

	function start(content, signal) {
		const session = store.createTask('ann', 'small', 'enrich');
		const side = { model: 'small', beforeStep: async () => {} };
		return { session, ended: runs.runTask(session, side, () => session.append({ role: 'user', content }), signal) };
	}

	it('is stored with the side conversations, is charged to its job and model, and takes no prompt', async () => {
		runs.events.on('run.ended', () => expect.fail('a task is announced'));
		const { session, ended } = start('Go.');
		expect(await ended).to.deep.equal({ status: 'completed' });
		expect([...host.tables.get('hdb_agent_side_session').rows.keys()]).to.deep.equal([session.id]);
		for (const [groupBy, key] of Object.entries({ user: 'ann', job: 'enrich', model: 'small' })) {
			expect((await usageReport(ledger, { groupBy })).groups[0]).to.include({ key, promptTokens: 9 });
		}
		const refusal = await runs
			.prompt(session.id, { message: 'Hi', user: 'ann' }, agent.admit())
			.catch((error) => error);
		expect(refusal.statusCode).to.equal(409);
	});

	it('waits for a slot, and ends by its signal or by the stop', async () => {
		const first = new AbortController();
		const slow = Array.from({ length: 100 }, (_, index) => start('hang', index === 0 ? first.signal : undefined));
		const next = start('Go.');
		await soon('the slots to fill', () => runs.size === 100);
		expect([runs.queuedOf('ann'), await store.header(next.session.id)]).to.deep.equal([1, undefined]);
		first.abort();
		expect([(await slow[0].ended).errorCode, (await next.ended).status]).to.deep.equal(['cancelled', 'completed']);
		agent.patch({ enabled: false });
		expect((await slow[1].ended).errorCode).to.equal('stopped');
	});
});
