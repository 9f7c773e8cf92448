import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { expect } from 'chai';
import { resolveHttpFetchConfig } from '../../../../utility/gate/policy/resolveConfig.ts';
import { Secrets } from '../../../../utility/gate/secrets/secrets.ts';
import { holdsLiteralSecret, maskConfig } from '../../../../utility/gate/secrets/masking.ts';
import { REDACTED } from '../../../../utility/gate/secrets/scrubber.ts';
import { makeAuthority, makeCertificate, pemFile } from '../../../support/certificate.js';
import { failure, fetchWith, refusal, rejection, toolWith } from '../../../support/network.js';
import { serveProxy } from '../../../support/proxy.js';
import { endless, redirect, reply, serve, stopServers } from '../../../support/servers.js';

const SECRET = 'open sesame+1:/=';
const CLIENT = {
	host: 'a.test',
	type: 'oauth2',
	tokenUrl: 'https://b.test/t',
	clientId: 'my:app',
	clientSecret: SECRET,
};
const json = (value, status) => reply(JSON.stringify(value), { 'content-type': 'application/json' }, status);
const policyOf = (client, more) =>
	JSON.parse(JSON.stringify({ allow: ['a.test'], ...more, credentials: [{ ...CLIENT, ...client }] }));

describe('an oauth2 entry', () => {
	for (const [client, words] of [
		[{ tokenUrl: undefined }, 'the tokenUrl of entry 1 must be a string'],
		[{ clientId: ' ' }, 'the clientId of entry 1 must be a string'],
		[{ clientSecret: undefined }, 'the clientSecret of entry 1 must be a string'],
		[{ clientSecret: `${SECRET}\n` }, 'the clientSecret of entry 1 holds a control character'],
		[{ clientSecretFile: '/none' }, 'has both clientSecret and clientSecretFile'],
		[{ token: SECRET }, 'takes only tokenUrl'],
		[{ tokenParams: { audience: '${UNSET}' } }, 'UNSET'],
		[{ tokenParams: { password: ['sesame'] } }, 'must be text'],
		[{ type: 'bearer', tokenParams: {} }, 'tokenParams'],
		[{ client_secret: SECRET }, 'did you mean clientSecret?'],
		[{ tokenUrl: 'b.test/t' }, 'the tokenUrl of entry 1 must be an https URL'],
		[{ tokenUrl: 'https://me:sesame@b.test/' }, 'without a user'],
		[{ tokenUrl: 'https://b..test/' }, 'has no valid host'],
		[{ tokenUrl: 'http://b.test/t' }, 'must be https, unless the entry has insecureHttp'],
	]) {
		it(`is refused with ${inspect(client)}`, () => {
			expect(() => resolveHttpFetchConfig(policyOf(client)))
				.to.throw(words)
				.with.property('message')
				.not.include('sesame');
		});
	}

	it('has its secret masked, and never gives it as the header for its host', () => {
		const config = resolveHttpFetchConfig(
			policyOf({ tokenUrl: 'https://b.test/t?key=sesame', tokenParams: { password: 'sesame' } })
		);
		expect(JSON.stringify(maskConfig(config)))
			.to.include('b.test/t')
			.and.not.include('sesame');
		expect(holdsLiteralSecret(CLIENT)).to.equal(true);
		expect(() => new Secrets([CLIENT], { variables: {} }).value(0)).to.throw('token server alone');
	});
});

describe('access tokens', () => {
	function issuing(fields) {
		const secrets = new Secrets([CLIENT], { variables: {} });
		const world = { secrets, source: secrets.tokenSource(0), issued: 0, status: 200 };
		const send = async () => ({ status: world.status, text: JSON.stringify(fields(++world.issued)) });
		return Object.assign(world, { header: () => world.source.header(send) });
	}

	it('are renewed a little before they expire, and serve until then if that fails', async () => {
		const clock = { now: 0 };
		performance.now = () => clock.now;
		try {
			const world = issuing((count) => ({ access_token: `token-${count}`, expires_in: '600' }));
			const at = (seconds) => ((clock.now = seconds * 1000), world.header());
			expect([await at(0), await at(539), await at(541)]).to.deep.equal([1, 1, 2].map((n) => `Bearer token-${n}`));
			world.status = 503;
			expect(await at(1100)).to.equal('Bearer token-2');
			expect((await rejection(at(1142))).message).to.include('answered 503');
		} finally {
			delete performance.now;
		}
	});

	it('are asked for ever less often while the server fails, and at once again after it has recovered', async () => {
		let now = 0;
		performance.now = () => now;
		try {
			const world = Object.assign(
				issuing(() => ({ access_token: 'token', expires_in: 0 })),
				{ status: 401 }
			);
			const asked = [];
			for (; now < 200_000; now += 500) {
				expect((await rejection(world.header())).message).to.include('401');
				if (world.issued > asked.length) asked.push(now / 1000);
			}
			expect(asked).to.deep.equal([0, 0.5, 1.5, 3.5, 7.5, 15.5, 31.5, 63.5, 123.5, 183.5]);
			now += 60_000;
			for (world.status of [200, 500, 200]) await world.header().catch(() => {});
			expect(world.issued).to.equal(asked.length + 3);
		} finally {
			delete performance.now;
		}
	});

	it('cannot be pushed out of the scrubber by 401s while they are valid', async () => {
		const tokenAt = (count) => `${count}.`.padEnd(8000, 'abcdefg');
		const world = issuing((count) => ({ access_token: tokenAt(count) }));
		for (let round = 0; round < 150; round++) world.source.reject(await world.header());
		expect(world.issued).to.equal(51);
		expect(world.secrets.scrubber.scrub(tokenAt(1))).to.equal(REDACTED);
	});

	it('are forgotten, oldest first, past a million characters', async () => {
		const tokenAt = (count) => `${count}.`.padEnd(8000, 'abcdefg');
		const world = issuing((count) => ({ access_token: tokenAt(count), expires_in: 0 }));
		for (let round = 0; round < 130; round++) await world.header();
		const kept = [1, 70, 130].map((count) => world.secrets.scrubber.scrub(tokenAt(count)) === REDACTED);
		expect(kept).to.deep.equal([false, true, true]);
	});
});

describe('signing in by OAuth', () => {
	afterEach(stopServers);

	/** An API that admits the latest token alone, and echoes every one. */
	async function world({ issue, client, policy, tls, ...context } = {}) {
		const tokens = [];
		const state = { valid: undefined };
		const grant = (...args) => {
			tokens.push((state.valid = `access-${tokens.length}-token`));
			json({ access_token: state.valid, token_type: 'Bearer', expires_in: 3600 })(...args);
		};
		const issuer = await serve(issue ? (...args) => issue(grant, ...args) : grant, { tls: tls ?? true });
		const api = await serve(
			(request, response) => {
				const status = request.headers.authorization === `Bearer ${state.valid}` ? 200 : 401;
				reply([...tokens, SECRET].join(' '), {}, status)(request, response);
			},
			{ tls: true }
		);
		const config = policyOf({ tokenUrl: issuer.at('b.test', '/t'), ...client }, policy);
		const tool = toolWith(config, context);
		return { ...tool, config, state, issuer, api, get: (...args) => tool.call(api.at('a.test'), ...args) };
	}
	const failsToSignIn = (calling) => failure(calling, { code: 'fetch_failed', reason: 'credential' });

	it('asks once for concurrent calls, as RFC 6749 says', async () => {
		const { get, issuer } = await world({ client: { scope: 'read write' } });
		const results = await Promise.all(Array.from({ length: 10 }, () => get()));
		expect([...results, await get()].map(({ status }) => status)).to.deep.equal(Array(11).fill(200));
		expect(issuer.requests).to.have.length(1);
		const [{ method, url, headers, body }] = issuer.requests;
		expect([method, url, body]).to.deep.equal(['POST', '/t', 'grant_type=client_credentials&scope=read+write']);
		expect(atob(headers.authorization.slice(6)).split(':').map(decodeURIComponent)).to.deep.equal(['my:app', SECRET]);
	});

	it('sends tokenParams, and the secret in the body where the entry says so', async () => {
		const tokenParams = { grant_type: 'account_credentials', audience: 'https://a.test/?a&b' };
		const { get, issuer } = await world({ client: { tokenParams, clientAuth: 'body' } });
		expect((await get()).status).to.equal(200);
		const [{ headers, body }] = issuer.requests;
		expect(headers).to.not.have.property('authorization');
		expect([...new URLSearchParams(body)]).to.deep.equal(
			Object.entries({ ...tokenParams, client_id: 'my:app', client_secret: SECRET })
		);
	});

	it('takes the secret from a file, and serves createGuardedFetch too', async () => {
		const client = { clientSecret: undefined, clientSecretFile: pemFile('from-a-file\n') };
		const { config, api, issuer } = await world({ client });
		expect((await fetchWith({ ...config, publicOnly: false }).fetch(api.at('a.test'))).status).to.equal(200);
		expect(issuer.requests[0].headers.authorization).to.equal(`Basic ${btoa('my%3Aapp:from-a-file')}`);
	});

	it('renews once after a 401, sends each GET once more, and scrubs old tokens too', async () => {
		const { get, state, issuer } = await world();
		await get();
		state.valid = 'revoked';
		for (const result of await Promise.all(Array.from({ length: 5 }, () => get()))) {
			expect(result).to.include({ status: 200, body: Array(3).fill(REDACTED).join(' ') });
		}
		expect(issuer.requests).to.have.length(2);
	});

	it('does not repeat a POST after a 401, and has a new token for the next', async () => {
		const { get, state, api } = await world();
		await get();
		state.valid = 'revoked';
		expect([(await get({ method: 'POST' })).status, api.requests.length]).to.deep.equal([401, 2]);
		expect((await get({ method: 'POST' })).status).to.equal(200);
	});

	it('gives the second 401 as the result', async () => {
		const { get, api } = await world({ issue: (_grant, ...args) => json({ access_token: 'never-valid' })(...args) });
		expect([(await get()).status, api.requests.length]).to.deep.equal([401, 2]);
	});

	it('lets one caller leave without failing the others', async () => {
		const [leaving, held] = [new AbortController(), []];
		const { get, issuer } = await world({ issue: (grant, ...args) => held.push(() => grant(...args)) });
		const first = failure(get({}, { signal: leaving.signal }), { reason: 'cancelled' });
		const second = get();
		while (held.length === 0) await sleep(5);
		leaving.abort();
		await first;
		held[0]();
		expect([(await second).status, issuer.requests.length]).to.deep.equal([200, 1]);
	});

	for (const [what, handler, words] of [
		['a refusal', json({ error: 'invalid_client', error_description: 'sesame' }, 401), '401 (invalid_client); check'],
		['an error of its own', json({ error: 'sesame', access_token: 'sesame' }, 500), 'answered 500'],
		['a page', reply('<p>sesame'), 'without an access_token'],
		['a reply without end', endless(), 'over 100000 bytes'],
		['a token that is no text', json({ access_token: ['sesame'] }), 'without an access_token'],
		['a token with a line break', json({ access_token: 'sesame\r\nx: y' }), 'cannot go in a header'],
		['a token of one letter', json({ access_token: 'e' }), 'cannot go in a header'],
		['a huge token', json({ access_token: 'sesame'.repeat(5000) }), 'cannot go in a header'],
		['another kind of token', json({ access_token: 'sesame', token_type: 'DPoP' }), 'not a bearer token'],
	]) {
		it(`names the cause, sends nothing and shows no secret, after ${String(what)}`, async () => {
			const { get, api } = await world({ issue: (_grant, ...args) => handler(...args) });
			expect(inspect(await failsToSignIn(get())))
				.to.include(words)
				.and.not.include('sesame');
			expect(api.connections).to.equal(0);
		});
	}

	it('follows no redirect, and tries afresh on the next call', async () => {
		const elsewhere = await serve();
		const answers = [redirect(elsewhere.url(), 307)];
		const { get } = await world({ issue: (grant, ...args) => (answers.pop() ?? grant)(...args) });
		expect((await failsToSignIn(get())).message).to.include('no redirect is followed');
		expect([(await get()).status, elsewhere.connections]).to.deep.equal([200, 0]);
	});

	it("opens the token server's host to nobody else, and asks for no token for a refused call", async () => {
		const policy = { allow: undefined, publicOnly: true, allowPrivate: ['a.test'], methods: ['GET'] };
		const { get, call, issuer } = await world({ policy });
		await refusal(get({ method: 'PUT' }), 'method');
		expect(issuer.connections).to.equal(0);
		expect((await get()).status).to.equal(200);
		await refusal(call(issuer.at('b.test', '/t')), 'private_address');
		const listed = await world();
		await listed.get();
		await refusal(listed.call(listed.issuer.at('b.test', '/t')), 'not_allowed');
		expect([issuer.requests.length, listed.issuer.requests.length]).to.deep.equal([1, 1]);
	});

	// The connector only records an address that is not one of this run's servers.
	for (const [words, options] of [
		['metadata', { names: { 'b.test': ['169.254.169.254'] } }],
		['link-local', { client: { tokenUrl: 'https://169.254.1.1/t' } }],
		['operations API', { client: { tokenUrl: 'https://b.test:9925/t' }, operationsPorts: [9925] }],
		['httpFetch.deny', { policy: { deny: ['b.test'] } }],
		['plain http', { client: { tokenUrl: 'http://localhost/t' }, names: { localhost: ['192.0.2.1'] } }],
		['plain http', { client: { tokenUrl: 'http://localhost/t' }, policy: { proxy: { url: 'http://p.test:3128' } } }],
	]) {
		it(`holds the token request to the fixed checks: ${String(words)}`, async () => {
			const { get, dials } = await world(options);
			expect((await failsToSignIn(get())).message).to.include(words);
			expect(dials).to.deep.equal([]);
		});
	}

	it('goes through the proxy, with the TLS settings of its host', async () => {
		const [authority, proxy] = [makeAuthority(), await serveProxy()];
		const tls = { ...makeCertificate(['b.test'], { issuer: authority }), ca: authority.cert, requestCert: true };
		const { cert, key } = makeCertificate(['client.test'], { issuer: authority });
		const files = {
			certificateAuthority: pemFile(authority.cert),
			certificate: pemFile(cert),
			privateKey: pemFile(key),
		};
		const policy = { proxy: { url: proxy.url(''), bypass: ['a.test'] }, tls: [{ host: 'b.test', ...files }] };
		const { get, issuer } = await world({ tls, policy });
		expect((await get()).status).to.equal(200);
		expect([proxy.requests[0].url, issuer.requests[0].client]).to.deep.equal([issuer.host, 'DNS:client.test']);
		expect((await failsToSignIn((await world({ tls })).get())).message).to.include('certificate is not trusted');
	});
});
