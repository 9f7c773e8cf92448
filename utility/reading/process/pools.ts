import { fork } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Taker } from '../../turns.ts';
import { ConversionPool, type Converter, type ConverterEvents } from '../conversionPool.ts';
import type { Answer, Input, Job, JobName, Outcome } from './jobs.ts';

/**
 * A process, where HTML has a thread: a file's streams inflate into buffers, which a thread's heap limit does not
 * count. It gets none of the host's variables, which hold secrets, and none of its output, which may carry a protocol.
 */
function startProcess(events: ConverterEvents<unknown>): Converter<Job> {
	const child = fork(createRequire(import.meta.url).resolve('#documentProcess'), {
		execArgv: ['--disallow-code-generation-from-strings'],
		env: {},
		stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
		serialization: 'advanced',
	});
	child.on('message', ({ outcome, spent }: Answer) => events.answered(outcome, spent));
	child.on('error', (cause) => events.failed(new Error(`Document conversion failed: ${cause.message}`, { cause })));
	child.on('close', (code, signal) => {
		// V8 ends the whole process when one allocation overshoots the thread's heap by far.
		if (signal === 'SIGABRT') events.answered({ fault: 'memory' }, true);
		events.exited(signal ?? `code ${code}`);
	});
	return {
		// A process that could not start has no channel, and says why in its error.
		send: (job) => (child.connected ? child.send(job) : undefined),
		hold: (held) => [child, child.channel].forEach((handle) => (held ? handle?.ref() : handle?.unref())),
		stop: () => void child.kill('SIGKILL'),
	};
}

function poolOf(name: string): ConversionPool<Job, unknown> {
	return new ConversionPool({ name, start: startProcess, maxWorkers: 4, maxWaiting: 256, idleMs: 5000 });
}

// Apart from each other and from HTML's, so that slow work of one kind holds up no other.
const files = poolOf('Document');
const expressions = poolOf('JSON');
const shapes = poolOf('JSON');
const POOLS = { pdf: files, office: files, select: expressions, shape: shapes };

/** Runs a job in a document process. Rejects with `signal.reason` on abort, and ends the work. */
export function inProcess<Name extends JobName>(
	name: Name,
	input: Input<Name>,
	signal: AbortSignal,
	taker?: Taker
): Promise<Outcome<Name>> {
	return POOLS[name].convert({ name, input }, signal, taker) as Promise<Outcome<Name>>;
}
