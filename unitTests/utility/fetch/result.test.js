import { expect } from 'chai';
import fc from 'fast-check';
import { resultOf } from '../../../utility/reading/result.ts';
import { failure, seeded, toolWith } from '../../support/network.js';
import { page, redirect, reply, routes, serve, stopServers } from '../../support/servers.js';

const GONE = { code: 'validation_error', field: 'offset' };
const jsonBytes = (value) => Buffer.byteLength(JSON.stringify(value));

async function allPages(readAt) {
	const pages = [await readAt(0)];
	while (pages.at(-1).nextOffset !== undefined && pages.length < 5000)
		pages.push(await readAt(pages.at(-1).nextOffset));
	return pages;
}

describe('a result', () => {
	afterEach(stopServers);

	it('marks the page as external, and masks cookie values', async () => {
		const headers = { 'content-type': 'text/html', 'set-cookie': ['id=abc; Path=/', 'bare'] };
		const server = await serve(reply('<title>Hello</title><h1>Hi</h1>', headers, 404));
		const { headers: received, ref: _ref, ...result } = await toolWith().call(server.url('/a#b'));
		expect(received['set-cookie']).to.equal('id=[masked]; Path=/, [masked]');
		expect(result).to.deep.equal({
			status: 404,
			finalUrl: server.url('/a'),
			contentType: 'text/html',
			source: 'external',
			truncated: false,
			totalChars: 4,
			title: 'Hello',
			body: '# Hi',
		});
	});

	it('resolves links against the final URL, or against <base>', async () => {
		const link = '<a href=next>Next</a>';
		const server = await serve(
			routes({ '/old': redirect('/v2/start'), '/v2/start': page(link), '/based': page(`<base href=/v3/>${link}`) })
		);
		const { call } = toolWith();
		expect((await call(server.url('/old'))).body).to.equal(`[Next](${server.url('/v2/next')})`);
		const { links } = await call(server.url('/based'), { format: 'links' });
		expect(links).to.deep.equal([{ text: 'Next', href: server.url('/v3/next') }]);
		expect((await call(server.url('/old'), { format: 'raw' })).body).to.equal(link);
	});

	it('is truncated when the conversion loses something', async () => {
		const server = await serve(page(`<title>${'a'.repeat(2001)}</title>text`));
		expect(await toolWith().call(server.url())).to.include({ body: 'text', truncated: true });
	});

	it('gives up a huge header before the content, and says so', async () => {
		const server = await serve(reply('content', { 'x-huge': 'a'.repeat(5000) }));
		const result = await toolWith().call(server.url(), {}, { maxResultBytes: 1024 });
		expect(result).to.include({ body: 'content', truncated: true });
		expect(result.headers).to.include.keys('content-type').and.not.include.keys('x-huge');
	});

	it('fits both limits on every page, and the pages join up exactly', async () => {
		const body = fc.string({
			unit: fc.constantFrom('a', '"', '\n', '\x01', 'é', '東', '🌲'),
			maxLength: 1500,
			size: 'max',
		});
		const text = fc.string({ maxLength: 1500, size: 'max' });
		const limits = [fc.integer({ min: 2, max: 2000 }), fc.integer({ min: 1024, max: 4000 })];
		const claim = async (body, title, maxChars, maxResultBytes) => {
			const document = { status: 200, headers: { a: title }, finalUrl: title, contentType: null, title, body };
			const pages = await allPages((offset) =>
				resultOf({ ...document, truncated: false }, { offset, maxChars, maxResultBytes })
			);
			expect(pages.map((each) => each.body).join('')).to.equal(body);
			const fits = (each) =>
				each.body.isWellFormed() && each.body.length <= maxChars && jsonBytes(each) <= maxResultBytes;
			expect(pages.every(fits)).to.equal(true);
		};
		await fc.assert(fc.asyncProperty(body, text, ...limits, claim), seeded(100));
	});
});

describe('paging', () => {
	afterEach(stopServers);

	it('splits no character, and is not truncation', async () => {
		const server = await serve(reply('abc🌲d'));
		const { call } = toolWith();
		const pages = await allPages((offset) => call(server.url(), { offset, maxChars: 4 }));
		expect(pages.map(({ body }) => body)).to.deep.equal(['abc', '🌲d']);
		expect(pages[0]).to.include({ totalChars: 6, nextOffset: 3, truncated: false });
	});

	it('reads a 1 MB page to its end with one download', async () => {
		const paragraphs = Array.from({ length: 50_000 }, (_, index) => `Paragraph ${index}.`);
		const server = await serve(page(paragraphs.map((text) => `<p>${text}</p>`).join('')));
		const { call } = toolWith();
		const pages = await allPages((offset) => call(server.url(), { offset }, { maxResultBytes: 65_536 }));
		expect(pages.map(({ body }) => body).join('') === paragraphs.join('\n\n')).to.equal(true);
		expect(Math.max(...pages.map(jsonBytes))).to.be.within(60_000, 65_536);
		expect(server.requests).to.have.length(1);
	});

	it('gives links whole, each once, and flags one that no page can hold', async () => {
		const texts = ['one', 'two', 'a'.repeat(200), 'three', 'four'];
		const server = await serve(page(texts.map((text, index) => `<a href=/${index}>${text}</a>`).join('')));
		const { call } = toolWith();
		const pages = await allPages((offset) => call(server.url(), { offset, format: 'links', maxChars: 60 }));
		expect(pages.flatMap(({ links }) => links.map(({ text }) => text))).to.deep.equal(['one', 'two', 'three', 'four']);
		expect(pages.map(({ truncated }) => truncated)).to.deep.equal([true, false]);
	});

	it('reads on only in the same conversation and request, and never sends', async () => {
		const server = await serve(reply('abcdef'));
		const { call } = toolWith();
		const request = { method: 'POST', body: 'a', maxChars: 3 };
		await call(server.url(), request);
		const next = { ...request, offset: 3 };
		const auth = { type: 'bearer', token: 'a' };
		for (const change of [
			{ method: 'PUT' },
			{ url: server.url('/?b') },
			{ headers: { a: 'b' } },
			{ body: 'b' },
			{ auth },
			{ format: 'raw' },
		]) {
			await failure(call(server.url(), { ...next, ...change }), GONE);
		}
		const { message } = await failure(call(server.url(), next, { sessionId: 'two' }), GONE);
		expect(message).to.include('start again at offset 0');
		await failure(call(server.url(), { ...next, offset: 7 }), GONE);
		expect((await call(server.url(), next)).body).to.equal('def');
		expect(server.requests).to.have.length(1);
	});

	it('always sends at offset 0, and forgets the earlier text', async () => {
		const bodies = ['abcdef', 'new'];
		const server = await serve((...args) => reply(bodies.shift())(...args));
		const { call } = toolWith();
		await call(server.url(), { maxChars: 3 });
		expect((await call(server.url(), { maxChars: 3, offset: 0 })).body).to.equal('new');
		await failure(call(server.url(), { offset: 3 }), GONE);
	});
});
