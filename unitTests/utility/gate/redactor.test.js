import { inspect } from 'node:util';
import { expect } from 'chai';
import { toolWith } from '../../support/network.js';
import { redirect, reply, routes, serve, stopServers } from '../../support/servers.js';

const [HEAD, TAIL] = ['Zq7Vx9Kw2', 'Jh5Gy8Tb3'];
/** Repeats its request, as many error pages do. */
const echo = ({ url, headers }, response) => reply(`${url} ${headers.cookie}`)(undefined, response);

/** Each gives the first answer of a server that repeats the secret. */
const PLACES = {
	'the path of a Location': (secret) => redirect(`/echo/${secret}`),
	'its query': (secret) => redirect(`/echo?${secret}&t=${secret}`),
	'its fragment': (secret) => redirect(`/echo#${secret}`),
	'its scheme': (secret) => redirect(`${secret}://a.test/`),
	'its host': (secret) => redirect(`http://${secret}.test:1/`),
	'a Location on another origin': (secret, other) => redirect(other.url(`/${secret}`)),
	'a Location that is not followed': (secret) => reply('ok', { location: `/${secret}` }, 201),
	'a Location, before a relative one': (secret) => redirect(`/relative/${secret}`),
	'a type': (secret) => reply('ok', { 'content-type': `text/${secret}` }),
	'a type that cannot be read': (secret) => reply('ok', { 'content-type': `image/${secret}` }),
	'a cookie': (secret) => reply('ok', { 'set-cookie': [secret, `id=${secret}; Path=/`] }),
	'a cookie of a redirect': (secret) => reply('ok', { location: '/echo', 'set-cookie': `id=${secret}` }, 302),
};

describe('a secret that a parser would cut', () => {
	afterEach(stopServers);

	for (const [place, answer] of Object.entries(PLACES)) {
		it(`is not shown in part, or passed on, when it is echoed in ${place}`, async () => {
			const other = await serve(echo);
			for (const mark of ['#', ';', ',', '\\', '=', '?', '&', '/', ':', '@', ' ', '"', '/../']) {
				const secret = HEAD + mark + TAIL;
				const server = await serve((request, response) => {
					if (request.url === '/') answer(secret, other)(request, response);
					else (/^\/relative\/.*(?<!next)$/.test(request.url) ? redirect('next') : echo)(request, response);
				});
				const records = [];
				const { call, lookups } = toolWith(
					{ publicOnly: false, credentials: [{ host: server.host, type: 'header', name: 'x-key', value: secret }] },
					{ audit: () => async (record) => void records.push(record) }
				);
				const outcome = await call(server.url()).catch((error) => error);
				const seen = inspect([outcome, records, lookups, other.requests], { depth: 10 });
				expect(seen, mark).not.to.match(new RegExp(`${HEAD}|${TAIL}`, 'i'));
			}
		});
	}

	it('still goes back whole to the server that wrote it into a Location or a cookie', async () => {
		const secret = `${HEAD}=${TAIL}`;
		const server = await serve(
			routes({ '/': reply('', { location: `/in?t=${secret}`, 'set-cookie': `id=${secret}` }, 302) })
		);
		await toolWith({ publicOnly: false, credentials: [{ host: server.host, type: 'bearer', token: secret }] }).call(
			server.url()
		);
		expect([server.requests[1].url, server.requests[1].headers.cookie]).to.deep.equal([
			`/in?t=${secret}`,
			`id=${secret}`,
		]);
	});
});
