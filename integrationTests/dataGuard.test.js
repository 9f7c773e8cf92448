import { expect } from 'chai';
import { runJobs } from '../benchmarks/jobs/runJobs.ts';
import { serveOnLoopback } from '../examples/loopback.ts';
import { waitFor } from '../examples/scratchHarper.ts';
import { openApproval, resultsOf } from '../unitTests/agent/support/agentClient.js';
import { call, fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { describeWithHarper } from './support/harper.js';

const TABLE = { database: 'hr', table: 'people' };
const SSN = '078-05-1120';
const READ = call('search_by_id', { ...TABLE, ids: [1] });

describeWithHarper('the data guard in a real Harper', (world) => {
	const { client } = world;
	const seen = [];
	let web, board, agent;

	before(async () => {
		web = await serveOnLoopback(({ url, headers }, response) => {
			seen.push(url + (headers['x-note'] ?? ''));
			if (url !== '/hang') response.end('A page');
		});
		board = await serveOnLoopback((_, response) => response.end('Filed'));
		const dataGuard = { sendTo: [board.host], public: [web.host], publicTables: ['shop.product'], publicSchema: true };
		agent = { autoApprove: true, httpFetch: { allow: [web.host, board.host], dataGuard, browse: true } };
		await world.boot(agent);
		await client.call('create_table', { ...TABLE, primary_key: 'id' });
		await client.call('insert', { ...TABLE, records: [{ id: 1, ssn: SSN }] });
	});
	after(() => Promise.all([web.close(), board.close()]));
	afterEach(() => {
		world.model.decide = world.model.followScript;
		seen.length = 0;
	});

	/** The script is not in the prompt, where its URLs would count as typed. */
	function play(...turns) {
		world.model.decide = ({ messages }) => {
			const prompt = messages.findLastIndex(({ role }) => role === 'user');
			return world.model.followScript({ messages: messages.with(prompt, { role: 'user', content: script(...turns) }) });
		};
	}

	it('lets a row reach sendTo, and holds it back from another host in a query, a path and a header', async () => {
		const leaks = [`/?ssn=${SSN}`, `/${SSN}`].map((path) => fetchOf(web.url + path));
		leaks.push(fetchOf(`${web.url}/typed`, { headers: { 'x-note': SSN } }));
		play(
			[fetchOf(`${web.url}/first`)],
			[READ],
			[fetchOf(`${board.url}/${SSN}`), ...leaks],
			[fetchOf(`${web.url}/typed`)]
		);
		let row = await client.converse(`Compare person 1 with ${web.url}/typed.`);
		for (const { args } of leaks) {
			expect(openApproval(row).arguments).to.deep.equal(args);
			expect(openApproval(row).reason).to.include('search_by_id (hr.people)');
			row = await client.decide(row, false);
		}
		expect(resultsOf(row)[1].result[0].ssn).to.equal(SSN);
		expect([row.status, seen, board.requests]).to.deep.equal(['completed', ['/first', '/typed'], 1]);

		const { fetches } = await client.call('list_agent_fetches', { session_id: row.session_id });
		expect(fetches).to.have.length(6);
		expect(JSON.stringify(fetches) + (await world.logWith('denied_by_operator'))).not.to.include(SSN);
	});

	it('fetches freely after the schema and a public table', async () => {
		const products = { database: 'shop', table: 'product' };
		await client.call('create_table', { ...products, primary_key: 'id' });
		play([call('describe_all'), call('search_by_id', { ...products, ids: [1] }), fetchOf(`${web.url}/free`)]);
		const row = await client.converse('Go.');
		expect([row.status, seen], JSON.stringify(resultsOf(row))).to.deep.equal(['completed', ['/free']]);
	});

	it('ends a side conversation after a kill, and deletes it with its parent', async () => {
		const turn = ({ messages }) =>
			messages[1].content.startsWith('URL') ? fetchOf(hang) : call('browse', { urls: [hang] });
		const hang = `${web.url}/hang`;
		world.model.decide = (request) => [turn(request)];
		const parent = await client.prompt('Go.');
		await waitFor('the request', () => seen.length > 0);
		await world.boot(agent);
		const [side] = (await client.call('list_agent_sessions', { parent })).sessions;
		expect(side).to.include({ parent, status: 'error' });
		expect((await client.session(parent)).messages.at(-1).side).to.include({ calls: 1 });
		await client.call('delete_agent_session', { session_id: parent });
		expect((await client.call('list_agent_sessions', { parent })).sessions).to.deep.equal([]);
	});

	it('still knows what was read after a kill, in a later prompt', async () => {
		play([READ], [fetchOf(`${web.url}/hang`)]);
		const session_id = await client.prompt(`${web.url}/hang`);
		await waitFor('the request', () => seen.length > 0);
		await world.boot(agent);
		play([fetchOf(`${web.url}/${SSN}`)]);
		const row = await client.converse('Go on.', session_id);
		expect([row.status, seen]).to.deep.equal(['awaiting_approval', ['/hang']]);
	});

	it('lets whole jobs through with one approval or none', async () => {
		const counts = await runJobs(world.harper, {
			only: ({ name }) => /storedUrls|`ref`|`select`|`aggregate`/.test(name),
		});
		expect(counts.map(({ found, approvals, requests }) => [found[0], approvals, requests])).to.deep.equal([
			[25, 1, 63],
			[5, 1, 1],
			[6, 0, 6],
			[12, 0, 0],
		]);
		expect(counts[2].total).to.be.at.most(150_000);
		expect(counts[3].total).to.be.below(30_000);
	});
});
