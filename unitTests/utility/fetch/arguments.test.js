import { expect } from 'chai';
import { failure, toolWith } from '../../support/network.js';
import { serve, stopServers } from '../../support/servers.js';

const SECRET = 'hunter2';
const POST = { method: 'POST' };
const HOP_BY_HOP = [
	'Host',
	'Connection',
	'Content-Length',
	'Transfer-Encoding',
	'TE',
	'Upgrade',
	'Keep-Alive',
	'Expect',
];
const many = (count, value) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`x-${index}`, value]));

describe("the tool's arguments", () => {
	afterEach(stopServers);

	async function sent(args) {
		const server = await serve();
		await toolWith().call(server.url('/a?b=c#d'), args);
		return server.requests[0];
	}

	for (const [what, [args, field, words = '']] of Object.entries({
		'no url': [{ url: undefined }, 'url'],
		'a relative url': [{ url: `/a?${SECRET}` }, 'url', 'could not parse URL'],
		'a host that is no name': [{ url: 'http://a.test../' }, 'url', 'could not parse URL'],
		'another scheme': [{ url: 'ftp://a.test/' }, 'url', 'requires an http(s) URL'],
		userinfo: [{ url: `http://me:${SECRET}@a.test/` }, 'url', 'credentials go in auth'],
		'a url over 8,192 characters once encoded': [{ url: `http://a.test/${'é'.repeat(2000)}` }, 'url'],
		'an unknown method': [{ method: 'TRACE' }, 'method'],
		'an unknown argument': [{ header: {} }, 'header', 'did you mean headers?'],
		'headers as a list': [{ headers: [SECRET] }, 'headers'],
		'a line break in a header': [{ headers: { 'x-a': `${SECRET}\r\nx-b: c` } }, 'headers.x-a', 'control character'],
		'a whole header line as a name': [{ headers: { [`x-a: ${SECRET}`]: '' } }, 'headers.x-a'],
		'a header given twice': [{ headers: { 'x-a': SECRET, 'X-A': '' } }, 'headers.x-a', 'twice'],
		'over 100 headers': [{ headers: many(101, 'a') }, 'headers'],
		'over 64 KiB of headers': [{ headers: many(2, 'a'.repeat(33_000)) }, 'headers'],
		...Object.fromEntries(
			HOP_BY_HOP.map((name) => [`a ${name} header`, [{ headers: { [name]: SECRET } }, `headers.${name.toLowerCase()}`]])
		),
		'a body on GET': [{ body: SECRET }, 'body', 'cannot be sent with GET'],
		'json on HEAD': [{ method: 'HEAD', json: SECRET }, 'json'],
		'both body and json': [{ ...POST, body: SECRET, json: { a: 1 } }, 'json'],
		'an object as body': [{ ...POST, body: { a: 1 } }, 'body', 'an object goes in json'],
		'a body over 10 MB': [{ ...POST, body: 'é'.repeat(5_000_001) }, 'body'],
		'an unknown type of auth': [{ auth: { type: SECRET } }, 'auth.type'],
		'a line break in a token': [{ auth: { type: 'bearer', token: `${SECRET}\n` } }, 'auth.token'],
		'a colon in a user name': [{ auth: { type: 'basic', username: 'a:b', password: SECRET } }, 'auth.username'],
		'Host through auth': [{ auth: { type: 'header', name: 'Host', value: SECRET } }, 'auth.name'],
		'auth beside its own header': [
			{ auth: { type: 'bearer', token: SECRET }, headers: { Authorization: 'a' } },
			'auth',
		],
		"maxBytes over the policy's": [{ maxBytes: 5_000_001 }, 'maxBytes', 'from 1 to 5000000'],
		"timeoutMs over the policy's": [{ timeoutMs: 120_001 }, 'timeoutMs', 'from 1 to 120000'],
		'a text that is no number': [{ timeoutMs: '5s' }, 'timeoutMs'],
		'an unknown format': [{ format: 'pdf' }, 'format'],
		'a negative offset': [{ offset: -1 }, 'offset'],
		'maxChars of 0': [{ maxChars: 0 }, 'maxChars'],
	})) {
		it(`reject ${what} by field, repeat no value and send nothing`, async () => {
			const { call, lookups, dials } = toolWith();
			const { message } = await failure(call('http://a.test/', args), {
				code: 'validation_error',
				field,
				retryable: false,
			});
			expect(message).to.include(words).and.not.include(SECRET);
			expect([...lookups, ...dials]).to.deep.equal([]);
		});
	}

	it('must be an object', async () => {
		for (const args of [undefined, null, 'http://a.test/', []]) {
			await failure(toolWith().tool.handler(args), { code: 'validation_error', field: 'arguments' });
		}
	});

	it('count null as absent, and give a GET with an honest User-Agent and no fragment', async () => {
		const names = [
			'method',
			'headers',
			'body',
			'json',
			'auth',
			'timeoutMs',
			'maxBytes',
			'format',
			'offset',
			'maxChars',
		];
		const request = await sent(Object.fromEntries(names.map((name) => [name, null])));
		expect(request).to.include({ method: 'GET', url: '/a?b=c', body: '' });
		expect(request.headers['user-agent']).to.match(/^harper-agent-fetch\/\d/);
	});

	it('send json as JSON, under a method in any case', async () => {
		const { method, body, headers } = await sent({ method: 'patch', json: { a: 'é' } });
		expect([method, body, headers['content-type']]).to.deep.equal(['PATCH', '{"a":"é"}', 'application/json']);
	});

	it("keep the caller's content type, and json that is false", async () => {
		const { body, headers } = await sent({ ...POST, json: false, headers: { 'Content-Type': 'text/x' } });
		expect([body, headers['content-type']]).to.deep.equal(['false', 'text/x']);
	});

	for (const [auth, name, value] of [
		[{ type: 'bearer', token: 'abc', username: null }, 'authorization', 'Bearer abc'],
		[{ type: 'basic', username: 'me', password: 'é' }, 'authorization', 'Basic bWU6w6k='],
		[{ type: 'header', name: 'X-Api-Key', value: 'abc' }, 'x-api-key', 'abc'],
	]) {
		it(`send ${auth.type} auth`, async () => expect((await sent({ auth })).headers[name]).to.equal(value));
	}
});
