import { expect } from 'chai';
import { buildHttpFetchTool } from '../../../agent/tools/httpFetchTool.ts';
import { serveOnLoopback } from '../../../examples/loopback.ts';
import { resultsOf } from '../support/agentClient.js';
import { startInMemory } from '../support/memoryHost.js';
import { fetchOf, script, startScriptedModel } from '../support/scriptedModel.js';

const USUAL = {
	server: 'nginx',
	'x-request-id': '1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed',
	'x-country': 'NO',
	'cache-control': 'no-cache',
	'content-type': 'text/plain',
	etag: '"abc"',
};
const USEFUL = { link: '</2>; rel="next"', 'retry-after': '5', 'x-total-count': '7', 'x-ratelimit-remaining': '3' };
const page = (footer) =>
	`<main><h1>Title</h1><p>${'Some words of an article. '.repeat(40)}</p></main><footer>${footer}</footer>`;

describe("what the agent's model is sent", () => {
	let model, site, client;
	const results = async (...calls) => resultsOf(await client.converse(script(calls))).map(({ result }) => result);

	before(async () => {
		model = await startScriptedModel();
		site = await serveOnLoopback(({ url }, response) => {
			const [, kind, size] = url.split('/');
			if (kind === 'page') response.setHeader('content-type', 'text/html').end(page('x'.repeat(size)));
			else if (kind === 'moved') response.writeHead(302, { location: '/' }).end();
			else response.writeHead(200, { ...USUAL, ...(kind === 'api' && USEFUL) }).end('Hello world'.repeat(size ?? 1));
		});
		({ client } = await startInMemory(
			{ httpFetch: { allow: [site.host], dataGuard: { sendTo: [site.host] } } },
			{ model }
		));
	});
	after(() => Promise.all([model.close(), site.close()]));

	it("is under 7,000 characters at first, with browse, aggregate and today's date", async () => {
		const httpFetch = { publicOnly: false, browse: true, dataGuard: { sendTo: ['localhost', '127.0.0.1', '[::1]'] } };
		const days = [new Date().toISOString().slice(0, 10)];
		await (await startInMemory({ httpFetch }, { model })).client.converse('What is our revenue by country?');
		days.push(new Date().toISOString().slice(0, 10));
		const { headers, tools, messages } = model.received.at(-1);
		expect(tools.map((tool) => tool.function.name)).to.include.members(['http_fetch', 'browse', 'aggregate']);
		expect(messages[0].content).to.include.oneOf(days);
		expect(Number(headers['content-length'])).to.be.below(7000);
	});

	it('is under 250 characters for a short answer', async () => {
		await results(fetchOf(`${site.url}/?${'query'.repeat(20)}`));
		const { content } = model.received.at(-1).messages.at(-1);
		expect(content).to.include('Hello world').and.have.length.below(250);
	});

	it('has the headers that say how to go on, and all of them for HEAD or raw', async () => {
		const url = `${site.url}/api`;
		const [plain, ...whole] = await results(
			fetchOf(url),
			fetchOf(url, { method: 'head' }),
			fetchOf(url, { format: 'raw' })
		);
		expect(plain.headers).to.deep.equal(USEFUL);
		for (const { headers } of whole) expect(headers).to.include(USUAL);
	});

	it('says where a redirect led', async () => {
		expect((await results(fetchOf(`${site.url}/moved`)))[0].finalUrl).to.equal(`${site.url}/`);
	});

	it('has no note that is longer than what it says was left out', async () => {
		const [short, long] = await results(fetchOf(`${site.url}/page/20`), fetchOf(`${site.url}/page/500`));
		expect(short).not.to.have.property('note');
		expect(long.note).to.include('500');
	});

	it("leaves other callers' results whole, and gives forModel a size", async () => {
		const [tool, url] = [buildHttpFetchTool({ allow: [site.host] }), `${site.url}/page/20`];
		const wholes = [
			await client.call('agent_http_fetch', { url, format: 'main' }),
			JSON.parse(JSON.stringify(await tool.handler({ url }, { forModel: true }))),
		];
		for (const { headers, finalUrl, note } of wholes) {
			expect([Boolean(headers.date), finalUrl, note.includes('20')]).to.deep.equal([true, url, true]);
		}
		const long = { url: `${site.url}/text/10000` };
		expect((await tool.handler(long, { forModel: true })).nextOffset).to.be.within(60_000, 65_536);
		expect((await tool.handler(long)).body).to.have.length(110_000);
	});
});
