import { expect } from 'chai';
import { call, startScriptedModel } from '../support/scriptedModel.js';
import { controlsIn, HOSTILE, sandbox } from './helpers.js';

const SECRET = 'literal-secret-0123456789';

describe('command line: check', () => {
	const box = sandbox();
	let site, config;
	const check = (args, options) => box.run(['check', '--config', config, ...args], options);

	before(async () => {
		site = await box.server((_, response) => response.end());
		config = box.write(
			'harperdb-config.yaml',
			`agent:
  httpFetch:
    allow: [127.0.0.1, localhost]
    publicOnly: true
    allowPrivate: ['${site.host}']
    approve: [POST]
    credentials:
      - { host: '${site.host}', type: bearer, token: ${SECRET} }
operationsApi: { network: { port: 9925 } }
`
		);
	});

	it('prints each key with its origin, masks secrets, warns, and admits a URL without connecting', async () => {
		const env = { AGENT_HTTPFETCH_MAXREDIRECTS: '2' };
		const { code, stdout, stderr } = await check([`${site.url}/${SECRET}`], { env });
		expect(stdout).to.match(/^agent\.httpFetch\.allow +127\.0\.0\.1 +the config file, line 3\n +localhost$/m);
		expect(stdout).to.match(/^agent\.httpFetch\.maxRedirects +2 +variable AGENT_HTTPFETCH_MAXREDIRECTS$/m);
		expect(stdout).to.match(/^agent\.httpFetch\.timeoutMs +120000 +default$/m);
		expect(stdout).to.match(/^allowed: GET http.*\n {2}rule: 127\.0\.0\.1\n/m);
		expect(stdout).to.include('"token":"[masked]"').and.not.include(SECRET);
		expect(stderr).to.match(/^warning: .*write \$\{VARIABLE\} in its place/m);
		expect([code, site.connections]).to.eql([0, 0]);
	});

	it('gives the reason and rule of each refusal as JSON, and exits with 1', async () => {
		const urls = ['127.0.0.1:9925', '127.0.0.2', 'localhost', `me:hunter2@${site.host}`, site.host];
		const { code, stdout } = await check(['--json', '-m', 'post', ...urls.map((url) => `http://${url}`)]);
		const report = JSON.parse(stdout);
		expect(report.urls.map(({ reason, rule }) => [reason, rule])).to.eql([
			['operations_port', 'operationsApi.network'],
			['not_allowed', 'allow'],
			['private_address', 'publicOnly'],
			['validation_error', undefined],
			['approval_required', 'approve'],
		]);
		expect(report.settings).to.deep.include({
			key: 'httpFetch.approve',
			value: ['POST'],
			source: 'the config file',
			line: 6,
		});
		expect(stdout).not.to.include(SECRET).and.not.include('hunter2');
		expect([code, site.connections]).to.eql([1, 0]);
	});

	it('judges a name by itself with --no-resolve, and says what that leaves open', async () => {
		const { code, stdout } = await check(['--no-resolve', 'http://localhost/']);
		expect(stdout).to.include('allowed: GET http://localhost/\n  rule: localhost\n  addresses: not looked up');
		expect(code).to.equal(0);
	});

	it('still applies approve and the rules on literal addresses with --no-resolve', async () => {
		const { stdout } = await check(['--no-resolve', '--method', 'POST', 'http://localhost/', 'http://127.0.0.1/']);
		expect(stdout).to.include('needs approval: POST http://localhost/').and.include('refused: POST http://127.0.0.1/');
	});

	it('gives the line and the fix of an error, shows the tool as removed, and exits with 2', async () => {
		const broken = box.write('broken.yaml', 'agent:\n  httpFetch:\n    allow:\n      - *.example.com\n');
		const { code, stdout, stderr } = await box.run(['check', '-c', broken, site.url]);
		expect(stderr).to.match(/^error: .*put it in quotes, as '\*\.example\.com' \(from the config file, line 4\)\n$/);
		expect(stdout).to.include('http_fetch: disabled').and.include('reason: disabled');
		expect(code).to.equal(2);
	});

	it("shows the team's settings without the webhook, and says what stored URLs cost", async () => {
		const httpFetch = { publicOnly: true, browse: true, dataGuard: { storedUrls: ['crm.company.website'] } };
		const path = box.write('team.yaml', { agent: { httpFetch, approvers: ['security'], selfApproval: false } });
		const env = { AGENT_NOTIFY_URL: 'https://hooks.test/hunter2' };
		const { code, stdout, stderr } = await box.run(['check', '-c', path], { env });
		expect(stdout).to.match(/^agent\.approvers +security .*\nagent\.selfApproval +false /m);
		expect(stdout)
			.to.match(/^agent\.notify .*masked.*AGENT_NOTIFY_URL/m)
			.and.not.include('hunter2');
		expect(stdout).to.match(/^note: .*log2 N bits.*crm\.company\.website/m);
		expect([code, stderr]).to.eql([0, '']);
	});

	it('warns of a fault in the blocks beside the agent', async () => {
		const models = { generative: { default: { model: 'm', baseURL: site.url } } };
		const path = box.write('beside.yaml', { agent: {}, models, mcp: { operations: { allow: '*' } } });
		const { code, stderr } = await box.run(['check', '-c', path]);
		expect(stderr).to.match(/^warning: models.*baseUrl.*\nwarning: mcp\.operations\.allow.*\n$/);
		expect(code).to.equal(0);
	});

	it('shows the guard, rules, budgets and proxies, and what the guard would say later', async () => {
		const proxy = { url: 'http://me:hunter2@127.0.0.1:3128' };
		const httpFetch = {
			publicOnly: true,
			dataGuard: { sendTo: ['b.test'] },
			rules: [{ host: 'a.test', paths: ['/x/**'] }],
			maxSessionCalls: 7,
			proxy,
		};
		const path = box.write('guarded.yaml', { agent: { httpFetch, modelProxy: proxy, maxSessionTokens: 9000 } });
		const run = (...args) => box.run(['check', '-c', path, '--no-resolve', ...args]);
		const { code, stdout, stderr } = await run('https://a.test/x/1', 'https://b.test/');
		for (const row of [
			/^agent.httpFetch.dataGuard +{"sendTo":\["b.test"]}/m,
			/^agent.httpFetch.rules +{"host":"a.test"/m,
			/^agent.httpFetch.maxHostCallsPerMinute +none +default$/m,
			/^agent.httpFetch.proxy +.*\[masked]@127/m,
			/^agent.modelProxy +.*\[masked]@127/m,
			/^agent.maxSessionTokens +9000/m,
			/a.test\/x\/1\n(?: .*\n)*  route: through the proxy\n.*\/x\/\*\*\n  budgets: maxSessionCalls 7\n  after a confidential read: needs approval/,
			/b.test\/\n(?: .*\n)*  after a confidential read: allowed\n/,
		]) {
			expect(stdout).to.match(row);
		}
		expect(stdout + stderr + (await run('--json')).stdout).not.to.include('hunter2');
		const later = await run('--confidential', 'https://a.test/x/1');
		expect(later.stdout).to.include('needs approval: GET https://a.test/x/1\n  reason: confidential_data');
		expect([code, later.code]).to.eql([0, 1]);
	});

	it('says loudly that reportOnly is on, and what it waives', async () => {
		const httpFetch = { publicOnly: true, allow: ['a.test'], dataGuard: {}, reportOnly: true };
		const path = box.write('report.yaml', { agent: { httpFetch } });
		const { stdout, stderr } = await box.run([
			'check',
			'-c',
			path,
			'--no-resolve',
			'https://a.test/',
			'https://b.test/',
		]);
		expect(stdout).to.match(/^http_fetch: .*REPORT-ONLY/m);
		expect(stdout).to.match(/a.test\/\n(?: .*\n)*  after a confidential read: .*reportOnly.*confidential_data/);
		expect(stdout).to.match(/b.test\/\n  waived: .*not_allowed/);
		expect(stderr).to.include('REPORT-ONLY');
	});

	it('needs for a URL only the secrets that it uses, and without one all of them', async () => {
		for (const [needs, says] of [
			[{ credentials: [{ host: 'b.test', type: 'bearer', token: '${ABSENT}' }] }, 'ABSENT'],
			[{ credentials: [{ host: 'b.test', type: 'bearer', tokenFile: '/absent/token' }] }, '/absent/token'],
			[{ tls: [{ host: 'b.test', certificateAuthority: box.write('bad.pem', 'no certificate') }] }, 'bad.pem'],
		]) {
			const path = box.write('secrets.yaml', { agent: { httpFetch: { allow: ['a.test', 'b.test'], ...needs } } });
			const run = (...urls) => box.run(['check', '-c', path, '--no-resolve', ...urls]);
			const [free, needing, plain] = [await run('https://a.test/'), await run('https://b.test/'), await run()];
			expect([free.code, needing.code, plain.code], says).to.eql([0, 2, 2]);
			for (const output of [needing.stdout, plain.stderr]) expect(output).to.include(says);
		}
	});

	it('tries the model only on request, and says what to change', async () => {
		const model = await startScriptedModel();
		const models = { generative: { default: model.settings } };
		const path = box.write('model.yaml', { agent: { httpFetch: false }, models });
		const run = (...flags) => box.run(['check', '-c', path, ...flags]);
		try {
			expect([(await run()).code, model.received]).to.eql([0, []]);
			const { code, stdout } = await run('--model', '--json');
			expect([code, JSON.parse(stdout).model.ok]).to.eql([1, false]);
			expect((await run('--model')).stdout).to.include(`\n  ${JSON.parse(stdout).model.advice}\n`);
			model.decide = ({ tools }) => [call(tools[0].function.name, { word: 'ready' })];
			const works = await run('--model', 'default');
			expect(works.stdout).to.include('model works: ');
			expect([works.code, (await run('--model', 'absent')).code, (await run('--model', site.url)).code]).to.eql([
				0, 1, 2,
			]);
		} finally {
			await model.close();
		}
	});

	it('lets no key, path or URL forge a line or reach the terminal', async () => {
		const hostile = box.write(`${HOSTILE}.yaml`, { agent: { [HOSTILE]: HOSTILE } });
		for (const flags of [[], ['--json']]) {
			const { stdout, stderr } = await box.run(['check', ...flags, '-c', hostile, `${site.url}/${HOSTILE}`]);
			expect(controlsIn(stdout + stderr)).to.eql([]);
			expect(stdout + stderr)
				.to.include('FORGED')
				.and.not.match(/^FORGED/m);
			if (flags.length > 0) expect(JSON.parse(stdout).file).to.equal(hostile);
		}
	});
});
