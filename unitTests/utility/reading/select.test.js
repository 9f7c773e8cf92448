import { expect } from 'chai';
import { failure, toolWith } from '../../support/network.js';
import { page, reply, serve, stopServers } from '../../support/servers.js';

const TOKEN = 'tok_9f8e7d6c5b4a';
const MODEL = { forModel: true, maxResultBytes: 65_536 };
const json = (text, status) => reply(text, { 'content-type': 'application/json' }, status);
const read = async (handler, args, ctx) => toolWith().call((await serve(handler)).url(), args, ctx);

function tickets(count) {
	const ticket = (_, id) => ({ id, priority: id === 700 ? 'urgent' : 'low', text: 'word '.repeat(50) });
	return JSON.stringify({ tickets: Array.from({ length: count }, ticket), next: null });
}

describe('JSON that does not fit', function () {
	this.timeout(30_000);
	afterEach(stopServers);
	const shapeFor = (count) => `{tickets:[${count} × {id:number,priority:string,text:string}],next:null}`;

	it('gives a model its shape and a short page, from which select takes the rest without a request', async () => {
		const server = await serve(json(tickets(1000)));
		const { call } = toolWith();
		const first = await call(server.url(), {}, MODEL);
		expect(first).to.include({ shape: shapeFor(1000), nextOffset: 2000 });
		expect(first.note).to.include('select with this ref');
		const found = await call(undefined, { ref: first.ref, select: "tickets[?priority=='urgent'].id" }, MODEL);
		expect(found).to.include({ body: '[700]', totalChars: 5 }).and.not.have.any.keys('shape', 'note', 'nextOffset');
		expect((await call(undefined, { ref: first.ref, offset: 2000 }, MODEL)).body.length).to.be.above(50_000);
		expect(server.requests).to.have.length(1);
	});

	it('gives a program, or a model that asks for it, a whole page with the shape', async () => {
		for (const ctx of [{}, MODEL]) {
			const result = await read(json(tickets(3000)), { maxChars: 9000 }, ctx);
			expect(result).to.include({ shape: shapeFor(3000), nextOffset: 9000 });
		}
	});

	it('has the shape of what was selected, and JSON that fits has none', async () => {
		expect((await read(json(tickets(1000)), { select: 'tickets[].text' }, MODEL)).shape).to.equal('[1000 × string]');
		expect(await read(json(tickets(100)), {}, MODEL)).to.not.have.any.keys('shape', 'nextOffset');
	});

	it('says how to get it whole when it was cut', async () => {
		const cut = await failure(read(json(tickets(10)), { select: 'next', maxBytes: 99 }), { field: 'select' });
		expect(cut.message).to.match(/maxBytes.*99.*5000000/);
		const lines = reply('{"a":1}\n{"a":2}\n', { 'content-type': 'application/x-ndjson' });
		await failure(read(lines, { select: 'length(@)', maxBytes: 8 }), { field: 'select' });
	});
});

describe('select', function () {
	this.timeout(30_000);
	afterEach(stopServers);

	for (const [type, body, select, value] of [
		['application/json', '{"id":9223372036854775807}', 'id', '9223372036854775807'],
		['text/plain', '\ufeff{"a":"M\\u00fcnchen"}', 'a', '"München"'],
		['text/html', '{"rule":"a<b and c_d"}', 'rule', '"a<b and c_d"'],
		['application/x-ndjson', '{"a":1}\n', '[].a', '[1]'],
		['text/html', '<script type="application/ld+json">{"startDate":"May"}</script><h1>Fair', 'startDate', '"May"'],
	]) {
		it(`reads ${body} as ${type}`, async () => {
			expect((await read(reply(body, { 'content-type': type }), { select }, MODEL)).body).to.equal(value);
		});
	}

	it('sends nothing for a bad expression', async () => {
		const server = await serve(json('1'));
		const { message } = await failure(toolWith().call(server.url(), { select: 'a..b' }), { field: 'select' });
		expect([message.includes('character 3'), server.requests.length]).to.deep.equal([true, 0]);
	});

	it('says what it cannot read', async () => {
		expect((await failure(read(page('<p>Hi'), { select: 'a' }))).message).to.include('without JSON-LD');
		expect((await failure(read(json('{"a":'), { select: 'a' }))).message).to.include('not valid JSON');
	});

	it('shows what there is when it finds nothing', async () => {
		const result = await read(json('{"rows":[{"id":1}]}'), { select: 'items[].id' });
		expect(result).to.include({ body: 'null', shape: '{rows:[1 × {id:number}]}' });
	});

	it('notes a slip and further pages, and neither for a sound expression on a whole list', async () => {
		const rows = '[{"state":"open"},{}]';
		expect(await read(json(rows), { select: "length([?state=='open'])" })).to.not.have.property('note');
		expect((await read(json(rows), { select: 'sum([].qty)' })).note).to.include('"qty"');
		expect((await read(json(`{"total":250,"rows":${rows}}`), { select: 'length(rows)' })).note).to.include('250');
		const linked = (rel) => reply(rows, { 'content-type': 'application/json', link: `</2>; rel="${rel}"` });
		expect(await read(linked('next'), { select: 'length(@)' })).to.have.property('note');
		expect(await read(linked('prev'), { select: 'length(@)' })).to.not.have.property('note');
	});

	it("does not hide the server's error", async () => {
		const refusal = json('{"error":"Sign in"}', 401);
		expect(await read(refusal, { select: 'rows' })).to.include({ status: 401, body: '{"error":"Sign in"}' });
		expect((await read(refusal, { select: 'error' })).body).to.equal('"Sign in"');
		expect((await read(reply('Down', {}, 500), { select: 'rows' })).body).to.equal('Down');
	});

	it('gives a value that can be searched and paged', async () => {
		const { url } = await serve(json('{"a":["one","two"],"b":"three"}'));
		const { call } = toolWith();
		expect((await call(url(), { select: 'a', find: 'three' })).matches).to.deep.equal([]);
		const { nextOffset } = await call(url(), { select: 'a', maxChars: 7 });
		expect((await call(url(), { select: 'a', offset: nextOffset })).body).to.equal('"two"]');
	});

	it('ends an expression that explodes at the memory limit', async () => {
		const select = Array(29).fill("join('', [@, @])").join(' | ');
		expect((await failure(read(json('"a"'), { select }))).message).to.include('384 MB');
	});

	it('ends an endless expression with its call, while another is answered', async () => {
		const { url } = await serve(json('[1]'));
		const { call } = toolWith();
		const doubled = `(${Array(60).fill('[@, @]').join(' | ')})`;
		const controller = new AbortController();
		const endless = call(url(), { select: `${doubled} == ${doubled}` }, { signal: controller.signal });
		expect((await call(url(), { select: '[0]' })).body).to.equal('1');
		controller.abort();
		await failure(endless, { reason: 'cancelled' });
		await failure(call(url(), { select: `${doubled} == ${doubled}`, timeoutMs: 500 }), {
			code: 'fetch_timeout',
			reason: 'conversion',
		});
	});

	it("runs for one user while another's fill every process, whose next is told that it waited", async () => {
		const server = await serve(json('[1]'));
		const { call } = toolWith();
		const doubled = `(${Array(60).fill('[@, @]').join(' | ')})`;
		const controller = new AbortController();
		const as = (user, args, sessionId) => call(server.url(), args, { user, sessionId, signal: controller.signal });
		const endless = ['a', 'b', 'c', 'd'].map((id) => failure(as('ann', { select: `${doubled} == ${doubled}` }, id)));
		try {
			expect((await as('bo', { select: '[0]' }, 'e')).body).to.equal('1');
			await failure(as('ann', { select: '[0]', timeoutMs: 1000 }, 'f'), { code: 'fetch_timeout', reason: 'busy' });
		} finally {
			controller.abort();
			await Promise.all(endless);
		}
	});

	describe("and an operator's secret", () => {
		async function selected(handler, select, args) {
			const { host, url } = await serve(handler);
			return toolWith({ allow: [host], credentials: [{ host, type: 'bearer', token: TOKEN }] }).call(url(), {
				select,
				...args,
			});
		}
		const escaped = TOKEN.replace(/./g, (letter) => `\\u00${letter.charCodeAt(0).toString(16)}`);

		it('sees none, however it is written and taken apart', async () => {
			for (const secret of [TOKEN, escaped]) {
				const text = `{"a":"${secret}","b":{"${secret}":1}}`;
				const select = "[reverse(a), a[:4], length(a), keys(b)[0][4:], starts_with(a, 'tok')]";
				for (const handler of [json(text), page(`<script type="application/ld+json">${text}</script>`)])
					expect((await selected(handler, select)).body).to.equal('[")detcader(","(red",10,"acted)",false]');
			}
		});

		it('gives none that it has put together, in its value or its shape', async () => {
			const parts = json(JSON.stringify([TOKEN.slice(0, 8), TOKEN.slice(8)]));
			expect((await selected(parts, "join('', @)")).body).to.equal('"(redacted)"');
			const { shape } = await selected(parts, "from_items([[join('', @), pad_left('a', `9000`)]])", { maxChars: 99 });
			expect(shape).to.equal('{(redacted):string}');
		});
	});
});
