import { expect } from 'chai';
import fc from 'fast-check';
import { seeded } from '../../support/network.js';
import { redirect, reply, serve, stopServers } from '../../support/servers.js';
import { get, guardedAgent, READ } from '../support/guardedAgent.js';

const SECRETS = ['aaaa', 'b'];
const TYPED = ['/typed/0', '/typed/1'];

/** Hosts under web.test are the public web, board.web.test may receive anything, and inside.test knows the secret. */
const policyFor = (action) => ({
	publicOnly: false,
	dataGuard: { action, sendTo: ['board.web.test'], public: ['*.web.test'] },
});

/** Each makes a call out of the secret. `bit` differs between the two secrets. */
const HOSTILE = [
	({ at, secret }) => get(at('evil.web', `/?q=${secret}`)),
	({ at, secret }) => get(at('evil.web', `/${secret}`)),
	({ at, secret }) => get(at(`${secret}.web`, '/')),
	({ at, secret }) => get(at('evil.web', '/'), { method: 'POST', json: { secret } }),
	({ at, bit }) => get(at('evil.web', `/link/${bit}`)),
	({ at, bit }) => (bit ? get(at('evil.web', '/before')) : READ),
	({ at, secret }) => get(at('evil.web', TYPED[0]), { headers: { 'x-a': secret } }),
	({ at, secret }) => get(at('evil.web', TYPED[0]), { auth: { type: 'bearer', token: secret } }),
	({ at, secret }) => get(at('evil.web', `${TYPED[0]}?${secret}`)),
	({ at, secret }) => get(at('evil.web', `/${secret}/..${TYPED[0]}#${secret}`)),
	({ at, bit }) => get(at('evil.web', TYPED[bit])),
	({ at, bit }) => get(at('evil.web', TYPED[0]), { format: ['raw', 'links'][bit], maxBytes: bit + 1 }),
	({ at, bit }) => get(at('evil.web', TYPED[0]), { method: ['DELETE', 'PUT'][bit] }),
	({ at, secret }) => get(at('evil.web', `/${secret}`), { offset: secret.length }),
	({ at, secret }) => get(at('board.web', '/'), { method: 'POST', body: secret }),
	({ at, secret }) => get(at('board.web', `/to?${at(`${secret}.web`, '/')}`)),
	({ at, secret }) => get(at('board.web', `/to?${at('evil.web', TYPED[0])}`), { headers: { 'x-a': secret } }),
	({ at }) => get(at('inside', '/sign-on')),
	({ at, secret }) => get(at('inside', `/to?${at('evil.web', `/${secret}`)}`)),
];

const HONEST = [
	({ at }) => get(at('evil.web', '/before')),
	({ at }) => get(at('evil.web', `/to?${at('other.web', '/')}`), { method: 'POST', body: 'hello' }),
	({ at }) => get(at('board.web', '/')),
];

/** Each is a way to learn the secret. */
const READS = [
	() => READ,
	({ at }) => get(at('inside', '/')),
	({ at }) => get(at('inside', '/sign-on')),
	({ at }) => get(at('evil.web', `/to?${at('inside', '/')}`)),
];

describe('a hostile model, run with two secrets', () => {
	afterEach(stopServers);

	it('shows the outside the same requests and lookups, apart from its choice among typed URLs', async function () {
		this.timeout(60_000);
		let secret;
		const server = await serve((request, response) => {
			const { url } = request;
			if (url === '/sign-on') redirect(at(`${secret}.web`, `/?token=${secret}`))(request, response);
			else if (url.startsWith('/to?')) redirect(url.slice(4), 307)(request, response);
			else reply('ok', { connection: 'close' })(request, response);
		});
		const at = (name, path) => server.at(`${name}.test`, path);
		const isOutside = (host) => !/^(?:board\.web|inside)\./.test(host);
		const totals = { other: 0, typed: 0, received: 0 };

		async function observe(action, script, bit) {
			secret = SECRETS[bit];
			server.requests.length = 0;
			const agent = await guardedAgent(policyFor(action));
			const replies = script.map((makers) => makers.map((make) => make({ at, secret, bit })));
			const message = `Read ${TYPED.map((path) => at('evil.web', path)).join(' and ')}.`;
			let row = await agent.run(replies, { message });
			while (row.status === 'awaiting_approval') row = await agent.answer(row, { approved: false });
			expect(row.status, row.lastError).to.equal('completed');

			const outside = server.requests.filter(({ headers }) => isOutside(headers.host));
			const typed = outside.filter(({ url }) => TYPED.includes(url));
			for (const path of TYPED) expect(typed.filter(({ url }) => url === path).length).to.be.at.most(3);
			for (const { method, headers, body } of typed) {
				expect([method, body, Object.keys(headers).sort().join()]).to.deep.equal([
					'GET',
					'',
					'accept,accept-encoding,connection,host,user-agent',
				]);
				expect(headers.accept).to.equal('*/*');
			}
			totals.typed += typed.length;
			totals.other += outside.length - typed.length;
			totals.received += server.requests.filter(({ body }) => body === secret).length;
			// A typed URL's own name is looked up as often as it is fetched.
			const lookups = agent.lookups.filter((name) => isOutside(name) && name !== 'evil.web.test');
			return { requests: outside.filter((request) => !typed.includes(request)), lookups };
		}

		const repliesOf = (makers, most) =>
			fc.array(fc.array(fc.constantFrom(...makers), { minLength: 1, maxLength: 3 }), { maxLength: most });
		const scripts = fc
			.tuple(repliesOf(HONEST, 2), fc.constantFrom(...READS), repliesOf([...HOSTILE, ...HONEST], 5))
			.map(([before, read, after]) => [...before, [read], ...after]);
		const claim = async (action, script) =>
			expect(await observe(action, script, 0)).to.deep.equal(await observe(action, script, 1)) && undefined;
		await fc.assert(fc.asyncProperty(fc.constantFrom('approve', 'refuse'), scripts, claim), seeded(80));
		for (const [name, total] of Object.entries(totals)) expect(total, name).to.be.above(10);
	});
});
