import { expect } from 'chai';
import { openApproval } from '../support/agentClient.js';
import { asking, browse, get, guardedAgent } from '../support/guardedAgent.js';
import { putRows, readReleased } from '../support/released.js';

describe('a guarded conversation from version 0.2.0', () => {
	// A read, an approval that trusted a.web.test, and one for b.web.test that waits.
	const released = readReleased('version1Guarded.json');
	let agent;
	beforeEach(async () => {
		const { host } = await guardedAgent(asking());
		await putRows(host, released.tables);
		agent = await guardedAgent(asking(), { tables: host.tables });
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

describe('a guarded conversation from version 0.3.0', () => {
	// It has spent two stored URLs, one by browse, and a typed one three times. Two POSTs wait.
	const released = readReleased('version1Browsed.json');
	const policy = asking({ storedUrls: ['crm.company.website'] }, { browse: true });
	let agent;
	beforeEach(async () => {
		const { host } = await guardedAgent(policy);
		await putRows(host, released.tables);
		agent = await guardedAgent(policy, { tables: host.tables });
	});

	it('opens whole, with its side conversation and its fetch records', async () => {
		for (const row of [released.conversation, released.side]) {
			expect(await agent.client.session(row.session_id)).to.deep.equal(row);
		}
		expect(await agent.records()).to.deep.equal(released.fetches);
	});

	it('sends what waited on one answer, and has no free use back', async () => {
		agent.replies.push([get('https://s.web.test/'), browse(['https://t.web.test/']), get('https://typed.web.test/')]);
		const row = await agent.answer(released.conversation, { all: true });
		expect(agent.dials.map(({ host }) => host)).to.deep.equal(['a.web.test', 'a.web.test']);
		expect([openApproval(row).host, openApproval(row).queued.length]).to.deep.equal(['s.web.test:443', 2]);
	});
});
