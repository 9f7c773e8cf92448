import type { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { Variables } from '../../utility/config/variables.ts';
import { Output } from './output.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'];

interface Process extends EventEmitter {
	env: Variables;
	stdin: Readable & { isTTY?: boolean };
	stdout: Writable;
	stderr: Writable;
}

/** All that a command has of its process. */
export interface Shell {
	variables: Variables;
	stdin: Process['stdin'];
	stdout: Output;
	stderr: Output;
	/** Standard output without escaping, for a protocol. */
	rawStdout: Writable;
	/** Takes over the first Ctrl-C or SIGTERM. A second one ends the process. */
	catchInterrupt(): AbortSignal;
}

export function shellOf(process: Process): Shell {
	return {
		variables: process.env,
		// Node opens it on first use.
		get stdin() {
			return process.stdin;
		},
		stdout: new Output(process.stdout, process.env),
		stderr: new Output(process.stderr, process.env),
		rawStdout: process.stdout,
		catchInterrupt() {
			const interrupt = new AbortController();
			function abort(): void {
				for (const name of STOP_SIGNALS) process.off(name, abort);
				interrupt.abort();
			}
			for (const name of STOP_SIGNALS) process.on(name, abort);
			return interrupt.signal;
		},
	};
}
