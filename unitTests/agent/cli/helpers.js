import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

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
	after(() => {
		for (const cleanup of cleanups) cleanup();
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

	/** On loopback, or on a domain socket. It counts connections and keeps each request with its body. */
	async function server(handler, socketPath) {
		const seen = { connections: 0, requests: [] };
		const listener = createServer((request, response) => {
			void text(request).then((body) => {
				seen.requests.push({ method: request.method, url: request.url, headers: request.headers, body });
				return handler(request, response, body);
			});
		}).on('connection', () => seen.connections++);
		cleanups.push(() => listener.close().closeAllConnections());
		await once(listener.listen(socketPath ?? { host: '127.0.0.1', port: 0 }), 'listening');
		const { port } = listener.address();
		return Object.assign(seen, { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}` });
	}

	return box;
}
