import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serve } from '../../support/servers.js';

export const MAIN = fileURLToPath(new URL('../../../dist/agent/cli/main.js', import.meta.url));
/** Tries to clear the screen, set the title, reorder text and start a line of its own. */
export const HOSTILE = 'a\u001b[2J\u009b31m\u001b]0;x\u0007\u202e\r\nFORGED line';

/** The characters of an output that a terminal would act on. */
export function controlsIn(output) {
	return output.match(/[^\P{Cc}\n\t]|\u202e/gu) ?? [];
}

/** Gives a suite a HOME of its own, and ends the processes and servers that the suite starts. */
export function sandbox() {
	const cleanups = [];
	const box = { home: undefined, write, start, run, server };
	before(() => (box.home = mkdtempSync(join(tmpdir(), 'cli-'))));
	after(async () => {
		await Promise.all(cleanups.map(async (cleanup) => cleanup()));
		rmSync(box.home, { recursive: true, force: true });
	});

	/** JSON is YAML too. */
	function write(name, content) {
		const path = join(box.home, name);
		mkdirSync(dirname(path), { recursive: true });
		writeFileSync(path, content.constructor === Object ? JSON.stringify(content) : content);
		return path;
	}

	/** With `terminal`, the command's streams say that they are one. */
	function start(args, { env, entry = MAIN, terminal } = {}) {
		const pretend = 'data:text/javascript,for(const s of["stdin","stdout","stderr"])process[s].isTTY=true';
		const child = spawn(process.execPath, [...(terminal ? ['--import', pretend] : []), entry, ...args], {
			cwd: box.home,
			env: { HOME: box.home, ...env },
		});
		cleanups.push(() => child.kill('SIGKILL'));
		const output = { stdout: '', stderr: '' };
		for (const name of Object.keys(output)) {
			child[name].setEncoding('utf8').on('data', (chunk) => (output[name] += chunk));
		}
		child.stdin.on('error', () => {});
		const done = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }));

		async function waitFor(name, pattern) {
			while (!pattern.test(output[name])) {
				const ended = await Promise.race([once(child[name], 'data').then(() => false), done]);
				if (ended && !pattern.test(output[name])) throw new Error(`ended without ${pattern}: ${output.stderr}`);
			}
			return pattern.exec(output[name]);
		}
		return { child, done, waitFor };
	}

	function run(args, { input, ...options } = {}) {
		const { child, done } = start(args, options);
		child.stdin.end(input);
		return done;
	}

	/** On loopback, or on a domain socket, whose path Node takes in place of a port. */
	async function server(handler, socketPath) {
		const started = await serve(handler, { port: socketPath });
		cleanups.push(() => started.stop());
		return Object.assign(started, { url: started.url('') });
	}

	return box;
}
