import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { shellOf } from '../../../agent/cli/shell.ts';
import { serve } from '../../support/servers.js';

export const MAIN = fileURLToPath(new URL('../../../dist/agent/cli/main.js', import.meta.url));
/** Tries to clear the screen, set the title, reorder text and start a line of its own. */
export const HOSTILE = 'a\u001b[2J\u009b31m\u001b]0;x\u0007\u202e\r\nFORGED line';

/** The characters of an output that a terminal would act on. */
export function controlsIn(output) {
	return output.match(/[^\P{Cc}\n\t]|\u202e/gu) ?? [];
}

/** Imported as its commands are: under mocha, a static import would give it a second copy of their error classes. */
async function runProgram(args, shell) {
	return (await import('../../../agent/cli/program.ts')).run(args, shell);
}

/** Runs a command in this process, and looks like a child process. With `terminal`, its streams say that they are one. */
function inProcess(command, env, terminal) {
	const [stdin, stdout, stderr] = [0, 1, 2].map(() => Object.assign(new PassThrough(), { isTTY: terminal }));
	const child = Object.assign(new EventEmitter(), { stdin, stdout, stderr, env, kill: (name) => child.emit(name) });
	void command(shellOf(child)).then(async (code) => {
		await Promise.allSettled([stdout, stderr].map((stream) => finished(stream.end())));
		child.emit('close', code, null);
	});
	return child;
}

/** Gives a suite a HOME of its own, and ends the processes and servers that the suite starts. */
export function sandbox() {
	const cleanups = [];
	const box = { home: undefined, write, start, run, server, front };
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

	/** In this process, unless it is to be `spawned` from the build. `command` takes the program's place. */
	function start(args, { env, spawned, terminal, command = (shell) => runProgram(args, shell) } = {}) {
		const variables = { HOME: box.home, ...env };
		const child = spawned
			? spawn(process.execPath, [MAIN, ...args], { cwd: box.home, env: variables })
			: inProcess(command, variables, terminal);
		cleanups.push(() => child.kill(spawned ? 'SIGKILL' : 'SIGTERM'));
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
		return { child, done, output, waitFor };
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

	/** Offers `operate(request)`, which gives `{ status, body }`, over HTTP. `sent(name)` lists what it was asked. */
	async function front(operate) {
		const api = await server(async ({ body }, response) => {
			const reply = await operate(JSON.parse(body));
			response.writeHead(reply.status).end(JSON.stringify(reply.body));
		});
		const sent = (name) => api.requests.map(({ body }) => JSON.parse(body)).filter((one) => one.operation === name);
		return { sent, at: ['--url', api.url] };
	}

	return box;
}
