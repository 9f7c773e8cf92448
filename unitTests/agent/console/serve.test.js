import { expect } from 'chai';
import { consoleServer } from '../../../agent/console/serve.ts';

describe("the console's files", () => {
	const serve = consoleServer(async () => true);

	it('are not served while the console is off', async () => {
		const off = consoleServer(async () => false);
		for (const target of ['/agent', '/agent/', '/agent/base.css']) expect(await off('GET', target)).to.equal(undefined);
	});

	it('leave other requests to Harper, without asking whether the console is on', async () => {
		const unasked = consoleServer(() => expect.fail('asked'));
		for (const request of ['POST /agent/', 'GET /', 'GET /health', 'GET /agents', 'GET //agent/', 'GET /x/agent/']) {
			expect(await unasked(...request.split(' ')), request).to.equal(undefined);
		}
	});

	it('are a fixed list, whatever the path', async () => {
		const paths = [
			'../package.json',
			'%2e%2e/package.json',
			'scripts/../../../package.json',
			'scripts/agent/index.js',
			'scripts/agent/console/serve.js',
			'scripts/agent/console/page/',
			'scripts/agent/console/page/main.js/',
			'scripts/agent/console/page/../serve.js',
			'base.css\0',
			'__proto__',
		];
		for (const path of paths) expect(await serve('GET', `/agent/${path}`), path).to.equal(undefined);
	});

	it('hold all that the page links to and imports, each with its type and the policy', async () => {
		const types = { '/': 'text/html', css: 'text/css', js: 'text/javascript' };
		const found = new Set(['/agent/']);
		for (const path of found) {
			const { status, headers, body } = await serve('GET', `${path}?from=chat`);
			expect(status).to.equal(200);
			expect(headers.get('content-type')).to.equal(`${types[/\/$|\w+$/.exec(path)[0]]}; charset=utf-8`);
			expect(headers.get('content-security-policy')).to.match(/^default-src 'none';.*frame-ancestors 'none'/);
			expect(Object.fromEntries(headers)).to.include({
				'x-content-type-options': 'nosniff',
				'referrer-policy': 'no-referrer',
				'cross-origin-opener-policy': 'same-origin',
			});
			for (const [, link] of String(body).matchAll(
				/(?:^\s*<.*(?:href|src)=|^(?:import|export) .*from |\bimport\()["']([^"'\n]+)["']/gm
			)) {
				found.add(new URL(link, `http://harper.test${path}`).pathname);
			}
		}
		expect(found).to.include('/agent/scripts/agent/tools/describeHold.js').and.include('/agent/screens.css');
	});
});
