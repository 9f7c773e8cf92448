import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { openApproval } from '../support/agentClient.js';
import { asking, get, guardedAgent } from '../support/guardedAgent.js';

/** What 0.2.0 stored and answered: a read, an approval that trusted a.web.test, and one for b.web.test that waits. */
const RELEASED = readFileSync(new URL('../support/version1Guarded.json', import.meta.url), 'utf8');

describe('a guarded conversation from version 0.2.0', () => {
	let agent, released;
	beforeEach(async () => {
		// Records expire, so these move to today.
		const [then, now] = [JSON.parse(RELEASED).fetches[0].time, Date.now() - 1000].map((ms) => String(ms).slice(0, -3));
		released = JSON.parse(RELEASED.replaceAll(then, now));
		const { tables } = (await guardedAgent(asking())).host;
		for (const [name, rows] of Object.entries(released.tables)) for (const row of rows) await tables.get(name).put(row);
		agent = await guardedAgent(asking(), { tables });
	});

	it('opens whole, with its fetch records', async () => {
		const { conversation, fetches } = released;
		expect(await agent.client.session(conversation.session_id)).to.deep.equal(conversation);
		expect(await agent.records()).to.deep.equal(fetches);
		const byHost = await agent.client.call('list_agent_fetches', { host: 'a.web.test', decision: 'allowed' });
		expect(byHost.fetches).to.deep.equal(fetches);
	});

	it('keeps its waiting approval, its trusted host and what it had read', async () => {
		agent.replies.push(get('https://a.web.test/again'), get('https://c.web.test/'));
		const row = await agent.answer(released.conversation);
		expect(agent.dials.map(({ host }) => host)).to.deep.equal(['b.web.test', 'a.web.test']);
		expect(openApproval(row).host).to.equal('c.web.test:443');
	});
});
