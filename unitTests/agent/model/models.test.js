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

	describe('under agent.models', () => {
		const entry = (model, more) => ({ model, baseUrl: server.url('/v1'), apiKey: 'hunter2', ...more });
		const start = (models, variables) =>
			startInMemory({ models }, { model: { settings: entry('generative') }, variables });
		const asked = () => server.requests.map(({ body }) => JSON.parse(body).model);

		it('hides the entry of its name, takes HARPER_CONFIG key by key, and is shown to nobody', async () => {
			const HARPER_CONFIG = JSON.stringify({ agent: { models: { default: { model: 'large' } } } });
			const { client, host } = await start({ default: entry('small') }, { HARPER_CONFIG });
			await client.converse('Hi');
			expect(asked()).to.deep.equal(['large']);
			expect(host.lines.join()).to.include('agent.models.default.apiKey');
			expect(JSON.stringify([await client.call('get_agent_config'), host.lines])).to.not.include('hunter2');
		});

		it('leaves the other names to models.generative', async () => {
			await (await start({ other: entry('other') })).client.converse('Hi');
			expect(asked()).to.deep.equal(['generative']);
		});

		it('is not replaced by another entry when it is malformed, and its key is not shown', async () => {
			for (const models of ['hunter2', { default: 'hunter2' }, { default: entry('m', { baseURL: 'hunter2' }) }]) {
				const { client, host } = await start(models);
				const row = await client.converse('Hi');
				expect(row.errorCode).to.equal('model_misconfigured');
				expect(row.lastError + host.lines.join()).to.not.include('hunter2');
			}
			expect(server.connections).to.equal(0);
		});
	});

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
