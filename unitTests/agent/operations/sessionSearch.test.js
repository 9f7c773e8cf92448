import { expect } from 'chai';
import { openSessionTables, totalsOf } from '../../../agent/conversation/sessionTables.ts';
import { MAX_PAGE_BYTES } from '../../../agent/operations/page.ts';
import { agentWorld } from '../support/agentWorld.js';

describe('listing conversations', () => {
	const world = agentWorld();
	const tables = () => ['hdb_agent_session', 'hdb_agent_side_session'].map((name) => world.host.tables.get(name));

	/** Gives the ids, and how many headers that took. */
	async function list(fields) {
		for (const table of tables()) table.rowsRead = 0;
		const { sessions } = await world.client.call('list_agent_sessions', { summary: true, limit: 3, ...fields });
		return [sessions.map(({ session_id }) => session_id).join(' '), tables()[0].rowsRead + tables()[1].rowsRead];
	}

	beforeEach(async () => {
		const { headers } = openSessionTables(world.host);
		const rows = [
			{ session_id: 'old', user: 'ann' },
			{ session_id: 'failed', user: 'ann', status: 'error' },
			...Array.from({ length: 1000 }, (_, index) => ({ session_id: `app${index}`, user: 'app' })),
			...Array.from({ length: 1000 }, (_, index) => ({ session_id: `app9.2.${index}`, user: 'app', parent: 'app9' })),
			{ session_id: 'app99.2.0', user: 'app', parent: 'app99' },
			{ session_id: 'new', user: 'bob' },
		];
		await Promise.all(rows.map((row, updatedAt) => headers.put({ status: 'completed', updatedAt, ...row })));
	});

	for (const [fields, ids] of [
		[{}, 'new app999 app998'],
		[{ user: 'ann' }, 'failed old'],
		[{ user: 'ann', status: 'completed' }, 'old'],
		[{ user: 'app' }, 'app999 app998 app997'],
		[{ user: 'app', status: 'error' }, ''],
		[{ user: 'Ann' }, ''],
		[{ parent: 'app99' }, 'app99.2.0'],
		[{ prefix: 'ol' }, 'old'],
		[{ prefix: 'app', user: 'ann' }, ''],
		[{ until: 3 }, 'app0 failed old'],
		[{ since: 1, user: 'ann' }, 'failed'],
		[{ cursor: '502/app500' }, 'app499 app498 app497'],
		[{ side: true }, 'new app99.2.0 app9.2.999'],
	]) {
		it(`answers ${JSON.stringify(fields)} from a few of 2,000 rows`, async () => {
			const [found, read] = await list(fields);
			expect(found).to.equal(ids);
			expect(read).to.be.below(20);
		});
	}

	async function pagesOf(fields) {
		const pages = [];
		do pages.push(await world.client.call('list_agent_sessions', { ...fields, cursor: pages.at(-1)?.next }));
		while (pages.at(-1).next);
		return pages;
	}
	const idsIn = (pages) => pages.flatMap(({ sessions }) => sessions.map(({ session_id }) => session_id));

	it('gives each conversation once, though many changed in one millisecond', async () => {
		const { headers } = openSessionTables(world.host);
		for (const session_id of 'cafbgde')
			await headers.put({ session_id, user: 'cy', status: 'completed', updatedAt: 5000 });
		expect(idsIn(await pagesOf({ since: 5000, limit: 2 })).join('')).to.equal('gfedcba');
		expect(await world.statusOf('list_agent_sessions', { cursor: 'a' })).to.equal(400);
	});

	it('finds words anywhere in the first prompt, and reads a bounded number of rows for a page', async () => {
		const { session_id } = await world.client.converse(`Révenue ${'word '.repeat(100)} by Country`);
		await world.client.converse('Révenue by month');
		expect(idsIn(await pagesOf({ search: 'country  RÉVENUE' }))).to.eql([session_id]);
		const pages = await pagesOf({ search: 'ann' });
		expect([pages[0].sessions, idsIn(pages)]).to.eql([[], ['failed', 'old']]);
	});

	it('ends a page at its size, and leaves out the messages of a conversation that is larger than one', async () => {
		const long = '語'.repeat(500_000);
		const ids = [];
		for (let count = 0; count < 4; count++) ids.unshift((await world.client.converse(long)).session_id);
		for (let count = 0; count < 2; count++) await world.client.converse(long, ids[0]);
		const pages = await pagesOf({ user: 'admin' });
		expect(idsIn(pages)).to.eql(ids);
		for (const page of pages) expect(Buffer.byteLength(JSON.stringify(page))).to.be.below(MAX_PAGE_BYTES);
		expect(pages[0].sessions[0]).to.deep.include({ messagesCut: true, messages: [] });
		expect(pages[0].sessions[1].messages[0].content).to.equal(long);
	});

	it('gives the start of the first prompt as a title, when asked to', async () => {
		const { session_id } = await world.client.converse('word '.repeat(100));
		await world.client.converse('Later', session_id);
		const { sessions } = await world.client.call('list_agent_sessions', { summary: true, titles: true, limit: 2 });
		expect(sessions.map(({ title }) => title)).to.deep.equal([`${'word '.repeat(40).trim()}…`, '']);
	});

	it('sums cachedTokens only where a message has them', () => {
		const usage = { promptTokens: 5, completionTokens: 1 };
		expect(totalsOf([{ usage }]).usage).to.deep.equal(usage);
		const cached = { usage: { ...usage, cachedTokens: 2 } };
		expect(totalsOf([cached, { usage }, cached]).usage).to.deep.equal({
			promptTokens: 15,
			completionTokens: 3,
			cachedTokens: 4,
		});
	});
});
