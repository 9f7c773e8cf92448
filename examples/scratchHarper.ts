import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { parseDocument, type Document } from 'yaml';
import { messageOf } from '../utility/values.ts';
import { freePorts } from './loopback.ts';

const require = createRequire(import.meta.url);
const HARPER = join(dirname(require.resolve('harperdb')), 'bin', 'harperdb.js');
const BOOT_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 10_000;

export const CHECKOUT = dirname(require.resolve('harper-agent-fetch/package.json'));

export async function waitFor<Value>(
	what: string,
	probe: () => Value,
	timeoutMs = BOOT_TIMEOUT_MS
): Promise<Awaited<Value>> {
	for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(25)) {
		const value = await probe();
		if (value) return value;
	}
	throw new Error(`gave up waiting for ${what}`);
}

/** A Harper in a temporary folder, with a HOME of its own, loopback ports and a generated password. */
export class ScratchHarper {
	readonly home = fs.mkdtempSync(join(tmpdir(), 'harper-agent-'));
	readonly root = join(this.home, 'hdb');
	readonly configPath = join(this.root, 'harperdb-config.yaml');
	readonly logPath = join(this.root, 'log', 'hdb.log');
	readonly socketPath = join(this.root, 'operations-server');
	readonly username = 'admin';
	readonly password: string;
	port = 0;
	#httpPort = 0;
	#process: ChildProcess | undefined;
	#logStart = 0;

	/** The nodes of a cluster share their users, and so need one password. */
	constructor(password = randomBytes(16).toString('hex')) {
		this.password = password;
	}

	get url(): string {
		return `http://127.0.0.1:${this.port}`;
	}

	/** Where applications are served. */
	get httpUrl(): string {
		return `http://127.0.0.1:${this.#httpPort}`;
	}

	get authorization(): string {
		return `Basic ${btoa(`${this.username}:${this.password}`)}`;
	}

	/** What has been logged since the latest start. */
	get log(): string {
		return this.#wholeLog().slice(this.#logStart);
	}

	/** Runs Harper's command line. */
	command(args: string[], variables: NodeJS.ProcessEnv = {}): Promise<{ stdout: string; stderr: string }> {
		return promisify(execFile)(process.execPath, [HARPER, ...args], { env: this.#environment(variables) });
	}

	async install(hostname = 'localhost'): Promise<void> {
		const [port = 0, httpPort = 0] = await freePorts(2);
		this.port = port;
		this.#httpPort = httpPort;
		await this.command(['install'], {
			TC_AGREEMENT: process.env.TC_AGREEMENT,
			ROOTPATH: this.root,
			HDB_ADMIN_USERNAME: this.username,
			HDB_ADMIN_PASSWORD: this.password,
			DEFAULTS_MODE: 'prod',
			REPLICATION_HOSTNAME: hostname,
			OPERATIONSAPI_NETWORK_PORT: `127.0.0.1:${port}`,
			HTTP_PORT: `127.0.0.1:${httpPort}`,
			THREADS_COUNT: '2',
		});
		// They would listen on fixed ports, on every interface.
		this.configure({ mqtt: undefined, replication: undefined });
	}

	/** Replaces blocks of the config file, each named by its dotted path. Undefined removes one. */
	configure(blocks: Record<string, unknown>): void {
		const document: Document = parseDocument(fs.readFileSync(this.configPath, 'utf8'));
		for (const [path, value] of Object.entries(blocks)) {
			if (value === undefined) document.deleteIn(path.split('.'));
			else document.setIn(path.split('.'), document.createNode(value));
		}
		fs.writeFileSync(this.configPath, String(document));
	}

	async start(variables: NodeJS.ProcessEnv = {}, flags: string[] = []): Promise<void> {
		this.#logStart = this.#wholeLog().length;
		const env = this.#environment(variables);
		const child = spawn(process.execPath, [HARPER, 'run', ...flags], { env, stdio: 'ignore' });
		this.#process = child;
		await waitFor('Harper to start', () => {
			if (child.exitCode !== null || child.signalCode) throw new Error('Harper exited');
			// The port answers as soon as one worker listens. This line comes when all do.
			return this.log.includes('HarperDB successfully started');
		}).catch((error) => {
			throw new Error(`${messageOf(error)}. Its log:\n${this.log}`);
		});
	}

	/** The `restart` operation, which replaces the process with a detached one. */
	async restart(): Promise<void> {
		const before = this.#pid();
		this.#logStart = this.#wholeLog().length;
		await this.operate({ operation: 'restart' });
		await waitFor('Harper to restart', () => ![undefined, before].includes(this.#pid()) && this.#isUp());
		// The old process logs the line that `start` waits for, too early. Only one worker listens on the socket.
		await waitFor("Harper's domain socket", () => this.#socketAnswers());
	}

	async operate(request: object, authorization = this.authorization): Promise<{ status: number; body: unknown }> {
		const headers = { 'content-type': 'application/json', ...(authorization && { authorization }) };
		const response = await fetch(this.url, { method: 'POST', headers, body: JSON.stringify(request) });
		return { status: response.status, body: await response.json() };
	}

	async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
		const child = this.#process;
		if (!child) return;
		const running = (): boolean => child.exitCode === null && child.signalCode === null;
		const successor = this.#pid();
		if (running()) child.kill(signal);
		// The process that a restart left is no child of ours, so there is no telling when it has ended by itself.
		else if (successor && (await this.#isUp())) process.kill(successor, 'SIGKILL');
		await waitFor('Harper to stop', async () => !running() && !(await this.#isUp()), STOP_TIMEOUT_MS);
		// Harper does not start while the id in this file is in use, as that of a process that nobody has reaped is.
		fs.rmSync(join(this.root, 'hdb.pid'), { force: true });
		this.#process = undefined;
	}

	/** Runs `work` while the process is suspended, as if it were cut off. */
	async whileFrozen<Result>(work: () => Promise<Result>): Promise<Result> {
		this.#process?.kill('SIGSTOP');
		return work().finally(() => this.#process?.kill('SIGCONT'));
	}

	async remove(): Promise<void> {
		await this.stop('SIGKILL');
		fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
	}

	#environment(variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
		return { PATH: process.env.PATH, ...variables, HOME: this.home };
	}

	#wholeLog(): string {
		return fs.existsSync(this.logPath) ? fs.readFileSync(this.logPath, 'utf8') : '';
	}

	#pid(): number | undefined {
		try {
			return Number(fs.readFileSync(join(this.root, 'hdb.pid'), 'utf8')) || undefined;
		} catch {
			return undefined;
		}
	}

	async #isUp(): Promise<boolean> {
		const response = await fetch(`${this.url}/health`, { method: 'HEAD' }).catch(() => undefined);
		return response?.ok === true;
	}

	#socketAnswers(): Promise<boolean> {
		const socket = connect(this.socketPath);
		return once(socket, 'connect')
			.then(() => true)
			.catch(() => false)
			.finally(() => socket.destroy());
	}
}
