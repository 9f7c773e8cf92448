import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect } from 'chai';
import { CHECKOUT } from '../examples/scratchHarper.ts';
import { resultsOf } from '../unitTests/agent/support/agentClient.js';
import { fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { serveOnLoopback } from '../examples/loopback.ts';
import { describeWithHarper, describeWithTerms } from './support/harper.js';

const run = promisify(execFile);
const npm = (cwd, ...args) => run('npm', [...args, '--offline', '--ignore-scripts', '--silent', '--no-audit'], { cwd });

describeWithHarper('the tarball, outside the checkout', (world) => {
	let tarball;
	before(async () => {
		const { home } = world.harper;
		tarball = join(home, (await npm(CHECKOUT, 'pack', '--pack-destination', home)).stdout.trim());
	});

	it('gives npm install the library and the command', async () => {
		const cwd = join(world.harper.home, 'project');
		fs.mkdirSync(cwd);
		fs.writeFileSync(join(cwd, 'package.json'), '{}');
		await npm(cwd, 'install', tarball);
		const program =
			"import('harper-agent-fetch').then(({ classifyAddress }) => console.log(classifyAddress('10.0.0.1')))";
		expect((await run(process.execPath, ['-e', program], { cwd })).stdout).to.equal('private\n');
		expect((await run(join(cwd, 'node_modules/.bin/harper-agent-fetch'), ['--help'])).stdout).to.include('check');
	});

	it('serves an MCP client from that install', async () => {
		const site = await serveOnLoopback((_, response) => response.end('Fine'));
		const command = join(world.harper.home, 'project/node_modules/.bin/harper-agent-fetch');
		const env = { AGENT_HTTPFETCH_ALLOWPRIVATE: JSON.stringify([site.host]) };
		const client = new Client({ name: 'test', version: '1' });
		try {
			await client.connect(new StdioClientTransport({ command, args: ['mcp'], env, stderr: 'ignore' }));
			const { content } = await client.callTool({ name: 'http_fetch', arguments: { url: site.url } });
			expect(JSON.parse(content[0].text)).to.include({ status: 200, body: 'Fine' });
		} finally {
			await Promise.all([client.close(), site.close()]);
		}
	});

	it("works as Harper's package, down to the console and the thread that converts large pages", async () => {
		const page = '<p>Text</p>'.repeat(50_000);
		const site = await serveOnLoopback((_, response) =>
			response.writeHead(200, { 'content-type': 'text/html' }).end(page)
		);
		try {
			await world.boot({ package: `file:${tarball}`, httpFetch: { allow: [site.host] }, console: true });
			for (const path of ['', 'base.css', 'scripts/agent/console/page/main.js']) {
				expect((await fetch(`${world.harper.url}/agent/${path}`, { method: 'HEAD' })).status, path).to.equal(200);
			}
			const row = await world.client.converse(script([fetchOf(site.url, { maxChars: 10 })]));
			expect(resultsOf(row)[0].result.body).to.equal('Text\n\nText');
		} finally {
			await site.close();
		}
	});
});

describeWithTerms('npm start', () => {
	const start = (env) => run(process.execPath, [join(CHECKOUT, 'dist/examples/start.js'), '--once'], { env });

	it('shows a leak and an ordered write held with no policy, then the three calls, and leaves nothing behind', async () => {
		const { stdout } = await start({ TC_AGREEMENT: process.env.TC_AGREEMENT });
		expect(stdout).to.match(
			/policy set by default.*Held.*confidential_data.*Held.*DELETE.*untrusted_input.*order: 0\n/s
		);
		expect(stdout).to.match(
			/http_fetch: allow-list .*200 # Hello.*403 http_fetch refused.*403 http_fetch refused.*: 0\n/s
		);
		expect(stdout).to.match(/Alder +1962 .*Cedar +- .*Dogwood +- +failed.*Elm +1890 /s);
		expect(fs.existsSync(/scratch Harper in (.*)/.exec(stdout)[1])).to.equal(false);
	});

	it('says what the variable accepts, when it is not set', async () => {
		const { code, stderr } = await start({}).catch((error) => error);
		expect(code).to.equal(1);
		expect(stderr).to.include("TC_AGREEMENT=yes before the command to accept HarperDB's terms");
	});
});
