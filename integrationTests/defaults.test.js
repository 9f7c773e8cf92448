import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { serveOnLoopback } from '../examples/loopback.ts';
import { agentClient, openApproval, resultsOf } from '../unitTests/agent/support/agentClient.js';
import { call, fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { describeWithHarper } from './support/harper.js';

const SSN = '078-05-1120';
const APPLICATION = {
	'config.yaml': 'rest: true\ngraphqlSchema: { files: schema.graphql }\njsResource: { files: resources.js }',
	'schema.graphql': `
		type Person @table(database: "shop") @export { id: ID @primaryKey, ssn: String }
		type Product @table(database: "shop") {
			id: ID @primaryKey
			ownerId: ID @indexed
			owner: Person @relationship(from: ownerId)
		}`,
	'resources.js': `
		export class Triage extends Resource {
			async post({ schema }) {
				const input = await databases.shop.Person.get('1');
				return harperAgent.task({ instructions: 'Sort it.', input, schema }).catch(({ code }) => ({ code }));
			}
		}`,
};

describeWithHarper('the guard and tasks beside an application', (world) => {
	const { client: admin } = world;
	const ann = agentClient((request) => world.harper.operate(request, `Basic ${btoa('ann:secret')}`));
	let site, rest;

	before(async () => {
		site = await serveOnLoopback((_, response) => response.end('A page'));
		const folder = join(world.harper.root, 'components', 'shop');
		mkdirSync(folder, { recursive: true });
		for (const [name, text] of Object.entries(APPLICATION)) writeFileSync(join(folder, name), text);
		const dataGuard = { publicTables: ['shop.Product'], sendTo: ['localhost'] };
		const agent = { prompters: ['staff'], httpFetch: { publicOnly: false, dataGuard } };
		await world.boot(agent, { blocks: { 'authentication.authorizeLocal': true } });
		rest = world.harper.httpUrl;

		await admin.call('insert', { database: 'shop', table: 'Person', records: [{ id: '1', ssn: SSN }] });
		await admin.call('insert', { database: 'shop', table: 'Product', records: [{ id: '1', ownerId: '1' }] });
		const read = { read: true, insert: false, update: false, delete: false, attribute_permissions: [] };
		await admin.call('add_role', { role: 'staff', permission: { shop: { tables: { Person: read, Product: read } } } });
		await admin.call('add_user', { username: 'ann', password: 'secret', role: 'staff', active: true });
	});
	after(() => site.close());
	afterEach(() => (world.model.decide = world.model.followScript));

	it('labels a search of a public table by whether a private row came with it', async () => {
		const table = { database: 'shop', table: 'Product' };
		const searches = [
			call('search_by_id', { ...table, ids: ['1'] }),
			call('search_by_value', { ...table, attribute: 'id', value: '*' }),
			call('search_by_conditions', table),
			call('search_by_id', { ...table, ids: ['1'], get_attributes: ['id'] }),
		];
		const shown = [];
		for (const user of [ann, admin]) {
			const { messages } = await user.converse(script(searches));
			for (const { content, confidential } of messages.filter(({ role }) => role === 'tool')) {
				expect(content).to.match(/^\{"ok":true/);
				if (content.includes(SSN)) expect(confidential).to.equal(true);
				shown.push(confidential);
			}
		}
		expect(shown).to.include(true).and.include(false);
	});

	it("refuses Harper's own port under authorizeLocal, unless the run is a super user's", async () => {
		const url = `${rest}/Person/1`;
		const [fetched, browsed] = resultsOf(await ann.converse(script([fetchOf(url), call('browse', { urls: [url] })])));
		expect([fetched.code, browsed.result.answers[0].answer]).to.deep.equal(['url_forbidden', undefined]);
		expect((await ann.attempt('agent_task', { instructions: 'Read.', schema: {}, url })).body.code).to.equal(
			'fetch_failed'
		);
		const { fetches } = await admin.call('list_agent_fetches', { user: 'ann' });
		expect(fetches.map(({ reason }) => reason)).to.deep.equal(Array(3).fill('authorize_local'));
		expect(resultsOf(await admin.converse(script([fetchOf(url)])))[0].result.body).to.include(SSN);
	});

	it('holds a DELETE after a page, even to a sendTo host, and explains it so beforehand', async () => {
		const url = `http://localhost:${site.port}/`;
		const row = await ann.converse(script([fetchOf(site.url)], [fetchOf(url, { method: 'DELETE' })]));
		expect([openApproval(row).objections, site.requests]).to.deep.equal([['untrustedInput'], 1]);
		const explain = (fields) =>
			admin.call('explain_agent_fetch', { url: site.url, confidential: true, typed: true, ...fields });
		expect(await explain()).to.include({ allowed: true, admittedBy: 'httpFetch' });
		expect(await explain({ method: 'DELETE' })).to.include({ allowed: false, needsApproval: true });
	});

	it('runs a task for resources.js, with a row as its input and with no credentials', async () => {
		world.model.decide = () => [call('answer', { value: 'billing' })];
		const triage = async (schema) => {
			const request = {
				method: 'POST',
				headers: { 'content-type': 'application/json' },
				body: JSON.stringify({ schema }),
			};
			return (await fetch(`${rest}/Triage/`, request)).json();
		};
		expect(await triage({ enum: ['billing'] })).to.deep.include({ value: 'billing', sources: [] });
		expect(JSON.stringify(world.model.received.at(-1).messages)).to.include(SSN);
		expect([await triage({ enum: ['outage'] }), await triage()]).to.deep.equal([
			{ code: 'invalid_answer' },
			{ code: 'invalid_task' },
		]);
	});
});
