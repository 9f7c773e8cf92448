import { expect } from 'chai';
import { SessionStore } from '../../../agent/conversation/session.ts';
import { openApproval, resultsOf } from '../support/agentClient.js';
import { agentWorld, holdWrites } from '../support/agentWorld.js';
import { memoryHost } from '../support/memoryHost.js';
import { putRows, readReleased } from '../support/released.js';

describe('a stored conversation', () => {
	it('comes back as it was, in order, with any text, and apart from the others', async () => {
		const store = new SessionStore(memoryHost());
		const [session, other] = [store.create('ada', 'default'), store.create('bob', 'default')];
		await other.append({ role: 'user', content: 'Elsewhere' });
		for (let count = 0; count < 12; count++)
			await session.append({ role: 'user', content: `${count} größe \ud800 \0` });
		for (const approval of [{ id: 'a' }, { id: 'b' }, { id: 'a', resolved: true }])
			await session.saveApproval(approval);
		const loaded = await store.load(session.id);
		expect(loaded.messages).to.have.length(12).and.deep.equal(session.messages);
		expect(loaded.approvals).to.deep.equal([{ id: 'a', resolved: true }, { id: 'b' }]);
		expect(loaded.promptedBy).to.equal('ada');
	});

	it('counts open calls by position, though their ids are the same', async () => {
		const session = new SessionStore(memoryHost()).create('ada', 'default');
		const toolCalls = ['first', 'second'].map((name) => ({ id: 'same', name, arguments: {} }));
		await session.append({ role: 'assistant', content: '', toolCalls });
		await session.append({ role: 'tool', toolCallId: 'same', content: '{}' });
		expect(session.openCalls).to.deep.equal([toolCalls[1]]);
	});

	it('lets the event loop turn between conversations whose writes are committed together', async () => {
		const host = memoryHost();
		const store = new SessionStore(host);
		const hold = holdWrites(host, () => true);
		const order = [];
		const appends = ['a', 'b', 'c'].map(async (name) => {
			await store.create('ada', 'default').append({ role: 'user', content: name });
			if (order.push(name) === 1) setImmediate(() => order.push('stop'));
		});
		await hold.reached;
		await new Promise(setImmediate);
		hold.release();
		await Promise.all(appends);
		expect(order.slice(0, 3)).to.include('stop');
	});

	describe('from version 0.1.0', () => {
		const world = agentWorld();
		const { tables, conversation } = readReleased('version1.json');
		const { session_id } = conversation;
		beforeEach(async () => {
			await putRows(world.host, tables);
			await world.boot();
		});

		it('opens whole, in part and as a summary, and goes on', async () => {
			const totals = { messageCount: 5, usage: { promptTokens: 22, completionTokens: 14 }, runInFlight: false };
			const { messages, ...summary } = { ...conversation, ...totals };
			expect(await world.client.session(session_id)).to.deep.equal({ ...summary, messages });
			const part = await world.client.call('get_agent_session', { session_id, after: 3 });
			expect(part).to.deep.equal({ ...summary, messages: messages.slice(3) });
			expect(await world.client.call('list_agent_sessions', { summary: true })).to.deep.equal({ sessions: [summary] });

			const row = await world.client.decide(conversation, false);
			expect([row.status, openApproval(row)]).to.deep.equal(['completed', undefined]);
			expect(row.messages.slice(0, 5)).to.deep.equal(messages);
			expect(resultsOf(row).at(-1).error).to.equal('denied_by_operator');
		});

		it('has its fetch records listed and summarized', async () => {
			const rows = tables.hdb_agent_fetch;
			const { fetches } = await world.client.call('list_agent_fetches', { session_id });
			expect(fetches).to.deep.equal(
				rows.map(({ version: _version, filterKeys: _keys, ...record }) => record).reverse()
			);
			const { hosts } = await world.client.call('summarize_agent_fetches', { host: '127.0.0.2', decision: 'refused' });
			expect(hosts).to.deep.equal([{ host: '127.0.0.2:80', allowed: 0, refused: 1 }]);
		});
	});
});
