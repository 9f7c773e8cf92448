import { expect } from 'chai';
import { serveProxy } from '../../support/proxy.js';
import { serve, stopServers } from '../../support/servers.js';
import { startInMemory } from '../support/memoryHost.js';
import { completion } from '../support/scriptedModel.js';

describe('the model of an agent', () => {
	let server;
	beforeEach(async () => {
		server = await serve((_, response) =>
			response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(completion({ content: 'Hi' })))
		);
	});
	afterEach(stopServers);

	async function converse(modelProxy, { variables, ...entry } = {}) {
		const model = { settings: { model: 'm', baseUrl: server.url('/v1'), ...entry } };
		const { client, host } = await startInMemory({ ...(modelProxy && { modelProxy }) }, { model, variables });
		return { ...(await client.converse('Hi')), log: host.lines.join('\n') };
	}

	it('is called through agent.modelProxy, whose password it never sees', async () => {
		const proxy = await serveProxy({ login: 'me:hunter2' });
		const variables = { PROXY: `http://me:hunter2@${proxy.host}` };
		expect(await converse({ url: '${PROXY}' }, { variables })).to.include({ status: 'completed' });
		expect(proxy.requests.map(({ url }) => url)).to.deep.equal([server.host]);
		expect(server.requests[0].headers).to.not.have.property('proxy-authorization');
	});

	it('is called by name with resolve: proxy, and direct when it is in bypass', async () => {
		const proxy = await serveProxy();
		const named = await converse({ url: proxy.url(), resolve: 'proxy' }, { baseUrl: server.at('localhost', '/v1') });
		const direct = await converse({ url: proxy.url(), bypass: [server.host] });
		expect([named.status, direct.status], named.lastError).to.deep.equal(['completed', 'completed']);
		expect(proxy.requests).to.have.length(1);
		expect(proxy.requests[0].url).to.include('localhost');
	});

	it('is never called direct in place of a proxy that refuses or is malformed', async () => {
		const proxy = await serveProxy({ login: 'me:other' });
		const refused = await converse({ url: `http://me:hunter2@${proxy.host}` });
		expect(refused.lastError).to.include('the proxy answered 407');
		expect(refused.lastError + refused.log).to.not.include('hunter2');
		for (const malformed of [{ uri: proxy.url() }, { url: '${UNSET}' }]) {
			expect((await converse(malformed)).lastError).to.include('agent.modelProxy is malformed');
		}
		expect(server.connections).to.equal(0);
	});
});
