import { once } from 'node:events';
import * as fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { createRequire } from 'node:module';
import net from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { parse } from 'yaml';
import { freePorts, serveOnLoopback } from '../examples/loopback.ts';
import { CHECKOUT } from '../examples/scratchHarper.ts';
import { call, fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { AGENT_OPERATIONS } from '../utility/hdbTerms.ts';
import { describeWithHarper } from './support/harper.js';

const MB = 1024 * 1024;
const harpersOwn = createRequire(createRequire(import.meta.url).resolve('harperdb'));

/** A map of one short text, in CBOR (0xa1, 0x60) or MessagePack (0x81, 0xa0). */
const packed = (map, text, operation) =>
	Buffer.concat([
		Buffer.of(map),
		...['operation', operation].flatMap((word) => [Buffer.of(text + word.length), Buffer.from(word)]),
	]);
const cbor = (operation) => packed(0xa1, 0x60, operation);
const msgpack = (operation) => packed(0x81, 0xa0, operation);
const json = (operation, rest) => JSON.stringify({ operation, ...rest });

describeWithHarper('the bridge to the operations API', (world) => {
	const { client } = world;
	let securePort, withoutPlugin;
	const fileText = () => fs.readFileSync(world.harper.configPath, 'utf8');

	/** A list as `body` is sent in chunks. */
	async function send({ body = '', type = 'application/json', headers, secure, ...options }) {
		const { port, authorization } = world.harper;
		const request = (secure ? https : http).request({
			host: '127.0.0.1',
			port: secure ? securePort : port,
			method: 'POST',
			agent: false,
			rejectUnauthorized: false,
			headers: { authorization, ...(type && { 'content-type': type }), ...headers },
			...options,
		});
		if (Array.isArray(body)) for (const chunk of body) request.write(chunk);
		request.end(Array.isArray(body) ? undefined : body);
		const [response] = await once(request, 'response');
		const text = (await buffer(response)).toString('latin1');
		return { status: response.statusCode, type: response.headers['content-type'], text };
	}

	const padded = (size) => json('describe_all', { padding: 'x'.repeat(size) });
	const HARPERS_OWN = {
		JSON: { body: json('describe_all') },
		CBOR: { body: cbor('describe_all'), type: 'application/cbor', headers: { accept: 'application/cbor' } },
		MessagePack: { body: msgpack('describe_all'), type: 'application/x-msgpack' },
		'a chunked body': { body: ['{"operation":', '"describe_all"}'] },
		'an empty body': {},
		'an empty chunked body': { body: [], headers: { 'transfer-encoding': 'chunked' } },
		'7 MB': { body: padded(7 * MB) },
		'50 MB': { body: padded(50 * MB) },
		'50 MB in chunks': { body: padded(50 * MB).match(/.{1,1000000}/g) },
		'malformed JSON': { body: '{"operation":' },
		'malformed CBOR': { body: Buffer.of(0xa1, 0x69), type: 'application/cbor' },
		'a body of null': { body: 'null' },
		HTTPS: { body: json('describe_all'), secure: true },
		'Expect: 100-continue': { body: json('describe_all'), headers: { expect: '100-continue' } },
		'no credentials': { body: json('describe_all'), headers: { authorization: '' } },
		'an unknown operation': { body: json('agent_nonsense') },
		'a setting of its own': { body: json('set_configuration', { logging_auditLog: true }) },
		'a bad setting of its own': { body: json('set_configuration', { logging_level: 'nonsense' }) },
	};

	const setFalse = json('set_configuration', { agent_httpFetch: 'nope' });
	const DISGUISES = {
		'/;a': { path: '/;a' },
		'/#a': { path: '/#a' },
		'/?a': { path: '/?a' },
		'*': { path: '*' },
		'an absolute URL': { path: 'http://127.0.0.1/' },
		'Application/JSON': { type: 'Application/JSON' },
		'a charset': { type: 'application/json ; charset=utf-8' },
		'a byte-order mark': { body: `\ufeff${setFalse}` },
		chunks: { body: setFalse.match(/./g) },
		HTTPS: { secure: true },
		'no type': { type: '' },
		'text/plain': { type: 'text/plain' },
		'text/yaml': { type: 'text/yaml' },
		'a form': { type: 'application/x-www-form-urlencoded', body: 'operation=set_configuration&agent_httpFetch=nope' },
		gzip: { body: gzipSync(setFalse), headers: { 'content-encoding': 'gzip' } },
		PUT: { method: 'PUT' },
	};

	before(async () => {
		const { harper } = world;
		[securePort] = await freePorts(1);
		harper.configure({ 'threads.count': 2, 'operationsApi.network.securePort': `127.0.0.1:${securePort}` });
		await harper.start();
		withoutPlugin = {};
		for (const [name, request] of Object.entries(HARPERS_OWN)) withoutPlugin[name] = await send(request);
		await client.call('add_role', { role: 'reader', permission: { super_user: false } });
		await client.call('add_user', { username: 'reader', password: 'reader', role: 'reader', active: true });
		await client.call('add_role', { role: 'audit', permission: { super_user: false } });
		await client.call('add_user', { username: 'auditor', password: 'auditor', role: 'audit', active: true });
		await world.boot({ enabled: false, auditors: ['audit'], prompters: ['staff'] }, { mode: 0o640 });
	});

	for (const [name, request] of Object.entries(HARPERS_OWN)) {
		it(`answers ${name} as Harper does without the plugin`, async () => {
			expect(await send(request)).to.deep.equal(withoutPlugin[name]);
		});
	}

	it('serves no console unless it is asked for', async () => {
		expect((await send({ method: 'GET', path: '/agent/' })).status).to.equal(404);
	});

	it('outlives a client that hangs up halfway, and does nothing for it', async () => {
		const { port, authorization } = world.harper;
		const body = json('set_agent_config', { maxTurns: 2 });
		const socket = net.connect(port, '127.0.0.1').resume();
		const head = `authorization: ${authorization}\r\ncontent-type: application/json\r\ncontent-length: ${body.length + 9}`;
		await once(socket.end(`POST / HTTP/1.1\r\nhost: localhost\r\n${head}\r\n\r\n${body}`), 'close');
		expect(await client.call('get_agent_config')).to.include({ maxTurns: 50 });
	});

	it('answers 401 without credentials and 403 to another role, whatever user the body names', async () => {
		const hdb_user = { username: 'admin', role: { role: 'audit', permission: { super_user: true } } };
		const before = fileText();
		const requests = [
			...AGENT_OPERATIONS.map((operation) => ({ operation })),
			{ operation: 'set_configuration', agent_enabled: true },
		];
		for (const request of requests) {
			const statusFor = async (authorization) =>
				(await world.harper.operate({ ...request, hdb_user }, authorization)).status;
			expect(await statusFor(''), request.operation).to.equal(401);
			expect(await statusFor(`Basic ${btoa('admin:wrong')}`), request.operation).to.equal(401);
			const forReader = request.operation === 'get_agent_access' ? 200 : 403;
			expect(await statusFor(`Basic ${btoa('reader:reader')}`), request.operation).to.equal(forReader);
		}
		expect(fileText()).to.equal(before);
	});

	it("passes on the caller's role, so that an auditor reads the fetch log and nothing else", async () => {
		const statusOf = async (operation) =>
			(await world.harper.operate({ operation }, `Basic ${btoa('auditor:auditor')}`)).status;
		expect([await statusOf('list_agent_fetches'), await statusOf('get_agent_config')]).to.deep.equal([200, 403]);
	});

	it('is there while the agent is disabled, and takes the caller from the credentials', async () => {
		expect((await client.attempt('agent_prompt', { message: 'Hello' })).status).to.equal(409);
		await client.call('set_agent_config', { enabled: true });
		const { session_id } = await client.call('agent_prompt', { message: 'Hello', hdb_user: { username: 'reader' } });
		expect(await client.settled(session_id)).to.include({ user: 'admin', status: 'completed' });
	});

	it('takes a token, the domain socket, CBOR and MessagePack', async () => {
		const { username, password } = world.harper;
		const { operation_token } = await client.call('create_authentication_tokens', { username, password });
		const body = json('get_agent_config');
		const ways = [
			{ body, headers: { authorization: `Bearer ${operation_token}` } },
			{ body, socketPath: world.harper.socketPath, headers: { authorization: '' } },
			{ body: msgpack('get_agent_config'), type: 'application/x-msgpack' },
			{ body: cbor('get_agent_config'), type: 'application/cbor', headers: { accept: 'application/cbor' } },
		];
		for (const way of ways) {
			const { status, type, text } = await send(way);
			expect({ status, type }).to.deep.equal({ status: 200, type: way.headers?.accept ?? 'application/json' });
			expect(text).to.include('httpFetchSource');
		}
	});

	it('reads a body of 8 MB, and gives a larger one its limit, wherever it names its operation', async () => {
		const body = (size) => json('get_agent_config').padEnd(size);
		expect((await send({ body: body(8 * MB) })).status).to.equal(200);
		const prompt = JSON.stringify({ message: 'x'.repeat(9 * MB), operation: 'agent_prompt' });
		for (const larger of [body(8 * MB + 1), [body(8 * MB), ' '], prompt]) {
			const { status, text } = await send({ body: larger });
			expect(status).to.equal(413);
			expect(text).to.match(/8388608 bytes.*1000000 characters/);
		}
		const mention = json('describe_all', { rows: [{ operation: 'agent_prompt' }] }).padEnd(9 * MB);
		expect((await send({ body: mention })).status).to.equal(200);
	});

	it('does nothing for a request that a web page can send without a preflight', async () => {
		const before = fileText();
		for (const type of [
			'',
			'text/plain',
			'text/plain; x=application/json',
			'Text/Plain;application/json',
			'text/plain; charset="application/json"',
			'application/x-www-form-urlencoded; a=application/json',
			'multipart/form-data; boundary=application/json',
		]) {
			for (const body of [
				json('set_agent_config', { maxTurns: 2 }),
				json('set_configuration', { agent_httpFetch: false }),
				json('set_configuration', { logging_level: 'error' }),
			]) {
				expect((await send({ type, body })).status, `${type} ${body}`).to.be.within(400, 500);
			}
		}
		const disguised = { type: 'text/plain; x=application/cbor', body: cbor('get_agent_config') };
		expect((await send(disguised)).status).to.equal(415);
		expect(await client.call('get_agent_config')).to.include({ maxTurns: 50 });
		expect(fileText()).to.equal(before);
	});

	it("gives a model's arguments back in every format, whatever their keys", async () => {
		const text = '{"constructor":1,"toJSON":1,"__proto__":{"toJSON":2},"a":[{"constructor":{"name":"Map"},"then":3}]}';
		const { session_id } = await client.converse(script([call('no_such_tool', text)]));
		const body = json('get_agent_session', { session_id });
		const decoders = {
			'application/json': (bytes) => JSON.parse(bytes),
			'application/cbor': harpersOwn('cbor-x').decode,
			'application/x-msgpack': harpersOwn('msgpackr').unpack,
		};
		for (const [accept, decode] of Object.entries(decoders)) {
			const reply = await send({ body, headers: { accept } });
			expect(reply, accept).to.include({ status: 200, type: accept });
			const { messages } = decode(Buffer.from(reply.text, 'latin1'));
			// Those decoders rename __proto__.
			expect(JSON.stringify(messages[1].toolCalls[0].arguments).replace('__proto_"', '__proto__"')).to.equal(text);
		}
	});

	it('refuses a payload that would overwrite the plugin, of any size', async () => {
		for (const [project, size] of [
			['agent', 10],
			['x/agent.tgz', 10],
			['agent', 9 * MB],
		]) {
			const { status, body } = await client.attempt('deploy_component', { payload: 'A'.repeat(size), project });
			expect(status).to.equal(409);
			expect(body.error).to.include('agent_package');
		}
		expect(fs.realpathSync(join(world.harper.root, 'components', 'agent'))).to.equal(CHECKOUT);
	});

	it('follows a change of user or role at once, for a password, a token and a run under way', async () => {
		await client.call('add_role', { role: 'staff', permission: { super_user: false } });
		await client.call('add_role', { role: 'boss', permission: { super_user: true } });
		const boss = (await client.call('list_roles')).find(({ role }) => role === 'boss');
		const changes = {
			alter_user: (username) => client.call('alter_user', { username, role: 'reader' }),
			inactive: (username) => client.call('alter_user', { username, active: false }),
			drop_user: (username) => client.call('drop_user', { username }),
			alter_role: () => client.call('alter_role', { id: boss.id, role: 'boss', permission: { super_user: false } }),
		};
		for (const [username, change] of Object.entries(changes)) {
			const password = 'secret';
			await client.call('add_user', {
				username,
				password,
				role: username === 'alter_role' ? 'boss' : 'staff',
				active: true,
			});
			const { operation_token } = await client.call('create_authentication_tokens', { username, password });
			const logins = [`Basic ${btoa(`${username}:${password}`)}`, `Bearer ${operation_token}`];
			// Several connections, so that both workers answer.
			const statuses = async () => {
				const requests = [...logins, ...logins, ...logins].map((authorization) =>
					send({ body: json('list_agent_sessions'), headers: { authorization } })
				);
				return (await Promise.all(requests)).map(({ status }) => status);
			};
			expect(await statuses(), username).to.deep.equal(Array(6).fill(200));

			const gate = await serveOnLoopback((_, response) => change(username).then(() => response.end()));
			const message = script([fetchOf(gate.url)], 'Too late.');
			const { body } = await world.harper.operate({ operation: 'agent_prompt', message }, logins[0]);
			const row = await client.settled(body.session_id).finally(() => gate.close());
			expect(row.status, username).to.equal('aborted');
			for (const status of await statuses()) expect(status, username).to.be.oneOf([401, 403]);
		}
	});

	it('lets a long poll wait for longer than the bridge waits to be heard', async () => {
		const { session_id, messages } = await client.converse('Hello');
		const start = Date.now();
		await client.call('get_agent_session', { session_id, after: messages.length, waitMs: 5500 });
		expect(Date.now() - start).to.be.above(5000);
	});

	for (const [name, request] of Object.entries(DISGUISES)) {
		it(`never answers 200 to a bad policy sent with ${name}`, async () => {
			expect((await send({ body: setFalse, ...request })).status).to.be.within(400, 500);
		});
	}

	it('writes nothing of a mixed set_configuration when either part is refused', async () => {
		const before = fileText();
		for (const fields of [
			{ agent_httpFetch: 'nope', logging_level: 'error' },
			{ agent_httpFetch: false, logging_level: 'nonsense' },
			{ agent_httpFetch: false, logging_level: 'error', replicated: true },
		]) {
			expect((await client.attempt('set_configuration', fields)).status, JSON.stringify(fields)).to.equal(400);
		}
		expect(fileText()).to.equal(before);
	});

	it("applies both parts of a mixed request, and loses none of many at once, Harper's among them", async () => {
		fs.appendFileSync(world.harper.configPath, '# Ask before changing this file.\n');
		const changes = [
			{ agent_httpFetch_allow: ['docs.test'], http_compressionThreshold: 1234 },
			{ agent_maxTurns: 9 },
			{ analytics_aggregatePeriod: 45 },
			{ agent_maxTokens: 99 },
			{ authentication_cacheTTL: 34567 },
			{ agent_systemPromptAppend: 'Two lines\nhttpFetch: true # and a remark' },
		];
		await Promise.all(changes.map((fields) => client.call('set_configuration', fields)));
		const written = parse(fileText());
		for (const [name, value] of changes.flatMap(Object.entries)) {
			expect(written).to.have.deep.nested.property(name.replaceAll('_', '.'), value);
		}
		expect(fileText()).to.include('# Ask before changing this file.');
		expect(fs.statSync(world.harper.configPath).mode & 0o777).to.equal(0o640);
	});

	/** Mounts a package whose hooks are `source`, in which `plugin` is the real entry point. */
	async function bootWith(source) {
		const folder = join(world.harper.home, 'wrapper');
		const plugin = pathToFileURL(join(CHECKOUT, 'dist/agent/harper/plugin.js'));
		fs.mkdirSync(join(folder, 'node_modules'), { recursive: true });
		fs.writeFileSync(join(folder, 'package.json'), '{ "name": "wrapper", "type": "module" }');
		fs.writeFileSync(join(folder, 'config.yaml'), 'extensionModule: ./index.js\n');
		const header = `import * as plugin from '${plugin.href}';\nexport const { start } = plugin;\n`;
		fs.writeFileSync(join(folder, 'index.js'), header + source);
		fs.rmSync(join(world.harper.root, 'components', 'agent'));
		await world.boot({ package: `file:${folder}` }, { blocks: { 'threads.count': 1 } });
	}

	it('says why the agent did not start, and still takes the settings that may mend it', async () => {
		await bootWith(`export const startOnMainThread = (options) =>
			plugin.startOnMainThread({ ...options, ensureTable() { throw new Error('no room for a table'); } });`);
		expect(await client.attempt('agent_prompt', { message: 'Hello' })).to.deep.equal({
			status: 503,
			body: { error: 'the agent did not start: no room for a table' },
		});
		expect(
			(await world.harper.operate({ operation: 'agent_prompt' }, `Basic ${btoa('reader:reader')}`)).status
		).to.equal(403);
		await client.call('set_configuration', { agent_httpFetch: false });
		expect(parse(fileText()).agent.httpFetch).to.equal(false);
	});

	it("answers 503 when no agent does, and leaves Harper's operations working", async () => {
		await bootWith('');
		const answers = await Promise.all([
			client.attempt('get_agent_config'),
			client.attempt('set_configuration', { agent_httpFetch: false }),
			client.attempt('set_configuration', { authentication_cacheTTL: 4321 }),
			client.attempt('describe_all'),
		]);
		expect(answers.map(({ status }) => status)).to.deep.equal([503, 503, 200, 200]);
		expect(parse(fileText()).authentication.cacheTTL).to.equal(4321);
	});
});
