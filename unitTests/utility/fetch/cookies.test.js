import { expect } from 'chai';
import { failure, fetchWith, toolWith } from '../../support/network.js';
import { redirect, reply, routes, serve, stopServers } from '../../support/servers.js';

const setting = (location, ...cookies) => reply('', { location, 'set-cookie': cookies }, 302);
const gate = (request, response) =>
	(request.headers.cookie?.includes('seen=1') ? reply('in') : setting('/', 'seen=1; HttpOnly'))(request, response);
const cookiesAt = ({ requests }) => requests.map(({ headers }) => headers.cookie);

describe('cookies', () => {
	afterEach(stopServers);

	it("pass a gate, beside the caller's own, and last for one call", async () => {
		const server = await serve(gate);
		const { call } = toolWith();
		expect((await call(server.url())).body).to.equal('in');
		await call(server.url(), { headers: { cookie: 'own=2' } });
		expect(cookiesAt(server)).to.deep.equal([undefined, 'seen=1', 'own=2', 'own=2; seen=1']);
	});

	it('go back only to the origin that set them, whatever their Domain', async () => {
		const other = await serve((...args) => redirect(first.at('b.site.test', '/sibling'))(...args));
		const first = await serve(
			routes({
				'/': setting(other.at('a.site.test'), 'a=1; Domain=site.test'),
				'/sibling': (...args) => redirect(first.at('a.site.test', '/back'))(...args),
			})
		);
		await toolWith().call(first.at('a.site.test'));
		expect([cookiesAt(first), cookiesAt(other)]).to.deep.equal([[undefined, undefined, 'a=1'], [undefined]]);
	});

	it('heed their path and expiry', async () => {
		const server = await serve(routes({ '/': setting('/next', 'a=1', 'b=2; Path=/other', 'c=3; Max-Age=0') }));
		await toolWith().call(server.url());
		expect(cookiesAt(server)).to.deep.equal([undefined, 'a=1']);
	});

	it('that a credential earned stay behind with it under reportOnly', async () => {
		const server = await serve(routes({ '/in': setting('/in/2', 'id=1; Path=/'), '/in/2': redirect('/out') }));
		const { host } = server;
		await toolWith({
			publicOnly: false,
			reportOnly: true,
			rules: [{ host, paths: ['/in/**'] }],
			credentials: [{ host, type: 'bearer', token: 'a-long-enough-token' }],
		}).call(server.url('/in'));
		expect(cookiesAt(server)).to.deep.equal([undefined, 'id=1', undefined]);
	});

	it('are not kept by createGuardedFetch', async () => {
		await failure(fetchWith().fetch((await serve(gate)).url()), { code: 'too_many_redirects' });
	});
});
