import { expect } from 'chai';
import { controlsIn, HOSTILE, sandbox } from './helpers.js';

const SECRET = 'operator-secret-0123456789';
const LONG = 'All work and no play.\n'.repeat(90_000);

describe('command line: get', () => {
	const box = sandbox();
	let site, other, operations, config;
	const get = (args, env) => box.run(['get', '-c', config, ...args], { env: { API_KEY: SECRET, ...env } });

	before(async () => {
		site = await box.server(({ url, headers }, response) => {
			const html = `<title>Guide</title><h1>Hi</h1><p>${headers.authorization}</p><a href="/next">Next</a>`;
			const text = { '/long': LONG, '/hostile': HOSTILE }[url];
			response.writeHead(200, { 'content-type': text ? 'text/plain; charset=utf-8' : 'text/html' }).end(text ?? html);
		});
		[other, operations] = [await box.server((_, reply) => reply.end()), await box.server((_, reply) => reply.end())];
		const credentials = [{ host: site.host, type: 'bearer', token: '${API_KEY}' }];
		config = box.write('harperdb-config.yaml', {
			agent: { maxToolResultBytes: 2048, httpFetch: { allow: [site.host, operations.host], credentials } },
			operationsApi: { network: { port: operations.port } },
		});
	});

	it('prints the page as markdown without the credential, and its status apart from it', async () => {
		const { code, stdout, stderr } = await get([site.url]);
		expect(site.requests.at(-1).headers.authorization).to.equal(`Bearer ${SECRET}`);
		expect(stdout)
			.to.match(/^# Hi\n\nBearer .*redacted/)
			.and.not.include(SECRET);
		expect(stderr).to.include(`200 text/html ${site.url}/\ntitle: Guide\n`).and.not.include('more follows');
		expect(code).to.equal(0);
	});

	it('prints a link on each line', async () => {
		expect((await get([site.url, '--format', 'links'])).stdout).to.equal(`${site.url}/next Next\n`);
	});

	it('prints the first page under maxToolResultBytes, and says that more follows', async () => {
		const { stdout, stderr } = await get([`${site.url}/long`]);
		expect(stdout.length).to.be.within(1000, 2048);
		expect(stderr).to.match(new RegExp(`more follows: .* of ${LONG.length} characters`));
	});

	it('prints all that was downloaded with --all, and says what a limit cut', async () => {
		const { stdout, stderr } = await get([`${site.url}/long`, '--all'], { AGENT_HTTPFETCH_MAXBYTES: '1650000' });
		expect(stdout).to.equal(LONG.slice(0, 1_650_000));
		expect(stderr).to.include('truncated:').and.not.include('more follows');
	});

	it('ends quietly when its reader leaves', async () => {
		const args = ['get', '--all', `${site.url}/long`];
		const { child, done } = box.start(args, { env: { AGENT_HTTPFETCH: 'true' }, spawned: true });
		child.stdout.destroy();
		expect(await done).to.include({ code: 0, stderr: `200 text/plain ${site.url}/long\n` });
	});

	it('escapes control characters, and its JSON still holds the very text', async () => {
		const [plain, json] = await Promise.all([get([`${site.url}/hostile`]), get([`${site.url}/hostile`, '--json'])]);
		expect(controlsIn(plain.stdout + json.stdout)).to.eql([]);
		expect(plain.stdout).to.include('a\\u001b[2J');
		expect(JSON.parse(json.stdout)).to.include({ status: 200, body: HOSTILE, source: 'external' });
	});

	it('exits with 1 for a host outside the policy, without connecting', async () => {
		const { code, stdout, stderr } = await get([other.url]);
		expect(stderr).to.include(other.host).and.include('agent.httpFetch.allow');
		expect([code, stdout, other.connections]).to.eql([1, '', 0]);
	});

	it('refuses the operations port of the config, even when it is listed', async () => {
		const { code, stdout } = await get([operations.url, '--json']);
		expect(JSON.parse(stdout)).to.include({ error: 'url_forbidden', reason: 'operations_port', retryable: false });
		expect([code, operations.connections]).to.eql([1, 0]);
	});

	it('needs no secret that the URL does not use, also under the data guard, and none for a redirect from another host', async () => {
		const open = await box.server(({ url }, response) =>
			response.writeHead(url === '/' ? 200 : 302, { location: site.url }).end('Fine')
		);
		const env = {
			API_KEY: undefined,
			AGENT_HTTPFETCH_ALLOW: JSON.stringify([open.host, site.host]),
			AGENT_HTTPFETCH_DATAGUARD: '{"action":"refuse"}',
		};
		expect(await get([open.url], env)).to.include({ code: 0, stdout: 'Fine\n' });
		expect((await get([`${open.url}/on`], env)).code).to.equal(0);
		const before = site.connections;
		expect([(await get([site.url], env)).code, site.connections]).to.eql([2, before]);
	});

	it('prints the passages that --find finds, and where they are, or a note that there are none', async () => {
		const { stdout, stderr } = await get([site.url, '--find', 'BEARER', '--format', 'main']);
		expect(stdout).to.include('Bearer');
		expect(stderr).to.match(/^matches at: \d+$/m);
		expect((await get([site.url, '--find', 'absent'])).stderr).to.match(/^note: /m);
	});

	it('prints the value of --select, the shape of JSON that is too long, and sends no bad expression', async () => {
		const items = Array.from({ length: 500 }, (_, id) => ({ id, urgent: id === 499 }));
		const api = await box.server((_, response) =>
			response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ items }))
		);
		const env = { AGENT_HTTPFETCH_ALLOW: JSON.stringify([api.host]) };
		const bad = await get([api.url, '--select', 'items[?'], env);
		expect([bad.code, api.connections, bad.stderr.includes('select')]).to.eql([1, 0, true]);
		expect((await get([api.url, '--select', 'items[?urgent].id'], env)).stdout).to.equal('[499]\n');
		expect((await get([api.url], env)).stderr).to.match(/^shape: .*urgent/m);
	});

	it('exits with 2 and sends nothing when the config has an error', async () => {
		const before = site.connections;
		const { code, stderr } = await get([site.url], { API_KEY: undefined });
		expect(stderr).to.include('API_KEY');
		expect([code, site.connections]).to.eql([2, before]);
	});
});
