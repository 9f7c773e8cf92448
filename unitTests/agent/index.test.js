import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { serve, stopServers, TRUSTED } from '../support/servers.js';

/** Runs a script in a new process, which finds the built package by its name, as a user's does. */
async function run(script, env) {
	const options = { cwd: new URL('../..', import.meta.url), env: { ...process.env, ...env }, timeout: 9000 };
	const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], options);
	return JSON.parse(stdout);
}

describe('the package', () => {
	afterEach(stopServers);

	it('exports the library, and starts no timer, socket, worker or process on import', async () => {
		const { names, started } = await run(`
			import { createHook } from 'node:async_hooks';
			const started = [];
			const init = (_id, type) => /Timeout|TCP|UDP|GETADDR|WORKER|PROCESS|SIGNAL|FSEVENT/.test(type) && started.push(type);
			const hook = createHook({ init }).enable();
			const names = Object.keys(await import('harper-agent-fetch'));
			hook.disable();
			console.log(JSON.stringify({ names, started }));`);
		expect(started).to.deep.equal([]);
		expect(names).to.include.members([
			'resolveHttpFetchConfig',
			'buildHttpFetchTool',
			'composeToolset',
			'explainHttpFetch',
			'classifyAddress',
			'createGuardedFetch',
			'HttpFetchError',
			'CONFIG_PARAMS',
		]);
	});

	it('trusts NODE_EXTRA_CA_CERTS, and lets the process end while its connections are still open', async () => {
		const server = await serve(undefined, { tls: true });
		const directory = await mkdtemp(join(tmpdir(), 'agent-fetch-'));
		try {
			await writeFile(join(directory, 'ca.pem'), TRUSTED.cert);
			const script = `
				import { buildHttpFetchTool, createGuardedFetch } from 'harper-agent-fetch';
				const url = '${server.url()}';
				const { body } = await buildHttpFetchTool().handler({ url, maxChars: 1 });
				const response = await createGuardedFetch({ publicOnly: false, timeoutMs: 60000 })(url);
				console.log(JSON.stringify([body, await response.text()]));`;
			expect(await run(script, { NODE_EXTRA_CA_CERTS: join(directory, 'ca.pem') })).to.deep.equal(['o', 'ok']);
		} finally {
			await rm(directory, { recursive: true });
		}
	});
});
