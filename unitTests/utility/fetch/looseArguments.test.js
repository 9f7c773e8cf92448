import { expect } from 'chai';
import { failure, refusal, toolWith } from '../../support/network.js';
import { reply, serve, stopServers } from '../../support/servers.js';

const POST = { method: 'POST' };
const MODEL = { forModel: true };

describe('arguments as small models write them', () => {
	afterEach(stopServers);

	async function exchange(args, ctx) {
		const server = await serve(reply('a'.repeat(2000)));
		const result = await toolWith().call(`\u00a0 ${server.url()}\n`, args, ctx);
		return { result, request: server.requests[0] };
	}

	it('are read as numbers and objects when they are text', async () => {
		const { result, request } = await exchange({
			maxChars: '500',
			maxBytes: '1,000',
			timeoutMs: ' 9000.0 ',
			offset: '0',
			method: ' get ',
			format: ' Text',
			headers: '{"accept":"text/plain"}',
			auth: '{"type":"Bearer","token":"abc","username":""}',
		});
		expect(result).to.include({ nextOffset: 500, totalChars: 1000 });
		expect(request.headers).to.include({ accept: 'text/plain', authorization: 'Bearer abc' });
	});

	for (const blank of ['', '  ', {}, []]) {
		it(`are the defaults when they are ${JSON.stringify(blank)}`, async () => {
			const names = 'method headers body json auth timeoutMs maxBytes format find offset maxChars'.split(' ');
			const { result, request } = await exchange(Object.fromEntries(names.map((name) => [name, blank])));
			expect(request).to.include({ method: 'GET', body: '' });
			expect(request.headers).to.not.have.any.keys('authorization', 'content-type');
			expect(result.body).to.have.length(2000);
		});
	}

	it('send no auth whose fields are all blank', async () => {
		const { request } = await exchange({ auth: { type: '', token: '', password: null } });
		expect(request.headers).to.not.have.property('authorization');
	});

	for (const [what, args, ctx, body] of [
		['an empty object', { json: {} }, MODEL, '{}'],
		['a body of spaces', { body: ' ' }, {}, ' '],
		['the body beside empty json', { body: 'a', json: {} }, {}, 'a'],
		['json beside a blank body', { body: ' ', json: [1] }, {}, '[1]'],
		["a model's object in a text, encoded once", { json: '{"id":9007199254740993}' }, MODEL, '{"id":9007199254740993}'],
		["a model's list in a text, encoded once", { json: ' [1] ' }, MODEL, '[1]'],
		["a model's other text as a string", { json: '{not json' }, MODEL, '"{not json"'],
		["another caller's text as a string", { json: '{"a":1}' }, {}, '"{\\"a\\":1}"'],
		["another caller's empty text as a string", { json: '' }, {}, '""'],
	]) {
		it(`send ${String(what)}`, async () =>
			expect((await exchange({ ...POST, ...args }, ctx)).request.body).to.equal(body));
	}

	it('are judged as they would be sent', async () => {
		const server = await serve();
		const { call } = toolWith({ allow: [server.host], methods: ['GET'], maxBytes: 100 });
		await refusal(call(server.url(), { method: ' delete ' }), 'method');
		await refusal(call(' http://other.test/ '), 'not_allowed');
		await failure(call(server.url(), { headers: '{"Host":"other.test"}' }), { field: 'headers.host' });
		await failure(call(server.url(), { maxBytes: '101' }), { field: 'maxBytes' });
		expect(server.connections).to.equal(0);
	});
});
