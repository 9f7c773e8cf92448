import * as fs from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { parse } from 'yaml';
import { setConfiguration } from '../../../agent/config/write/setConfiguration.ts';
import { rejection } from '../../support/network.js';
import { tempFolder } from '../support/tempFolder.js';

const FILE = `# The node in the lab
agent:
  package: file:plugin # pinned
  httpFetch:
    allow:
      # The manual
      - 'docs.test'
      - old.test
logging:
  level: warn
`;

describe('setConfiguration', () => {
	const folder = tempFolder();
	let path;
	const text = () => fs.readFileSync(path, 'utf8');
	const set = (fields, context) =>
		setConfiguration(
			{ operation: 'set_configuration', ...fields },
			{ path, applyHarpers: () => expect.fail('Harper was asked'), ...context }
		);
	beforeEach(() => (path = folder.write('harperdb-config.yaml', FILE, { mode: 0o640 })));

	it('changes only what it was asked to, keeps the mode, and leaves a backup and nothing else', async () => {
		await set({ AGENT_HTTPFETCH_ALLOW: '["docs.test", "*.new.test"]' });
		expect(text()).to.equal(FILE.replace('old.test', '"*.new.test"'));
		expect(fs.statSync(path).mode & 0o777).to.equal(0o640);
		expect(fs.readdirSync(folder.path)).to.have.members(['backup', 'harperdb-config.yaml']);
		const backups = fs.readdirSync(join(folder.path, 'backup'));
		expect(backups.map((name) => fs.readFileSync(join(folder.path, 'backup', name), 'utf8'))).to.deep.equal([FILE]);
	});

	it('replaces the file in one step, so that a reader never sees half of it', async () => {
		const reader = fs.openSync(path, 'r');
		await set({ agent_httpFetch: false });
		expect(fs.readFileSync(reader, 'utf8')).to.equal(FILE);
		fs.closeSync(reader);
	});

	it('keeps CRLF, a byte-order mark and a symbolic link', async () => {
		const saved = (yaml) => `\ufeff${yaml.replaceAll('\n', '\r\n')}`;
		fs.rmSync(path);
		fs.symlinkSync(folder.write('real.yaml', saved(FILE)), path);
		await set({ agent_httpFetch_allow: ['docs.test', 'new.test'] });
		expect(text()).to.equal(saved(FILE.replace('old.test', 'new.test')));
		expect(fs.lstatSync(path).isSymbolicLink()).to.equal(true);
	});

	it('writes text as text', async () => {
		const systemPromptAppend = 'x\nhttpFetch: true\n---\n# *a &b';
		await set({ agent_systemPromptAppend: systemPromptAppend, agent_model: 'true' });
		expect(parse(text()).agent).to.deep.equal({ ...parse(FILE).agent, systemPromptAppend, model: 'true' });
	});

	it('lets false beat a sub-key in the same request, and says so', async () => {
		const { message } = await set({ agent_httpFetch_allow: ['a.test'], agent_httpFetch: 'FALSE' });
		expect(parse(text()).agent.httpFetch).to.equal(false);
		expect(message).to.include('agent_httpFetch_allow has no effect');
	});

	const REFUSED = [
		[400, /got "nope"$/, { agent_httpFetch: 'nope', logging_level: 'info' }],
		[400, /has a scheme/, { agent_httpFetch_deny: ['https://a.test'] }],
		[400, /did you mean agent_httpFetch\?/, { agent_http_fetch: false }],
		[400, /is not a setting/, { httpFetch: false }],
		[400, /is not a setting/, { agent: { httpFetch: false } }],
		[400, /agent.maxTurns must be/, { agent_maxTurns: 0 }],
		[400, /per node/, { agent_httpFetch: false, replicated: true }],
		[400, /set in the config file/, { models_generative_default_model: 'x' }],
		[
			409,
			/variable AGENT_HTTPFETCH;/,
			{ agent_httpFetch_allow: ['a.test'] },
			{ variables: { AGENT_HTTPFETCH: 'true' } },
		],
		[409, /flag --AGENT_ENABLED/, { agent_enabled: false }, { flags: ['--AGENT_ENABLED=true'] }],
		[
			400,
			/AGENT_HTTPFETCH_DENY/,
			{ agent_httpFetch_allow: ['a.test'] },
			{ variables: { AGENT_HTTPFETCH_DENY: 'a,b' } },
		],
		[500, /was not found/, { agent_enabled: false }, { path: undefined }],
	];
	for (const [statusCode, message, fields, context] of REFUSED) {
		it(`answers ${statusCode} to ${JSON.stringify(fields)}, and writes nothing`, async () => {
			const error = await rejection(set(fields, context));
			expect(error.message).to.match(message);
			expect(error).to.include({ statusCode });
			expect(text()).to.equal(FILE);
		});
	}

	it('takes a leaf of a nested block, a $union, and a secret by its variable', async () => {
		const fields = {
			agent_httpFetch_dataGuard_action: 'refuse',
			agent_httpFetch_allow: { $union: ['new.test'] },
			agent_httpFetch_proxy_url: '${SOME_PROXY}',
		};
		await set(fields, { variables: { SOME_PROXY: 'http://p.test' } });
		expect(parse(text()).agent.httpFetch).to.deep.equal({
			allow: ['docs.test', 'old.test', 'new.test'],
			dataGuard: { action: 'refuse' },
			proxy: { url: '${SOME_PROXY}' },
		});
	});

	it('refuses a limit that would turn false into an open policy', async () => {
		await set({ agent_httpFetch: false });
		expect((await rejection(set({ agent_httpFetch_timeoutMs: 5 }))).message).to.include('say which hosts it reaches');
	});

	it("refuses a read-only file before any of Harper's keys is applied", async () => {
		fs.chmodSync(path, 0o444);
		expect((await rejection(set({ agent_enabled: true, logging_level: 'info' }))).message).to.include('read-only');
	});

	it('refuses a change that an anchor would carry to another block', async () => {
		folder.write('harperdb-config.yaml', 'agent:\n  httpFetch:\n    allow: &hosts [a.test]\nother:\n  hosts: *hosts\n');
		expect((await rejection(set({ agent_httpFetch_allow: ['b.test'] }))).message).to.include('anchor');
	});

	it('refuses to rewrite a file that it cannot read whole', async () => {
		folder.write('harperdb-config.yaml', `${FILE}logging:\n  level: info\n`);
		const error = await rejection(set({ agent_enabled: true }));
		expect(error).to.include({ statusCode: 400 });
		expect(error.message).to.match(/unique.*line 11/);
	});

	it("gives Harper its keys, the agent's package among them, and keeps what Harper wrote", async () => {
		const harpers = { logging_level: 'info', agent_package: 'file:newer' };
		const applyHarpers = async (request) => {
			expect(request).to.deep.equal({ operation: 'set_configuration', ...harpers });
			fs.writeFileSync(path, FILE.replace('warn', 'info'));
		};
		await set({ ...harpers, agent_enabled: true }, { applyHarpers });
		expect(parse(text())).to.nested.include({ 'logging.level': 'info', 'agent.enabled': true });
	});

	it("holds a later request until a mixed one has written both parts, however long Harper's takes", async () => {
		const mixed = set({ logging_level: 'info', agent_httpFetch: true }, { applyHarpers: () => nextTurn() });
		await Promise.all([mixed, set({ agent_httpFetch: false })]);
		expect(parse(text()).agent.httpFetch).to.equal(false);
	});
});
