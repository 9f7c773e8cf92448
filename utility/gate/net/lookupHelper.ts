import { spawn, type ChildProcess } from 'node:child_process';
import dns from 'node:dns';
import { dirname } from 'node:path';

/** libuv lets half of its threads wait in getaddrinfo, so the helper has twice as many. */
export const HELPER_LOOKUPS = 128;

/**
 * The whole program, as text, so that it can start again after a redeploy has replaced the package's files. It kills
 * itself because an exit would wait for stalled lookups.
 */
const PROGRAM = `
const { lookup } = require('node:dns');
const end = () => process.kill(process.pid, 'SIGKILL');
process.on('disconnect', end).on('error', end).on('message', ({ id, hostname, order }) =>
	lookup(hostname, { all: true, order }, (error, answers) =>
		process.send({ id, code: error?.code, addresses: answers?.map(({ address }) => address) })));
`;

/** What the system's resolver, the loader and Node need. No other variable is handed on: any may be a secret. */
const NEEDED = /^(?:LOCALDOMAIN|RES_OPTIONS|HOSTALIASES|SystemRoot|(?:RESOLV|NSS|SYSTEMD_NSS|LD|DYLD)_\w+)$/i;

interface Answer {
	id: number;
	code?: string;
	addresses?: string[];
}

/** The helper could not start, or ended before it answered. */
export class HelperLost extends Error {}

/**
 * A process that calls getaddrinfo on threads of its own, so that the hosts file and search domains count, and a
 * stalled name holds none of this process's threads. It keeps nothing alive, and ends when its channel closes.
 */
export class LookupHelper {
	lost = false;
	readonly #child: ChildProcess | undefined;
	readonly #waiting = new Map<number, (answer: Answer | undefined) => void>();
	#questions = 0;

	constructor() {
		const needed = Object.entries(process.env).filter(([name]) => NEEDED.test(name));
		try {
			this.#child = spawn(process.execPath, ['--eval', PROGRAM, 'harper-agent-fetch-dns'], {
				env: { ...Object.fromEntries(needed), UV_THREADPOOL_SIZE: `${HELPER_LOOKUPS * 2}`, ELECTRON_RUN_AS_NODE: '1' },
				cwd: dirname(process.execPath),
				stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
				windowsHide: true,
			});
		} catch {
			this.#lose();
			return;
		}
		this.#child.on('error', () => this.#lose()).on('exit', () => this.#lose());
		this.#child.on('message', (answer: Answer) => this.#waiting.get(answer.id)?.(answer));
		this.#child.unref();
		this.#child.channel?.unref();
	}

	async resolve(hostname: string): Promise<string[]> {
		if (this.lost || !this.#child?.connected) {
			this.#lose();
			throw new HelperLost();
		}
		const id = this.#questions++;
		this.#child.send({ id, hostname, order: dns.getDefaultResultOrder() });
		const answer = await new Promise<Answer | undefined>((settle) => this.#waiting.set(id, settle));
		this.#waiting.delete(id);
		if (!answer) throw new HelperLost();
		const { addresses, code } = answer;
		if (addresses) return addresses;
		throw Object.assign(new Error(`getaddrinfo ${code} ${hostname}`), { code, syscall: 'getaddrinfo', hostname });
	}

	#lose(): void {
		this.lost = true;
		if (this.#child?.connected) this.#child.disconnect();
		for (const settle of this.#waiting.values()) settle(undefined);
	}
}
