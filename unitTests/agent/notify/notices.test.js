import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { Webhook as Reference } from 'standardwebhooks';
import { assembleConfig } from '../../../agent/config/assemble.ts';
import { compileNotify } from '../../../agent/config/notifySettings.ts';
import { defaultFormat } from '../../../agent/notify/formats.ts';
import { startNotices } from '../../../agent/notify/notices.ts';
import { Outbox } from '../../../agent/notify/outbox.ts';
import { webhookOf } from '../../../agent/notify/webhook.ts';
import { serveProxy } from '../../support/proxy.js';
import { serve, stopServers } from '../../support/servers.js';
import { openApproval } from '../support/agentClient.js';
import { agentWorld, failAfter, soon } from '../support/agentWorld.js';
import { memoryHost } from '../support/memoryHost.js';
import { call, fetchOf, script } from '../support/scriptedModel.js';

const secret = `whsec_${btoa('thirty-two bytes that sign: ÿþý.')}`;
const PATH = '/services/T0KEN?k=T0KEN';

describe('notices', () => {
	const world = agentWorld();
	let receiver, received, respond, url;
	const payloads = () => received.map(({ body, headers }) => new Reference(secret).verify(body, headers));
	const count = (number) => soon(`${number} notices`, () => received.length >= number);

	beforeEach(async () => {
		respond = (response) => response.end('ok');
		receiver = await serve((_request, response) => respond(response));
		[received, url] = [receiver.requests, receiver.url(PATH)];
	});
	afterEach(stopServers);

	it('tell of an approval, its answer and the end, in order, signed, with a link to the approval', async () => {
		await world.boot({ notify: { url, secret, consoleUrl: 'https://harper.test:9925/agent/#/policy' } });
		const row = await world.waiting();
		await world.client.decide(row, true);
		await count(3);
		const approval_id = openApproval(row).id;
		const common = { session_id: row.session_id, user: 'admin', node: 'here' };
		expect(payloads().map(({ type, data }) => [type, data])).to.deep.equal([
			['approval.waiting', { ...common, approval_id }],
			['approval.resolved', { ...common, approval_id, approved: true, resolvedBy: 'admin', expired: false }],
			['run.ended', { ...common, status: 'completed' }],
		]);
		expect(payloads()[0].text).to.include(` https://harper.test:9925/agent/#/approvals/${approval_id}`);
		expect(new Set(received.map(({ headers }) => headers['webhook-id'])).size).to.equal(3);
		expect(received[0]).to.include({ url: PATH }).and.nested.include({ 'headers.content-type': 'application/json' });
	});

	it('hold nothing that the model chose, and no markup from a name', async () => {
		const host = memoryHost({ node: '<https://node.test|x>' });
		await world.boot({ notify: { url, secret } }, host);
		const client = host.clientOf('`<!channel>&\n');
		const held = { ...fetchOf(`${world.site.url}/CHOSEN`, { method: 'POST', body: 'CHOSEN' }), id: 'CHOSEN' };
		const row = await client.converse(script([call('CHOSEN'), held], { status: 400, raw: 'CHOSEN' }));
		expect((await client.decide(row, false)).lastError).to.include('CHOSEN');
		await count(3);
		expect(JSON.stringify(payloads())).not.to.match(new RegExp(`CHOSEN|http_fetch|${world.site.host}`));
		for (const notice of payloads())
			expect(notice.text)
				.to.include("`'&lt;!channel&gt;&amp;\\u000a`")
				.and.not.match(/[<>\n]/);
	});

	it('tell of an approval that expired', async () => {
		await world.boot({ notify: { url, secret }, approvalHours: 1e-6 });
		await world.client.prompt(script([world.post()]));
		await count(3);
		expect(payloads()[1]).to.nested.include({ 'data.expired': true, 'data.approved': false });
	});

	it('tell of failures alone when asked to, and count maxTurns among them', async () => {
		await world.boot({ notify: { url, secret, events: ['run.failed'] }, maxTurns: 1 });
		await world.client.converse('Hello');
		await world.client.call('cancel_agent_run', { session_id: (await world.waiting()).session_id });
		const { session_id } = await world.client.converse(script([call('absent')]));
		await count(1);
		await soon('an empty outbox', () => world.rowsOf('hdb_agent_notice').size === 0);
		expect(payloads()).to.have.length(1);
		expect(payloads()[0]).to.nested.include({ 'data.session_id': session_id, 'data.errorCode': 'max_turns' });
		expect(payloads()[0].text).to.include('max_turns').and.not.include('completed');
	});

	it("tell of a job's run by its counts, and of nothing else that the run holds", async () => {
		const run = { id: 'r', status: 'completed', dryRun: false, done: 3, failed: 0, usage: {}, reason: 'CHOSEN' };
		const { jobEnded } = startNotices(memoryHost(), { url, secret, events: ['job.failed'] }, {});
		for (const change of [{}, { failed: 2 }, { status: 'capped', cap: 'rows' }]) jobEnded('j', { ...run, ...change });
		await count(2);
		const common = { job: 'j', run_id: 'r', node: 'here', dryRun: false, done: 3, usage: {} };
		expect(payloads().map(({ type, data }) => [type, data])).to.deep.equal([
			['job.ended', { ...common, status: 'completed', failed: 2 }],
			['job.ended', { ...common, status: 'capped', cap: 'rows', failed: 0 }],
		]);
	});

	it('survive a restart, in order and with their ids, until they are delivered', async () => {
		respond = () => {};
		await world.boot({ notify: { url, secret } });
		await world.client.decide(await world.waiting(), true);
		await count(1);
		await soon('all to be stored', () => world.rowsOf('hdb_agent_notice').size === 3);
		const [{ headers }] = received.splice(0);
		respond = (response) => response.end();
		await world.boot({ notify: { url, secret } });
		await soon('an empty outbox', () => world.rowsOf('hdb_agent_notice').size === 0);
		expect(payloads().map(({ type }) => type)).to.deep.equal(['approval.waiting', 'approval.resolved', 'run.ended']);
		expect(received[0].headers['webhook-id']).to.equal(headers['webhook-id']);
	});

	it('take the form that Teams or Discord wants, with no mention and no link from a name', async () => {
		const consoleUrl = 'https://harper.test/agent/';
		for (const format of ['teams', 'discord']) {
			await world.boot(
				{ notify: { url, secret, format, consoleUrl } },
				memoryHost({ node: '@everyone https://a.test' })
			);
			await world.waiting();
			await count(format === 'teams' ? 1 : 2);
		}
		const [teams, discord] = payloads();
		const [{ contentType, content }] = teams.attachments;
		expect([teams.type, contentType]).to.deep.equal(['message', 'application/vnd.microsoft.card.adaptive']);
		expect(content).to.nested.include({ type: 'AdaptiveCard', 'body[0].inlines[0].text': teams.text });
		expect(content.actions[0].url).to.equal(`${consoleUrl}#/approvals/${teams.data.approval_id}`);
		expect(discord.content).to.include('`@everyone https://a.test`').and.include(consoleUrl);
		expect(discord.allowed_mentions).to.deep.equal({ parse: [] });
	});

	it("choose their form by the receiver's address", () => {
		for (const [address, format] of Object.entries({
			'discord.com/api/webhooks/1/a': 'discord',
			'discord.com/api/webhooks/1/a/slack': 'standard',
			'notdiscord.com/': 'standard',
			'default1.2.environment.api.powerplatform.com:443/powerautomate/': 'teams',
			'hooks.slack.com/services/a': 'standard',
		})) {
			expect(defaultFormat(new URL(`https://${address}`)), address).to.equal(format);
		}
	});

	it('delay neither a run nor the stop while the receiver hangs', async () => {
		respond = () => {};
		await world.boot({ notify: { url } });
		expect((await world.client.decide(await world.waiting(), true)).status).to.equal('completed');
		await world.waiting();
		await world.client.call('set_agent_config', { enabled: false });
		await count(1);
		expect(received[0].headers).not.to.have.property('webhook-signature');
	});

	it('go through notify.proxy', async () => {
		const proxy = await serveProxy({ login: 'user:pass' });
		const notify = { url, proxy: { url: `http://user:pass@${proxy.host}` } };
		await world.boot({ notify });
		await world.client.converse('Hello');
		await count(1);
		expect(proxy.requests).to.have.length(1);
	});

	it('are masked in get_agent_config', async () => {
		await world.boot({
			notify: { url, secret, consoleUrl: 'https://a.test/', proxy: { url: 'http://u:T0KEN@127.0.0.1:1' } },
		});
		for (const operation of ['get_agent_config', 'set_agent_config']) {
			const { notify } = await world.client.call(operation);
			expect(notify).to.deep.equal({
				url: '[masked]',
				secret: '[masked]',
				consoleUrl: 'https://a.test/',
				proxy: { url: 'http://[masked]@127.0.0.1:1' },
			});
		}
	});

	for (const [notify, words] of [
		[{ url: 'hooks.test/T0KEN' }, 'url must be a whole URL'],
		[{ url: 'ftp://hooks.test/T0KEN' }, 'url must be a whole URL'],
		[{ url: 'https://*.hooks.test/T0KEN' }, 'url must be a whole URL'],
		[{ url: 'https://a:T0KEN@hooks.test/' }, 'url must not hold a user name'],
		[{ url: '${UNSET}' }, 'the variable UNSET'],
		[{ url: 'https://hooks.test/T0KEN', secret: 'my T0KEN!' }, 'secret must be whsec_'],
		[{ url: 'https://hooks.test/T0KEN', consoleUrl: '/agent/' }, 'consoleUrl must be a whole URL'],
		[{ url: 'https://hooks.test/T0KEN', proxy: { url: 'T0KEN' } }, 'proxy.url must be'],
		[{ url: 'https://hooks.test/T0KEN', events: ['failed'] }, 'run.failed'],
		[{ webhook: 'https://hooks.test/T0KEN' }, 'agent.notify must be'],
		['https://hooks.test/T0KEN', 'agent.notify must be'],
	]) {
		it(`report ${JSON.stringify(notify)} without showing it, and are off`, () => {
			const { problems, settings } = assembleConfig({ root: { agent: { notify } }, variables: {} });
			expect(JSON.stringify(problems)).to.include(words).and.not.include('T0KEN');
			expect(settings.notify).to.equal(undefined);
		});
	}

	describe('that fail', () => {
		let host;
		function webhookWith({ timeoutMs, ...limits } = {}) {
			host = memoryHost();
			const webhook = webhookOf(compileNotify({ url, secret }, {}), {}, timeoutMs);
			return new Outbox(host, webhook, { pausesMs: [1, 1], maxPending: 100, ...limits });
		}
		const givenUp = () => soon('the last try', () => host.lines.some((line) => line.includes('given up')));
		afterEach(() => expect(host.lines.join()).not.to.match(/T0KEN|127\.0\.0\.1/));

		for (const [form, after] of Object.entries({
			seconds: () => '1',
			'a date': () => new Date(Date.now() + 2000).toUTCString(),
		})) {
			it(`are sent again with the same id, after the time that the receiver gives as ${form}`, async () => {
				const times = [];
				respond = (response) =>
					response.writeHead(times.push(Date.now()) === 1 ? 429 : 204, { 'retry-after': after() }).end();
				webhookWith().post('a', { text: 'a' });
				await count(2);
				expect(payloads()).to.deep.equal([{ text: 'a' }, { text: 'a' }]);
				expect(received[1].headers['webhook-id']).to.equal(received[0].headers['webhook-id']);
				expect(times[1] - times[0]).to.be.at.least(990);
			});
		}

		it('to be stored are sent all the same', async () => {
			const outbox = webhookWith();
			failAfter(host, 0);
			outbox.post('a', { text: 'a' });
			await count(1);
			expect(host.lines).to.have.length(1);
		});

		for (const [status, tries] of [
			[500, 3],
			[307, 3],
			[410, 1],
		]) {
			it(`are given up after ${tries} of status ${status}, and follow no redirect`, async () => {
				respond = (response) => response.writeHead(status, { location: '/elsewhere' }).end(url);
				webhookWith().post('a', { text: 'a' });
				await givenUp();
				await sleep(20);
				expect(received.map((request) => request.url)).to.deep.equal(Array(tries).fill(PATH));
			});
		}

		it('are given up when no answer comes', async () => {
			respond = () => {};
			webhookWith({ timeoutMs: 20 }).post('a', { text: 'a' });
			await givenUp();
			expect(host.lines.at(-1)).to.include('fetch_timeout');
		});

		it('are dropped past the limit of the queue, with one warning, and it frees up again', async () => {
			const webhook = webhookWith({ maxPending: 3 });
			for (let n = 0; n < 10; n++) webhook.post('a', { n, text: '' });
			expect(host.lines).to.have.length(1);
			await count(3);
			await soon('room', () => host.tables.get('hdb_agent_notice').rows.size === 0);
			webhook.post('a', { n: 10, text: '' });
			await count(4);
			expect(payloads().map(({ n }) => n)).to.deep.equal([0, 1, 2, 10]);
		});
	});
});
