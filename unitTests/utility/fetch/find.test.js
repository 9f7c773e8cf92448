import { expect } from 'chai';
import fc from 'fast-check';
import { findResult } from '../../../utility/reading/findResult.ts';
import { failure, seeded, toolWith } from '../../support/network.js';
import { page, reply, serve, stopServers } from '../../support/servers.js';

const POST = { method: 'POST', body: 'order' };
const PROSE = '<p>Here is a long sentence about the product, which says little and goes on for a while.</p>';
const ARTICLE = `<nav><a href=/a>Careers</a></nav><main><h1>Guide</h1>${PROSE.repeat(20)}</main>`;

async function site(handler, config) {
	const server = await serve(handler);
	const { call, tool } = toolWith(config?.(server));
	return { server, tool, call: (args, ctx) => call(server.url(), args, ctx) };
}

describe('find', () => {
	afterEach(stopServers);

	it('gives the passage under its heading, and an offset that reads on without a download', async () => {
		const { server, call } = await site(page(`${PROSE.repeat(3000)}<h2>Limits</h2><p>The Rate Limit is 600.`));
		const { body, matches, nextOffset, note } = await call({ find: 'rate limit' });
		expect(body).to.equal(`[offset ${matches[0].offset}]\n## Limits\nThe Rate Limit is 600.`);
		expect([matches.length, nextOffset]).to.deep.equal([1, undefined]);
		expect(note).to.include('1 match');
		expect((await call(matches[0])).body).to.equal('Rate Limit is 600.');
		expect(server.requests).to.have.length(1);
	});

	for (const request of [{}, POST]) {
		it(`follows a match at the very start of a short ${request.method ?? 'GET'} without sending`, async () => {
			const { server, call } = await site(reply('Paid in full'));
			const { matches } = await call({ ...request, find: 'paid' });
			expect(matches).to.deep.equal([{ offset: 1 }]);
			expect((await call({ ...request, offset: 1 })).body).to.equal('Paid in full');
			const first = await call({ ...request, offset: 1, maxChars: 1 });
			const second = await call({ ...request, offset: first.nextOffset });
			expect([first.body, second.body]).to.deep.equal(['P', 'aid in full']);
			expect(server.requests).to.have.length(1);
		});
	}

	it('searches the response that a POST already got, in any format, and says so', async () => {
		const { server, call } = await site(page(ARTICLE));
		await call({ ...POST, format: 'main' });
		const inMain = await call({ ...POST, format: 'main', find: 'careers' });
		expect(inMain.matches).to.deep.equal([]);
		expect(inMain.note).to.include('what format "main" left out').and.include('sent nothing');
		const { matches } = await call({ ...POST, format: 'markdown', find: 'careers' });
		expect((await call({ ...POST, format: 'markdown', ...matches[0] })).body).to.match(/^Careers/);
		expect(server.requests).to.have.length(1);

		await call({ ...POST, find: 'careers' }, { sessionId: 'two' });
		await call({ ...POST, body: 'another', find: 'careers' });
		await call(POST);
		expect(server.requests).to.have.length(4);
	});

	it('asks no approval for a search that sends nothing', async () => {
		const { server, tool, call } = await site(reply('Paid'), ({ host }) => ({ allow: [host], approve: ['POST'] }));
		const asked = () => tool.approvalReason({ url: server.url(), ...POST, find: 'paid' }, { sessionId: 'one' });
		expect(await asked()).to.include('approval');
		await call(POST, { approved: true, approvedObjections: ['approve'] });
		expect(await asked()).to.equal(undefined);
		expect((await call({ ...POST, find: 'paid' })).matches).to.have.length(1);
		expect(server.requests).to.have.length(1);
	});

	it('sends a GET afresh, so that a status can be watched', async () => {
		const states = ['running', 'done'];
		const { call } = await site((...args) => reply(states.shift())(...args));
		expect(await call({ find: 'done' }))
			.to.deep.include({ body: '', matches: [] })
			.and.have.property('note');
		expect((await call({ find: 'done' })).matches).to.have.length(1);
	});

	it('says when it searched only a part', async () => {
		const { call } = await site(reply('abcdef'));
		expect((await call({ find: 'f', maxBytes: 3 })).note).to.include('part');
		expect((await call({ find: 'g' })).note).to.not.include('part');
	});

	it('gives the links that match', async () => {
		const { server, call } = await site(page('<a href=/a>Home</a><a href=/pricing>Plans</a><a href=/c>Blog</a>'));
		const { links, matches } = await call({ find: 'PRICING', format: 'links' });
		expect(links).to.deep.equal([{ text: 'Plans', href: server.url('/pricing') }]);
		expect((await call({ format: 'links', ...matches[0] })).links[0].text).to.equal('Plans');
	});

	it('cannot be used to guess a secret, also in what main left out', async () => {
		const token = 'tok_9f8e7d6c5b4a';
		const config = ({ host }) => ({ allow: [host], credentials: [{ host, type: 'bearer', token }] });
		const { call } = await site(page(ARTICLE.replace('Careers', 'tok_9f<b></b>8e7d6c5b4a') + token), config);
		for (const format of ['main', 'markdown']) {
			const [right, wrong] = [await call({ format, find: 'tok_9f' }), await call({ format, find: 'tok_00' })];
			expect([right.matches, right.note]).to.deep.equal([[], wrong.note]);
		}
	});

	it('changes nothing that is sent, nor do format and maxChars', async () => {
		const { server, call } = await site(page(ARTICLE));
		for (const args of [{}, { find: 'a' }, { format: 'main' }, { format: 'raw', maxChars: 5 }]) await call(args);
		expect(server.requests.slice(1)).to.deep.equal(Array(3).fill(server.requests[0]));
	});

	it('refuses a text that is too long, or none', async () => {
		for (const find of ['a'.repeat(501), ['a'], true]) {
			await failure(toolWith().call('http://a.test/', { find }), { code: 'validation_error', field: 'find' });
		}
	});

	it('fits both limits, and gives each match once by nextOffset', async () => {
		const unit = fc.constantFrom('Cap', 'cap', '\n## Top\n', '"\x01', 'İ', '🌲', ' filler '.repeat(30));
		const limits = [fc.integer({ min: 3, max: 3000 }), fc.integer({ min: 1024, max: 5000 })];
		const claim = async (body, maxChars, maxResultBytes) => {
			const document = { status: 200, headers: {}, finalUrl: 'a', contentType: null, truncated: false, body };
			const offsets = [];
			for (let offset = 0; offset !== undefined;) {
				const { result } = await findResult(document, 'CAP', { offset, maxChars, maxResultBytes });
				expect(result.body.length).to.be.at.most(maxChars);
				expect(Buffer.byteLength(JSON.stringify(result))).to.be.at.most(maxResultBytes);
				expect(result.body.isWellFormed()).to.equal(true);
				expect(result.body.match(/cap/gi)?.length ?? 0).to.be.at.least(result.matches.length);
				offsets.push(...result.matches.map((match) => match.offset));
				offset = result.nextOffset;
			}
			expect(offsets).to.deep.equal([...body.matchAll(/cap/gi)].map(({ index }) => index || 1));
		};
		await fc.assert(fc.asyncProperty(fc.string({ unit, maxLength: 250, size: 'max' }), ...limits, claim), seeded(60));
	});
});
