import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect } from 'chai';
import fc from 'fast-check';
import { schemaError } from '../../../../utility/config/schema.ts';
import { resolveHttpFetchConfig } from '../../../../utility/gate/policy/resolveConfig.ts';
import { holdsLiteralSecret, maskConfig, maskNotify } from '../../../../utility/gate/secrets/masking.ts';
import { seeded } from '../../../support/network.js';

const OPEN = { publicOnly: false };
const SECRET = 'hunter2hunter2';
const ruled = (rule) => ({ ...OPEN, rules: [{ host: 'a.test', ...rule }] });
const bearer = (more) => ({ host: 'a.test', type: 'bearer', token: SECRET, ...more });

function errorFor(raw) {
	try {
		resolveHttpFetchConfig(raw);
	} catch (error) {
		expect(error.name, error.stack).to.equal('ConfigError');
		return error.message;
	}
	return undefined;
}

describe('resolveHttpFetchConfig', () => {
	it('takes an absent value for true, and an empty list for false', () => {
		const resolved = [undefined, true, false, { allow: [] }].map((raw) => resolveHttpFetchConfig(raw));
		expect(resolved).to.deep.equal([true, true, false, false]);
	});

	it('gives a copy that later changes do not reach, with methods in upper case', () => {
		const raw = { allow: ['a.test'], methods: ['get'], approve: ['Post'] };
		const resolved = resolveHttpFetchConfig(raw);
		raw.allow.push('b.test');
		expect(resolved).to.deep.equal({ allow: ['a.test'], methods: ['GET'], approve: ['POST'] });
	});

	for (const [raw, words] of [
		['nope', 'agent.httpFetch must be true, false, or { allow: [...] }; got "nope"'],
		...['false', '0', 'no', null, 0, ['a.test']].map((value) => [value, `got ${JSON.stringify(value)}`]),
		[{}, 'must say which hosts it reaches'],
		[{ timeoutMs: 500 }, 'must say which hosts it reaches'],
		[{ deny: ['a.test'] }, 'must say which hosts it reaches'],
		[{ allow: null }, 'agent.httpFetch.allow must be a list of hosts'],
		[{ allow: 'a.test,b.test' }, 'agent.httpFetch.allow must be a list of hosts; got "a.test,b.test"'],
		[{ allow: ['a.test', 5] }, 'entry 2 is 5'],
		[{ allowList: ['a.test'] }, 'did you mean allow?'],
		[{ allow: ['a.test'], public_only: true }, 'did you mean publicOnly?'],
		[{ publicOnly: 'false' }, 'publicOnly must be true or false; got "false"'],
		[{ ...OPEN, strictRedirects: 'no' }, 'strictRedirects must be true or false'],
		[{ ...OPEN, methods: [] }, 'methods must be a list of one or more'],
		[{ ...OPEN, approve: ['TRACE'] }, 'entry 1 is "TRACE"'],
		[{ ...OPEN, maxBytes: 0 }, 'maxBytes must be a whole number'],
		[{ ...OPEN, deny: ['10.0.0.0/33'] }, 'is not an address range'],
		[{ ...OPEN, deny: ['a.test/8'] }, 'is not an address range'],
		[{ ...OPEN, allowPrivate: ['*.a.test'] }, 'is a wildcard'],
		[{ ...OPEN, allowPrivate: ['10.0.0.0/8'] }, 'has a path or a range'],
		[{ ...OPEN, dataGuard: null }, 'for the defaults, write {}'],
		[{ ...OPEN, dataGuard: 'on' }, 'storedUrls, maxStoredUrls }; got "on"'],
		[{ ...OPEN, dataGuard: { publicSchema: 'yes' } }, 'the publicSchema must be true or false, and is "yes"'],
		[{ ...OPEN, dataGuard: { maxStoredUrls: 0 } }, 'the maxStoredUrls must be a whole number from 1 to 10000'],
		[{ ...OPEN, dataGuard: { publicTables: ['product'] } }, '"product" is not database.table'],
		[{ ...OPEN, browse: 'yes' }, 'browse must be true, false, or { maxUrls, maxCalls }; got "yes"'],
		[{ ...OPEN, browse: { maxUrl: 5 } }, 'unknown field, "maxUrl"; did you mean maxUrls?'],
		[{ ...OPEN, browse: { maxUrls: 500 } }, 'the maxUrls must be a whole number from 1 to 200, and is 500'],
		[{ ...OPEN, dataGuard: { action: 'deny' } }, 'the action must be approve or refuse, and is "deny"'],
		[{ ...OPEN, dataGuard: { send_to: [] } }, 'did you mean sendTo?'],
		[{ ...OPEN, dataGuard: { public: 'a.test' } }, 'the public must be a list'],
		[{ ...OPEN, dataGuard: { sendTo: ['https://a.test'] } }, 'dataGuard.sendTo: "https://a.test" has a scheme'],
		[{ ...OPEN, rules: [{ paths: ['/'] }] }, "entry 1 must have required property 'host'"],
		[ruled({ host: 'a.test/api' }), 'rules.host: "a.test/api" has a path'],
		[ruled({ path: ['/'] }), 'did you mean paths?'],
		[ruled({ paths: [] }), 'the paths of entry 1 must NOT have fewer'],
		[ruled({ paths: ['api/**'] }), 'does not start with /'],
		[ruled({ paths: ['/a?b=1'] }), 'has a query'],
		[ruled({ paths: ['/a/**.pdf'] }), 'has ** inside a segment'],
		[ruled({ paths: ['/a/%2e./b'] }), 'has a . or .. segment'],
		[ruled({ paths: ['/a '] }), 'a final space'],
		[ruled({ methods: ['TRACE'] }), 'must be GET, HEAD, POST, PUT, PATCH or DELETE, and is "TRACE"'],
		[ruled({ approve: 'yes' }), 'the approve of entry 1 must be true or false'],
		[{ ...OPEN, maxSessionCalls: 0 }, 'maxSessionCalls must be a whole number'],
		[{ allow: ['a.test'], reportOnly: true }, 'needs publicOnly'],
		[{ publicOnly: true, proxy: { url: 'http://p.test', resolve: 'proxy' } }, 'publicOnly: true cannot hold'],
		[{ ...OPEN, proxy: { url: 'p.test:3128' } }, 'proxy.url must be http://HOST:PORT'],
		[{ ...OPEN, proxy: { url: '${NO_SUCH_PROXY}' } }, 'NO_SUCH_PROXY, which is not set'],
		[{ ...OPEN, proxy: { url: 'http://p.test', bypass: ['a..test'] } }, 'proxy.bypass: "a..test" is not a host'],
		[{ ...OPEN, tls: [{ host: 'a.test' }] }, 'entry 1 names no file'],
	]) {
		it(`rejects ${JSON.stringify(raw)}, and says why`, () => expect(errorFor(raw)).to.include(words));
	}

	it("never shows a proxy's password", () => {
		const url = `http://me:${SECRET} /@p.test`;
		for (const proxy of [url, [url], { url }, { url: [url] }, { url, resolve: url }, { uri: url }]) {
			expect(errorFor({ ...OPEN, proxy }))
				.to.include('agent.httpFetch.proxy')
				.and.not.include(SECRET);
		}
		expect(errorFor({ proxy: { url: `http://me:a ${SECRET}@p.test` } })).not.to.include(SECRET);
		expect(errorFor({ ...OPEN, proxi: { url } })).not.to.include(SECRET);
	});

	it('reads variables from those that it is given', () => {
		const raw = { ...OPEN, credentials: [bearer({ token: '${PATH}' })] };
		expect(() => resolveHttpFetchConfig(raw, { variables: {} })).to.throw('PATH, which is not set');
	});

	for (const [words, ...entries] of [
		['has a scheme', 'https://a.test'],
		['has a path', 'a.test/docs', 'a.test?x', 'a.test#x', 'a.test\\x'],
		['has a user name', 'me@a.test'],
		['white space', ' a.test', 'a.\ttest', 'a\u200b.test'],
		['holds a comma', 'a.test,b.test'],
		['port outside', 'a.test:0', 'a.test:65536'],
		['zone id', '[fe80::1%eth0]'],
		['not a leading', '*', '*a.test', 'a.*.test', '*.*.test'],
		['wildcard on an address', '*.10.0.0.1', '*.[::1]', '*.1'],
		['in brackets', '::1'],
		['is not a host', '', '.a.test', 'a..test', 'a.test:', 'a.test:http', '*.'],
	]) {
		it(`rejects the whole list for an entry such as ${JSON.stringify(entries[0])}`, () => {
			for (const entry of entries) expect(errorFor({ allow: ['b.test', entry] }), entry).to.include(words);
		});
	}

	it('accepts nothing that the schema rejects, and fails only with a config error', () => {
		const schema = JSON.parse(readFileSync(new URL('../../../../config-root.schema.json', import.meta.url), 'utf8'));
		const validate = new Ajv({ strict: false }).compile(schema);
		const mostly = (good) => fc.oneof({ arbitrary: good, weight: 12 }, fc.jsonValue({ maxDepth: 1 }));
		const list = (...items) => mostly(fc.array(mostly(fc.constantFrom(...items)), { maxLength: 2 }));
		const hosts = list('a.test', '*.B.test:8080', '[::1]', '127.1');
		const number = mostly(fc.integer({ min: 0, max: 110 }));
		const options = fc.record(
			{
				allow: hosts,
				deny: list('a.test', '10.0.0.0/8'),
				allowPrivate: hosts,
				publicOnly: mostly(fc.boolean()),
				methods: list('get', 'POST'),
				approve: list('Put'),
				credentials: list(bearer(), bearer({ extra: 1 })),
				maxRedirects: number,
				maxBytes: number,
				timeoutMs: number,
				strictRedirects: mostly(fc.boolean()),
			},
			{ requiredKeys: [] }
		);
		let accepted = 0;
		const claim = (httpFetch) => {
			if (errorFor(httpFetch) !== undefined) return;
			accepted++;
			expect(validate({ agent: { httpFetch } }), JSON.stringify(validate.errors)).to.equal(true);
		};
		fc.assert(fc.property(mostly(options), claim), seeded(1000));
		expect(accepted).to.be.within(50, 950);
	});
});

describe('credentials in the config', () => {
	afterEach(() => delete process.env.FETCH_TEST_TOKEN);

	for (const [what, credentials, words] of [
		['an unset variable', [bearer({ token: '${FETCH_TEST_TOKEN}' })], 'FETCH_TEST_TOKEN, which is not set'],
		['a shell default', [bearer({ token: `\${A:-${SECRET}}` })], 'not a plain ${VARIABLE}'],
		['a line break', [bearer({ token: `${SECRET}\n` })], 'control character'],
		['a misspelt field', [{ host: 'a.test', type: 'bearer', tokn: SECRET }], 'did you mean token?'],
		['a field of another type', [bearer({ password: SECRET })], 'takes only token'],
		['a bad host', [bearer({ host: `me:${SECRET}@a.test` })], 'the host of entry 1'],
		['the host header', [{ host: 'a.test', type: 'header', name: 'Host', value: SECRET }], 'the name of entry 1'],
		['a header set twice', [bearer(), bearer({ host: 'A.test.' })], 'an earlier entry'],
		['text for a list', JSON.stringify([bearer()]), 'credentials must be a list'],
		['the word "false" for a switch', [bearer({ insecureHttp: 'false' })], 'insecureHttp of entry 1'],
	]) {
		it(`rejects ${String(what)} without showing the secret`, () => {
			expect(errorFor({ ...OPEN, credentials }))
				.to.include(words)
				.and.not.include(SECRET);
		});
	}

	it('masks a secret wherever it stands in a malformed policy', () => {
		for (const raw of [
			{ credentials: [bearer()] },
			{ ...OPEN, credential: [bearer()] },
			{ allow: [`https://me:${SECRET}@a.test`] },
			{ allow: [`a.test/?k=${SECRET}`] },
			JSON.stringify({ credentials: [bearer()] }).slice(0, -1),
		]) {
			expect(errorFor(raw)).to.include('[masked]').and.not.include(SECRET);
		}
	});

	it('shows nothing that stands under a key which it does not know', () => {
		for (const key of ['bearer', 'pat', 'jwt', 'cookie', 'x', '', 'clientSecret', 'url']) {
			for (const value of [SECRET, [SECRET], { host: SECRET }, { [SECRET + SECRET]: null }, 2_718_281_828]) {
				const slip = { [key]: value };
				const json = JSON.stringify(slip);
				const places = ['allow', 'publicOnly', 'dataGuard', 'browse', 'rules', 'proxy', 'credentials'];
				for (const raw of [
					{ ...OPEN, ...slip },
					[slip],
					json.slice(0, -1),
					json.slice(1),
					...places.flatMap((place) => [slip, [slip], json].map((inside) => ({ ...OPEN, [place]: inside }))),
				]) {
					expect(errorFor(raw), JSON.stringify(raw))
						.to.be.a('string')
						.and.not.match(/hunter2|2718/);
				}
			}
		}
	});

	it('shows no secret that a slip has joined to its name', () => {
		expect(errorFor({ allow: ['bearer:0123456789abcdef'] })).to.include('"bearer:[masked]"');
		expect(errorFor({ allow: ['::ffff:10.0.0.1'] })).to.include('"::ffff:10.0.0.1"');
		for (const text of [`bearer:${SECRET}`, `bearer: ${SECRET}`, `pat=${SECRET}`, `Bearer ${SECRET}`]) {
			for (const raw of [
				text,
				{ allow: [text] },
				{ ...OPEN, [text]: null },
				{ ...OPEN, dataGuard: { [text]: null } },
			]) {
				expect(errorFor(raw)).to.include('[masked]').and.not.include(SECRET);
			}
		}
	});

	it("shows neither notify's URL nor its secret, in an error or otherwise", () => {
		const url = `https://hooks.test/${SECRET}`;
		for (const notify of [url, [url], { url: [url] }, { url, secret: [SECRET] }, { url, proxy: url }, { [url]: 1 }]) {
			expect(schemaError('agent', ['agent', 'notify'], notify).message).not.to.include(SECRET);
		}
		const notify = { url, secret: SECRET, consoleUrl: 'https://a.test', proxy: { url: `http://me:${SECRET}@p.test` } };
		expect(JSON.stringify(maskNotify(notify)))
			.to.include('https://a.test')
			.and.not.include(SECRET);
		expect(maskNotify({ url: '${HOOK}' })).to.deep.equal({ url: '${HOOK}' });
	});

	it('leaves a variable unexpanded, and shows only its name', () => {
		process.env.FETCH_TEST_TOKEN = SECRET;
		const credentials = [bearer({ token: '${FETCH_TEST_TOKEN}' }), bearer({ host: 'b.test' })];
		const resolved = resolveHttpFetchConfig({ ...OPEN, credentials });
		expect(resolved.credentials).to.deep.equal(credentials);
		expect(maskConfig(resolved).credentials.map(({ token }) => token)).to.deep.equal([
			'${FETCH_TEST_TOKEN}',
			'[masked]',
		]);
		expect(credentials.map(holdsLiteralSecret)).to.deep.equal([false, true]);
	});
});
